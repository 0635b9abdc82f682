//! Kernels for quantised layers, volumes, spatial transformers and point clouds.

use asc_vf::bytemuck::cast_slice;
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::z as plain;

/// A matrix times a vector, both of `i8` with a scale for each 32. A warp has a row, and a lane takes 8 bytes at a time.
pub fn q8_matvec() -> Case {
    #[simt_vf]
    fn kernel(
        y: &mut [f32],
        weights: &[u32],
        w_scales: &[f32],
        x: &[u32],
        x_scales: &[f32],
        rows: u32,
        groups: u32,
    ) {
        let (row, lane) = (
            block_idx().x * block_dim().y + thread_idx().y,
            thread_idx().x,
        );
        if row >= rows {
            return;
        }
        let mut sum = 0.0;
        for group in (lane / 4..groups).step_by(8) {
            let (own, word) = (row * groups + group, 2 * (lane % 4));
            let mut dot = 0;
            for k in 0..2 {
                dot = __dp4a(weights[own * 8 + word + k], x[group * 8 + word + k], dot);
            }
            sum += w_scales[own] * x_scales[group] * dot as f32;
        }
        let sum = this_warp().reduce_add(sum);
        if lane == 0 {
            y[row] = sum;
        }
    }

    let ((rows, groups), mut random) = (runtime((320usize, 32usize)), Random(2607));
    let [weights, x] = [rows, 1].map(|rows| random.buffer(rows * groups * 8, Random::bits));
    let [w_scales, x_scales] = [rows, 1].map(|rows| random.floats(rows * groups, 0.001, 0.01));
    Case::new(
        zeros::<f32>(rows),
        1e-5,
        sides!(
            |y| kernel(
                y,
                &weights,
                &w_scales,
                &x,
                &x_scales,
                rows as u32,
                groups as u32
            )
            .launch(rows.div_ceil(4), (32, 4)),
            plain::q8_matvec(
                y,
                cast_slice(&weights),
                &w_scales,
                cast_slice(&x),
                &x_scales
            ),
            ispc(y, &weights, &w_scales, &x, &x_scales, rows, groups),
        ),
    )
}

/// A 3 x 3 x 3 convolution of volumes that are already padded. Each thread keeps 8 channels of a voxel in registers.
pub fn conv3d() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        volumes: &[f32],
        filters: &[f32],
        inputs: u32,
        w: u32,
        h: u32,
        d: u32,
    ) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        let z = block_idx().z;
        if x >= w || y >= h {
            return;
        }
        let mut sums = [0f32; 8];
        for c in 0..inputs {
            for dz in 0..3 {
                for dy in 0..3 {
                    for dx in 0..3 {
                        let value =
                            volumes[((c * (d + 2) + z + dz) * (h + 2) + y + dy) * (w + 2) + x + dx];
                        let tap = ((c * 3 + dz) * 3 + dy) * 3 + dx;
                        for o in 0..8 {
                            sums[o] += value * filters[tap * 8 + o];
                        }
                    }
                }
            }
        }
        for o in 0..8 {
            out[((o * d + z) * h + y) * w + x] = sums[o];
        }
    }

    let ((inputs, w, h, d), mut random) =
        (runtime((3usize, 32usize, 12usize, 6usize)), Random(2608));
    let volumes = random.floats(inputs * (d + 2) * (h + 2) * (w + 2), -1.0, 1.0);
    let filters = random.floats(inputs * 27 * 8, -0.2, 0.2);
    Case::new(
        zeros::<f32>(8 * d * h * w),
        1e-5,
        sides!(
            |out| kernel(
                out,
                &volumes,
                &filters,
                inputs as u32,
                w as u32,
                h as u32,
                d as u32
            )
            .launch((w.div_ceil(32), h.div_ceil(4), d), (32, 4)),
            plain::conv3d(out, &volumes, &filters, w, h, d),
            ispc(out, &volumes, &filters, inputs, w, h, d),
        ),
    )
}

