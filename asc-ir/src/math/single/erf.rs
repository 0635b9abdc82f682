//! The error function, in plain `f32` with no branch.
//!
//! Near zero it is an odd polynomial. Further out it is `1 - erfc |x|`, and the logarithm of `erfc`
//! is a polynomial.

use super::Subnormals::Flush;
use super::exp::exp2_in_range;
use crate::math::arith::{F32, Machine};

/// `erf(x) / x - 1` in powers of `x^2`, from `scripts/fit.py erf_near`.
const NEAR: [f32; 7] = [
    0.12837917,
    -0.3761263,
    0.11283623,
    -0.026855364,
    0.0051909406,
    -0.00080263737,
    7.8671146e-05,
];
/// `log2(erfc(SPLIT + t) / erfc(SPLIT)) / t`, from `scripts/fit.py erf_far`.
const FAR: [f32; 7] = [
    -3.506066,
    -1.1924443,
    -0.06768085,
    0.016418124,
    -0.0032446117,
    0.0004577411,
    -3.426124e-05,
];
const SPLIT: f32 = 0.875;
const ERFC_OF_SPLIT: f32 = 0.21592493;
/// The result has rounded to 1 by here.
const SATURATED: f32 = 4.0;

pub fn erff<M: Machine>(input: F32<M>) -> F32<M> {
    let x = Flush.magnitude(input).at_most(SATURATED);
    let near = x.mul_add((x * x).polynomial(NEAR), x);
    let t = x - SPLIT;
    let far = exp2_in_range(t * t.polynomial(FAR)).mul_add(-ERFC_OF_SPLIT, 1.0);
    x.lt(SPLIT).select::<f32>(near, far).with_sign_of(input)
}
