//! Conversions of `f16`. Each rounds once, and has no branch.
//!
//! An integer that `f32` cannot hold exactly is far beyond `f16`'s range, so integers go through it.

use super::arith::{F32, F64, I32, I64, Machine, U16, U32, U64};
use super::narrow::{Format, INFINITY, QUIET, magnitude, shorten};

const F16: Format = Format {
    exponent_bits: 5,
    fraction_bits: 10,
};
const F16_INFINITY: i32 = 0x7c00;
const F16_QUIET: i32 = 0x0200;
/// The value that infinity's code would have if it were finite.
const OVERFLOW: u32 = 1 << 16;

pub fn f16_to_f32<M: Machine>(x: U16<M>) -> F32<M> {
    let (finite, code) = F16.decode(x.cast());
    let exponent = code.gt(F16_INFINITY - 1).or_zero(INFINITY);
    (finite | exponent | code.gt(F16_INFINITY).or_zero(QUIET)).bitcast()
}

pub fn f16_from_f32<M: Machine>(x: F32<M>) -> U16<M> {
    let magnitude = magnitude(x);
    let payload = ((magnitude >> 13) & 0x3ff) | F16_QUIET;
    let code = F16.encode(magnitude, OVERFLOW as f32) | magnitude.gt(INFINITY).or_zero(payload);
    (code | F16.sign_of(x)).cast()
}

pub fn f16_from_f64<M: Machine>(x: F64<M>) -> U16<M> {
    shorten(x).to_f16()
}

pub fn f16_from_i32<M: Machine>(x: I32<M>) -> U16<M> {
    x.cast::<f32>().to_f16()
}

pub fn f16_from_u32<M: Machine>(x: U32<M>) -> U16<M> {
    f16_from_i32(x.min(OVERFLOW).cast())
}

pub fn f16_from_i64<M: Machine>(x: I64<M>) -> U16<M> {
    let limit = i64::from(OVERFLOW);
    f16_from_i32(x.min(limit).max(-limit).cast())
}

pub fn f16_from_u64<M: Machine>(x: U64<M>) -> U16<M> {
    f16_from_i32(x.min(u64::from(OVERFLOW)).cast())
}
