//! Arithmetic on small integers, which may or may not fit 16 bits, and results that several paths store.

use asc_ir::*;

use super::records::Records;
use super::{Generator, Spread};

impl Generator {
    pub(super) fn pixel_arithmetic(&mut self) {
        use Ty::*;
        let ty = self.pick(&[I32, I32, I32, U32, U32, I16, U16, U8, I8]);
        let (narrow, stride) = (
            self.pick(&[U8, U8, U8, U8, I8, U16, I16]),
            self.pick(&[1, 1, 1, 3]),
        );
        let (item, items) = (self.scope.typed_item, self.scope.items);
        let image = self.buffer_records(narrow, stride, items + 3, false);
        self.masked(|g| {
            let mut values = Vec::from_iter((0..4).map(|ahead| {
                let at = g.b.binary_imm(BinaryOp::Add, item, ahead);
                let pixel = g.read_field(image, at, ahead as u32 % stride);
                g.b.cast(ty, pixel)
            }));
            if g.one_in(3) {
                let pixel = g.constant(ty);
                let (padded, at) = (g.b.var(pixel), g.b.binary_imm(BinaryOp::Add, item, 1));
                let spread = g.spread();
                let load = |g: &mut Self| {
                    let pixel = g.read_field(image, at, 0);
                    let pixel = g.b.cast(ty, pixel);
                    g.b.set(padded, pixel);
                };
                g.fork(spread, load, |_| {});
                values.push(g.b.get(padded));
            }
            for _ in 0..g.rng.u32(3..14) {
                let next = g.pixel_step(&values);
                values.push(next);
            }
            for &value in values.iter().rev().take(g.rng.usize(1..4)) {
                let (stored, stride) = (g.pick(&[U8, U8, I8, U16, I16, ty]), g.pick(&[1, 1, 1, 2]));
                let output = g.buffer_records(stored, stride, items, true);
                g.write_field(output, item, 0, value);
            }
        });
    }

    /// Something made of the last of `values`, and others.
    fn pixel_step(&mut self, values: &[Value]) -> Value {
        use BinaryOp::*;
        let (last, other) = (values[values.len() - 1], self.pick(values));
        let (ty, number) = (
            self.b.ty(last),
            self.pick(&[
                1, 3, -2, 77, 127, 128, 129, 255, 256, 257, 32767, 32768, -32768, 65535_i64,
            ]),
        );
        let op = self.pick(&[Add, Add, Sub, Sub, Mul, Min, Max, And, Or, Xor]);
        match self.rng.u32(..12) {
            0..4 => self.b.binary(op, last, other),
            4..6 => {
                let number = self.known_or_not(ty, ty.truncate(number as u64));
                self.b.binary(op, last, number)
            }
            6 | 7 => {
                let (op, by) = (
                    self.pick(&[Shl, Shr, Shr]),
                    self.pick(&[1, 2, 4, 7, 8, 15, 16]),
                );
                self.b.binary_imm(op, last, by)
            }
            8 => {
                let ops = [UnaryOp::Abs, UnaryOp::Abs, UnaryOp::Neg, UnaryOp::Not];
                let op = self.choose(ops.into_iter().filter(|op| op.accepts(ty)));
                self.b
                    .expr(Expr::Unary(op.expect("every integer has one"), last))
            }
            9 => {
                let between = self.pick(&[Ty::U8, Ty::I8, Ty::U16, Ty::I16]);
                let narrow = self.b.cast(between, last);
                self.b.cast(ty, narrow)
            }
            kind => {
                let (op, third) = (self.pick(&CompareOp::ALL), self.pick(values));
                let test = self.b.expr(Expr::Compare(op, last, other));
                if kind == 10 {
                    return self.b.select(test, third, last);
                }
                let bit = self.b.cast(ty, test);
                self.b.add(third, bit)
            }
        }
    }

    /// Branches, loops and early exits around stores to a thread's own record, and loads from it.
    pub(super) fn alternative_stores(&mut self) {
        let (ty, stride) = (self.number_type(), self.pick(&[1, 1, 2]));
        let output = self.buffer_records(ty, stride, self.scope.items, true);
        let done = self.b.new_label();
        let body = self.nested(|g| {
            g.scope.converged = false;
            g.fork(
                Spread::Varying,
                |g| g.stores(output, done, 2),
                |g| g.stores(output, done, 2),
            );
            if g.rng.bool() {
                g.stores(output, done, 1);
            }
        });
        self.b.push(Op::Block(done, body));
    }

    fn stores(&mut self, output: Records, done: Label, depth: u32) {
        let (item, field) = (self.scope.typed_item, self.rng.u32(..output.stride));
        let inner = |g: &mut Self| g.stores(output, done, depth - 1);
        match self.rng.u32(..8) {
            0 if depth > 0 => self.fork(Spread::Varying, inner, |_| {}),
            1 if depth > 0 => self.fork(Spread::Uniform, inner, inner),
            2 if depth > 0 => {
                let count = self.below(3, Spread::Varying);
                self.count_up(count, |g, _, _| inner(g));
            }
            kind => {
                let mut value = self.value(output.ty, Spread::Varying);
                if kind % 3 == 0 {
                    let old = self.read_field(output, item, field);
                    value = self.b.add(old, value);
                }
                self.write_field(output, item, field, value);
            }
        }
        if self.one_in(4) {
            self.fork(Spread::Varying, |g| g.b.push(Op::Break(done)), |_| {});
        }
    }
}
