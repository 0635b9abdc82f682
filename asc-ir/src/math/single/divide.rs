//! The CPU's correctly rounded division, with subnormals flushed.

use super::Subnormals::Flush;
use crate::math::arith::{F32, Machine};

pub fn fdividef<M: Machine>(x: F32<M>, y: F32<M>) -> F32<M> {
    Flush.apply(Flush.apply(x) / Flush.apply(y))
}
