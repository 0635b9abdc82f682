//! Kernels for residual streams, the gradient of a convolution and mixtures of experts.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::x as plain;

/// Adds a residual and normalises each row, with a warp for each. The output is the sums, and then the normalised rows.
pub fn add_layer_norm() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        x: &[f32],
        residual: &[f32],
        gain: &[f32],
        bias: &[f32],
        rows: u32,
        cols: u32,
    ) {
        let warp = this_warp();
        let row = block_idx().x * warp.meta_group_size() + warp.meta_group_rank();
        if row >= rows {
            return;
        }
        let (base, lane) = (row * cols, warp.thread_rank());
        let mut sum = 0.0;
        for c in (lane..cols).step_by(32) {
            let value = x[base + c] + residual[base + c];
            out[base + c] = value;
            sum += value;
        }
        let mean = warp.reduce_add(sum) / cols as f32;
        let mut squares = 0.0;
        for c in (lane..cols).step_by(32) {
            let centred = out[base + c] - mean;
            squares += centred * centred;
        }
        let scale = rsqrtf(warp.reduce_add(squares) / cols as f32 + 1e-5);
        for c in (lane..cols).step_by(32) {
            out[rows * cols + base + c] = (out[base + c] - mean) * scale * gain[c] + bias[c];
        }
    }

    let ((rows, cols), mut random) = (runtime((64usize, 768usize)), Random(2408));
    let [x, residual] = [(); 2].map(|()| random.floats(rows * cols, -1.0, 2.0));
    let (gain, bias) = (
        random.floats(cols, 0.5, 1.5),
        random.floats(cols, -0.5, 0.5),
    );
    Case::new(
        zeros::<f32>(2 * rows * cols),
        1e-5,
        sides!(
            |out| kernel(out, &x, &residual, &gain, &bias, rows as u32, cols as u32)
                .launch(rows.div_ceil(4), 128),
            plain::add_layer_norm(out, &x, &residual, &gain, &bias),
            ispc(out, &x, &residual, &gain, &bias, rows, cols),
        ),
    )
}

/// Folds columns back into padded square planes. Each pixel gathers from the windows that held it, from a flat index.
pub fn col2im() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], columns: &[f32], shape: [i32; 6]) {
        let [channels, side, windows, size, stride, pad] = shape;
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i >= channels * side * side {
            return;
        }
        let (x, y, c) = (i % side + pad, i / side % side + pad, i / (side * side));
        let left = if x < size { 0 } else { (x - size) / stride + 1 };
        let top = if y < size { 0 } else { (y - size) / stride + 1 };
        let (right, bottom) = ((x / stride + 1).min(windows), (y / stride + 1).min(windows));
        let mut sum = 0.0;
        for wy in top..bottom {
            for wx in left..right {
                let tap = (c * size + y - wy * stride) * size + x - wx * stride;
                sum += columns[(tap * windows + wy) * windows + wx];
            }
        }
        out[i] = sum;
    }

    let (channels, side, size, stride, pad) = runtime((8usize, 56usize, 3usize, 2usize, 1usize));
    let (windows, n) = ((side + 2 * pad - size) / stride + 1, channels * side * side);
    let columns = Random(2409).floats(channels * size * size * windows * windows, -1.0, 1.0);
    let shape = [channels, side, windows, size, stride, pad].map(|size| size as i32);
    Case::new(
        zeros::<f32>(n),
        1e-6,
        sides!(
            |out| kernel(out, &columns, shape).launch(n.div_ceil(256), 256),
            plain::col2im(out, &columns, side, windows, size, stride, pad),
            ispc(out, &columns, channels, side, windows, size, stride, pad),
        ),
    )
}

/// Multiplies each group of 16 listed tokens by its expert's weights. A block makes 16 x 64 outputs, and a thread 4 x 4.
pub fn expert_product() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        x: &[f32],
        weights: &[f32],
        tokens: &[u32],
        experts: &[u32],
        n: u32,
        k: u32,
    ) {
        let (x_tile, w_tile) = (shared::<[[f32; 16]; 16]>(), shared::<[[f32; 64]; 16]>());
        let (tx, ty) = (thread_idx().x, thread_idx().y);
        let (top, left) = (block_idx().y * 16, block_idx().x * 64);
        let weights = &weights[experts[block_idx().y] * k * n..];
        let mut sums = [[0f32; 4]; 4];
        for k0 in (0..k).step_by(16) {
            for row in (ty..16).step_by(4) {
                x_tile[row][tx] = x[tokens[top + row] * k + k0 + tx];
            }
            for p in 0..16 {
                w_tile[p][ty * 16 + tx] = weights[(k0 + p) * n + left + ty * 16 + tx];
            }
            asc_syncthreads();
            for p in 0..16 {
                for i in 0..4 {
                    let value = x_tile[ty * 4 + i][p];
                    for j in 0..4 {
                        sums[i][j] += value * w_tile[p][tx + 16 * j];
                    }
                }
            }
            asc_syncthreads();
        }
        for i in 0..4 {
            for j in 0..4 {
                out[(top + ty * 4 + i) * n + left + tx + 16 * j] = sums[i][j];
            }
        }
    }

    let ((m, n, k), mut random) = (runtime((96usize, 128usize, 96usize)), Random(2410));
    let (x, weights) = (
        random.floats(m / 2 * k, -1.0, 1.0),
        random.floats(4 * k * n, -0.3, 0.3),
    );
    let tokens = random.buffer(m, |r| r.below(m / 2) as u32);
    let mut experts = random.buffer(m / 16, |r| r.below(4) as u32);
    experts.sort();
    Case::new(
        zeros::<f32>(m * n),
        1e-4,
        sides!(
            |out| kernel(out, &x, &weights, &tokens, &experts, n as u32, k as u32)
                .launch((n / 64, m / 16), (16, 4)),
            plain::expert_product(out, &x, &weights, &tokens, &experts, n, k),
            ispc(out, &x, &weights, &tokens, &experts, m, n, k),
        ),
    )
}
