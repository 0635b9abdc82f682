//! Threads that work together: shared memory, barriers and tiles.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::a::{self as plain, POINTS};

/// Radix-2 FFTs of 512 points, a block for each. A signal is its real parts and then its imaginary parts.
/// The stage whose butterflies span `half` has its twiddle factors at `half..2 * half`.
pub fn fft512() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], signals: &[f32], cos: &[f32], sin: &[f32]) {
        const N: u32 = POINTS as u32;
        let (re, im) = (shared::<[f32; POINTS]>(), shared::<[f32; POINTS]>());
        let (t, base) = (thread_idx().x, block_idx().x * 2 * N);
        for i in (t..N).step_by(POINTS / 2) {
            let to = i.reverse_bits() >> (32 - N.ilog2());
            re[to] = signals[base + i];
            im[to] = signals[base + N + i];
        }
        asc_syncthreads();
        let mut half = 1;
        while half < N {
            let k = t & (half - 1);
            let a = 2 * (t - k) + k;
            let b = a + half;
            let (c, s) = (cos[half + k], sin[half + k]);
            let (tr, ti) = (re[b] * c - im[b] * s, re[b] * s + im[b] * c);
            let (ar, ai) = (re[a], im[a]);
            (re[a], im[a]) = (ar + tr, ai + ti);
            (re[b], im[b]) = (ar - tr, ai - ti);
            asc_syncthreads();
            half *= 2;
        }
        for i in (t..N).step_by(POINTS / 2) {
            out[base + i] = re[i];
            out[base + N + i] = im[i];
        }
    }

    let count = runtime(64usize);
    let signals = Random(10).floats(count * 2 * POINTS, -1.0, 1.0);
    let angle =
        |i: usize| -std::f32::consts::PI * (i as f32 / (1 << i.max(1).ilog2()) as f32 - 1.0);
    let [cos, sin] =
        [f32::cos, f32::sin].map(|wave| Buffer::from_iter((0..POINTS).map(angle).map(wave)));
    Case::new(
        zeros::<f32>(signals.len()),
        1e-4,
        sides!(
            |out| kernel(out, &signals, &cos, &sin).launch(count, POINTS / 2),
            plain::fft512(out, &signals, &cos, &sin),
            ispc(out, &signals, &cos, &sin, count),
        ),
    )
}

/// A Hillis-Steele inclusive scan of each run of 256 values.
pub fn scan() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u32], x: &[u32], n: usize) {
        let sums = shared::<[u32; 256]>();
        let (t, i) = (thread_idx().x, global_id());
        sums[t] = if i < n { x[i] } else { 0 };
        let mut offset = 1;
        while offset < block_dim().x {
            asc_syncthreads();
            let left = if t >= offset { sums[t - offset] } else { 0 };
            asc_syncthreads();
            sums[t] += left;
            offset *= 2;
        }
        if i < n {
            out[i] = sums[t];
        }
    }

    let n = runtime(100_000usize);
    let x = Random(11).buffer(n, |r| r.below(1000) as u32);
    Case::new(
        zeros::<u32>(n),
        0.0,
        sides!(
            |out| kernel(out, &x, n).launch(n.div_ceil(256), 256),
            plain::scan(out, &x),
            ispc(out, &x, n),
        ),
    )
}

/// An `i8` matrix times an `i8` vector, with a warp and a scale for each row.
pub fn int8_gemv() -> Case {
    #[simt_vf]
    fn kernel(y: &mut [f32], weights: &[i8], x: &[i8], scales: &[f32], rows: u32, cols: u32) {
        let row = (block_idx().x * block_dim().x + thread_idx().x) / WARP_SIZE;
        if row >= rows {
            return;
        }
        let mut sum = 0i32;
        for k in (lane_id()..cols).step_by(WARP_SIZE as usize) {
            sum += weights[row * cols + k] as i32 * x[k] as i32;
        }
        let sum = this_warp().reduce_add(sum);
        if lane_id() == 0 {
            y[row] = sum as f32 * scales[row];
        }
    }

    let ((rows, cols), mut random) = (runtime((512usize, 1536usize)), Random(12));
    let (weights, x) = (
        random.buffer(rows * cols, |r| r.bits() as i8),
        random.buffer(cols, |r| r.bits() as i8),
    );
    let scales = random.floats(rows, 0.001, 0.01);
    Case::new(
        zeros::<f32>(rows),
        0.0,
        sides!(
            |y| kernel(y, &weights, &x, &scales, rows as u32, cols as u32)
                .launch(rows.div_ceil(8), 256),
            plain::int8_gemv(y, &weights, &x, &scales, cols),
            ispc(y, &weights, &x, &scales, rows, cols),
        ),
    )
}