/// Bilinear samples of every plane at each `float2` place, from -1 to 1. What is beyond the planes is 0.
pub fn grid_sample() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        planes: &[f32],
        places: &[[f32; 2]],
        channels: i32,
        w: i32,
        h: i32,
        n: i32,
    ) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i >= n {
            return;
        }
        let px = 0.5 * ((places[i][0] + 1.0) * w as f32 - 1.0);
        let py = 0.5 * ((places[i][1] + 1.0) * h as f32 - 1.0);
        let (x, y) = (floorf(px) as i32, floorf(py) as i32);
        let (fx, fy) = (px - x as f32, py - y as f32);
        let is_inside = |x: i32, y: i32| x >= 0 && x < w && y >= 0 && y < h;
        for c in 0..channels {
            let at = (c * h + y) * w + x;
            let mut sum = 0.0;
            if is_inside(x, y) {
                sum += planes[at] * (1.0 - fx) * (1.0 - fy);
            }
            if is_inside(x + 1, y) {
                sum += planes[at + 1] * fx * (1.0 - fy);
            }
            if is_inside(x, y + 1) {
                sum += planes[at + w] * (1.0 - fx) * fy;
            }
            if is_inside(x + 1, y + 1) {
                sum += planes[at + w + 1] * fx * fy;
            }
            out[c * n + i] = sum;
        }
    }

    let (channels, w, h) = runtime((8usize, 64usize, 48usize));
    let n = w * h;
    let planes = Random(2609).floats(channels * n, -1.0, 1.0);
    let places = Buffer::from_iter((0..n).flat_map(|i| {
        let [u, v] =
            [(i % w, w), (i / w, h)].map(|(at, side)| (2 * at + 1) as f32 / side as f32 - 1.0);
        [0.95 * u - 0.2 * v + 0.03, 0.2 * u + 0.95 * v - 0.02]
    }));
    Case::new(
        zeros::<f32>(channels * n),
        1e-4,
        sides!(
            |out| kernel(
                out,
                &planes,
                cast_slice(&places),
                channels as i32,
                w as i32,
                h as i32,
                n as i32
            )
            .launch(n.div_ceil(256), 256),
            plain::grid_sample(out, &planes, cast_slice(&places), w, h),
            ispc(out, &planes, &places, channels, w, h, n),
        ),
    )
}

/// The squared distances from each query to its three nearest points, in rising order, through tiles in shared memory.
pub fn nearest_three() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], queries: &[[f32; 3]], points: &[[f32; 3]], m: u32, n: u32) {
        let tile = shared::<[[f32; 3]; 128]>();
        let t = thread_idx().x;
        let i = block_idx().x * 128 + t;
        let query = queries[i.min(m - 1)];
        let (mut first, mut second, mut third) = (1e30f32, 1e30f32, 1e30f32);
        for start in (0..n).step_by(128) {
            if start + t < n {
                tile[t] = points[start + t];
            }
            asc_syncthreads();
            for k in 0..(n - start).min(128) {
                let (dx, dy, dz) = (
                    tile[k][0] - query[0],
                    tile[k][1] - query[1],
                    tile[k][2] - query[2],
                );
                let distance = dx * dx + dy * dy + dz * dz;
                if distance < first {
                    (first, second, third) = (distance, first, second);
                } else if distance < second {
                    (second, third) = (distance, second);
                } else if distance < third {
                    third = distance;
                }
            }
            asc_syncthreads();
        }
        if i < m {
            out[3 * i] = first;
            out[3 * i + 1] = second;
            out[3 * i + 2] = third;
        }
    }

    let ((m, n), mut random) = (runtime((500usize, 300usize)), Random(2610));
    let [queries, points] = [m, n].map(|count| random.floats(3 * count, -5.0, 5.0));
    Case::new(
        zeros::<f32>(3 * m),
        1e-6,
        sides!(
            |out| kernel(
                out,
                cast_slice(&queries),
                cast_slice(&points),
                m as u32,
                n as u32
            )
            .launch(m.div_ceil(128), 128),
            plain::nearest_three(out, cast_slice(&queries), cast_slice(&points)),
            ispc(out, &queries, &points, m, n),
        ),
    )
}
