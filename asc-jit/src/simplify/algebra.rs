//! Exact identities. Floats are never reordered or fused.

use super::values::{Values, opposite};
use crate::analysis::all_bits;
use asc_ir::BinaryOp::{self, *};
use asc_ir::{CompareOp, Expr, Space, Ty, UnaryOp, Value, eval};

impl Values<'_> {
    /// A simpler value that equals `expr`, whose result is a `ty`.
    pub(super) fn rewrite(&mut self, expr: Expr, ty: Ty) -> Option<Value> {
        match expr {
            Expr::ThreadIdx(axis) if self.extents.last_thread[usize::from(axis)] == 0 => {
                Some(self.constant(ty, 0))
            }
            Expr::Unary(op, a) => self.rewrite_unary(op, a),
            Expr::Binary(op, a, b) => match (self.bits(a), self.bits(b)) {
                (Some(_), None) if op.commutes() => Some(self.binary(op, b, a)),
                (_, Some(bits)) if ty.is_float() => self.float_with_constant(op, ty, a, bits),
                _ if ty.is_float() => None,
                (_, Some(bits)) => self.with_constant(op, ty, a, bits),
                _ => self.rewrite_binary(op, ty, a, b),
            },
            Expr::Compare(op, a, b) => self.rewrite_compare(op, a, b),
            Expr::Select(cond, a, b) => self.rewrite_select(ty, cond, a, b),
            Expr::Cast(_, a) => self.rewrite_cast(ty, a),
            Expr::Bitcast(_, a) => self.rewrite_bitcast(ty, a),
            Expr::Offset(pointer, bytes) => self.rewrite_offset(pointer, bytes),
            Expr::Load(_, pointer) if ty != Ty::Ptr => self.table_entry(ty, pointer),
            Expr::Shuffle(value, _) => self.bits(value).map(|_| value),
            _ => None,
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.make(Expr::Binary(op, a, b))
    }

    pub(super) fn binary_imm(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    fn not(&mut self, a: Value) -> Value {
        self.make(Expr::Unary(UnaryOp::Not, a))
    }

    /// `x` and `c`, if `value` is `x op c` for a constant `c`.
    pub(super) fn split(&self, op: BinaryOp, value: Value) -> Option<(Value, u64)> {
        match self.definition(value)? {
            Expr::Binary(found, a, b) if found == op => Some((a, self.bits(b)?)),
            _ => None,
        }
    }

    fn rewrite_unary(&mut self, op: UnaryOp, a: Value) -> Option<Value> {
        match (op, self.definition(a)?) {
            (UnaryOp::Abs, _) if self.ty(a).is_int() && self.facts(a).is_natural(self.ty(a)) => {
                Some(a)
            }
            (UnaryOp::Not | UnaryOp::Neg, Expr::Unary(inner, x)) if inner == op => Some(x),
            (UnaryOp::Not, Expr::Compare(op, x, y))
                if !self.ty(x).is_float() || matches!(op, CompareOp::Eq | CompareOp::Ne) =>
            {
                let (op, x, y) = opposite(op, x, y);
                Some(self.make(Expr::Compare(op, x, y)))
            }
            _ => None,
        }
    }

    /// Dividing by a power of two rounds as multiplying by its reciprocal does.
    fn float_with_constant(&mut self, op: BinaryOp, ty: Ty, a: Value, bits: u64) -> Option<Value> {
        let fraction = if ty == Ty::F32 { 23 } else { 52 };
        let is_power_of_two = |bits: u64| {
            let wide = f64::from_bits(eval::cast(ty, Ty::F64, bits));
            bits.trailing_zeros() >= fraction && wide.is_normal()
        };
        if op != Div || !is_power_of_two(bits) {
            return None;
        }
        let reciprocal = eval::binary(Div, ty, eval::cast(Ty::U8, ty, 1), bits);
        is_power_of_two(reciprocal).then(|| self.binary_imm(Mul, a, reciprocal))
    }

    /// Rewrites `a op c` on integers or `Bool`s.
    fn with_constant(&mut self, op: BinaryOp, ty: Ty, a: Value, c: u64) -> Option<Value> {
        let (all, facts) = (all_bits(ty), self.facts(a));
        let natural = facts.is_natural(ty) && ty.to_int(c) >= 0;
        Some(match op {
            Add | Sub | Or | Xor | Shl | Shr if c == 0 => a,
            Mul | MulHigh | And if c == 0 => self.constant(ty, 0),
            Div if c <= 1 => a,
            Rem if c <= 1 => self.constant(ty, 0),
            And if facts.ones & !c == 0 => a,
            Or if c == all => self.constant(ty, all),
            Xor if c == all => self.not(a),
            Sub => self.binary_imm(Add, a, c.wrapping_neg()),
            Mul if c.is_power_of_two() => self.binary_imm(Shl, a, c.ilog2().into()),
            Min if facts.limits(ty).1 <= ty.to_int(c) => a,
            Max if facts.limits(ty).0 >= ty.to_int(c) => a,
            Rem if natural && facts.min / c == facts.max / c => {
                self.binary_imm(Sub, a, facts.min / c * c)
            }
            Div if natural && c.is_power_of_two() => self.binary_imm(Shr, a, c.ilog2().into()),
            Rem if natural && c.is_power_of_two() => self.binary_imm(And, a, c - 1),
            Div | Rem => return self.divide(op, ty, a, c),
            Shl | Shr if c >= ty.bits().into() => self.binary_imm(op, a, c % u64::from(ty.bits())),
            Shl | Shr => return self.shift(op, ty, a, c),
            Add | Mul | And | Or | Xor | Min | Max => match self.split(op, a) {
                Some((x, inner)) => self.binary_imm(op, x, eval::binary(op, ty, inner, c)),
                None if op == And => {
                    let simpler = self.keeping_bits(a, c)?;
                    self.binary_imm(And, simpler, c)
                }
                None => return None,
            },
            MulHigh => return None,
        })
    }

    /// Rewrites a shift by `amount`, which is above zero and below the width of `ty`.
    fn shift(&mut self, op: BinaryOp, ty: Ty, a: Value, amount: u64) -> Option<Value> {
        let all = all_bits(ty);
        if let Some((x, first)) = self.split(op, a)
            && first < u64::from(ty.bits()) - amount
        {
            return Some(self.binary_imm(op, x, first + amount));
        }
        if op == Shl {
            let (x, _) = self.split(Shr, a).filter(|&(_, by)| by == amount)?;
            return Some(self.binary_imm(And, x, all << amount));
        }
        if let Some((x, first)) = self.split(Shl, a)
            && first == amount
            && self.facts(a).is_natural(ty)
        {
            return Some(self.binary_imm(And, x, all >> amount));
        }
        let simpler = self.keeping_bits(a, all << amount & all)?;
        Some(self.binary_imm(Shr, simpler, amount))
    }

    /// Rewrites `a op b` on integers or `Bool`s, where `b` is no constant.
    fn rewrite_binary(&mut self, op: BinaryOp, ty: Ty, a: Value, b: Value) -> Option<Value> {
        match op {
            And | Or | Min | Max if a == b => Some(a),
            Sub | Xor if a == b => Some(self.constant(ty, 0)),
            Sub => self.cancel(a, b),
            Add if self.switches.divide => self.gather_small_terms(a, b),
            Or => {
                let ((x, first), (y, second)) = (self.split(And, a)?, self.split(And, b)?);
                (x == y).then(|| self.binary_imm(And, x, first | second))
            }
            _ => None,
        }
    }

    /// `(sum + a) + b` as `sum + (a + b)`, where those are pixels that can be added in 16-bit lanes.
    fn gather_small_terms(&mut self, outer: Value, b: Value) -> Option<Value> {
        let Expr::Binary(Add, sum, a) = self.definition(outer)? else {
            return None;
        };
        let [of_outer, of_a, of_b] = [outer, a, b].map(|value| self.facts(value).max);
        let fits = |most: u64| most <= u16::MAX.into();
        let pays = self.ty(b).bits() == 32
            && fits(of_a.saturating_add(of_b))
            && !fits(of_outer.saturating_add(of_b));
        (pays && self.is_from_pixel(a) && self.is_from_pixel(b)).then(|| {
            let small = self.binary(Add, a, b);
            self.binary(Add, sum, small)
        })
    }

    /// Whether a narrow load is among the last few steps to `value`.
    fn is_from_pixel(&self, value: Value) -> bool {
        let last_step = |&value: &Value| {
            let mut last = None;
            self.definition(value)?.for_each_operand(|operand| {
                last = self.definition(operand).and(Some(operand)).or(last)
            });
            last
        };
        let is_pixel =
            |value| matches!(self.definition(value), Some(Expr::Load(ty, _)) if ty.bits() <= 16);
        std::iter::successors(Some(value), last_step)
            .take(8)
            .any(is_pixel)
    }

    /// `a - b` without a term that both have.
    fn cancel(&mut self, a: Value, b: Value) -> Option<Value> {
        let zero = self.constant(self.ty(a), 0);
        let splits = |sum| match self.definition(sum) {
            Some(Expr::Binary(Add, x, y)) => [(sum, Add, zero), (x, Add, y), (y, Add, x)],
            Some(Expr::Binary(Sub, x, y)) => [(sum, Add, zero), (x, Sub, y), (x, Sub, y)],
            _ => [(sum, Add, zero); 3],
        };
        let (of_a, of_b) = (splits(a), splits(b));
        let mut pairs = of_a
            .into_iter()
            .flat_map(|first| of_b.map(|second| (first, second)));
        let ((_, op_a, rest_a), (_, op_b, rest_b)) =
            pairs.find(|(first, second)| first.0 == second.0 && self.bits(first.0).is_none())?;
        let rest_a = self.binary(op_a, zero, rest_a);
        Some(self.binary(if op_b == Add { Sub } else { Add }, rest_a, rest_b))
    }

    /// `value` as another plus a constant, of a sum that cannot wrap.
    fn without_offset(&self, value: Value) -> (Value, i64) {
        let (ty, Some((x, bits))) = (self.ty(value), self.split(Add, value)) else {
            return (value, 0);
        };
        let unused = 64 - ty.bits();
        let offset = (bits << unused) as i64 >> unused;
        let (least, most) = self.facts(x).limits(ty);
        let fits =
            ty.range().0 <= least + i128::from(offset) && most + i128::from(offset) <= ty.range().1;
        if fits { (x, offset) } else { (value, 0) }
    }

    fn rewrite_compare(&mut self, op: CompareOp, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        if is_equality && self.bits(a).is_some() {
            return Some(self.make(Expr::Compare(op, b, a)));
        }
        if ty.is_float() {
            return None;
        }
        if a == b {
            return Some(self.constant(Ty::Bool, eval::compare(op, ty, 0, 0).into()));
        }
        if let (Ty::Bool, true, Some(bit)) = (ty, is_equality, self.bits(b)) {
            let same = (bit == 1) == (op == CompareOp::Eq);
            return Some(if same { a } else { self.not(a) });
        }
        if let ((x, first), (y, second)) = (self.without_offset(a), self.without_offset(b))
            && x == y
        {
            let holds = eval::compare(op, Ty::I64, first as u64, second as u64);
            return Some(self.constant(Ty::Bool, holds.into()));
        }
        let (a, b) = self.before_widening(a, b)?;
        Some(self.make(Expr::Compare(op, a, b)))
    }

    fn rewrite_select(&mut self, ty: Ty, cond: Value, a: Value, b: Value) -> Option<Value> {
        if let Some(bit) = self.bits(cond) {
            return Some(if bit == 1 { a } else { b });
        }
        if a == b {
            return Some(a);
        }
        if let Some(Expr::Unary(UnaryOp::Not, opposite)) = self.definition(cond) {
            return Some(self.make(Expr::Select(opposite, b, a)));
        }
        if let Some(Expr::Compare(CompareOp::Lt | CompareOp::Le, less, more)) =
            self.definition(cond)
            && ty.is_int()
            && [(a, b), (b, a)].contains(&(less, more))
        {
            return Some(self.binary(if a == less { Min } else { Max }, a, b));
        }
        let (op, negate, other) = match (self.bits(a), self.bits(b)) {
            _ if ty != Ty::Bool => return None,
            _ if a == cond => (Or, false, b),
            _ if b == cond => (And, false, a),
            _ if self.are_opposite(a, cond) => (And, true, b),
            _ if self.are_opposite(b, cond) => (Or, true, a),
            (Some(1), _) => (Or, false, b),
            (_, Some(0)) => (And, false, a),
            (Some(_), _) => (And, true, b),
            (_, Some(_)) => (Or, true, a),
            (None, None) => return None,
        };
        let cond = if negate { self.not(cond) } else { cond };
        Some(self.binary(op, cond, other))
    }

    fn are_opposite(&self, a: Value, b: Value) -> bool {
        match (self.definition(a), self.definition(b)) {
            (Some(Expr::Unary(UnaryOp::Not, other)), _) => other == b,
            (Some(first), Some(Expr::Compare(op, x, y))) if !self.ty(x).is_float() => {
                let (op, x, y) = opposite(op, x, y);
                first == Expr::Compare(op, x, y)
            }
            _ => false,
        }
    }

    /// A pointer as another one and a constant count of bytes from there.
    fn split_pointer(&self, pointer: Value) -> (Value, u64) {
        match self.definition(pointer) {
            Some(Expr::Offset(base, bytes)) => self.bits(bytes).map_or((pointer, 0), |c| (base, c)),
            _ => (pointer, 0),
        }
    }

    /// Gathers the constant parts of an address in its outermost offset.
    fn rewrite_offset(&mut self, pointer: Value, bytes: Value) -> Option<Value> {
        let (base, first) = self.split_pointer(pointer);
        let (base, second) = match (self.bits(bytes), self.split(Add, bytes)) {
            (Some(0), _) => return Some(pointer),
            (_, None) if base == pointer => return None,
            (Some(second), _) => (base, second),
            (None, Some((rest, second))) => (self.make(Expr::Offset(base, rest)), second),
            (None, None) => (self.make(Expr::Offset(base, bytes)), 0),
        };
        let total = self.constant(Ty::U64, first.wrapping_add(second));
        Some(self.make(Expr::Offset(base, total)))
    }

    /// What a load from a fixed place in a constant table gives.
    fn table_entry(&mut self, ty: Ty, pointer: Value) -> Option<Value> {
        let (base, offset) = self.split_pointer(pointer);
        let Expr::Address(memory) = self.definition(base)? else {
            return None;
        };
        let Space::Constant(table) = &self.kernel.memories[memory].space else {
            return None;
        };
        let size = ty.bytes() as usize;
        let mut word = [0; 8];
        word[..size].copy_from_slice(table.get(usize::try_from(offset).ok()?..)?.get(..size)?);
        Some(self.constant(ty, u64::from_le_bytes(word)))
    }
}
