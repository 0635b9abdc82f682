//! The two 16-bit formats.

use crate::math::arith::{F32, Machine, U16};
use crate::math::bf16::{bf16_from_f32, bf16_to_f32};
use crate::types::Scalar;

const SIGN: u16 = 0x8000;

/// A 16-bit float format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HalfType {
    /// IEEE binary16.
    F16,
    /// The high half of an `f32`.
    Bf16,
}

impl HalfType {
    /// The format of a type, if it has one of these.
    pub const fn of(ty: Scalar) -> Option<HalfType> {
        match ty {
            Scalar::F16 => Some(HalfType::F16),
            Scalar::Bf16 => Some(HalfType::Bf16),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn widen<M: Machine>(self, x: U16<M>) -> F32<M> {
        match self {
            HalfType::F16 => x.f16_to_f32(),
            HalfType::Bf16 => bf16_to_f32(x),
        }
    }

    #[inline(always)]
    pub(super) fn widen_flushed<M: Machine>(self, x: U16<M>) -> F32<M> {
        self.widen(self.flush(x))
    }

    #[inline(always)]
    pub(super) fn narrow<M: Machine>(self, x: F32<M>) -> U16<M> {
        match self {
            HalfType::F16 => x.to_f16(),
            HalfType::Bf16 => bf16_from_f32(x),
        }
    }

    /// Turns a subnormal into the zero of its sign.
    #[inline(always)]
    pub(super) fn flush<M: Machine>(self, x: U16<M>) -> U16<M> {
        let exponent = match self {
            HalfType::F16 => 0x7c00,
            HalfType::Bf16 => 0x7f80,
        };
        x & !(x & exponent).eq(0).or_zero(!SIGN)
    }
}
