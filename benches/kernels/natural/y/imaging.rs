//! Kernels that grade, encode, track and filter pictures.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::y as plain;

/// Grades RGBA pixels by trilinear interpolation in a table of 17 x 17 x 17 colours, and keeps their alpha.
pub fn colour_cube() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[u8; 4]], image: &[[u8; 4]], cube: &[[u8; 4]], n: usize) {
        let i = global_id();
        if i >= n {
            return;
        }
        let p = image[i];
        let (r, g, b) = (p[0] as u32, p[1] as u32, p[2] as u32);
        let mut sums = [2048u32; 3];
        for corner in 0..8 {
            let (dr, dg, db) = (corner & 1, (corner >> 1) & 1, corner >> 2);
            let wr = if dr == 1 { r % 16 } else { 16 - r % 16 };
            let wg = if dg == 1 { g % 16 } else { 16 - g % 16 };
            let wb = if db == 1 { b % 16 } else { 16 - b % 16 };
            let entry = cube[((b / 16 + db) * 17 + g / 16 + dg) * 17 + r / 16 + dr];
            for c in 0..3 {
                sums[c] += wr * wg * wb * entry[c] as u32;
            }
        }
        out[i] = [
            (sums[0] >> 12) as u8,
            (sums[1] >> 12) as u8,
            (sums[2] >> 12) as u8,
            p[3],
        ];
    }

    let (n, mut random) = (runtime(150 * 100usize), Random(2501));
    let (image, cube) = (random.bytes(4 * n), random.bytes(4 * 17 * 17 * 17));
    Case::new(
        zeros::<u8>(4 * n),
        0.0,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                cast_slice(&image),
                cast_slice(&cube),
                n
            )
            .launch(n.div_ceil(256), 256),
            plain::colour_cube(cast_slice_mut(out), cast_slice(&image), cast_slice(&cube)),
            ispc(out, &image, &cube, n),
        ),
    )
}

/// PNG's Paeth filter, with a thread for each byte, from a flat index. A pixel has `depth` bytes, and what is beyond the image is 0.
pub fn paeth_filter() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u8], image: &[u8], depth: u32, pitch: u32, h: u32) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= pitch * h {
            return;
        }
        let (x, y) = (i % pitch, i / pitch);
        let a = if x >= depth {
            image[i - depth] as i32
        } else {
            0
        };
        let b = if y > 0 { image[i - pitch] as i32 } else { 0 };
        let c = if x >= depth && y > 0 {
            image[i - pitch - depth] as i32
        } else {
            0
        };
        let p = a + b - c;
        let (pa, pb, pc) = ((p - a).abs(), (p - b).abs(), (p - c).abs());
        let guess = if pa <= pb && pa <= pc {
            a
        } else if pb <= pc {
            b
        } else {
            c
        };
        out[i] = (image[i] as i32 - guess) as u8;
    }

    let (w, h, depth) = runtime((250usize, 160usize, 3usize));
    let pitch = w * depth;
    let image = Random(2502).bytes(pitch * h);
    Case::new(
        zeros::<u8>(pitch * h),
        0.0,
        sides!(
            |out| kernel(out, &image, depth as u32, pitch as u32, h as u32)
                .launch((pitch * h).div_ceil(256), 256),
            plain::paeth_filter(out, &image, depth, pitch),
            ispc(out, &image, depth, pitch, h),
        ),
    )
}

