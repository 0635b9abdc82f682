//! `e^x` and `2^x`, in plain `f32`.
//!
//! The result is `2^n p`, where `n` is the integer nearest to its binary logarithm and `p` is a
//! polynomial in what is left of `x`. Near the ends of the range `2^n` is not a normal number, so a
//! cold branch scales in two steps.

use std::f32::consts::{LN_2, LOG2_E};

use super::Subnormals;
use super::bits::{EXPONENT_SHIFTER, power_of_two};
use crate::math::arith::{F32, Machine};
use crate::math::expm1f::LN_2_EXCESS;

/// `e^r`, from `scripts/fit.py exp`.
pub const EXP: [f32; 7] = [
    1.0,
    1.0,
    0.49999994,
    0.16666521,
    0.041668262,
    0.008368675,
    0.0013821055,
];
/// `2^r`, from `scripts/fit.py exp2`.
const EXP2: [f32; 7] = [
    1.0,
    0.6931472,
    0.24022648,
    0.0555036,
    0.009618506,
    0.0013390806,
    0.00015326471,
];

/// `n + EXPONENT_SHIFTER`, and `p`.
type Parts<M> = (F32<M>, F32<M>);

pub fn exp<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    scale(x, 87.0, subnormals, exp_parts)
}

pub fn exp2<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    scale(x, 126.0, subnormals, exp2_parts)
}

/// `2^x`, for `|x|` up to 126, with no branch.
pub fn exp2_in_range<M: Machine>(x: F32<M>) -> F32<M> {
    let (sum, p) = exp2_parts(x);
    p * power_of_two(sum)
}

fn exp_parts<M: Machine>(x: F32<M>) -> Parts<M> {
    let sum = x.mul_add(LOG2_E, EXPONENT_SHIFTER);
    let n = sum - EXPONENT_SHIFTER;
    let r = n.mul_add(LN_2_EXCESS, n.mul_add(-LN_2, x));
    (sum, r.polynomial(EXP))
}

fn exp2_parts<M: Machine>(x: F32<M>) -> Parts<M> {
    let sum = x + EXPONENT_SHIFTER;
    (sum, (x - (sum - EXPONENT_SHIFTER)).polynomial(EXP2))
}

/// `2^n p`, which is normal for `|x|` up to `limit`.
#[inline(always)]
fn scale<M: Machine>(
    x: F32<M>,
    limit: f32,
    subnormals: Subnormals,
    parts: impl Fn(F32<M>) -> Parts<M>,
) -> F32<M> {
    let (sum, p) = parts(x);
    (p * power_of_two(sum)).unless(x.abs().gt(limit), || {
        // A product that underflows is slow on many CPUs, so a sure zero does without one.
        let is_zero = x.lt(-1.25 * limit);
        let (sum, p) = parts(is_zero.select(0.0, x.at_most(1.25 * limit)));
        let step: F32<M> = x.lt(0.0).select(-64.0, 64.0);
        let result = p * power_of_two(sum - step) * power_of_two(step + EXPONENT_SHIFTER);
        is_zero.select(0.0, subnormals.apply_to_magnitude(result))
    })
}
