//! Kernels from language models.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::c as plain;

/// Rotates each pair of a head's values by its position's angle, with a thread for each pair.
pub fn rotary_embedding() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        x: &[f32],
        cos: &[f32],
        sin: &[f32],
        tokens: u32,
        heads: u32,
        pairs: u32,
    ) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= tokens * heads * pairs {
            return;
        }
        let (token, pair) = (i / (heads * pairs), i % pairs);
        let (c, s) = (cos[token * pairs + pair], sin[token * pairs + pair]);
        let (re, im) = (x[2 * i], x[2 * i + 1]);
        out[2 * i] = re * c - im * s;
        out[2 * i + 1] = re * s + im * c;
    }

    let ((tokens, heads, pairs), mut random) = (runtime((100usize, 12usize, 32usize)), Random(38));
    let x = random.floats(2 * tokens * heads * pairs, -1.0, 1.0);
    let [cos, sin] = [(); 2].map(|()| random.floats(tokens * pairs, -1.0, 1.0));
    Case::new(
        zeros::<f32>(x.len()),
        1e-6,
        sides!(
            |out| kernel(
                out,
                &x,
                &cos,
                &sin,
                tokens as u32,
                heads as u32,
                pairs as u32
            )
            .launch((tokens * heads * pairs).div_ceil(128), 128),
            plain::rotary_embedding(out, &x, &cos, &sin, heads, pairs),
            ispc(out, &x, &cos, &sin, tokens, heads, pairs),
        ),
    )
}

/// The sum of each token's embedding and its position's, with a thread for each value.
pub fn token_embedding() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        ids: &[i32],
        words: &[f32],
        places: &[f32],
        batch: i32,
        length: i32,
        channels: i32,
    ) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i < batch * length * channels {
            let (token, c) = (i / channels, i % channels);
            let (b, t) = (token / length, token % length);
            let id = ids[b * length + t];
            out[(b * length + t) * channels + c] =
                words[id * channels + c] + places[t * channels + c];
        }
    }

    let ((batch, length, channels), mut random) =
        (runtime((4usize, 48usize, 384usize)), Random(39));
    let ids = random.buffer(batch * length, |r| r.below(1000) as i32);
    let [words, places] = [1000, length].map(|rows| random.floats(rows * channels, -1.0, 1.0));
    let n = batch * length * channels;
    Case::new(
        zeros::<f32>(n),
        0.0,
        sides!(
            |out| kernel(
                out,
                &ids,
                &words,
                &places,
                batch as i32,
                length as i32,
                channels as i32
            )
            .launch(n.div_ceil(256), 256),
            plain::token_embedding(out, &ids, &words, &places, channels),
            ispc(out, &ids, &words, &places, batch, length, channels),
        ),
    )
}

/// `u8` activations times `i8` weights into `i32`. A block makes 64 x 64 outputs, and a thread 4 x 4.
pub fn byte_matrix_product() -> Case {
    #[simt_vf]
    fn kernel(c: &mut [i32], a: &[u8], b: &[i8], n: u32, k: u32) {
        let (a_tile, b_tile) = (shared::<[[u8; 16]; 64]>(), shared::<[[i8; 64]; 16]>());
        let (tx, ty) = (thread_idx().x, thread_idx().y);
        let (top, left) = (block_idx().y * 64, block_idx().x * 64);
        let mut sums = [[0i32; 4]; 4];
        for k0 in (0..k).step_by(16) {
            for part in 0..4 {
                a_tile[ty + 16 * part][tx] = a[(top + ty + 16 * part) * k + k0 + tx];
                b_tile[ty][tx + 16 * part] = b[(k0 + ty) * n + left + tx + 16 * part];
            }
            asc_syncthreads();
            for p in 0..16 {
                for i in 0..4 {
                    for j in 0..4 {
                        sums[i][j] += a_tile[ty + 16 * i][p] as i32 * b_tile[p][tx + 16 * j] as i32;
                    }
                }
            }
            asc_syncthreads();
        }
        for i in 0..4 {
            for j in 0..4 {
                c[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
            }
        }
    }

    let ((m, n, k), mut random) = (runtime((128usize, 256usize, 192usize)), Random(40));
    let (a, b) = (
        random.bytes(m * k),
        random.buffer(k * n, |r| r.bits() as i8),
    );
    Case::new(
        zeros::<i32>(m * n),
        0.0,
        sides!(
            |c| kernel(c, &a, &b, n as u32, k as u32).launch((n / 64, m / 64), (16, 16)),
            plain::byte_matrix_product(c, &a, &b, n, k),
            ispc(c, &a, &b, m, n, k),
        ),
    )
}
