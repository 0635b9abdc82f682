//! `10^x`, as `2^(x log2 10)` in `f64`.

use std::f64::consts::LOG2_10;

use super::Subnormals::Flush;
use crate::math::arith::{F32, Machine};
use crate::math::wide;

pub fn exp10f<M: Machine>(x: F32<M>) -> F32<M> {
    Flush.apply_to_magnitude(wide::exp2(x.cast::<f64>() * LOG2_10).cast())
}
