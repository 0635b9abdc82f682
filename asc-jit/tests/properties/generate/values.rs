//! Random expressions.

use asc_ir::*;

use super::{Generator, Spread};
use crate::numbers::{self, NUMBERS, canonical};

impl Generator {
    /// Any number type, and most often those that kernels use most.
    pub(super) fn number_type(&mut self) -> Ty {
        match self.rng.bool() {
            true => self.pick(&[Ty::U32, Ty::U32, Ty::I32, Ty::F32]),
            false => self.pick(&NUMBERS),
        }
    }

    pub(super) fn any_type(&mut self) -> Ty {
        match self.one_in(8) {
            true => Ty::Bool,
            false => self.number_type(),
        }
    }

    pub(super) fn spread(&mut self) -> Spread {
        self.pick(&[Spread::Uniform, Spread::Varying, Spread::Varying])
    }

    pub(super) fn constant(&mut self, ty: Ty) -> Value {
        let bits = numbers::random(&mut self.rng, ty, 1)[0];
        self.b.constant(ty, bits)
    }

    pub(super) fn value(&mut self, ty: Ty, spread: Spread) -> Value {
        let depth = self.rng.u32(..4);
        self.expression(ty, spread, depth)
    }

    /// A `U32` below `bound`.
    pub(super) fn below(&mut self, bound: u32, spread: Spread) -> Value {
        let value = self.expression(Ty::U32, spread, 1);
        let (op, operand) = match self.rng.u32(..4) {
            0 => (BinaryOp::Min, bound - 1),
            1 => (BinaryOp::And, bound - 1),
            _ => (BinaryOp::Rem, bound),
        };
        self.b.binary_imm(op, value, operand.into())
    }

    pub(super) fn condition(&mut self, spread: Spread) -> Value {
        if spread == Spread::Uniform || self.rng.bool() {
            return self.expression(Ty::Bool, spread, 2);
        }
        let (position, count) = match self.rng.bool() {
            true => (self.scope.thread, self.scope.threads),
            false => (self.scope.item, self.scope.items),
        };
        let bound = self.rng.u32(..=count).into();
        let bound = self.known_or_not(Ty::U32, bound);
        let op = self.pick(&[CompareOp::Lt, CompareOp::Lt, CompareOp::Le, CompareOp::Eq]);
        let cond = match self.one_in(4) {
            true => self.b.expr(Expr::Compare(op, bound, position)),
            false => self.b.expr(Expr::Compare(op, position, bound)),
        };
        self.scope.values.push((cond, spread));
        cond
    }

    fn expression(&mut self, ty: Ty, spread: Spread, depth: u32) -> Value {
        let value = match depth {
            0 => self.leaf(ty, spread),
            _ => self.operation(ty, spread, depth - 1),
        };
        self.scope.values.push((value, spread));
        value
    }

    fn leaf(&mut self, ty: Ty, spread: Spread) -> Value {
        let suits = |found: Spread| spread == Spread::Varying || found == spread;
        let (scope, kernel) = (&self.scope, &self.b.kernel);
        let values = scope.values.iter().rev();
        let values = values.filter(|(value, s)| kernel.ty(*value) == ty && suits(*s));
        let value = self.rng.choice(Vec::from_iter(values.take(6))).copied();
        let vars = scope.vars.iter().filter(|(_, s)| suits(*s));
        let var = self.rng.choice(Vec::from_iter(vars)).copied();
        match (self.rng.u32(..12), value, var) {
            (0..4, Some((value, _)), _) => value,
            (0..7, _, Some((var, _))) => {
                let value = self.b.get(var);
                self.convert(ty, value)
            }
            (7, ..) => self.constant(ty),
            (8, ..) => {
                let bits = numbers::random(&mut self.rng, ty, 1)[0];
                self.inputs.scalar(&mut self.b, ty, bits)
            }
            _ => {
                let value = match self.rng.u32(..3) {
                    0 => self.position(spread),
                    _ => self.load(ty, spread),
                };
                self.convert(ty, value)
            }
        }
    }

    fn position(&mut self, spread: Spread) -> Value {
        let axis = self.rng.u8(..3);
        match (spread, self.scope.mode, self.rng.u32(..5)) {
            (Spread::Varying, ..) if self.hides_blocks => self.scope.typed_item,
            _ if self.hides_blocks => self.b.expr(Expr::GridDim(axis)),
            (Spread::Varying, Some(_), 0) => self.b.expr(Expr::Lane),
            (Spread::Varying, Some(_), 1) => self.b.expr(Expr::ThreadIdx(axis)),
            (Spread::Varying, _, 2) => self.scope.thread,
            (Spread::Varying, ..) => self.scope.item,
            (.., 0) => self.b.expr(Expr::GridDim(axis)),
            (.., 1) => self.b.expr(Expr::BlockIdx(axis)),
            (.., 2) if axis == 0 => self.b.expr(Expr::DynamicSharedBytes),
            _ => self.block,
        }
    }

