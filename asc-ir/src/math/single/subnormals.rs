//! The two treatments of subnormal numbers.

use crate::math::arith::{F32, Machine};

/// What a function does with subnormal arguments and results.
#[derive(Clone, Copy)]
pub enum Subnormals {
    /// They become zeros of the same sign.
    Flush,
    /// They are numbers like any other.
    Keep,
}

impl Subnormals {
    /// `x` under this rule.
    #[inline(always)]
    pub fn apply<M: Machine>(self, x: F32<M>) -> F32<M> {
        match self {
            Self::Flush => x.binade().eq(0.0).select(x.binade(), x),
            Self::Keep => x,
        }
    }

    /// A cheaper [`apply`](Self::apply), for an `x` that is not negative.
    #[inline(always)]
    pub fn apply_to_magnitude<M: Machine>(self, x: F32<M>) -> F32<M> {
        match self {
            Self::Flush => x.lt(f32::MIN_POSITIVE).select(0.0, x),
            Self::Keep => x,
        }
    }

    /// `|x|` under this rule.
    #[inline(always)]
    pub fn magnitude<M: Machine>(self, x: F32<M>) -> F32<M> {
        self.apply_to_magnitude(x.abs())
    }
}
