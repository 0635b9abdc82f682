//! The hyperbolic tangent, in plain `f32` with no branch.
//!
//! Near zero it is an odd polynomial. Further out it is `1 - 2 / (e^(2|x|) + 1)`, where the
//! denominator is rounded once, and the quotient is small enough for its errors to count little.

use std::array;
use std::f32::consts::{LN_2, LOG2_E};

use super::Subnormals;
use super::bits::{EXPONENT_SHIFTER, power_of_two};
use super::exp::EXP;
use crate::math::arith::{F32, Machine};

/// `(tanh x - x) / x^3` in powers of `x^2`: all but the first of `scripts/fit.py tanh`.
const NEAR: [f32; 7] = [
    -0.33333305,
    0.13332546,
    -0.053894483,
    0.021535506,
    -0.008027726,
    0.0023680574,
    -0.00037965286,
];
/// From here on, the quotient is below 1/4.
const SPLIT: f32 = 0.975;
/// The result has rounded to 1 by here.
const SATURATED: f32 = 10.0;

pub fn tanh<M: Machine>(input: F32<M>, subnormals: Subnormals) -> F32<M> {
    let x = subnormals.magnitude(input).at_most(SATURATED);
    let square = x * x;
    let near = x.mul_add(square * square.polynomial(NEAR), x);

    // e^(2x) = 2^n (1 + r slope)
    let sum = x.mul_add(2.0 * LOG2_E, EXPONENT_SHIFTER);
    let r = (sum - EXPONENT_SHIFTER).mul_add(-LN_2 / 2.0, x);
    let slope = r.polynomial::<6>(array::from_fn(|k| EXP[k + 1] * (2 << k) as f32));
    let scale = power_of_two(sum);
    let far = 1.0 - 2.0 / (scale * r).mul_add(slope, scale + 1.0);

    x.lt(SPLIT).select::<f32>(near, far).with_sign_of(input)
}