    pub(super) fn convert(&mut self, ty: Ty, value: Value) -> Value {
        match (self.b.ty(value), ty) {
            (Ty::Bool, Ty::Bool) => value,
            (from, Ty::Bool) => {
                let limit = self.constant(from);
                self.b.lt(value, limit)
            }
            (Ty::Bool, Ty::F32 | Ty::F64) => {
                let int = self.b.cast(Ty::U8, value);
                self.b.cast(ty, int)
            }
            _ => self.b.cast(ty, value),
        }
    }

    fn operation(&mut self, ty: Ty, spread: Spread, depth: u32) -> Value {
        let operand = |g: &mut Self, ty| {
            let depth = g.rng.u32(..=depth);
            g.expression(ty, spread, depth)
        };
        let pair = |g: &mut Self, ty| match g.rng.u32(..8) {
            0 => (g.constant(ty), operand(g, ty)),
            1..5 => (operand(g, ty), g.constant(ty)),
            _ => (operand(g, ty), operand(g, ty)),
        };
        let expr = match self.rng.u32(..16) {
            0..10 if ty == Ty::Bool => {
                let compared = self.any_type();
                let (a, b) = pair(self, compared);
                Expr::Compare(self.pick(&CompareOp::ALL), a, b)
            }
            0 | 1 => {
                let from = self.any_type();
                let value = operand(self, from);
                return self.convert(ty, value);
            }
            2 => {
                let sources = NUMBERS.into_iter().filter(|from| from.bits() == ty.bits());
                let from = self.choose(sources).unwrap_or(ty);
                let value = operand(self, from);
                Expr::Bitcast(ty, canonical(&mut self.b, value))
            }
            3 if ty.is_float() => {
                Expr::Fma(operand(self, ty), operand(self, ty), operand(self, ty))
            }
            3 | 4 if ty.is_int() => {
                let (low, high) = pair(self, ty);
                return self.repack(low, high);
            }
            5 | 10 => {
                let sources = [ty, Ty::U16, Ty::F32];
                let forms = UnaryOp::ALL.map(|op| sources.map(|from| (op, from)));
                let forms = forms.into_iter().flatten();
                let forms =
                    forms.filter(|&(op, from)| op.accepts(from) && op.result_ty(from) == ty);
                let (op, from) = self.choose(forms).expect("every type has one");
                let value = operand(self, from);
                match op {
                    UnaryOp::F32ToF16 => Expr::Unary(op, canonical(&mut self.b, value)),
                    _ => Expr::Unary(op, value),
                }
            }
            11 => {
                let (a, b) = pair(self, ty);
                Expr::Select(operand(self, Ty::Bool), a, b)
            }
            12 if self.scope.mode.is_some() && self.one_in(3) => {
                let value = operand(self, ty);
                return self.collective(value);
            }
            _ => {
                let ops = BinaryOp::ALL.into_iter().chain([BinaryOp::Add; 3]);
                let op = self.choose(ops.filter(|op| op.accepts(ty)));
                let (a, b) = pair(self, ty);
                Expr::Binary(op.expect("every type has one"), a, b)
            }
        };
        self.b.expr(expr)
    }

    /// Packs parts of two integers into a word, and takes some part out again.
    fn repack(&mut self, low: Value, high: Value) -> Value {
        let ty = self.b.ty(low);
        let word = self.pick(&[Ty::U32, Ty::U32, Ty::I32, Ty::U64]);
        let part = self.pick(&[Ty::U8, Ty::U16, Ty::U16, Ty::I8, Ty::I16]);
        let [up, down] = [(); 2].map(|()| self.pick(&[0, 8, 16, 16, 24]));
        let b = &mut self.b;
        let [low, high] = [low, high].map(|value| {
            let narrow = b.cast(part, value);
            b.cast(word, narrow)
        });
        let high = b.binary_imm(BinaryOp::Shl, high, up);
        let packed = b.or(low, high);
        let shifted = b.binary_imm(BinaryOp::Shr, packed, down);
        let narrow = b.cast(part, shifted);
        b.cast(ty, narrow)
    }

    /// A ballot on `value` or a shuffle of it, in its type.
    pub(super) fn collective(&mut self, value: Value) -> Value {
        if self.one_in(3) {
            let cond = self.convert(Ty::Bool, value);
            let ballot = self.b.expr(Expr::Ballot(cond));
            return self.convert(self.b.ty(value), ballot);
        }
        let source = match self.rng.u32(..5) {
            0 => self.leaf(Ty::U32, Spread::Uniform),
            1 => self.leaf(Ty::U32, Spread::Varying),
            _ => {
                let op = self.pick(&[BinaryOp::Xor, BinaryOp::Add, BinaryOp::Sub]);
                let lane = self.b.expr(Expr::Lane);
                self.b.binary_imm(op, lane, 1 << self.rng.u32(..6))
            }
        };
        self.b.expr(Expr::Shuffle(value, source))
    }
}
