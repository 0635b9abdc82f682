//! SIMD vector functions.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use super::elementwise::plain_saxpy;
use super::{Workload, decode};
use crate::inputs::Input;

const ROW: usize = 1024;
const LANES: usize = Vector::<f32>::LANES as usize;

#[simd_vf]
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let mut left = x.len() as u32;
    for i in (0..x.len()).step_by(LANES) {
        let mask = asc_update_mask_b32(&mut left);
        let sum = asc_mula(asc_load(&y[i..]), Vector::splat(a), asc_load(&x[i..]), mask);
        asc_store(&mut y[i..], sum, mask);
    }
}

#[simd_vf]
fn rms_norm_row(x: &[bf16], gain: &[bf16], y: &mut [bf16]) {
    let mut squares = Vector::<f32>::zero();
    for i in (0..x.len()).step_by(LANES) {
        let v = asc_load_convert::<f32>(&x[i..]);
        squares = asc_mula(squares, v, v, Mask::ALL);
    }
    let scale = rsqrtf(asc_reduce_sum(squares, Mask::ALL).lane(0) / x.len() as f32 + 1e-5);
    let mut left = x.len() as u32;
    for i in (0..x.len()).step_by(LANES) {
        let mask = asc_update_mask_b32(&mut left);
        let scaled = asc_mul_scalar(asc_load_convert::<f32>(&x[i..]), scale, mask);
        asc_store_convert(
            &mut y[i..],
            scaled * asc_load_convert::<f32>(&gain[i..]),
            mask,
        );
    }
}

#[global_vector]
fn rms_norm(x: &[bf16], gain: &[bf16], y: &mut [bf16]) {
    let start = block_idx().x as usize * gain.len();
    let end = start + gain.len();
    asc_vf_call!(rms_norm_row, &x[start..end], gain, &mut y[start..end]);
}

fn plain_rms_norm(x: &[f32], y: &mut [f32]) {
    let x: &[bf16] = cast_slice(x);
    for (row, y) in x
        .chunks(ROW)
        .zip(cast_slice_mut::<_, bf16>(y).chunks_mut(ROW))
    {
        let squares: f32 = row.iter().map(|x| x.to_f32() * x.to_f32()).sum();
        let scale = 1.0 / (squares / ROW as f32 + 1e-5).sqrt();
        for ((y, x), gain) in y.iter_mut().zip(row).zip(&x[..ROW]) {
            *y = bf16::from_f32(x.to_f32() * scale * gain.to_f32());
        }
    }
}

/// How many values share a scale.
const GROUP: usize = 2 * LANES;
const LARGEST_FP8: f32 = 448.0;

#[simd_vf]
fn quantize_row(x: &[f32], codes: &mut [fp8_e4m3fn], scales: &mut [f32]) {
    for group in 0..scales.len() {
        let start = group * GROUP;
        let (low, high) = (asc_load(&x[start..]), asc_load(&x[start + LANES..]));
        let sizes = asc_max(asc_abs(low, Mask::ALL), asc_abs(high, Mask::ALL), Mask::ALL);
        let scale = asc_reduce_max(sizes, Mask::ALL).lane(0) / LARGEST_FP8;
        scales[group] = scale;
        asc_store_convert(
            &mut codes[start..],
            asc_mul_scalar(low, 1.0 / scale, Mask::ALL),
            Mask::ALL,
        );
        asc_store_convert(
            &mut codes[start + LANES..],
            asc_mul_scalar(high, 1.0 / scale, Mask::ALL),
            Mask::ALL,
        );
    }
}

#[global_vector]
fn quantize(x: &[f32], codes: &mut [fp8_e4m3fn], scales: &mut [f32]) {
    let (start, groups) = (block_idx().x as usize * ROW, ROW / GROUP);
    asc_vf_call!(
        quantize_row,
        &x[start..],
        &mut codes[start..],
        &mut scales[start / GROUP..][..groups]
    );
}

/// An output holds the codes, then the scales.
fn codes_and_scales(y: &mut [f32], count: usize) -> (&mut [fp8_e4m3fn], &mut [f32]) {
    let (codes, scales) = y.split_at_mut(count / 4);
    (cast_slice_mut(codes), scales)
}

fn plain_quantize(x: &[f32], y: &mut [f32]) {
    let (codes, scales) = codes_and_scales(y, x.len());
    for ((x, codes), scale) in x.chunks(GROUP).zip(codes.chunks_mut(GROUP)).zip(scales) {
        *scale = x.iter().fold(0.0, |largest, x| x.abs().max(largest)) / LARGEST_FP8;
        codes
            .iter_mut()
            .zip(x)
            .for_each(|(code, x)| *code = fp8_e4m3fn::from_f32(x * (1.0 / *scale)));
    }
}

pub fn workloads() -> Vec<Workload> {
    let elements = 1 << 16;
    let rms_norm = Workload::new(
        "simd_rms_norm_bf16",
        elements,
        |x, y| {
            rms_norm(cast_slice(x), &cast_slice(x)[..ROW], cast_slice_mut(y))
                .launch(2 * x.len() / ROW)
        },
        plain_rms_norm,
    );
    let quantize = Workload::new(
        "simd_quantize_fp8",
        elements,
        |x, y| {
            let (codes, scales) = codes_and_scales(y, x.len());
            quantize(x, codes, scales).launch(x.len() / ROW)
        },
        plain_quantize,
    );
    let words = elements / 2;
    vec![
        Workload::new(
            "simd_saxpy_2^14",
            1 << 14,
            |x, y| saxpy(0.5, x, y).launch(),
            plain_saxpy,
        ),
        Workload {
            input: Input::Bf16,
            input_words: words,
            output_words: words,
            decode: decode::<bf16>,
            tolerance: 1e-2,
            ..rms_norm
        },
        Workload {
            output_words: elements / 4 + elements / GROUP,
            decode: decode::<u32>,
            tolerance: 0.0,
            ..quantize
        },
    ]
}
