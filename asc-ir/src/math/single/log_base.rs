//! Logarithms in other bases, from binary ones in `f64`.

use std::f64::consts::LOG10_2;

use super::Subnormals;
use crate::math::arith::{F32, Machine};
use crate::math::wide;

pub fn log10<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    (wide::log2(subnormals.apply(x).cast()) * LOG10_2).cast()
}

pub fn f32_log<M: Machine>(x: F32<M>, base: F32<M>) -> F32<M> {
    (wide::log2(x.cast()) / wide::log2(base.cast())).cast()
}
