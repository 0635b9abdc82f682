//! Kernels from machine learning.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::b as plain;

/// The assignment step of k-means. Points are stored a feature at a time, and centres a centre at a time.
pub fn nearest_centre() -> Case {
    #[simt_vf]
    fn kernel(labels: &mut [i32], points: &[f32], centres: &[f32], n: i32, features: i32, k: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i < n {
            let (mut nearest, mut least) = (-1, f32::MAX);
            for c in 0..k {
                let mut distance = 0.0;
                for f in 0..features {
                    let gap = points[f * n + i] - centres[c * features + f];
                    distance += gap * gap;
                }
                if distance < least {
                    least = distance;
                    nearest = c;
                }
            }
            labels[i] = nearest;
        }
    }

    let ((n, features, k), mut random) = (runtime((5000usize, 18usize, 10usize)), Random(28));
    // Whole numbers, so that no side's rounding changes which is nearest.
    let [points, centres] =
        [n, k].map(|count| random.buffer(count * features, |r| r.below(100) as f32));
    Case::new(
        zeros::<i32>(n),
        0.0,
        sides!(
            |labels| kernel(
                labels,
                &points,
                &centres,
                n as i32,
                features as i32,
                k as i32
            )
            .launch(n.div_ceil(256), 256),
            plain::nearest_centre(labels, &points, &centres, features),
            ispc(labels, &points, &centres, n, features, k),
        ),
    )
}

/// The softmax of each row of attention scores, with a warp for each row and shuffles written out.
pub fn warp_softmax() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], rows: u32, cols: u32) {
        let (row, lane) = (
            block_idx().x * block_dim().y + thread_idx().y,
            thread_idx().x,
        );
        if row >= rows {
            return;
        }
        let mut peak = f32::NEG_INFINITY;
        for c in (lane..cols).step_by(32) {
            peak = fmaxf(peak, x[row * cols + c]);
        }
        for step in 0..5 {
            peak = fmaxf(peak, asc_shfl_xor(peak, 16 >> step));
        }
        let mut sum = 0.0;
        for c in (lane..cols).step_by(32) {
            let e = expf(x[row * cols + c] - peak);
            out[row * cols + c] = e;
            sum += e;
        }
        for step in 0..5 {
            sum += asc_shfl_xor(sum, 16 >> step);
        }
        for c in (lane..cols).step_by(32) {
            out[row * cols + c] /= sum;
        }
    }

    let (rows, cols) = runtime((394usize, 197usize));
    let x = Random(29).floats(rows * cols, -6.0, 6.0);
    Case::new(
        zeros::<f32>(x.len()),
        1e-6,
        sides!(
            |out| kernel(out, &x, rows as u32, cols as u32).launch(rows.div_ceil(4), (32, 4)),
            plain::warp_softmax(out, &x, cols),
            ispc(out, &x, rows, cols),
        ),
    )
}

/// 2 x 2 max pooling of planes of `2 * h` by `2 * w`, from a flat index.
pub fn max_pool() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], w: i32, h: i32, n: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i < n {
            let (col, row, plane) = (i % w, i / w % h, i / w / h);
            let mut peak = f32::MIN;
            for dy in 0..2 {
                for dx in 0..2 {
                    peak = fmaxf(
                        peak,
                        x[(plane * 2 * h + 2 * row + dy) * 2 * w + 2 * col + dx],
                    );
                }
            }
            out[i] = peak;
        }
    }

    let (w, h, planes) = runtime((56usize, 56usize, 16usize));
    let n = w * h * planes;
    let x = Random(30).floats(4 * n, -1.0, 1.0);
    Case::new(
        zeros::<f32>(n),
        0.0,
        sides!(
            |out| kernel(out, &x, w as i32, h as i32, n as i32).launch(n.div_ceil(512), 512),
            plain::max_pool(out, &x, w),
            ispc(out, &x, w, h * planes),
        ),
    )
}
