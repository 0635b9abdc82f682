//! Identities of casts, and of the shifts and masks that pack narrow values into wide ones.

use super::values::Values;
use crate::analysis::all_bits;
use asc_ir::BinaryOp::{And, Or, Shr, Xor};
use asc_ir::{Expr, Ty, Value};

/// Enough to reach each byte of a packed 64-bit word.
const MAX_PACKING_DEPTH: u32 = 10;

impl Values<'_> {
    pub(super) fn cast(&mut self, ty: Ty, a: Value) -> Value {
        self.make(Expr::Cast(ty, a))
    }

    /// The integer or `Bool` that `value` was cast from.
    fn cast_source(&self, value: Value) -> Option<Value> {
        match self.definition(value)? {
            Expr::Cast(_, x) if self.ty(x).is_int() || self.ty(x) == Ty::Bool => Some(x),
            _ => None,
        }
    }

    /// Whether the integer type `ty` holds the number that `value` stands for.
    fn fits(&self, value: Value, ty: Ty) -> bool {
        let (min, max) = self.facts(value).limits(self.ty(value));
        ty.range().0 <= min && max <= ty.range().1
    }

    pub(super) fn rewrite_cast(&mut self, to: Ty, a: Value) -> Option<Value> {
        let from = self.ty(a);
        if from == to {
            return Some(a);
        }
        if !from.is_int() || !to.is_int() {
            return None;
        }
        if let Some(x) = self.cast_source(a) {
            if to.bits() <= from.bits() || self.fits(x, from) {
                return Some(self.cast(to, x));
            }
            // The back end follows a 32-bit index through its widening, but not through a mask.
            if self.ty(x) == to && !from.is_signed() && to.bits() <= 32 {
                return Some(self.binary_imm(And, x, all_bits(from)));
            }
        }
        if to.bits() >= from.bits() {
            return None;
        }
        let simpler = self.keeping_bits(a, all_bits(to))?;
        Some(self.cast(to, simpler))
    }

    /// Between integers, the one form is a cast.
    pub(super) fn rewrite_bitcast(&mut self, to: Ty, a: Value) -> Option<Value> {
        let from = self.ty(a);
        if from == to || from.is_int() && to.is_int() {
            return Some(self.cast(to, a));
        }
        let source = match self.definition(a)? {
            Expr::Bitcast(_, x) => x,
            Expr::Cast(_, x) if from.is_int() && self.ty(x).is_int() => x,
            _ => return None,
        };
        (self.ty(source).bits() == to.bits()).then(|| self.make(Expr::Bitcast(to, source)))
    }

    /// Two integers in the narrower type that both were widened from, or that a constant fits.
    pub(super) fn before_widening(&mut self, a: Value, b: Value) -> Option<(Value, Value)> {
        let wide = self.ty(a);
        let source = |value| {
            self.cast_source(value)
                .filter(|&x| self.ty(x).bits() < wide.bits() && self.fits(x, wide))
        };
        let (x, y) = (source(a), source(b));
        let narrow = self.ty(x.or(y)?);
        let mut narrowed = |value, source: Option<Value>| match source {
            Some(source) => (self.ty(source) == narrow).then_some(source),
            None => {
                let number = wide.to_int(self.bits(value)?);
                let (min, max) = narrow.range();
                (min..=max)
                    .contains(&number)
                    .then(|| self.constant(narrow, number as u64))
            }
        };
        Some((narrowed(a, x)?, narrowed(b, y)?))
    }

    /// A simpler integer that agrees with `value` in the bits of `wanted`.
    pub(super) fn keeping_bits(&mut self, value: Value, wanted: u64) -> Option<Value> {
        let ty = self.ty(value);
        if let Some((x, by)) = self.split(Shr, value)
            && !ty.is_signed()
            && by < ty.bits().into()
        {
            let simpler = self.strip(x, ty.truncate(wanted << by))?;
            return Some(self.binary_imm(Shr, simpler, by));
        }
        self.strip(value, wanted)
    }

    /// Looks through the masks and merges that leave the bits of `wanted` alone.
    fn strip(&self, value: Value, wanted: u64) -> Option<Value> {
        let is_clear = |value| self.facts(value).ones & wanted == 0;
        let mut simplest = value;
        for _ in 0..MAX_PACKING_DEPTH {
            simplest = match self.definition(simplest) {
                Some(Expr::Binary(Or | Xor, a, b)) if is_clear(b) => a,
                Some(Expr::Binary(Or | Xor, a, b)) if is_clear(a) => b,
                Some(Expr::Binary(And, a, b)) if self.bits(b).is_some_and(|c| wanted & !c == 0) => {
                    a
                }
                _ => break,
            };
        }
        (simplest != value).then_some(simplest)
    }
}
