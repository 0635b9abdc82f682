//! Kernels with shared memory, barriers, shuffles and atomics, shaped like those of `kernels.cl`.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use super::{Workload, decode};
use crate::inputs::Input;

const BLOCK: usize = 256;
const ROW: usize = 1024;

/// Leaves the sum, or the greatest, of every thread's `value` in `s[0]`.
#[simt_callee]
fn tree_reduce<const MAX: bool>(s: &mut [f32; BLOCK], value: f32) {
    let t = thread_idx().x;
    s[t] = value;
    asc_syncthreads();
    let mut d = block_dim().x / 2;
    while d > 0 {
        if t < d {
            s[t] = if MAX {
                s[t].max(s[t + d])
            } else {
                s[t] + s[t + d]
            };
        }
        asc_syncthreads();
        d >>= 1;
    }
}

#[simt_vf]
pub fn reduce(x: &[f32], sums: &mut [f32]) {
    let s = shared::<[f32; BLOCK]>();
    tree_reduce::<false>(s, x[global_id()]);
    if thread_idx().x == 0 {
        sums[block_idx().x] = s[0];
    }
}

#[simt_vf]
fn softmax(x: &[f32], y: &mut [f32]) {
    let s = shared::<[f32; BLOCK]>();
    let first = block_idx().x * 1024 + thread_idx().x;
    let mut top = f32::NEG_INFINITY;
    for k in 0..4 {
        top = top.max(x[first + k * 256]);
    }
    tree_reduce::<true>(s, top);
    top = s[0];
    asc_syncthreads();
    let mut sum = 0.0;
    for k in 0..4 {
        let e = expf(x[first + k * 256] - top);
        y[first + k * 256] = e;
        sum += e;
    }
    tree_reduce::<false>(s, sum);
    let inverse = 1.0 / s[0];
    for k in 0..4 {
        y[first + k * 256] *= inverse;
    }
}

fn plain_softmax(x: &[f32], y: &mut [f32]) {
    for (x, y) in x.chunks(ROW).zip(y.chunks_mut(ROW)) {
        let top = x.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        y.iter_mut().zip(x).for_each(|(y, x)| *y = (x - top).exp());
        let inverse = 1.0 / y.iter().sum::<f32>();
        y.iter_mut().for_each(|y| *y *= inverse);
    }
}

#[simt_vf]
fn transpose(x: &[f32], y: &mut [f32], n: u32) {
    let tile = shared::<[[f32; 33]; 32]>();
    let (tx, ty) = (thread_idx().x, thread_idx().y);
    let (bx, by) = (block_idx().x * 32, block_idx().y * 32);
    tile[ty][tx] = x[(by + ty) * n + bx + tx];
    asc_syncthreads();
    y[(bx + ty) * n + by + tx] = tile[tx][ty];
}

#[simt_vf]
pub fn matmul(a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
    let (tile_a, tile_b) = (shared::<[[f32; 16]; 16]>(), shared::<[[f32; 16]; 16]>());
    let (tx, ty) = (thread_idx().x, thread_idx().y);
    let (column, row) = (block_idx().x * 16 + tx, block_idx().y * 16 + ty);
    let mut sum = 0.0;
    for k0 in (0..n).step_by(16) {
        tile_a[ty][tx] = a[row * n + k0 + tx];
        tile_b[ty][tx] = b[(k0 + ty) * n + column];
        asc_syncthreads();
        for k in 0..16 {
            sum = tile_a[ty][k].mul_add(tile_b[k][tx], sum);
        }
        asc_syncthreads();
    }
    c[row * n + column] = sum;
}

fn plain_matmul(ab: &[f32], c: &mut [f32]) {
    let (a, b) = ab.split_at(c.len());
    c.fill(0.0);
    for (c, a) in c.chunks_mut(512).zip(a.chunks(512)) {
        for (a, b) in a.iter().zip(b.chunks(512)) {
            c.iter_mut().zip(b).for_each(|(c, b)| *c += a * b);
        }
    }
}

#[simt_vf]
pub fn hist_global(x: &[u32], bins: &mut [u32]) {
    asc_atomic_add(&mut bins[x[global_id()] >> 24], 1);
}

