//! Textbook parallel algorithms.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::f as plain;

/// The exclusive sums of each run of 256, by a sweep up a tree and a sweep down it.
pub fn tree_scan() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [i32], x: &[i32]) {
        let tree = shared::<[i32; 256]>();
        let (t, base) = (thread_idx().x, block_idx().x * 256);
        tree[2 * t] = x[base + 2 * t];
        tree[2 * t + 1] = x[base + 2 * t + 1];
        let (mut offset, mut active) = (1, 128);
        while active > 0 {
            asc_syncthreads();
            if t < active {
                tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
            }
            offset *= 2;
            active /= 2;
        }
        if t == 0 {
            tree[255] = 0;
        }
        active = 1;
        while active < 256 {
            offset /= 2;
            asc_syncthreads();
            if t < active {
                let (left, right) = (offset * (2 * t + 1) - 1, offset * (2 * t + 2) - 1);
                let sum = tree[left];
                tree[left] = tree[right];
                tree[right] += sum;
            }
            active *= 2;
        }
        asc_syncthreads();
        out[base + 2 * t] = tree[2 * t];
        out[base + 2 * t + 1] = tree[2 * t + 1];
    }

    let n = runtime(32_768usize);
    let x = Random(64).buffer(n, |r| r.below(200) as i32 - 100);
    Case::new(
        zeros::<i32>(n),
        0.0,
        sides!(
            |out| kernel(out, &x).launch(n / 256, 128),
            plain::tree_scan(out, &x),
            ispc(out, &x, n),
        ),
    )
}

/// Solves systems of 64 equations by parallel cyclic reduction. The peers use the serial algorithm.
pub fn tridiagonal() -> Case {
    #[simt_vf]
    fn kernel(x: &mut [f32], lower: &[f32], diagonal: &[f32], upper: &[f32], right: &[f32]) {
        let (a, b) = (shared::<[f32; 64]>(), shared::<[f32; 64]>());
        let (c, d) = (shared::<[f32; 64]>(), shared::<[f32; 64]>());
        let (t, i) = (thread_idx().x as i32, global_id());
        (a[t], b[t], c[t], d[t]) = (lower[i], diagonal[i], upper[i], right[i]);
        asc_syncthreads();
        let mut stride = 1;
        while stride < 64 {
            let (before, after) = ((t - stride).max(0), (t + stride).min(63));
            let (k1, k2) = (a[t] / b[before], c[t] / b[after]);
            let new_b = b[t] - c[before] * k1 - a[after] * k2;
            let new_d = d[t] - d[before] * k1 - d[after] * k2;
            let (new_a, new_c) = (-a[before] * k1, -c[after] * k2);
            asc_syncthreads();
            (a[t], b[t], c[t], d[t]) = (new_a, new_b, new_c, new_d);
            asc_syncthreads();
            stride *= 2;
        }
        x[i] = d[t] / b[t];
    }

    let (systems, mut random) = (runtime(160usize), Random(65));
    let n = 64 * systems;
    // Barely dominant, like a diffusion step, so that no coefficient shrinks to a subnormal.
    let [mut lower, mut upper] = [(); 2].map(|()| random.floats(n, -1.0, -0.9));
    let (diagonal, right) = (random.floats(n, 2.05, 2.2), random.floats(n, -1.0, 1.0));
    for start in (0..n).step_by(64) {
        (lower[start], upper[start + 63]) = (0.0, 0.0);
    }
    Case::new(
        zeros::<f32>(n),
        1e-4,
        sides!(
            |x| kernel(x, &lower, &diagonal, &upper, &right).launch(systems, 64),
            plain::tridiagonal(x, &lower, &diagonal, &upper, &right),
            ispc(x, &lower, &diagonal, &upper, &right, systems),
        ),
    )
}

/// Looks keys up in a half-full table of keys and values, by linear probing. A key of 0 is an empty slot.
pub fn hash_lookup() -> Case {
    #[simt_vf]
    fn kernel(found: &mut [u32], table: &[[u32; 2]], keys: &[u32], capacity: u32, n: u32) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= n {
            return;
        }
        let key = keys[i];
        let mut slot = (key.wrapping_mul(0x9e37_79b1) >> 16) & (capacity - 1);
        loop {
            if table[slot][0] == key {
                found[i] = table[slot][1];
                return;
            }
            if table[slot][0] == 0 {
                found[i] = u32::MAX;
                return;
            }
            slot = (slot + 1) & (capacity - 1);
        }
    }

    let ((capacity, n), mut random) = (runtime((8192usize, 20_000usize)), Random(66));
    let known = random.buffer(capacity * 5 / 8, |r| r.bits() | 1);
    let mut table = zeros::<[u32; 2]>(capacity);
    for &key in &known[..capacity / 2] {
        let slots = (key.wrapping_mul(0x9e37_79b1) as usize >> 16..).map(|slot| slot % capacity);
        let free = { slots }.find(|&slot| table[slot][0] == 0).unwrap();
        table[free] = [key, random.bits()];
    }
    let keys = random.buffer(n, |r| known[r.below(known.len())]);
    Case::new(
        zeros::<u32>(n),
        0.0,
        sides!(
            |found| kernel(found, &table, &keys, capacity as u32, n as u32)
                .launch(n.div_ceil(256), 256),
            plain::hash_lookup(found, &table, &keys),
            ispc(found, &table, &keys, capacity, n),
        ),
    )
}
