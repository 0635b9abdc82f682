//! Kernels for depth cameras, raw sensors and stereo.

use asc_vf::bytemuck::cast_slice_mut;
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::z as plain;

/// Turns depths in millimetres into `float3` points, by a camera's 3 x 4 pose, from a flat index. A depth of 0 gives the origin.
pub fn depth_to_points() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[f32; 3]], depths: &[u16], pose: &[f32], focal: f32, w: u32, h: u32) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= w * h {
            return;
        }
        let mut point = [0f32; 3];
        if depths[i] != 0 {
            let z = depths[i] as f32 * 0.001;
            let x = ((i % w) as f32 - 0.5 * w as f32) * z / focal;
            let y = ((i / w) as f32 - 0.5 * h as f32) * z / focal;
            for d in 0..3 {
                point[d] =
                    pose[4 * d] * x + pose[4 * d + 1] * y + pose[4 * d + 2] * z + pose[4 * d + 3];
            }
        }
        out[i] = point;
    }

    let ((w, h, focal), mut random) = (runtime((212usize, 160usize, 180f32)), Random(2601));
    let depths = random.buffer(w * h, |r| match r.below(10) {
        0 => 0,
        _ => 500 + r.below(4000) as u16,
    });
    let pose = random.floats(12, -1.0, 1.0);
    Case::new(
        zeros::<f32>(3 * w * h),
        1e-5,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                &depths,
                &pose,
                focal,
                w as u32,
                h as u32
            )
            .launch((w * h).div_ceil(256), 256),
            plain::depth_to_points(cast_slice_mut(out), &depths, &pose, focal, w, h),
            ispc(out, &depths, &pose, focal, w, h),
        ),
    )
}

/// Replaces each sample of a mosaic that is far outside the range of the four nearest of its colour by their mean.
/// A neighbour that is beyond the image is taken from the other side.
pub fn hot_pixels() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u16], raw: &[u16], margin: i32, w: i32, h: i32) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x >= w || y >= h {
            return;
        }
        let left = if x >= 2 { x - 2 } else { x + 2 };
        let right = if x + 2 < w { x + 2 } else { x - 2 };
        let up = if y >= 2 { y - 2 } else { y + 2 };
        let down = if y + 2 < h { y + 2 } else { y - 2 };
        let (a, b) = (raw[y * w + left] as i32, raw[y * w + right] as i32);
        let (c, d) = (raw[up * w + x] as i32, raw[down * w + x] as i32);
        let mut value = raw[y * w + x] as i32;
        if value > a.max(b).max(c.max(d)) + margin || value < a.min(b).min(c.min(d)) - margin {
            value = (a + b + c + d + 2) / 4;
        }
        out[y * w + x] = value as u16;
    }

    let (w, h, margin) = runtime((400usize, 240usize, 200i32));
    let raw = Random(2602).buffer(w * h, |r| match r.below(100) {
        0 => r.below(4096) as u16,
        _ => 1500 + r.below(300) as u16,
    });
    Case::new(
        zeros::<u16>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &raw, margin, w as i32, h as i32)
                .launch((w.div_ceil(32), h.div_ceil(8)), (32, 8)),
            plain::hot_pixels(out, &raw, margin, w, h),
            ispc(out, &raw, margin, w, h),
        ),
    )
}

/// Semi-global matching's costs along each row, from left to right. A warp has a row, and a lane one of 32 disparities.
pub fn path_costs() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u16], costs: &[u8], small: u32, large: u32, w: u32, h: u32) {
        let (y, d) = (
            block_idx().x * block_dim().y + thread_idx().y,
            thread_idx().x,
        );
        if y >= h {
            return;
        }
        let warp = this_warp();
        let mut path = 0u32;
        for x in 0..w {
            let i = (y * w + x) * 32 + d;
            let least = warp.reduce_min(path);
            let beside = warp.shfl_up(path, 1).min(warp.shfl_down(path, 1));
            path = costs[i] as u32 + path.min(beside + small).min(least + large) - least;
            out[i] = path as u16;
        }
    }

    let (w, h, small, large) = runtime((160usize, 32usize, 10u32, 120u32));
    let costs = Random(2603).bytes(w * h * 32);
    Case::new(
        zeros::<u16>(costs.len()),
        0.0,
        sides!(
            |out| kernel(out, &costs, small, large, w as u32, h as u32)
                .launch(h.div_ceil(4), (32, 4)),
            plain::path_costs(out, &costs, small, large, w),
            ispc(out, &costs, small, large, w, h),
        ),
    )
}
