//! The square root and its reciprocal, from the CPU's correctly rounded operations.

use super::Subnormals::Flush;
use super::bits::is_outside;
use crate::math::arith::{F32, Machine};

pub fn sqrtf<M: Machine>(x: F32<M>) -> F32<M> {
    Flush.apply(x).sqrt()
}

/// The root comes last, since it halves the error of the division. That needs a normal reciprocal.
pub fn rsqrtf<M: Machine>(x: F32<M>) -> F32<M> {
    let is_rare = is_outside(x, f32::MIN_POSITIVE, 1.0 / f32::MIN_POSITIVE);
    (1.0 / x).sqrt().unless(is_rare, || {
        (1.0 / Flush.apply(x).cast::<f64>().sqrt()).cast()
    })
}
