//! Kernels for vision networks and search by similarity.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::f as plain;

/// Squared distances between two sets of points, stored by feature. A thread makes 4 x 2, 16 apart.
pub fn pairwise_distances() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], a: &[f32], b: &[f32], m: u32, n: u32, features: u32) {
        let (a_tile, b_tile) = (shared::<[[f32; 64]; 16]>(), shared::<[[f32; 32]; 16]>());
        let (tx, ty) = (thread_idx().x, thread_idx().y);
        let (top, left) = (block_idx().y * 64, block_idx().x * 32);
        let mut sums = [[0f32; 2]; 4];
        for first in (0..features).step_by(16) {
            for i in 0..4 {
                a_tile[ty][tx + 16 * i] = a[(first + ty) * m + top + tx + 16 * i];
            }
            for j in 0..2 {
                b_tile[ty][tx + 16 * j] = b[(first + ty) * n + left + tx + 16 * j];
            }
            asc_syncthreads();
            for f in 0..16 {
                for i in 0..4 {
                    for j in 0..2 {
                        let gap = a_tile[f][ty + 16 * i] - b_tile[f][tx + 16 * j];
                        sums[i][j] = gap.mul_add(gap, sums[i][j]);
                    }
                }
            }
            asc_syncthreads();
        }
        for i in 0..4 {
            for j in 0..2 {
                out[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
            }
        }
    }

    let ((m, n, features), mut random) = (runtime((128usize, 160usize, 64usize)), Random(67));
    let (a, b) = (
        random.floats(features * m, -1.0, 1.0),
        random.floats(features * n, -1.0, 1.0),
    );
    Case::new(
        zeros::<f32>(m * n),
        1e-5,
        sides!(
            |out| kernel(out, &a, &b, m as u32, n as u32, features as u32)
                .launch((n / 32, m / 64), (16, 16)),
            plain::pairwise_distances(out, &a, &b, m, n),
            ispc(out, &a, &b, m, n, features),
        ),
    )
}

/// A quantised 3 x 3 convolution of each channel alone, with channels last, zero padding and a ReLU.
pub fn depthwise_conv() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [i8],
        image: &[i8],
        weights: &[i8],
        shift: i32,
        h: i32,
        w: i32,
        channels: i32,
    ) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i >= h * w * channels {
            return;
        }
        let (c, x, y) = (i % channels, i / channels % w, i / (channels * w));
        let mut sum = 0;
        for ky in 0..3 {
            for kx in 0..3 {
                let (row, col) = (y + ky - 1, x + kx - 1);
                if row < 0 || row >= h || col < 0 || col >= w {
                    continue;
                }
                sum += image[(row * w + col) * channels + c] as i32
                    * weights[(ky * 3 + kx) * channels + c] as i32;
            }
        }
        out[i] = (sum >> shift).clamp(0, 127) as i8;
    }

    let ((h, w, channels, shift), mut random) =
        (runtime((14usize, 14usize, 96usize, 8i32)), Random(68));
    let [image, weights] = [h * w, 9].map(|n| random.buffer(n * channels, |r| r.bits() as i8));
    Case::new(
        zeros::<i8>(image.len()),
        0.0,
        sides!(
            |out| kernel(
                out,
                &image,
                &weights,
                shift,
                h as i32,
                w as i32,
                channels as i32
            )
            .launch(image.len().div_ceil(256), 256),
            plain::depthwise_conv(out, &image, &weights, shift, h, w),
            ispc(out, &image, &weights, shift, h, w, channels),
        ),
    )
}

/// Doubles the sides of each plane by repeating values, and adds a skip connection, with `i64` indices.
pub fn upsample() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], small: &[f32], skip: &[f32], h: i64, w: i64, n: i64) {
        let i = block_idx().x as i64 * block_dim().x as i64 + thread_idx().x as i64;
        if i < n {
            let (x, y, plane) = (i % w, i / w % h, i / (w * h));
            out[i] = small[(plane * (h / 2) + y / 2) * (w / 2) + x / 2] + skip[i];
        }
    }

    let ((planes, h, w), mut random) = (runtime((10usize, 80usize, 80usize)), Random(69));
    let n = planes * h * w;
    let (small, skip) = (random.floats(n / 4, -1.0, 1.0), random.floats(n, -1.0, 1.0));
    Case::new(
        zeros::<f32>(n),
        0.0,
        sides!(
            |out| kernel(out, &small, &skip, h as i64, w as i64, n as i64)
                .launch(n.div_ceil(1024), 1024),
            plain::upsample(out, &small, &skip, w),
            ispc(out, &small, &skip, planes * h, w),
        ),
    )
}

/// The first class with the highest score in each row. A tile of 16 takes a row, and ends with shuffles.
pub fn row_argmax() -> Case {
    #[simt_vf]
    fn kernel(labels: &mut [u32], scores: &[f32], rows: u32, classes: u32) {
        let tile = tiled_partition::<16>(this_thread_block());
        let row = block_idx().x * block_dim().y + thread_idx().y;
        if row >= rows {
            return;
        }
        let (mut peak, mut best) = (f32::NEG_INFINITY, 0);
        for class in (thread_idx().x..classes).step_by(16) {
            let score = scores[row * classes + class];
            if score > peak {
                (peak, best) = (score, class);
            }
        }
        let mut distance = 8;
        while distance > 0 {
            let (score, class) = (
                tile.shfl_down(peak, distance),
                tile.shfl_down(best, distance),
            );
            if score > peak || (score == peak && class < best) {
                (peak, best) = (score, class);
            }
            distance /= 2;
        }
        if thread_idx().x == 0 {
            labels[row] = best;
        }
    }

    let (rows, classes) = runtime((300usize, 200usize));
    let scores = Random(70).floats(rows * classes, -5.0, 5.0);
    Case::new(
        zeros::<u32>(rows),
        0.0,
        sides!(
            |labels| kernel(labels, &scores, rows as u32, classes as u32)
                .launch(rows.div_ceil(8), (16, 8)),
            plain::row_argmax(labels, &scores, classes),
            ispc(labels, &scores, rows, classes),
        ),
    )
}
