//! Rust's operators on numbers.

use std::ops;

use super::{Machine, Num, Operand, Scalar};
use crate::{BinaryOp, UnaryOp};

macro_rules! unary_operators {
    ($($op:ident $method:ident)*) => {$(
        impl<M: Machine, T: Scalar + ops::$op> ops::$op for Num<M, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self) -> Self {
                self.unary(UnaryOp::$op)
            }
        }
    )*};
}

/// Each operator, for the types that have it in Rust, and with a constant of the listed types on
/// its left.
macro_rules! binary_operators {
    ($($trait:ident $method:ident $op:ident [$($left:ty)*])*) => {$(
        impl<M: Machine, T: Scalar + ops::$trait, R: Operand<M, T>> ops::$trait<R> for Num<M, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: R) -> Self {
                self.binary(BinaryOp::$op, other)
            }
        }

        $(impl<M: Machine> ops::$trait<Num<M, $left>> for $left {
            type Output = Num<M, $left>;

            #[inline(always)]
            fn $method(self, other: Num<M, $left>) -> Self::Output {
                other.constant(self).binary(BinaryOp::$op, other)
            }
        })*
    )*};
}

unary_operators!(Neg neg Not not);

binary_operators! {
    Add add Add [f32 f64 i32 u32 i64 u64]
    Sub sub Sub [f32 f64 i32 u32 i64 u64]
    Mul mul Mul [f32 f64 i32 u32 i64 u64]
    Div div Div [f32 f64]
    BitAnd bitand And []
    BitOr bitor Or []
    BitXor bitxor Xor []
    Shl shl Shl [i32 u32 i64 u64]
    Shr shr Shr [i32 u32 i64 u64]
}
