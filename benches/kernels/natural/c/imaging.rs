//! Kernels that resample, filter and recolour images.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::c as plain;

/// Enlarges an image by interpolating between the four nearest pixels.
pub fn bilinear_resize() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], w: i32, h: i32, from_w: i32, from_h: i32, step: f32) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x < w && y < h {
            let (fx, fy) = (x as f32 * step, y as f32 * step);
            let (x0, y0) = (fx as i32, fy as i32);
            let (x1, y1) = ((x0 + 1).min(from_w - 1), (y0 + 1).min(from_h - 1));
            let (u, v) = (fx - x0 as f32, fy - y0 as f32);
            let upper = image[y0 * from_w + x0] * (1.0 - u) + image[y0 * from_w + x1] * u;
            let lower = image[y1 * from_w + x0] * (1.0 - u) + image[y1 * from_w + x1] * u;
            out[y * w + x] = upper * (1.0 - v) + lower * v;
        }
    }

    let (w, h, from_w, from_h, step) = runtime((400usize, 240usize, 250usize, 150usize, 0.625f32));
    let image = Random(31).floats(from_w * from_h, 0.0, 1.0);
    Case::new(
        zeros::<f32>(w * h),
        1e-5,
        sides!(
            |out| kernel(
                out,
                &image,
                w as i32,
                h as i32,
                from_w as i32,
                from_h as i32,
                step
            )
            .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::bilinear_resize(out, &image, w, from_w, step),
            ispc(out, &image, w, h, from_w, from_h, step),
        ),
    )
}

/// The row pass of a separable filter of 9 taps, through a tile with a halo. Outside the image is zero.
pub fn row_filter() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], taps: &[f32], w: u32) {
        const RADIUS: u32 = 4;
        let tile = shared::<[[f32; 72]; 4]>();
        let (tx, ty) = (thread_idx().x, thread_idx().y);
        let (x, y) = (block_idx().x * 64 + tx, block_idx().y * 4 + ty);
        tile[ty][tx + RADIUS] = if x < w { image[y * w + x] } else { 0.0 };
        if tx < RADIUS {
            tile[ty][tx] = if x >= RADIUS {
                image[y * w + x - RADIUS]
            } else {
                0.0
            };
            tile[ty][tx + RADIUS + 64] = if x + 64 < w {
                image[y * w + x + 64]
            } else {
                0.0
            };
        }
        asc_syncthreads();
        if x < w {
            let mut sum = 0.0;
            for k in 0..=2 * RADIUS {
                sum += taps[k] * tile[ty][tx + k];
            }
            out[y * w + x] = sum;
        }
    }

    let ((w, h), mut random) = (runtime((600usize, 200usize)), Random(32));
    let (image, taps) = (random.floats(w * h, 0.0, 1.0), random.floats(9, 0.0, 0.2));
    Case::new(
        zeros::<f32>(w * h),
        1e-5,
        sides!(
            |out| kernel(out, &image, &taps, w as u32).launch((w.div_ceil(64), h / 4), (64, 4)),
            plain::row_filter(out, &image, &taps, w),
            ispc(out, &image, &taps, w, h),
        ),
    )
}

#[derive(Clone, Copy, KernelType, Pod, Zeroable)]
#[bytemuck(crate = "asc_vf::bytemuck")]
#[repr(C)]
struct Pixel {
    r: u8,
    g: u8,
    b: u8,
    a: u8,
}

/// Maps each colour of a pixel through a table of 256 bytes, and keeps its alpha.
pub fn tone_curve() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [Pixel], image: &[Pixel], curve: &[u8], w: u32, h: u32) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        if x >= w || y >= h {
            return;
        }
        let p = image[y * w + x];
        out[y * w + x] = Pixel {
            r: curve[p.r],
            g: curve[p.g],
            b: curve[p.b],
            a: p.a,
        };
    }

    let ((w, h), mut random) = (runtime((320usize, 180usize)), Random(33));
    let (image, curve) = (random.bytes(4 * w * h), random.bytes(256));
    Case::new(
        zeros::<u8>(image.len()),
        0.0,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                cast_slice(&image),
                &curve,
                w as u32,
                h as u32
            )
            .launch((w.div_ceil(32), h.div_ceil(8)), (32, 8)),
            plain::tone_curve(cast_slice_mut(out), cast_slice(&image), &curve),
            ispc(out, &image, &curve, w * h),
        ),
    )
}
