//! Kernels that train and shrink transformers.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::d as plain;

/// From (batch, token, 3, head, value) to three tensors of (batch, head, token, value).
pub fn split_heads() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], qkv: &[f32], batch: i32, tokens: i32, heads: i32, size: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let n = batch * heads * tokens * size;
        if i < n {
            let (b, rest) = (i / (heads * tokens * size), i % (heads * tokens * size));
            let (head, rest) = (rest / (tokens * size), rest % (tokens * size));
            let (token, d) = (rest / size, rest % size);
            let from = (b * tokens + token) * 3 * heads * size + head * size + d;
            for part in 0..3 {
                out[part * n + i] = qkv[from + part * heads * size];
            }
        }
    }

    let (batch, tokens, heads, size) = runtime((2usize, 50usize, 6usize, 64usize));
    let n = batch * tokens * heads * size;
    let qkv = Random(48).floats(3 * n, -1.0, 1.0);
    Case::new(
        zeros::<f32>(3 * n),
        0.0,
        sides!(
            |out| kernel(
                out,
                &qkv,
                batch as i32,
                tokens as i32,
                heads as i32,
                size as i32
            )
            .launch(n.div_ceil(256), 256),
            plain::split_heads(out, &qkv, tokens, heads, size),
            ispc(out, &qkv, batch, tokens, heads, size),
        ),
    )
}

/// A step of the AdamW optimiser, in place. The state is the weights, then their two moments.
pub fn adamw() -> Case {
    #[simt_vf]
    fn kernel(
        state: &mut [f32],
        gradients: &[f32],
        rate: f32,
        decay: f32,
        correction: f32,
        n: usize,
    ) {
        let i = global_id();
        if i >= n {
            return;
        }
        let g = gradients[i];
        let m = 0.9 * state[n + i] + 0.1 * g;
        let v = 0.99 * state[2 * n + i] + 0.01 * g * g;
        state[n + i] = m;
        state[2 * n + i] = v;
        state[i] -= rate * (m / (sqrtf(v / correction) + 1e-8) + decay * state[i]);
    }

    let ((n, rate, decay, correction), mut random) =
        (runtime((50_000usize, 1e-3f32, 0.01f32, 0.5f32)), Random(49));
    let gradients = random.floats(n, -1.0, 1.0);
    Case::new(
        random.floats(3 * n, 0.1, 1.0),
        1e-6,
        sides!(
            |state| kernel(state, &gradients, rate, decay, correction, n)
                .launch(n.div_ceil(512), 512),
            plain::adamw(state, &gradients, rate, decay, correction),
            ispc(state, &gradients, rate, decay, correction, n),
        ),
    )
}

/// Scales each run of 32 values to fill an `i8`. A tile of 8 takes a run, with a `float4` for each thread.
pub fn group_quantize() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[i8; 4]], x: &[[f32; 4]]) {
        let (tile, i) = (tiled_partition::<8>(this_thread_block()), global_id());
        let v = x[i];
        let own = fmaxf(fmaxf(v[0].abs(), v[1].abs()), fmaxf(v[2].abs(), v[3].abs()));
        let scale = 127.0 / tile.reduce_max(own);
        let mut packed = [0i8; 4];
        for c in 0..4 {
            packed[c] = rintf(v[c] * scale) as i8;
        }
        out[i] = packed;
    }

    let n = runtime(98_304usize);
    let x = Random(50).floats(n, -3.0, 3.0);
    Case::new(
        zeros::<i8>(n),
        0.0,
        sides!(
            |out| kernel(cast_slice_mut(out), cast_slice(&x)).launch(n / 4 / 128, 128),
            plain::group_quantize(out, &x),
            ispc(out, &x, n),
        ),
    )
}
