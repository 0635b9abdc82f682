//! The arithmetic that math functions are written in.
//!
//! A [`Num`] is a typed number on some [`Machine`]: [`Host`] computes each operation at once, and
//! [`Emit`] appends it to a kernel. Operators mean what the IR's do, so integers wrap and nothing is
//! fused. A plain constant may stand for any operand but a method's receiver.
//!
//! # Costs in vector code
//!
//! | Cost | Operations |
//! |---|---|
//! | One instruction | `+ - *`, `mul_add`, logic, shifts by a constant, signed and float compares, integer `min` and `max`, `at_least`, `at_most`, `or_zero`, `i32` to `f32` |
//! | About two | `select`, unsigned compares, `floor` and its kin, anything on 64 bits |
//! | Slow | casts from float to integer and from unsigned to float, shifts by a variable, `lookup` |

mod emit;
mod host;
mod num;
mod operators;
mod scalar;

pub use emit::Emit;
pub use host::Host;
pub use num::{Bool, F32, F64, I32, I64, Num, Operand, U8, U16, U32, U64, repeat_while};
pub use scalar::{Float, Int, Scalar};

use crate::{BinaryOp, CompareOp, Ty, UnaryOp};

/// Somewhere to do arithmetic. These are the untyped operations behind [`Num`]; a `ty` is that of
/// the operands.
pub trait Machine: Copy {
    /// A value of any type.
    type Raw: Copy;

    /// The constant with these zero-extended bits.
    fn constant(self, ty: Ty, bits: u64) -> Self::Raw;
    /// [`Expr::Unary`](crate::Expr::Unary).
    fn unary(self, op: UnaryOp, ty: Ty, a: Self::Raw) -> Self::Raw;
    /// [`Expr::Binary`](crate::Expr::Binary).
    fn binary(self, op: BinaryOp, ty: Ty, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    /// [`Expr::Compare`](crate::Expr::Compare).
    fn compare(self, op: CompareOp, ty: Ty, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    /// [`Expr::Fma`](crate::Expr::Fma).
    fn fma(self, ty: Ty, a: Self::Raw, b: Self::Raw, c: Self::Raw) -> Self::Raw;
    /// [`Expr::Select`](crate::Expr::Select).
    fn select(self, cond: Self::Raw, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    /// [`Expr::Cast`](crate::Expr::Cast).
    fn cast(self, ty: Ty, to: Ty, a: Self::Raw) -> Self::Raw;
    /// [`Expr::Bitcast`](crate::Expr::Bitcast).
    fn bitcast(self, to: Ty, a: Self::Raw) -> Self::Raw;
    /// The element of `table` at a `U32` index, which is in bounds.
    fn lookup<T: Scalar>(self, table: &[T], index: Self::Raw) -> Self::Raw;
    /// What `rare` computes if `cond` is true, which is seldom, and otherwise `usual`.
    fn cold(self, cond: Self::Raw, rare: impl FnOnce() -> Self::Raw, usual: Self::Raw)
    -> Self::Raw;
    /// Applies `step` to `state` for as long as `cond` is true of it.
    fn repeat_while<const N: usize>(
        self,
        state: [Self::Raw; N],
        cond: impl Fn([Self::Raw; N]) -> Self::Raw,
        step: impl Fn([Self::Raw; N]) -> [Self::Raw; N],
    ) -> [Self::Raw; N];

    /// A constant as a number.
    #[inline(always)]
    fn number<T: Scalar>(self, value: T) -> Num<Self, T> {
        Num::new(self, self.constant(T::TY, value.to_word()))
    }
}
