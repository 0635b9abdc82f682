//! `sqrt(x^2 + y^2)`, in `f64`, where the squares are exact and in range.

use super::Subnormals;
use crate::math::arith::{F32, Machine};

pub fn hypot<M: Machine>(x: F32<M>, y: F32<M>, subnormals: Subnormals) -> F32<M> {
    let [x, y] = [x, y].map(|leg| subnormals.magnitude(leg));
    // An infinity wins even over a NaN.
    let is_infinite = x.eq(f32::INFINITY) | y.eq(f32::INFINITY);
    let [x, y] = [x, y].map(F32::cast::<f64>);
    is_infinite.select(f32::INFINITY, x.mul_add(x, y * y).sqrt().cast::<f32>())
}