/// Divides each run of 16 values by its greatest magnitude, with a tile of 16 in blocks of 16 x 16.
pub fn tile16_scale() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], w: u32, h: u32) {
        let tile = tiled_partition::<16>(this_thread_block());
        let col = block_idx().x * block_dim().x + thread_idx().x;
        let row = block_idx().y * block_dim().y + thread_idx().y;
        if col < w && row < h {
            let value = x[row * w + col];
            out[row * w + col] = value / tile.reduce_max(value.abs());
        }
    }

    let (w, h) = runtime((400usize, 200usize));
    let x = Random(13).floats(w * h, -4.0, 4.0);
    Case::new(
        zeros::<f32>(w * h),
        1e-6,
        sides!(
            |out| kernel(out, &x, w as u32, h as u32)
                .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::tile16_scale(out, &x),
            ispc(out, &x, w * h),
        ),
    )
}

/// `C = A B`. A block of 256 makes 128 x 128 outputs, 8 of `k` at a time, and each thread keeps 8 x 8 of them in registers.
pub fn sgemm() -> Case {
    #[simt_vf]
    fn kernel(c: &mut [f32], a: &[f32], b: &[f32], n: u32, k: u32) {
        let (a_tile, b_tile) = (shared::<[[f32; 128]; 8]>(), shared::<[[f32; 128]; 8]>());
        let t = thread_idx().x;
        let (top, left) = (block_idx().y * 128, block_idx().x * 128);
        let (row, col) = (t / 16 * 8, t % 16 * 8);
        let mut sums = [[0f32; 8]; 8];
        for k0 in (0..k).step_by(8) {
            for pass in 0..4 {
                let e = pass * 256 + t;
                a_tile[e % 8][e / 8] = a[(top + e / 8) * k + k0 + e % 8];
                b_tile[e / 128][e % 128] = b[(k0 + e / 128) * n + left + e % 128];
            }
            asc_syncthreads();
            for p in 0..8 {
                let (mut a_part, mut b_part) = ([0f32; 8], [0f32; 8]);
                for i in 0..8 {
                    a_part[i] = a_tile[p][row + i];
                    b_part[i] = b_tile[p][col + i];
                }
                for i in 0..8 {
                    for j in 0..8 {
                        sums[i][j] = a_part[i].mul_add(b_part[j], sums[i][j]);
                    }
                }
            }
            asc_syncthreads();
        }
        for i in 0..8 {
            for j in 0..8 {
                c[(top + row + i) * n + left + col + j] = sums[i][j];
            }
        }
    }

    const ROW_MAJOR: u32 = 101;
    const AS_IS: u32 = 111;
    let ((m, n, k), mut random) = (runtime((384usize, 384usize, 384usize)), Random(14));
    let (a, b) = (
        random.floats(m * k, -1.0, 1.0),
        random.floats(k * n, -1.0, 1.0),
    );
    Case::new(
        zeros::<f32>(m * n),
        1e-4,
        sides!(
            |c| kernel(c, &a, &b, n as u32, k as u32).launch((n / 128, m / 128), 256),
            plain::sgemm(c, &a, &b, n, k),
            ispc(c, &a, &b, m, n, k),
            blas(
                ROW_MAJOR, AS_IS, AS_IS, m, n, k, 1f32, &a, k, &b, n, 0f32, c, n
            ),
        ),
    )
    .beside_blas("cblas_sgemm")
}
