//! Kernels on 8-bit images.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::b as plain;

/// The Sobel gradient's magnitude, on the interior of a grey image.
pub fn sobel() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u8], image: &[u8], w: i32, h: i32) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x < 1 || y < 1 || x >= w - 1 || y >= h - 1 {
            return;
        }
        let mut p = [[0i32; 3]; 3];
        for dy in 0..3 {
            for dx in 0..3 {
                p[dy][dx] = image[(y + dy - 1) * w + x + dx - 1] as i32;
            }
        }
        let gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
        let gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
        out[y * w + x] = (gx.abs() + gy.abs()).min(255) as u8;
    }

    let (w, h) = runtime((640usize, 360usize));
    let image = Random(21).buffer(w * h, |r| 100 + r.below(60) as u8);
    Case::new(
        zeros::<u8>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &image, w as i32, h as i32)
                .launch((w.div_ceil(32), h.div_ceil(8)), (32, 8)),
            plain::sobel(out, &image, w),
            ispc(out, &image, w, h),
        ),
    )
}

/// Packed 4:2:2 video to RGB, with a thread for each pair of pixels.
pub fn yuyv_to_rgb() -> Case {
    #[callee]
    fn to_byte(value: i32) -> u8 {
        ((value + 128) >> 8).clamp(0, 255) as u8
    }

    #[simt_vf]
    fn kernel(rgb: &mut [u8], yuyv: &[[u8; 4]], pairs: u32) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= pairs {
            return;
        }
        let packed = yuyv[i];
        let (u, v) = (packed[1] as i32 - 128, packed[3] as i32 - 128);
        for p in 0..2 {
            let luma = 298 * (packed[2 * p] as i32 - 16);
            rgb[6 * i + 3 * p] = to_byte(luma + 409 * v);
            rgb[6 * i + 3 * p + 1] = to_byte(luma - 100 * u - 208 * v);
            rgb[6 * i + 3 * p + 2] = to_byte(luma + 516 * u);
        }
    }

    let pairs = runtime(320usize * 180);
    let yuyv = Random(22).bytes(4 * pairs);
    Case::new(
        zeros::<u8>(6 * pairs),
        0.0,
        sides!(
            |rgb| kernel(rgb, cast_slice(&yuyv), pairs as u32).launch(pairs.div_ceil(128), 128),
            plain::yuyv_to_rgb(cast_slice_mut(rgb), cast_slice(&yuyv)),
            ispc(rgb, &yuyv, pairs),
        ),
    )
}

/// Interleaved RGB to normalised planes, as a network takes them, with a thread for each pixel.
pub fn hwc_to_chw() -> Case {
    #[simt_vf]
    fn kernel(
        planes: &mut [f32],
        rgb: &[u8],
        mean: &[f32],
        scale: &[f32],
        area: usize,
        images: usize,
    ) {
        let i = global_id();
        if i < images * area {
            let (image, pixel) = (i / area, i % area);
            for c in 0..3 {
                planes[(image * 3 + c) * area + pixel] =
                    (rgb[i * 3 + c] as f32 - mean[c]) * scale[c];
            }
        }
    }

    let ((area, images), mut random) = (runtime((150usize * 150, 4usize)), Random(23));
    let rgb = random.bytes(3 * area * images);
    let (mean, scale) = (random.floats(3, 100.0, 130.0), random.floats(3, 0.01, 0.02));
    Case::new(
        zeros::<f32>(rgb.len()),
        1e-6,
        sides!(
            |planes| kernel(planes, &rgb, &mean, &scale, area, images)
                .launch((area * images).div_ceil(256), 256),
            plain::hwc_to_chw(planes, &rgb, &mean, &scale, area),
            ispc(planes, &rgb, &mean, &scale, area, images),
        ),
    )
}
