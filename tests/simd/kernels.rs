//! Kernels of the kind that people write.

use asc_vf::prelude::*;
use fastrand::Rng;

use crate::common::{ENGINES, On, assert_output};
use crate::model::Sample;

fn noise<T: Sample>(seed: u64, len: usize) -> Vec<T> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| T::put(rng.f64() * 8.0 - 4.0)).collect()
}

/// Checks that each result is as near to the exact one as rounding to `bf16` allows.
#[track_caller]
fn assert_near(found: &[bf16], exact: &[f64]) {
    assert_eq!(found.len(), exact.len());
    for (at, (found, exact)) in found.iter().zip(exact).enumerate() {
        let error = (found.get() - exact).abs();
        assert!(error <= exact.abs() / 255.0, "{at}: {found}, not {exact}");
    }
}

#[simd_vf]
fn rms_norm(out: &mut [bf16], x: &[bf16], weight: &[bf16]) {
    let width = weight.len();
    for start in (0..x.len()).step_by(width) {
        let (row, out) = (&x[start..start + width], &mut out[start..]);
        let mut squares = Vector::<f32>::zero();
        for at in (0..width).step_by(64) {
            let v = asc_load_convert(&row[at..]);
            squares = asc_mula(squares, v, v, Mask::ALL);
        }
        let mean = asc_reduce_sum(squares, Mask::ALL).lane(0) / width as f32;
        let scale = asc_rsqrt(Vector::splat(mean + 1e-6), Mask::ALL);
        let mut count = width as u32;
        for at in (0..width).step_by(64) {
            let v = asc_load_convert(&row[at..]) * scale * asc_load_convert(&weight[at..]);
            asc_store_convert(&mut out[at..], v, asc_update_mask_b32(&mut count));
        }
    }
}

#[test]
fn rms_norm_of_bf16_rows() {
    for width in [1, 128, 333] {
        let (x, weight) = (noise::<bf16>(1, 3 * width), noise::<bf16>(2, width));
        let exact = x.chunks(width).flat_map(|row| {
            let mean = row.iter().map(|x| x.get().powi(2)).sum::<f64>() / width as f64;
            let pairs = row.iter().zip(&weight);
            pairs.map(move |(x, w)| x.get() * w.get() / (mean + 1e-6).sqrt())
        });
        let exact: Vec<_> = exact.collect();
        for engine in ENGINES {
            let mut out = vec![bf16::NAN; x.len()];
            rms_norm(&mut out, &x, &weight).on(engine).launch().unwrap();
            assert_near(&out, &exact);
        }
    }
}

#[simd_vf]
fn softmax(out: &mut [bf16], x: &[bf16], width: u32) {
    for start in (0..x.len()).step_by(width as usize) {
        let (row, out) = (&x[start..], &mut out[start..]);
        let (mut top, mut count) = (Vector::splat(f32::NEG_INFINITY), width);
        for at in (0..width).step_by(64) {
            let v = asc_select(
                asc_load_convert(&row[at..]),
                top,
                asc_update_mask_b32(&mut count),
            );
            top = asc_max(top, v, Mask::ALL);
        }
        let top = asc_duplicate(asc_reduce_max(top, Mask::ALL), Mask::ALL);
        let (mut sum, mut count) = (Vector::zero(), width);
        for at in (0..width).step_by(64) {
            sum += asc_exp(
                asc_load_convert(&row[at..]) - top,
                asc_update_mask_b32(&mut count),
            );
        }
        let (sum, mut count) = (asc_reduce_sum(sum, Mask::ALL).lane(0), width);
        for at in (0..width).step_by(64) {
            let mask = asc_update_mask_b32(&mut count);
            let v = asc_exp(asc_load_convert(&row[at..]) - top, mask);
            asc_store_convert(&mut out[at..], asc_div_scalar(v, sum, mask), mask);
        }
    }
}

#[test]
fn softmax_of_bf16_rows() {
    for width in [3, 64, 200] {
        let x = noise::<bf16>(3, 3 * width);
        let exact = x.chunks(width).flat_map(|row| {
            let sum: f64 = row.iter().map(|x| x.get().exp()).sum();
            row.iter().map(move |x| x.get().exp() / sum)
        });
        let exact: Vec<_> = exact.collect();
        for engine in ENGINES {
            let mut out = vec![bf16::NAN; x.len()];
            softmax(&mut out, &x, width as u32)
                .on(engine)
                .launch()
                .unwrap();
            assert_near(&out, &exact);
        }
    }
}

#[test]
fn fp8_quantisation_with_a_scale_for_each_block() {
    #[simd_vf]
    fn quantise(out: &mut [fp8_e4m3fn], scales: &mut [f32], x: &[bf16]) {
        let mut count = x.len() as u32;
        for block in 0..scales.len() {
            let (mask, v) = (
                asc_update_mask_b32(&mut count),
                asc_load_convert::<f32>(&x[block * 64..]),
            );
            let scale = asc_div_scalar(asc_reduce_max(asc_abs(v, mask), mask), 448.0, Mask::ALL);
            asc_store_1st(&mut scales[block..], scale);
            asc_store_convert(
                &mut out[block * 64..],
                asc_div(v, asc_duplicate(scale, mask), mask),
                mask,
            );
        }
    }

    let x = noise::<bf16>(4, 300);
    let scale = |block: &[bf16]| block.iter().map(|x| x.to_f32().abs()).fold(0.0, f32::max) / 448.0;
    let scales: Vec<f32> = x.chunks(64).map(scale).collect();
    let quantised = |at: usize| fp8_e4m3fn::from_f32(x[at].to_f32() / scales[at / 64]);
    assert_output(&Vec::from_iter((0..300).map(quantised)), |out, engine| {
        let mut found = [0.0; 5];
        quantise(out, &mut found, &x).on(engine).launch()?;
        assert_eq!(found, *scales);
        Ok(())
    });
}

