//! Arithmetic on plain values.

use super::{Machine, Num, Scalar};
use crate::{BinaryOp, CompareOp, Ty, UnaryOp, eval};

/// Computes through [`eval`], as the interpreter does. Every operation and type is a constant once
/// inlined, so an optimised build is left with the plain instructions.
#[derive(Clone, Copy)]
pub struct Host;

impl<T: Scalar> Num<Host, T> {
    /// The plain value.
    #[inline(always)]
    pub fn get(self) -> T {
        T::from_word(self.raw())
    }
}

impl Machine for Host {
    type Raw = u64;

    #[inline(always)]
    fn constant(self, _: Ty, bits: u64) -> u64 {
        bits
    }

    #[inline(always)]
    fn unary(self, op: UnaryOp, ty: Ty, a: u64) -> u64 {
        eval::unary(op, ty, a)
    }

    #[inline(always)]
    fn binary(self, op: BinaryOp, ty: Ty, a: u64, b: u64) -> u64 {
        eval::binary(op, ty, a, b)
    }

    #[inline(always)]
    fn compare(self, op: CompareOp, ty: Ty, a: u64, b: u64) -> u64 {
        eval::compare(op, ty, a, b).into()
    }

    #[inline(always)]
    fn fma(self, ty: Ty, a: u64, b: u64, c: u64) -> u64 {
        eval::fma(ty, a, b, c)
    }

    #[inline(always)]
    fn select(self, cond: u64, a: u64, b: u64) -> u64 {
        if cond != 0 { a } else { b }
    }

    #[inline(always)]
    fn cast(self, ty: Ty, to: Ty, a: u64) -> u64 {
        eval::cast(ty, to, a)
    }

    #[inline(always)]
    fn bitcast(self, _: Ty, a: u64) -> u64 {
        a
    }

    #[inline(always)]
    fn lookup<T: Scalar>(self, table: &[T], index: u64) -> u64 {
        table[index as usize].to_word()
    }

    #[inline(always)]
    fn cold(self, cond: u64, rare: impl FnOnce() -> u64, usual: u64) -> u64 {
        if cond != 0 { rare() } else { usual }
    }

    #[inline(always)]
    fn repeat_while<const N: usize>(
        self,
        mut state: [u64; N],
        cond: impl Fn([u64; N]) -> u64,
        step: impl Fn([u64; N]) -> [u64; N],
    ) -> [u64; N] {
        while cond(state) != 0 {
            state = step(state);
        }
        state
    }
}