/// A step of Lucas and Kanade's tracker: the shift of a square window, whose corner is given. A warp has a window.
pub fn track_features() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [[f32; 2]],
        before: &[f32],
        after: &[f32],
        corners: &[[i32; 2]],
        size: i32,
        w: i32,
        n: u32,
    ) {
        let feature = (block_idx().x * block_dim().x + thread_idx().x) / WARP_SIZE;
        if feature >= n {
            return;
        }
        let [left, top] = corners[feature];
        let (mut xx, mut xy, mut yy, mut xt, mut yt) = (0f32, 0f32, 0f32, 0f32, 0f32);
        for k in (lane_id() as i32..size * size).step_by(32) {
            let i = (top + k / size) * w + left + k % size;
            let gx = 0.5 * (before[i + 1] - before[i - 1]);
            let gy = 0.5 * (before[i + w] - before[i - w]);
            let gt = before[i] - after[i];
            xx += gx * gx;
            xy += gx * gy;
            yy += gy * gy;
            xt += gx * gt;
            yt += gy * gt;
        }
        let warp = this_warp();
        let (xx, xy, yy) = (
            warp.reduce_add(xx),
            warp.reduce_add(xy),
            warp.reduce_add(yy),
        );
        let (xt, yt) = (warp.reduce_add(xt), warp.reduce_add(yt));
        if lane_id() == 0 {
            let det = xx * yy - xy * xy;
            out[feature] = [(yy * xt - xy * yt) / det, (xx * yt - xy * xt) / det];
        }
    }

    let ((w, h, size, n), mut random) = (
        runtime((240usize, 160usize, 15usize, 160usize)),
        Random(2503),
    );
    let before = random.floats(w * h, 0.0, 1.0);
    let after =
        Buffer::from_iter((0..w * h).map(|i| 0.6 * before[i] + 0.4 * before[i.saturating_sub(1)]));
    let corners = Buffer::from_iter(
        (0..n).flat_map(|_| [w, h].map(|side| 1 + random.below(side - size - 1) as i32)),
    );
    Case::new(
        zeros::<f32>(2 * n),
        1e-5,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                &before,
                &after,
                cast_slice(&corners),
                size as i32,
                w as i32,
                n as u32
            )
            .launch(n.div_ceil(4), 128),
            plain::track_features(
                cast_slice_mut(out),
                &before,
                &after,
                cast_slice(&corners),
                size,
                w
            ),
            ispc(out, &before, &after, &corners, size, w, n),
        ),
    )
}

/// The difference of two separable blurs of 7 taps, through a tile with a halo. The border repeats.
pub fn gaussian_difference() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], narrow: &[f32], wide: &[f32], w: i32, h: i32) {
        let tile = shared::<[[f32; 38]; 22]>();
        let (fine, coarse) = (shared::<[[f32; 32]; 22]>(), shared::<[[f32; 32]; 22]>());
        let (tx, ty) = (thread_idx().x as i32, thread_idx().y as i32);
        let (left, top) = (block_idx().x as i32 * 32, block_idx().y as i32 * 16);
        for row in (ty..22).step_by(16) {
            for col in (tx..38).step_by(32) {
                tile[row][col] =
                    image[(top + row - 3).clamp(0, h - 1) * w + (left + col - 3).clamp(0, w - 1)];
            }
        }
        asc_syncthreads();
        for row in (ty..22).step_by(16) {
            let (mut a, mut b) = (0.0, 0.0);
            for k in 0..7 {
                a += narrow[k] * tile[row][tx + k];
                b += wide[k] * tile[row][tx + k];
            }
            fine[row][tx] = a;
            coarse[row][tx] = b;
        }
        asc_syncthreads();
        if left + tx < w && top + ty < h {
            let mut sum = 0.0;
            for k in 0..7 {
                sum += narrow[k] * fine[ty + k][tx] - wide[k] * coarse[ty + k][tx];
            }
            out[(top + ty) * w + left + tx] = sum;
        }
    }

    let (w, h) = runtime((256usize, 150usize));
    let image = Random(2504).floats(w * h, 0.0, 1.0);
    let [narrow, wide] = [0.8f32, 1.3].map(|sigma| {
        let bell = (-3..=3).map(|k| (-0.5 * (k as f32 / sigma).powi(2)).exp());
        let total: f32 = bell.clone().sum();
        Buffer::from_iter(bell.map(|tap| tap / total))
    });
    Case::new(
        zeros::<f32>(w * h),
        1e-5,
        sides!(
            |out| kernel(out, &image, &narrow, &wide, w as i32, h as i32)
                .launch((w.div_ceil(32), h.div_ceil(16)), (32, 16)),
            plain::gaussian_difference(out, &image, &narrow, &wide, w, h),
            ispc(out, &image, &narrow, &wide, w, h),
        ),
    )
}
