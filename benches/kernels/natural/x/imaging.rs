//! Kernels that convert, thin and describe pictures.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::x as plain;

/// Interleaved 8-bit sRGB to CIE Lab in floats. A table undoes the gamma.
pub fn rgb_to_lab() -> Case {
    #[callee]
    fn compress(t: f32) -> f32 {
        if t > 0.008856 {
            cbrtf(t)
        } else {
            7.787 * t + 16.0 / 116.0
        }
    }

    #[simt_vf]
    fn kernel(lab: &mut [f32], rgb: &[u8], linear: &[f32], n: usize) {
        let i = global_id();
        if i < n {
            let r = linear[rgb[3 * i]];
            let g = linear[rgb[3 * i + 1]];
            let b = linear[rgb[3 * i + 2]];
            let x = compress(0.43395 * r + 0.37622 * g + 0.18983 * b);
            let y = compress(0.21267 * r + 0.71516 * g + 0.07217 * b);
            let z = compress(0.01776 * r + 0.10948 * g + 0.87276 * b);
            lab[3 * i] = 116.0 * y - 16.0;
            lab[3 * i + 1] = 500.0 * (x - y);
            lab[3 * i + 2] = 200.0 * (y - z);
        }
    }

    let n = runtime(128 * 90usize);
    let rgb = Random(2401).bytes(3 * n);
    let linear = Buffer::from_iter((0..256).map(|level| match level as f32 / 255.0 {
        v if v > 0.04045 => ((v + 0.055) / 1.055).powf(2.4),
        v => v / 12.92,
    }));
    Case::new(
        zeros::<f32>(3 * n),
        1e-3,
        sides!(
            |lab| kernel(lab, &rgb, &linear, n).launch(n.div_ceil(256), 256),
            plain::rgb_to_lab(cast_slice_mut(lab), cast_slice(&rgb), &linear),
            ispc(lab, &rgb, &linear, n),
        ),
    )
}

/// The first half-step of Zhang and Suen's thinning, on a mask of 0 and 1. The border is copied.
pub fn skeleton_step() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u8], mask: &[u8], w: u32, h: u32) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        if x >= w || y >= h {
            return;
        }
        let i = y * w + x;
        let mut value = mask[i];
        if value != 0 && x > 0 && x < w - 1 && y > 0 && y < h - 1 {
            let ring = [
                mask[i - w],
                mask[i - w + 1],
                mask[i + 1],
                mask[i + w + 1],
                mask[i + w],
                mask[i + w - 1],
                mask[i - 1],
                mask[i - w - 1],
            ];
            let (mut count, mut rises) = (0, 0);
            for k in 0..8 {
                count += ring[k] as i32;
                if ring[k] == 0 && ring[(k + 1) % 8] == 1 {
                    rises += 1;
                }
            }
            let is_open = ring[0] * ring[2] * ring[4] == 0 && ring[2] * ring[4] * ring[6] == 0;
            if count > 1 && count < 7 && rises == 1 && is_open {
                value = 0;
            }
        }
        out[i] = value;
    }

    let (w, h) = runtime((400usize, 250usize));
    let mask = Random(2402).buffer(w * h, |r| (r.below(5) < 3) as u8);
    Case::new(
        zeros::<u8>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &mask, w as u32, h as u32)
                .launch((w.div_ceil(32), h.div_ceil(8)), (32, 8)),
            plain::skeleton_step(out, &mask, w, h),
            ispc(out, &mask, w, h),
        ),
    )
}

/// BRIEF's 256 comparisons of pixels around each key point. A warp has a point, and a vote makes each word.
pub fn brief_descriptors() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [u32],
        image: &[u8],
        points: &[[i16; 2]],
        pairs: &[[i8; 4]],
        w: i32,
        n: u32,
    ) {
        let (point, lane) = (
            block_idx().x * block_dim().y + thread_idx().y,
            thread_idx().x,
        );
        if point >= n {
            return;
        }
        let (x, y) = (points[point][0] as i32, points[point][1] as i32);
        for word in 0..8 {
            let pair = pairs[word * 32 + lane];
            let first = image[(y + pair[1] as i32) * w + x + pair[0] as i32];
            let second = image[(y + pair[3] as i32) * w + x + pair[2] as i32];
            let bits = asc_ballot(first < second);
            if lane == 0 {
                out[point * 8 + word] = bits;
            }
        }
    }

    let ((w, h, n), mut random) = (runtime((320usize, 240usize, 200usize)), Random(2403));
    let image = random.bytes(w * h);
    let points = Buffer::from_iter(
        (0..n).flat_map(|_| [w, h].map(|side| 15 + random.below(side - 30) as i16)),
    );
    let pairs = random.buffer(4 * 256, |r| r.below(31) as i8 - 15);
    Case::new(
        zeros::<u32>(8 * n),
        0.0,
        sides!(
            |out| kernel(
                out,
                &image,
                cast_slice(&points),
                cast_slice(&pairs),
                w as i32,
                n as u32
            )
            .launch(n.div_ceil(8), (32, 8)),
            plain::brief_descriptors(out, &image, cast_slice(&points), cast_slice(&pairs), w),
            ispc(out, &image, &points, &pairs, w, n),
        ),
    )
}
