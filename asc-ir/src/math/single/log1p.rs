//! `ln(1 + x)`, in `f64`, where the sum keeps enough of any `x` that is not its own result.

use super::Subnormals;
use crate::math::arith::{F32, Machine};
use crate::math::wide;

/// Below this, the result rounds to `x`.
const TINY: f32 = f32::EPSILON / 4.0;

pub fn ln_1p<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    let result = wide::ln(x.cast::<f64>() + 1.0).cast::<f32>();
    x.abs().lt(TINY).select(subnormals.apply(x), result)
}
