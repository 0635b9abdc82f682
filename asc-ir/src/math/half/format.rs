//! The two 16-bit formats.

use crate::math::arith::{F32, Machine, U16};
use crate::math::bf16::{bf16_from_f32, bf16_to_f32};
use crate::types::Scalar;

const SIGN: u16 = 0x8000;

/// A 16-bit float format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// IEEE binary16.
    F16,
    /// The high half of an `f32`.
    Bf16,
}

impl Format {
    /// The format of a type, if it has one of these.
    pub const fn of(ty: Scalar) -> Option<Format> {
        match ty {
            Scalar::F16 => Some(Format::F16),
            Scalar::Bf16 => Some(Format::Bf16),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn widen<M: Machine>(self, x: U16<M>) -> F32<M> {
        match self {
            Format::F16 => x.f16_to_f32(),
            Format::Bf16 => bf16_to_f32(x),
        }
    }

    #[inline(always)]
    pub(super) fn widen_flushed<M: Machine>(self, x: U16<M>) -> F32<M> {
        self.widen(self.flush(x))
    }

    #[inline(always)]
    pub(super) fn narrow<M: Machine>(self, x: F32<M>) -> U16<M> {
        match self {
            Format::F16 => x.to_f16(),
            Format::Bf16 => bf16_from_f32(x),
        }
    }

    /// Turns a subnormal into the zero of its sign.
    #[inline(always)]
    pub(super) fn flush<M: Machine>(self, x: U16<M>) -> U16<M> {
        let exponent = match self {
            Format::F16 => 0x7c00,
            Format::Bf16 => 0x7f80,
        };
        x & !(x & exponent).eq(0).or_zero(!SIGN)
    }
}
