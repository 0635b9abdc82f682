//! Kernels that run neural networks.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::e as plain;

/// Scales each row by its root mean square. A block takes a row, and sums by warps.
pub fn rms_norm() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], weights: &[f32], cols: usize) {
        let (partial, scale) = (shared::<[f32; 8]>(), shared::<f32>());
        let (t, start) = (thread_idx().x as usize, block_idx().x as usize * cols);
        let mut sum = 0.0;
        for col in (t..cols).step_by(block_dim().x as usize) {
            sum += x[start + col] * x[start + col];
        }
        sum = this_warp().reduce_add(sum);
        if t % 32 == 0 {
            partial[t / 32] = sum;
        }
        asc_syncthreads();
        if t < 32 {
            let total = this_warp().reduce_add(if t < 8 { partial[t] } else { 0.0 });
            if t == 0 {
                *scale = 1.0 / sqrtf(total / cols as f32 + 1e-6);
            }
        }
        asc_syncthreads();
        for col in (t..cols).step_by(block_dim().x as usize) {
            out[start + col] = x[start + col] * *scale * weights[col];
        }
    }

    let ((rows, cols), mut random) = (runtime((40usize, 1536usize)), Random(58));
    let (x, weights) = (
        random.floats(rows * cols, -2.0, 2.0),
        random.floats(cols, 0.5, 1.5),
    );
    Case::new(
        zeros::<f32>(rows * cols),
        1e-5,
        sides!(
            |out| kernel(out, &x, &weights, cols).launch(rows, 256),
            plain::rms_norm(out, &x, &weights),
            ispc(out, &x, &weights, rows, cols),
        ),
    )
}

/// Unfolds each window of a padded image into a column, in a grid-stride loop.
pub fn im2col() -> Case {
    #[simt_vf]
    fn kernel(columns: &mut [f32], image: &[f32], channels: i32, h: i32, w: i32, size: i32) {
        for i in (global_id() as i32..channels * h * w).step_by(global_size()) {
            let (x, y, channel) = (i % w, i / w % h, i / w / h);
            let mut to = (channel * size * size * h + y) * w + x;
            for dy in 0..size {
                for dx in 0..size {
                    let (row, col) = (y + dy - size / 2, x + dx - size / 2);
                    columns[to] = if row >= 0 && col >= 0 && row < h && col < w {
                        image[(channel * h + row) * w + col]
                    } else {
                        0.0
                    };
                    to += h * w;
                }
            }
        }
    }

    let (channels, h, w, size) = runtime((4usize, 56usize, 56usize, 3usize));
    let image = Random(59).floats(channels * h * w, -1.0, 1.0);
    Case::new(
        zeros::<f32>(image.len() * size * size),
        0.0,
        sides!(
            |columns| kernel(
                columns,
                &image,
                channels as i32,
                h as i32,
                w as i32,
                size as i32
            )
            .launch(image.len().div_ceil(512), 512),
            plain::im2col(columns, &image, h, w, size),
            ispc(columns, &image, channels, h, w, size),
        ),
    )
}

/// Expands 4-bit weights through a table of 16 levels, with a scale for each group of bytes.
pub fn nibble_dequantize() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], packed: &[u8], levels: &[f32], scales: &[f32], group: usize) {
        let i = global_id();
        if i < packed.len() {
            let (byte, scale) = (packed[i], scales[i / group]);
            out[2 * i] = levels[byte >> 4] * scale;
            out[2 * i + 1] = levels[byte & 15] * scale;
        }
    }

    let ((n, group), mut random) = (runtime((40_000usize, 32usize)), Random(60));
    let (packed, levels) = (random.bytes(n), random.floats(16, -1.0, 1.0));
    let scales = random.floats(n / group, 0.1, 2.0);
    Case::new(
        zeros::<f32>(2 * n),
        0.0,
        sides!(
            |out| kernel(out, &packed, &levels, &scales, group).launch(n.div_ceil(256), 256),
            plain::nibble_dequantize(out, &packed, &levels, &scales, group),
            ispc(out, &packed, &levels, &scales, group, n),
        ),
    )
}
