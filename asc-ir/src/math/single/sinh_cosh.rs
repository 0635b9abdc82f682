//! The hyperbolic sine and cosine, from one exponential and its reciprocal in `f64`.

use std::f64::consts::LOG2_E;

use super::Subnormals;
use crate::math::arith::{F32, Machine};
use crate::math::wide;

pub fn sinh<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    // In terms of e^|x| - 1, nothing cancels.
    let excess = wide::exp_m1(subnormals.magnitude(x).cast());
    let twice = excess + excess / (excess + 1.0);
    (twice * 0.5).cast::<f32>().with_sign_of(x)
}

/// A subnormal has the result of zero, so one function serves both rules.
pub fn cosh<M: Machine>(x: F32<M>, _: Subnormals) -> F32<M> {
    let half = wide::exp2(x.abs().cast::<f64>().mul_add(LOG2_E, -1.0));
    (half + 0.25 / half).cast()
}