#[test]
fn rotary_embedding() {
    #[simd_vf]
    fn rotate(out: &mut [f16], x: &[f16], cos: &[f16], sin: &[f16]) {
        let mut count = x.len() as u32;
        for _ in 0..cos.len().div_ceil(128) {
            let (pairs, angles) = (asc_create_addr_reg_b16(256), asc_create_addr_reg_b16(128));
            let (x, out) = (&x[pairs..], &mut out[pairs..]);
            let half = x.len().min(128);
            let (even, odd) = asc_deintlv(asc_load(x), asc_load(&x[half..]));
            let (c, s) = (asc_load(&cos[angles..]), asc_load(&sin[angles..]));
            let (low, high) = asc_intlv(even * c - odd * s, even * s + odd * c);
            asc_storealign(out, low, asc_update_mask_b16(&mut count));
            asc_store(&mut out[half..], high, asc_update_mask_b16(&mut count));
        }
    }

    let x = noise::<f16>(5, 2 * 290);
    let table = |f: fn(f64) -> f64| Vec::from_iter((0..290).map(|at| f16::put(f(at.into()))));
    let (cos, sin) = (table(f64::cos), table(f64::sin));
    let rotated = x.chunks(2).zip(cos.iter().zip(&sin));
    let rotated = rotated.flat_map(|(x, (&c, &s))| [x[0] * c - x[1] * s, x[0] * s + x[1] * c]);
    assert_output(&Vec::from_iter(rotated), |out, engine| {
        rotate(out, &x, &cos, &sin).on(engine).launch()
    });
}

#[test]
fn a_permute_of_four_dimensions() {
    /// From `[a][b][c][d]` to `[c][a][b][d]`.
    #[simd_vf]
    fn permute(out: &mut [u16], x: &[u16], [a, b, c, d]: [u32; 4]) {
        for _ in 0..a {
            for _ in 0..b {
                for _ in 0..c {
                    let mut count = d;
                    for _ in 0..d.div_ceil(128) {
                        let from = asc_create_addr_reg_b16([b * c * d, c * d, d, 128]);
                        let to = asc_create_addr_reg_b16([b * d, d, a * b * d, 128]);
                        asc_store(
                            &mut out[to..],
                            asc_load(&x[from..]),
                            asc_update_mask_b16(&mut count),
                        );
                    }
                }
            }
        }
    }

    for shape @ [a, b, c, d] in [[2, 3, 4, 5], [3, 2, 2, 301]] {
        let x: Vec<u16> = (0..(a * b * c * d) as u16).collect();
        let source = |at: u32| (at / d % (a * b) * c + at / (a * b * d)) * d + at % d;
        let expected: Vec<_> = (0..x.len() as u32).map(|at| source(at) as u16).collect();
        assert_output(&expected, |out, engine| {
            permute(out, &x, shape).on(engine).launch()
        });
    }
}

#[test]
fn a_block_stages_its_data_for_simt_and_then_simd_code() {
    const TILE: usize = 200;

    #[simt_vf]
    fn reverse(to: &mut [f32], from: &[f32]) {
        let at = thread_idx().x as usize;
        if at < from.len() {
            to[at] = from[from.len() - 1 - at];
        }
    }

    #[simd_vf]
    fn scale(tile: &mut [f32]) {
        let (mut v, mut count) = (Vector::zero(), tile.len() as u32);
        for _ in 0..tile.len().div_ceil(64) {
            let (a, mask) = (asc_create_addr_reg_b32(64), asc_update_mask_b32(&mut count));
            asc_loadalign(&mut v, &tile[a..]);
            asc_storealign(
                &mut tile[a..],
                asc_mul_scalar(v, block_idx().x as f32, mask),
                mask,
            );
        }
    }

    #[global_vector]
    fn hybrid(out: &mut [f32], x: &[f32]) {
        let start = block_idx().x as usize * TILE;
        let len = TILE.min(x.len() - start);
        let (staged, tile) = (shared::<[f32; TILE]>(), dynamic_shared::<f32>());
        staged[..len].copy_from_slice(&x[start..start + len]);
        asc_vf_call!(reverse, dim3(TILE), tile, &staged[..len]);
        asc_vf_call!(scale, &mut tile[..len]);
        out[start..start + len].copy_from_slice(&tile[..len]);
    }

    let x = noise::<f32>(6, 20 * TILE + 77);
    let blocks = (0u8..).zip(x.chunks(TILE));
    let expected = blocks.flat_map(|(at, tile)| tile.iter().rev().map(move |x| x * f32::from(at)));
    assert_output(&Vec::from_iter(expected), |out, engine| {
        hybrid(out, &x).shared_bytes(4 * TILE).on(engine).launch(21)
    });
}