#[simt_vf]
fn hist_shared(x: &[u32], bins: &mut [u32]) {
    let counts = shared::<[u32; BLOCK]>();
    let (t, base) = (thread_idx().x, block_idx().x * 4096);
    counts[t] = 0;
    asc_syncthreads();
    for k in 0..16 {
        asc_atomic_add(&mut counts[x[base + k * 256 + t] >> 24], 1);
    }
    asc_syncthreads();
    asc_atomic_add(&mut bins[t], counts[t]);
}

fn plain_histogram(x: &[f32], bins: &mut [f32]) {
    let bins: &mut [u32] = cast_slice_mut(bins);
    for x in x {
        let bin = &mut bins[x.to_bits() as usize >> 24];
        *bin = bin.wrapping_add(1);
    }
}

/// A warp normalises a row.
#[simt_vf]
fn layer_norm(x: &[f32], y: &mut [f32], width: u32) {
    let start = global_id() as u32 / WARP_SIZE * width;
    let (mut sum, mut squares) = (0.0, 0.0);
    for i in (lane_id()..width).step_by(32) {
        sum += x[start + i];
        squares += x[start + i] * x[start + i];
    }
    let mut distance = WARP_SIZE / 2;
    while distance > 0 {
        sum += asc_shfl_xor(sum, distance);
        squares += asc_shfl_xor(squares, distance);
        distance /= 2;
    }
    let mean = sum / width as f32;
    let scale = rsqrtf(squares / width as f32 - mean * mean + 1e-5);
    for i in (lane_id()..width).step_by(32) {
        y[start + i] = (x[start + i] - mean) * scale;
    }
}

fn plain_layer_norm(x: &[f32], y: &mut [f32]) {
    for (x, y) in x.chunks(ROW).zip(y.chunks_mut(ROW)) {
        let (sum, squares) = x
            .iter()
            .fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
        let mean = sum / ROW as f32;
        let scale = 1.0 / (squares / ROW as f32 - mean * mean + 1e-5f32).sqrt();
        y.iter_mut()
            .zip(x)
            .for_each(|(y, x)| *y = (x - mean) * scale);
    }
}

pub fn workloads() -> Vec<Workload> {
    let reduce = Workload::new(
        "reduce",
        1 << 22,
        |x, y| reduce(x, y).launch(x.len() / BLOCK, BLOCK),
        |x, y| {
            y.iter_mut()
                .zip(x.chunks(BLOCK))
                .for_each(|(y, x)| *y = x.iter().sum())
        },
    );
    let matmul = Workload::new(
        "matmul",
        512 * 512,
        |x, y| matmul(x, &x[512 * 512..], y, 512).launch((32, 32), (16, 16)),
        plain_matmul,
    );
    let histogram = |name, kernel| Workload {
        input: Input::Bits,
        output_words: 256,
        decode: decode::<u32>,
        tolerance: 0.0,
        ..Workload::new(name, 1 << 22, kernel, plain_histogram)
    };
    let layer_norm = Workload::new(
        "layer_norm",
        1 << 16,
        |x, y| layer_norm(x, y, ROW as u32).launch(x.len() / ROW / 8, 8 * WARP_SIZE),
        plain_layer_norm,
    );
    vec![
        Workload {
            output_words: 1 << 14,
            tolerance: 1e-3,
            ..reduce
        },
        Workload::new(
            "softmax",
            1 << 20,
            |x, y| softmax(x, y).launch(x.len() / ROW, BLOCK),
            plain_softmax,
        ),
        Workload::new(
            "transpose",
            1 << 22,
            |x, y| transpose(x, y, 2048).launch((64, 64), (32, 32)),
            |x, y| {
                (0..)
                    .zip(y)
                    .for_each(|(i, y)| *y = x[i % 2048 * 2048 + i / 2048])
            },
        ),
        Workload {
            input_words: 2 * 512 * 512,
            tolerance: 1e-2,
            ..matmul
        },
        histogram("hist_global", |x, y| {
            hist_global(cast_slice(x), cast_slice_mut(y)).launch(x.len() / BLOCK, BLOCK)
        }),
        histogram("hist_shared", |x, y| {
            hist_shared(cast_slice(x), cast_slice_mut(y)).launch(x.len() / 4096, BLOCK)
        }),
        Workload {
            tolerance: 1e-4,
            ..layer_norm
        },
    ]
}
