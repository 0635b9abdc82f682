//! The narrow floats, against a search through all the values of each format.

use std::cmp::Ordering;

use fastrand::Rng;

use super::sample;
use crate::math::host::*;
use crate::{Ty, UnaryOp, eval};

/// A signed format, as the value of each code up to the one that overflow gives.
struct Oracle {
    values: Vec<f64>,
    sign: u16,
}

impl Oracle {
    fn new(exponent_bits: u32, fraction_bits: u32, last: i32) -> Self {
        let (bias, steps) = ((1 << (exponent_bits - 1)) - 1, 1 << fraction_bits);
        let value = |code: i32| {
            let (exponent, fraction) = (code / steps, f64::from(code % steps) / f64::from(steps));
            match exponent {
                0 => fraction * 2f64.powi(1 - bias),
                _ => (1.0 + fraction) * 2f64.powi(exponent - bias),
            }
        };
        Oracle {
            values: (0..=last).map(value).collect(),
            sign: 1 << (exponent_bits + fraction_bits),
        }
    }

    fn f16() -> Self {
        Oracle::new(5, 10, 0x7c00)
    }

    fn bf16() -> Self {
        Oracle::new(8, 7, 0x7f80)
    }

    /// The code nearest to a number, whose magnitude `compare` orders against any value.
    fn nearest(&self, negative: bool, compare: impl Fn(f64) -> Ordering) -> u16 {
        let below = self.values.partition_point(|&value| compare(value).is_ge()) - 1;
        let up = self.values.get(below + 1).is_some_and(|above| {
            let tie = (self.values[below] + above) / 2.0;
            compare(tie).then((below % 2).cmp(&0)).is_gt()
        });
        (below as u16 + u16::from(up)) | if negative { self.sign } else { 0 }
    }

    fn float(&self, x: f64) -> u16 {
        self.nearest(x.is_sign_negative(), |value| x.abs().total_cmp(&value))
    }

    fn int(&self, x: impl Into<i128>) -> u16 {
        let x = x.into();
        self.nearest(x < 0, |value| {
            x.abs()
                .cmp(&(value as i128))
                .then(0f64.total_cmp(&value.fract()))
        })
    }

    /// Each value and each tie, with either sign.
    fn landmarks(&self) -> impl Iterator<Item = f64> {
        let pairs = self.values.windows(2);
        pairs
            .flat_map(|pair| [pair[0], (pair[0] + pair[1]) / 2.0, pair[1]])
            .flat_map(|x| [x, -x])
    }

    /// Finite inputs: those beside each landmark, and seeded samples.
    fn f32_inputs(&self) -> impl Iterator<Item = f32> {
        let mut rng = Rng::with_seed(4);
        let samples = (0..50_000).map(move |_| f32::from_bits(sample(&mut rng, Ty::F32) as u32));
        let near = self
            .landmarks()
            .map(|x| x as f32)
            .flat_map(|x| [x.next_down(), x, x.next_up()]);
        near.chain(samples).filter(|x| x.is_finite())
    }

    fn assert_decodes(&self, finite_codes: u16, decode: impl Fn(u16) -> f32) {
        for (code, &value) in (0..finite_codes).zip(&self.values) {
            assert_eq!(
                f64::from(decode(code)).to_bits(),
                value.to_bits(),
                "{code:#x}"
            );
            assert_eq!(
                f64::from(decode(code | self.sign)).to_bits(),
                (-value).to_bits(),
                "-{code:#x}"
            );
        }
    }

    fn assert_encodes(&self, encode: impl Fn(f32) -> u16) {
        for x in self.f32_inputs() {
            assert_eq!(encode(x), self.float(x.into()), "{x:e}");
        }
    }

    fn assert_encodes_f64(&self, encode: fn(f64) -> u16) {
        let mut rng = Rng::with_seed(5);
        let samples = (0..50_000).map(|_| f64::from_bits(sample(&mut rng, Ty::F64)));
        let near = self
            .landmarks()
            .flat_map(|x| [x.next_down(), x, x.next_up()]);
        for x in near
            .chain(samples)
            .chain([f64::INFINITY, f64::MIN])
            .filter(|x| !x.is_nan())
        {
            assert_eq!(encode(x), self.float(x), "{x:e}");
        }
    }

    fn assert_encodes_ints<T: TryFrom<i128> + Into<i128> + Copy>(
        &self,
        ty: Ty,
        encode: fn(T) -> u16,
    ) {
        let mut rng = Rng::with_seed(6);
        let samples = (0..20_000).map(|_| ty.to_int(sample(&mut rng, ty)));
        let whole = self.landmarks().filter(|x| (1.0..2e19).contains(&x.abs()));
        let near = whole.map(|x| x as i128).flat_map(|x| [x - 1, x, x + 1]);
        for wide in near.chain(samples).chain([ty.range().0, ty.range().1]) {
            if let Ok(x) = T::try_from(wide) {
                assert_eq!(encode(x), self.int(x), "{wide} as {ty:?}");
            }
        }
    }
}

const NANS: [u32; 5] = [
    0x7f80_0001,
    0x7fa0_0000,
    0x7fc0_0000,
    0x7fff_ffff,
    0xffff_ffff,
];

