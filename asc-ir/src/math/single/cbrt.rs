//! The cube root and its reciprocal, as `2^(log2 |x| / 3)` and `2^(-log2 |x| / 3)` in `f64`.

use super::Subnormals;
use crate::math::arith::{F32, Machine};
use crate::math::wide;

pub fn cbrt<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    odd_power(x, 1.0 / 3.0, subnormals)
}

pub fn rcbrtf<M: Machine>(x: F32<M>) -> F32<M> {
    odd_power(x, -1.0 / 3.0, Subnormals::Flush)
}

fn odd_power<M: Machine>(x: F32<M>, exponent: f64, subnormals: Subnormals) -> F32<M> {
    let logarithm = wide::log2(subnormals.magnitude(x).cast());
    wide::exp2(logarithm * exponent)
        .cast::<f32>()
        .with_sign_of(x)
}
