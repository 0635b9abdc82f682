//! Kernels for cameras and codecs.

use asc_vf::bytemuck::cast_slice_mut;
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::e as plain;

/// Makes a pixel of each RGGB square of a 12-bit sensor, less its black level.
pub fn bayer_binning() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[u16; 3]], raw: &[u16], black: u16, w: u32, h: u32) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        if x >= w || y >= h {
            return;
        }
        let (top, bottom) = (2 * y * 2 * w + 2 * x, (2 * y + 1) * 2 * w + 2 * x);
        let green = (raw[top + 1] + raw[bottom] + 1) >> 1;
        out[y * w + x] = [
            raw[top].saturating_sub(black),
            green.saturating_sub(black),
            raw[bottom + 1].saturating_sub(black),
        ];
    }

    let (w, h, black) = runtime((320usize, 180usize, 256u32));
    let raw = Random(51).buffer(4 * w * h, |r| r.below(4096) as u16);
    Case::new(
        zeros::<u16>(3 * w * h),
        0.0,
        sides!(
            |out| kernel(cast_slice_mut(out), &raw, black as u16, w as u32, h as u32)
                .launch((w.div_ceil(32), h.div_ceil(4)), (32, 4)),
            plain::bayer_binning(cast_slice_mut(out), &raw, black as u16, w),
            ispc(out, &raw, black, w, h),
        ),
    )
}

/// The greatest value within a square of any radius, leaving out what is beyond the image.
pub fn dilate() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], radius: i32, w: i32, h: i32) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x >= w || y >= h {
            return;
        }
        let mut peak = 0.0;
        for row in (y - radius).max(0)..=(y + radius).min(h - 1) {
            for col in (x - radius).max(0)..=(x + radius).min(w - 1) {
                peak = fmaxf(peak, image[row * w + col]);
            }
        }
        out[y * w + x] = peak;
    }

    let (w, h, radius) = runtime((250usize, 120usize, 2usize));
    let image = Random(52).floats(w * h, 0.0, 1.0);
    Case::new(
        zeros::<f32>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &image, radius as i32, w as i32, h as i32)
                .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::dilate(out, &image, radius, w),
            ispc(out, &image, radius, w, h),
        ),
    )
}

/// The shift at which 8 pixels of a row differ least from the other eye's. Rows are padded to `pitch`.
pub fn disparity() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u8], left: &[u8], right: &[u8], shifts: u32, w: u32, pitch: u32) {
        let (x, y) = (
            block_idx().x * block_dim().x + thread_idx().x,
            block_idx().y,
        );
        if x >= w {
            return;
        }
        let at = y * pitch + x;
        let (mut least, mut best) = (u32::MAX, 0);
        for shift in 0..shifts {
            let mut cost = 0;
            for k in 0..8 {
                cost += left[at + k].abs_diff(right[at + shift + k]) as u32;
            }
            if cost < least {
                (least, best) = (cost, shift);
            }
        }
        out[y * w + x] = best as u8;
    }

    let ((w, h, shifts, pitch), mut random) =
        (runtime((320usize, 24usize, 16usize, 352usize)), Random(53));
    let (left, right) = (random.bytes(pitch * h), random.bytes(pitch * h));
    Case::new(
        zeros::<u8>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &left, &right, shifts as u32, w as u32, pitch as u32)
                .launch((w.div_ceil(64), h), 64),
            plain::disparity(out, &left, &right, shifts, w, pitch),
            ispc(out, &left, &right, shifts, w, h, pitch),
        ),
    )
}

/// The cosine transform of each 8 x 8 square, by columns and then rows, with a thread for each pixel.
pub fn block_dct() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], basis: &[f32], w: u32) {
        let (pixels, halfway) = (shared::<[[f32; 8]; 8]>(), shared::<[[f32; 8]; 8]>());
        let (tx, ty) = (thread_idx().x, thread_idx().y);
        let at = (block_idx().y * 8 + ty) * w + block_idx().x * 8 + tx;
        pixels[ty][tx] = image[at];
        asc_syncthreads();
        let mut sum = 0.0;
        for k in 0..8 {
            sum += basis[k * 8 + ty] * pixels[k][tx];
        }
        halfway[ty][tx] = sum;
        asc_syncthreads();
        sum = 0.0;
        for k in 0..8 {
            sum += halfway[ty][k] * basis[k * 8 + tx];
        }
        out[at] = sum;
    }

    let (w, h) = runtime((256usize, 144usize));
    let image = Random(54).floats(w * h, -0.5, 0.5);
    let basis = Buffer::from_iter((0..64).map(|at| match (at / 8, at % 8) {
        (_, 0) => 0.125f32.sqrt(),
        (k, u) => 0.5 * (((2 * k + 1) * u) as f32 * std::f32::consts::PI / 16.0).cos(),
    }));
    Case::new(
        zeros::<f32>(w * h),
        1e-5,
        sides!(
            |out| kernel(out, &image, &basis, w as u32).launch((w / 8, h / 8), (8, 8)),
            plain::block_dct(out, &image, &basis, w),
            ispc(out, &image, &basis, w, h),
        ),
    )
}