#[test]
fn f16_in_plain_operations_is_the_ir_operation() {
    for code in 0..=u16::MAX {
        let expected = eval::unary(UnaryOp::F16ToF32, Ty::U16, code.into());
        assert_eq!(u64::from(f16_to_f32(code).to_bits()), expected, "{code:#x}");
    }
    let specials = (0x7f80_0000..=0x7fff_ffff)
        .step_by(0x1000)
        .flat_map(|bits| [bits, bits | 1 << 31]);
    for bits in Oracle::f16()
        .f32_inputs()
        .map(f32::to_bits)
        .chain(specials)
        .chain(NANS)
    {
        let expected = eval::unary(UnaryOp::F32ToF16, Ty::F32, bits.into());
        assert_eq!(
            u64::from(f16_from_f32(f32::from_bits(bits))),
            expected,
            "{bits:#x}"
        );
    }
}

#[test]
fn f16_rounds_once() {
    let oracle = Oracle::f16();
    oracle.assert_decodes(0x7c00, f16_to_f32);
    oracle.assert_encodes(f16_from_f32);
    oracle.assert_encodes_f64(f16_from_f64);
    oracle.assert_encodes_ints(Ty::I32, f16_from_i32);
    oracle.assert_encodes_ints(Ty::U32, f16_from_u32);
    oracle.assert_encodes_ints(Ty::I64, f16_from_i64);
    oracle.assert_encodes_ints(Ty::U64, f16_from_u64);
    assert_eq!(f16_from_f64(2047.4999999850988), 0x67ff);
    assert_eq!(f16_from_f64(1.0 + 2f64.powi(-11) + 2f64.powi(-22)), 0x3c01);
}

#[test]
fn bf16_rounds_once() {
    let oracle = Oracle::bf16();
    oracle.assert_decodes(0x7f80, bf16_to_f32);
    oracle.assert_encodes(bf16_from_f32);
    oracle.assert_encodes_f64(bf16_from_f64);
    oracle.assert_encodes_ints(Ty::I32, bf16_from_i32);
    oracle.assert_encodes_ints(Ty::U32, bf16_from_u32);
    oracle.assert_encodes_ints(Ty::I64, bf16_from_i64);
    oracle.assert_encodes_ints(Ty::U64, bf16_from_u64);
    assert_eq!(
        bf16_to_f32(bf16_from_f32(f32::NEG_INFINITY)),
        f32::NEG_INFINITY
    );
}

#[test]
fn e4m3fn_rounds_to_even_and_saturates() {
    let oracle = Oracle::new(4, 3, 0x7e);
    oracle.assert_decodes(0x7f, |code| fp8_e4m3fn_to_f32(code as u8));
    oracle.assert_encodes(|x| fp8_e4m3fn_from_f32(x).into());
    for (x, expected) in [
        (126.24, 128.0),
        (1.0625001, 1.125),
        (1e9, 448.0),
        (f32::NEG_INFINITY, -448.0),
    ] {
        assert_eq!(fp8_e4m3fn_to_f32(fp8_e4m3fn_from_f32(x)), expected);
    }
}

#[test]
fn e5m2_rounds_to_even_and_keeps_infinity() {
    let oracle = Oracle::new(5, 2, 0x7b);
    oracle.assert_decodes(0x7c, |code| fp8_e5m2_to_f32(code as u8));
    oracle.assert_encodes(|x| fp8_e5m2_from_f32(x).into());
    let infinity = f32::INFINITY;
    for (x, expected) in [
        (1.125, 1.0),
        (f32::MAX, 57344.0),
        (infinity, infinity),
        (-infinity, -infinity),
    ] {
        assert_eq!(fp8_e5m2_to_f32(fp8_e5m2_from_f32(x)), expected);
    }
}

#[test]
fn e8m0_rounds_ties_up_and_has_no_sign() {
    for code in 0..0xff {
        let value = 2f64.powi(i32::from(code) - 127) as f32;
        let tie = value * 1.5;
        assert_eq!(fp8_e8m0_to_f32(code), value);
        for x in [value.next_down(), value, tie.next_down()] {
            assert_eq!(fp8_e8m0_from_f32(x), code, "{x:e}");
        }
        assert_eq!(fp8_e8m0_from_f32(tie), (code + 1).min(0xfe));
        assert_eq!(fp8_e8m0_from_f32(-value), 0xff);
    }
    let least = f32::from_bits(1);
    for (x, code) in [
        (0.0, 0),
        (-0.0, 0),
        (least, 0),
        (-least, 0xff),
        (f32::INFINITY, 0xfe),
        (f32::NEG_INFINITY, 0xff),
    ] {
        assert_eq!(fp8_e8m0_from_f32(x), code, "{x:e}");
    }
}

#[test]
fn a_nan_stays_a_nan() {
    for nan in NANS.map(f32::from_bits) {
        assert!(bf16_to_f32(bf16_from_f32(nan)).is_nan());
        assert!(fp8_e4m3fn_to_f32(fp8_e4m3fn_from_f32(nan)).is_nan());
        assert!(fp8_e5m2_to_f32(fp8_e5m2_from_f32(nan)).is_nan());
        assert!(fp8_e8m0_to_f32(fp8_e8m0_from_f32(nan)).is_nan());
    }
    for nan in [f64::INFINITY.to_bits() + 1, f64::NAN.to_bits(), u64::MAX].map(f64::from_bits) {
        assert!(f16_to_f32(f16_from_f64(nan)).is_nan());
        assert!(bf16_to_f32(bf16_from_f64(nan)).is_nan());
    }
}
