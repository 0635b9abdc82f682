//! Kernels on sound and pictures.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::d as plain;

/// Interleaved 16-bit stereo to mono, with a gain in 256ths for each side, and saturation.
pub fn stereo_mix() -> Case {
    #[simt_vf]
    fn kernel(mono: &mut [i16], stereo: &[i16], left: i32, right: i32, frames: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i < frames {
            let mixed = (stereo[2 * i] as i32 * left + stereo[2 * i + 1] as i32 * right) >> 8;
            mono[i] = mixed.clamp(-32768, 32767) as i16;
        }
    }

    let (frames, left, right) = runtime((88_200usize, 200i32, 150i32));
    let stereo = Random(41).buffer(2 * frames, |r| r.bits() as i16);
    Case::new(
        zeros::<i16>(frames),
        0.0,
        sides!(
            |mono| kernel(mono, &stereo, left, right, frames as i32)
                .launch(frames.div_ceil(1024), 1024),
            plain::stereo_mix(mono, &stereo, left, right),
            ispc(mono, &stereo, left, right, frames),
        ),
    )
}

/// The median of each 3 x 3 window of a grey image, whose edges repeat.
pub fn median_filter() -> Case {
    #[callee]
    fn middle(a: u8, b: u8, c: u8) -> u8 {
        a.min(b).max(a.max(b).min(c))
    }

    #[simt_vf]
    fn kernel(out: &mut [u8], image: &[u8], w: u32, h: u32) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        if x >= w || y >= h {
            return;
        }
        let (left, right) = (x.max(1) - 1, (x + 1).min(w - 1));
        let rows = [y.max(1) - 1, y, (y + 1).min(h - 1)];
        let (mut low, mut mids, mut high) = (0, [0u8; 3], 255);
        for r in 0..3 {
            let start = rows[r] * w;
            let (a, b, c) = (image[start + left], image[start + x], image[start + right]);
            low = a.min(b).min(c).max(low);
            mids[r] = middle(a, b, c);
            high = a.max(b).max(c).min(high);
        }
        out[y * w + x] = middle(low, middle(mids[0], mids[1], mids[2]), high);
    }

    let (w, h) = runtime((480usize, 270usize));
    let image = Random(42).bytes(w * h);
    Case::new(
        zeros::<u8>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &image, w as u32, h as u32)
                .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::median_filter(out, &image, w),
            ispc(out, &image, w, h),
        ),
    )
}

/// Flips an image left to right, and turns BGR into RGB.
pub fn mirror() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[u8; 3]], image: &[[u8; 3]], w: usize, h: usize) {
        let (x, y) = (
            global_id(),
            (block_idx().y * block_dim().y + thread_idx().y) as usize,
        );
        if x < w && y < h {
            let [b, g, r] = image[y * w + (w - 1 - x)];
            out[y * w + x] = [r, g, b];
        }
    }

    let (w, h) = runtime((400usize, 225usize));
    let image = Random(43).bytes(3 * w * h);
    Case::new(
        zeros::<u8>(image.len()),
        0.0,
        sides!(
            |out| kernel(cast_slice_mut(out), cast_slice(&image), w, h)
                .launch((w.div_ceil(32), h.div_ceil(8)), (32, 8)),
            plain::mirror(cast_slice_mut(out), cast_slice(&image), w),
            ispc(out, &image, w, h),
        ),
    )
}
