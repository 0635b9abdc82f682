//! The kernels. Values are stored as `bf16`, and summed in `f32`.

use asc_vf::prelude::*;

use crate::{HEAD, WIDTH};

pub const TILE: usize = 32;
/// The rows of a tile that one thread of [`linear`] sums.
pub const ROWS_A_THREAD: usize = 4;
const MOST_TOKENS: usize = 1024;

/// A warp normalises a token.
#[simt_vf]
pub fn layer_norm(y: &mut [bf16], x: &[bf16], gain: &[bf16], bias: &[bf16]) {
    let (warp, start) = (this_warp(), block_idx().x as usize * WIDTH);
    let lane = lane_id() as usize;
    let value = |i: usize| x[start + i].to_f32();
    let sum: f32 = (lane..WIDTH).step_by(32).map(value).sum();
    let mean = warp.reduce_add(sum) / WIDTH as f32;
    let squares: f32 = (lane..WIDTH)
        .step_by(32)
        .map(|i| (value(i) - mean).powi(2))
        .sum();
    let scale = rsqrtf(warp.reduce_add(squares) / WIDTH as f32 + 1e-5);
    for i in (lane..WIDTH).step_by(32) {
        let normal = (value(i) - mean) * scale;
        y[start + i] = bf16::from_f32(normal * gain[i].to_f32() + bias[i].to_f32());
    }
}

/// What [`linear`] does with a sum.
#[derive(Clone, Copy, PartialEq, KernelType)]
pub enum Then {
    Store,
    Gelu,
    AddToOutput,
}

#[callee]
fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + tanhf(0.797_884_6 * (x + 0.044_715 * x * x * x)))
}

/// `x * weights + bias`, a tile of the output to a block. Both widths are multiples of [`TILE`].
#[simt_vf]
pub fn linear(
    y: &mut [bf16],
    x: &[bf16],
    weights: &[bf16],
    bias: &[bf16],
    tokens: usize,
    then: Then,
) {
    let (inputs, outputs) = (x.len() / tokens, bias.len());
    let tile_x = shared::<[[f32; TILE]; TILE]>();
    let tile_w = shared::<[[f32; TILE]; TILE]>();
    let (tx, first) = (
        thread_idx().x as usize,
        thread_idx().y as usize * ROWS_A_THREAD,
    );
    let (column, top) = (
        block_idx().x as usize * TILE + tx,
        block_idx().y as usize * TILE,
    );
    let mut sums = [bias[column].to_f32(); ROWS_A_THREAD];
    for start in (0..inputs).step_by(TILE) {
        for r in 0..ROWS_A_THREAD {
            let token = (top + first + r).min(tokens - 1);
            tile_x[first + r][tx] = x[token * inputs + start + tx].to_f32();
            tile_w[first + r][tx] = weights[(start + first + r) * outputs + column].to_f32();
        }
        asc_syncthreads();
        for k in 0..TILE {
            for r in 0..ROWS_A_THREAD {
                sums[r] = tile_x[first + r][k].mul_add(tile_w[k][tx], sums[r]);
            }
        }
        asc_syncthreads();
    }
    for (r, sum) in sums.into_iter().enumerate() {
        if top + first + r < tokens {
            let cell = &mut y[(top + first + r) * outputs + column];
            *cell = bf16::from_f32(match then {
                Then::Store => sum,
                Then::Gelu => gelu(sum),
                Then::AddToOutput => cell.to_f32() + sum,
            });
        }
    }
}

/// A warp attends for one token and head. A token's row of `qkv` is its query, key and value.
#[simt_vf]
pub fn causal_attention(y: &mut [bf16], qkv: &[bf16]) {
    let (warp, lane) = (this_warp(), lane_id() as usize);
    let (token, head) = (block_idx().x as usize, block_idx().y as usize * HEAD);
    let weights = shared::<[f32; MOST_TOKENS]>();
    let query = &qkv[token * 3 * WIDTH + head..];

    let mut top = f32::NEG_INFINITY;
    for other in 0..=token {
        let key = &qkv[(other * 3 + 1) * WIDTH + head..];
        let own = (0..HEAD / 32).map(|i| 32 * i + lane);
        let part: f32 = own.map(|i| query[i].to_f32() * key[i].to_f32()).sum();
        let score = warp.reduce_add(part) / (HEAD as f32).sqrt();
        top = top.max(score);
        if lane == 0 {
            weights[other] = score;
        }
    }
    warp.sync();

    let mut total = 0.0;
    for other in (lane..=token).step_by(32) {
        weights[other] = expf(weights[other] - top);
        total += weights[other];
    }
    total = warp.reduce_add(total);
    warp.sync();

    for i in 0..HEAD / 32 {
        let at = head + 32 * i + lane;
        let value = |other: usize| qkv[(other * 3 + 2) * WIDTH + at].to_f32();
        let sum: f32 = (0..=token).map(|other| weights[other] * value(other)).sum();
        y[token * WIDTH + at] = bf16::from_f32(sum / total);
    }
}
