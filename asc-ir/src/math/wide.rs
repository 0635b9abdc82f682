//! Exponentials and logarithms in `f64`, with enough precision for any narrower result.
//!
//! The relative error of each is below 2^-31, and that of a logarithm is below 2^-37. A power of two
//! and its logarithm come out exact.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::arith::{F64, Float, Machine, Num};

/// `(2^r - 1) / r`, from `scripts/fit.py wide_exp2`.
const EXP2: [f64; 7] = [
    0.6931471805815693,
    0.24022650920051317,
    0.055504107275982775,
    0.00961805703707286,
    0.0013333669450496972,
    0.0001546132987029068,
    1.5252720024114156e-05,
];
/// `log2((1 + s) / (1 - s)) / s` in powers of `s^2`, from `scripts/fit.py wide_log2`.
const LOG2: [f64; 5] = [
    2.8853900817900993,
    0.961796673323655,
    0.5770835886631714,
    0.41167248483279134,
    0.34073464586706803,
];

/// Adding this rounds to an integer, and leaves that in the low bits.
pub const SHIFTER: f64 = (3u64 << 51) as f64;
const BIAS: f64 = 1023.0;
/// Far outside the range of narrower types, and far inside that of `f64`.
const EXPONENT_LIMIT: f64 = 300.0;

/// `2^x`, for any `x`. It saturates at `2^-300` and `2^300`.
pub fn exp2<M: Machine>(x: F64<M>) -> F64<M> {
    let (scale, excess) = exp2_parts(x);
    scale.mul_add(excess, scale)
}

/// `e^x - 1`, for any `x`. It saturates as [`exp2`] does.
pub fn exp_m1<M: Machine>(x: F64<M>) -> F64<M> {
    let (scale, excess) = exp2_parts(x * LOG2_E);
    scale.mul_add(excess, scale - 1.0)
}

/// `2^n` and `2^(x - n) - 1`, for the integer `n` nearest to `x`.
fn exp2_parts<M: Machine>(x: F64<M>) -> (F64<M>, F64<M>) {
    let x = x.at_least(-EXPONENT_LIMIT).at_most(EXPONENT_LIMIT);
    let sum = x + (SHIFTER + BIAS);
    let r = x - (sum - (SHIFTER + BIAS));
    ((sum.to_bits() << 52).bitcast(), r * r.polynomial(EXP2))
}

/// The natural logarithm of any `x` but a subnormal.
pub fn ln<M: Machine>(x: F64<M>) -> F64<M> {
    log2(x) * LN_2
}

/// The binary logarithm of any `x` but a subnormal.
pub fn log2<M: Machine>(x: F64<M>) -> F64<M> {
    let is_usual = x.gt(0.0) & x.lt(f64::INFINITY);
    log2_of_normal(x).unless(!is_usual, || log_of_special(x))
}

/// The binary logarithm of a positive normal `x`, with no branch.
pub fn log2_of_normal<M: Machine>(x: F64<M>) -> F64<M> {
    // x = 2^n m, with m within a factor of the square root of 2 from 1.
    let least = FRAC_1_SQRT_2.to_bits();
    let bits = x.to_bits() + (1f64.to_bits() - least);
    let n = ((bits >> 52) | SHIFTER.to_bits()).bitcast::<f64>() - (SHIFTER + BIAS);
    let m = ((bits & ((1 << 52) - 1)) + least).bitcast::<f64>();
    let s = (m - 1.0) / (m + 1.0);
    s.mul_add((s * s).polynomial(LOG2), n)
}

/// The logarithm, in any base above 1, of a zero, a negative number, an infinity or a NaN.
pub fn log_of_special<M: Machine, T: Float>(x: Num<M, T>) -> Num<M, T> {
    let zero = T::of(0.0);
    let nonzero: Num<M, T> = x.lt(zero).select(T::of(f64::NAN), x);
    x.eq(zero).select(T::of(f64::NEG_INFINITY), nonzero)
}
