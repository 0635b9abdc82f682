//! Narrow floats, against values worked out from their formats.

use asc_vf::prelude::*;

use crate::common::{On, assert_output};

#[simt_vf]
fn convert<T: Float, U: Float>(out: &mut [U], x: &[T]) {
    out[global_id()] = x[global_id()].cast();
}

#[test]
fn a_cast_rounds_once() {
    let x = [2047.4999999850988, 1.0 + 2f64.powi(-11) + 2f64.powi(-22)];
    let expected = [0x67FF, 0x3C01].map(f16::from_bits);
    assert_output(&expected, |out, engine| {
        convert(out, &x).on(engine).launch(1, 2)
    });
    assert_eq!(x.map(Float::cast::<f16>), expected);
}

#[test]
fn mul_add_rounds_once() {
    #[simt_vf]
    fn kernel(out: &mut [bf16], x: bf16, y: bf16, z: &[bf16]) {
        out[global_id()] = x.mul_add(y, z[global_id()]);
    }
    // 7 * 37 is 259, halfway between 258 and 260, so the least addend decides.
    let [x, y] = [7u8, 37].map(bf16::from);
    let z = [-1e-30, 0.0, 1e-30].map(bf16::from_f32);
    let expected = [258.0, 260.0, 260.0].map(bf16::from_f32);
    assert_output(&expected, |out, engine| {
        kernel(out, x, y, &z).on(engine).launch(1, 3)
    });
    assert_eq!(z.map(|z| x.mul_add(y, z)), expected);
}

#[test]
fn fp8_rounds_and_saturates() {
    #[simt_vf]
    fn kernel(out: &mut [[f32; 3]], x: &[f32]) {
        let x = x[global_id()];
        let scale = fp8_e8m0::from_bits(fp8_e8m0::from_f32(x).to_bits());
        out[global_id()] = [
            fp8_e4m3fn::from_f32(x).to_f32(),
            fp8_e5m2::from_f32(x).to_f32(),
            scale.to_f32(),
        ];
    }
    let expected = [
        [128.0, 128.0, 128.0],
        [1.125, 1.0, 1.0],
        [1.125, 1.0, 1.0],
        [448.0, 57344.0, 131_072.0],
    ];
    assert_output(&expected, |out, engine| {
        kernel(out, &[126.24, 1.0625001, 1.125, 1e5])
            .on(engine)
            .launch(1, 4)
    });
}

same_as_rust! {
    fn pairs(t) -> f16x2 {
        let pair = bf16x2::new(bf16::from(t as u8), bf16::ONE);
        f16x2 { x: f16::from_f32(pair.x.to_f32()), y: (pair.x + pair.y).cast() }
    }
}

#[test]
fn fp8_has_its_special_values() {
    #[simt_vf]
    fn kernel(out: &mut [[u8; 4]], x: &[f32]) {
        let x = x[global_id()];
        let small = fp8_e5m2::from_f32(x);
        out[global_id()] = [
            fp8_e4m3fn::from_f32(x).to_bits(),
            small.to_bits(),
            fp8_e8m0::from_f32(x).to_bits(),
            u8::from(small < fp8_e5m2::from_bits(0)),
        ];
    }
    let expected = [
        [0x7E, 0x7C, 0xFE, 0],
        [0xB8, 0xBC, 0xFF, 1],
        [0x80, 0x80, 0x00, 0],
        [0x3C, 0x3E, 0x80, 0],
    ];
    assert_output(&expected, |out, engine| {
        kernel(out, &[f32::INFINITY, -1.0, -0.0, 1.5])
            .on(engine)
            .launch(1, 4)
    });
}

same_as_rust! {
    fn lossless_conversions(t) -> [f64; 6] {
        let (byte, size) = (t as i8 - 20, t as usize);
        let (wide, half): (isize, f16) = (byte.into(), byte.into());
        let exact = bf16::from_f64(f64::from(t) / 4.0);
        let least = (t > 9).min(t & 1 == 0).max(t == 3).clamp(false, t < 30);
        [
            (wide >> 1).signum() as f64,
            half.into(),
            exact.to_f64(),
            half.clamp(f16::NEG_ONE, f16::PI).max(f16::ZERO).to_f64(),
            least.into(),
            size.wrapping_sub(usize::from(9u16)).leading_zeros().into(),
        ]
    }
}
