//! The natural and binary logarithms, in plain `f32`.
//!
//! With `x = 2^n (1 + f)` and `|f| <= 1/3`, a polynomial gives the logarithm of `1 + f`. Whatever is
//! not a positive normal number takes a cold branch.

use std::f32::consts::{LN_2, LOG2_E};

use super::Subnormals;
use super::bits::is_outside;
use crate::math::arith::{F32, I32, Machine};
use crate::math::wide::log_of_special;

/// `(ln(1 + f) - f) / f^2`: all but the first of `scripts/fit.py log`.
const LN: [f32; 9] = [
    -0.5,
    0.33333215,
    -0.24999806,
    0.20010427,
    -0.16680197,
    0.14005734,
    -0.121874474,
    0.13984594,
    -0.12880209,
];
/// `log2(1 + f) / f - LOG2_E`, from `scripts/fit.py log2`.
const LOG2: [f32; 11] = [
    1.9129256e-08,
    -0.7213476,
    0.48089844,
    -0.3606657,
    0.28852907,
    -0.24080947,
    0.20647639,
    -0.17384179,
    0.15400784,
    -0.19388379,
    0.17754216,
];

/// The bits of the least `1 + f`.
const LEAST: i32 = (2.0f32 / 3.0).to_bits() as i32;
/// The lowest bit of the exponent field.
const UNIT: i32 = 1 << 23;

pub fn ln<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    logarithm(x, subnormals, |units, f| {
        let fraction = (f * f).mul_add(f.polynomial(LN), f);
        units.cast::<f32>().mul_add(LN_2 / UNIT as f32, fraction)
    })
}

pub fn log2<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    logarithm(x, subnormals, |units, f| {
        // The two leading terms can cancel, so the rounding error of their sum joins the rest.
        let n = (units >> 23).cast::<f32>();
        let head = f.mul_add(LOG2_E, n);
        let tail = f.mul_add(LOG2_E, n - head);
        head + f.mul_add(f.polynomial(LOG2), tail)
    })
}

/// What `combine` makes of `n * UNIT` and `f`, or a special value.
#[inline(always)]
fn logarithm<M: Machine>(
    x: F32<M>,
    subnormals: Subnormals,
    combine: impl Fn(I32<M>, F32<M>) -> F32<M>,
) -> F32<M> {
    let (units, f) = split(x);
    combine(units, f).unless(is_outside(x, f32::MIN_POSITIVE, f32::INFINITY), || {
        let special = log_of_special(subnormals.apply(x));
        let Subnormals::Keep = subnormals else {
            return special;
        };
        let is_subnormal = x.gt(0.0) & x.lt(f32::MIN_POSITIVE);
        // The bits of a subnormal, as an integer, are 2^149 times its value.
        let (units, f) = split(x.bitcast::<i32>().cast());
        is_subnormal.select(combine(units - 149 * UNIT, f), special)
    })
}

/// `n * UNIT` and `f`, of a positive normal `x`.
fn split<M: Machine>(x: F32<M>) -> (I32<M>, F32<M>) {
    let bits = x.bitcast::<i32>();
    let units = (bits - LEAST) & -UNIT;
    (units, (bits - units).bitcast::<f32>() - 1.0)
}
