//! Math functions, for every kind of kernel.

use asc_macros::library;

/// `e^x - 1`, within 1 ULP. A subnormal `x` counts as zero of the same sign.
#[library(Scalar, |cx, call| math::unary(cx, call, math::emit::expm1f))]
pub fn expm1f(x: f32) -> f32;
