//! Kernels that turn and encode pictures and bytes.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::f as plain;

/// Turns an image of 32-bit pixels clockwise, through a padded tile.
pub fn quarter_turn() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u32], image: &[u32], w: u32, h: u32) {
        let tile = shared::<[[u32; 17]; 16]>();
        let (tx, ty) = (thread_idx().x, thread_idx().y);
        let (left, top) = (block_idx().x * 16, block_idx().y * 16);
        if left + tx < w && top + ty < h {
            tile[ty][tx] = image[(top + ty) * w + left + tx];
        }
        asc_syncthreads();
        if left + ty < w && top + tx < h {
            out[(left + ty) * h + (h - 1 - (top + tx))] = tile[tx][ty];
        }
    }

    let (w, h) = runtime((320usize, 200usize));
    let image = Random(61).buffer(w * h, Random::bits);
    Case::new(
        zeros::<u32>(w * h),
        0.0,
        sides!(
            |out| kernel(out, &image, w as u32, h as u32)
                .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::quarter_turn(out, &image, w, h),
            ispc(out, &image, w, h),
        ),
    )
}

/// One level of the Haar transform, into four quadrants of `w` by `h`.
pub fn haar_wavelet() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], w: i32, h: i32) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x < w && y < h {
            let pitch = 2 * w;
            let (a, b) = (
                image[2 * y * pitch + 2 * x],
                image[2 * y * pitch + 2 * x + 1],
            );
            let (c, d) = (
                image[(2 * y + 1) * pitch + 2 * x],
                image[(2 * y + 1) * pitch + 2 * x + 1],
            );
            out[y * pitch + x] = 0.5 * ((a + b) + (c + d));
            out[y * pitch + w + x] = 0.5 * ((a - b) + (c - d));
            out[(h + y) * pitch + x] = 0.5 * ((a + b) - (c + d));
            out[(h + y) * pitch + w + x] = 0.5 * ((a - b) - (c - d));
        }
    }

    let (w, h) = runtime((180usize, 100usize));
    let image = Random(62).floats(4 * w * h, 0.0, 1.0);
    Case::new(
        zeros::<f32>(4 * w * h),
        1e-6,
        sides!(
            |out| kernel(out, &image, w as i32, h as i32)
                .launch((w.div_ceil(32), h.div_ceil(16)), (32, 16)),
            plain::haar_wavelet(out, &image, w),
            ispc(out, &image, w, h),
        ),
    )
}

/// Encodes each three bytes as four letters.
pub fn base64() -> Case {
    #[simt_vf]
    fn kernel(text: &mut [u8], bytes: &[u8], alphabet: &[u8], triples: usize) {
        let i = global_id();
        if i >= triples {
            return;
        }
        let bits =
            (bytes[3 * i] as u32) << 16 | (bytes[3 * i + 1] as u32) << 8 | bytes[3 * i + 2] as u32;
        for k in 0..4 {
            text[4 * i + k] = alphabet[(bits >> (18 - 6 * k)) & 63];
        }
    }

    let triples = runtime(30_000usize);
    let bytes = Random(63).bytes(3 * triples);
    let alphabet = Buffer::from_iter((b'A'..=b'Z').chain(b'a'..=b'z').chain(*b"0123456789+/"));
    Case::new(
        zeros::<u8>(4 * triples),
        0.0,
        sides!(
            |text| kernel(text, &bytes, &alphabet, triples).launch(triples.div_ceil(128), 128),
            plain::base64(text, &bytes, &alphabet),
            ispc(text, &bytes, &alphabet, triples),
        ),
    )
}
