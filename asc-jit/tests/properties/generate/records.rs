//! Interleaved data: each thread has a record of neighbouring elements.

use asc_ir::*;

use super::{Generator, Spread};
use crate::case::Buffer;
use crate::numbers::{self, NUMBERS, canonical};

#[derive(Clone, Copy)]
enum Home {
    Buffer(Buffer),
    Shared(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Records {
    home: Home,
    pub ty: Ty,
    pub stride: u32,
    pub count: u32,
    /// Whether a record is indexed and checked whole, like a `[T; N]`, and not as `N * i + field`.
    is_whole: bool,
    /// Whether records are numbered from the last.
    is_reversed: bool,
}

impl Generator {
    fn records(&mut self, home: Home, ty: Ty, stride: u32, count: u32) -> Records {
        Records {
            home,
            ty,
            stride,
            count,
            is_whole: self.rng.bool(),
            is_reversed: self.one_in(if stride == 1 { 4 } else { 8 }),
        }
    }

    /// Records in a new buffer. A thread may write only its item's.
    pub(super) fn buffer_records(
        &mut self,
        ty: Ty,
        stride: u32,
        count: u32,
        writable: bool,
    ) -> Records {
        let len = count * stride - u32::from(self.one_in(100));
        let elements = numbers::random(&mut self.rng, ty, len as usize);
        let buffer = self.inputs.buffer(&mut self.b, ty, elements, writable);
        let argument = self.inputs.arguments.len() - 1;
        self.inputs.unshared.extend(writable.then_some(argument));
        self.records(Home::Buffer(buffer), ty, stride, count)
    }

    /// Records in shared memory, which the whole block fills before a barrier.
    pub(super) fn shared_records(&mut self, ty: Ty, stride: u32, count: u32) -> Records {
        let base = self
            .b
            .allocate(Space::Shared, count * stride * ty.bytes(), ty.bytes());
        let mut records = self.records(Home::Shared(base), ty, stride, count);
        records.is_reversed &= self.one_in(3);
        let input = self.buffer_records(ty, stride, self.scope.items, false);
        self.essential(|g| {
            for first in (0..count).step_by(g.scope.threads as usize) {
                let at = g.b.binary_imm(BinaryOp::Add, g.scope.thread, first.into());
                let end = g.b.u32(count);
                let inside = g.b.lt(at, end);
                let fill = |g: &mut Self| {
                    for field in 0..stride {
                        let value = g.read_field(input, g.scope.item, field);
                        let value = g.b.binary_imm(BinaryOp::Add, value, first.into());
                        g.write_field(records, at, field, value);
                    }
                };
                g.if_else(inside, fill, |_| {});
            }
            g.b.push(Op::Barrier);
        });
        records
    }

    fn field(&mut self, records: Records, mut record: Value, field: u32) -> Value {
        let (b, size) = (&mut self.b, u64::from(records.ty.bytes()));
        if records.is_reversed {
            let last = b.constant(b.ty(record), (records.count - 1).into());
            record = b.sub(last, record);
        }
        let (base, mut len) = match records.home {
            Home::Buffer(buffer) => (b.expr(Expr::Param(buffer.word)), buffer.len(b)),
            Home::Shared(base) => (base, b.u64((records.count * records.stride).into())),
        };
        let (stride, field) = (u64::from(records.stride), u64::from(field));
        let (index, pitch, offset) = if records.is_whole {
            len = b.binary_imm(BinaryOp::Div, len, stride);
            (record, stride * size, field * size)
        } else {
            let first = b.binary_imm(BinaryOp::Mul, record, stride);
            (b.binary_imm(BinaryOp::Add, first, field), size, 0)
        };
        let index = b.cast(Ty::U64, index);
        let inside = b.lt(index, len);
        self.check(inside, FaultKind::OutOfBounds, &[index, len]);
        let (start, offset) = (self.b.element(base, index, pitch), self.b.u64(offset));
        self.b.expr(Expr::Offset(start, offset))
    }

    pub(super) fn read_field(&mut self, records: Records, record: Value, field: u32) -> Value {
        let pointer = self.field(records, record, field);
        self.b.load(records.ty, pointer)
    }

    pub(super) fn write_field(
        &mut self,
        records: Records,
        record: Value,
        field: u32,
        value: Value,
    ) {
        let value = self.b.cast(records.ty, value);
        let value = canonical(&mut self.b, value);
        let pointer = self.field(records, record, field);
        self.b.store(pointer, value);
    }

    /// Runs `body` in all threads, in a fixed pattern of them, or in those that data picks.
    pub(super) fn masked(&mut self, body: impl FnOnce(&mut Self)) {
        let cond = match self.rng.u32(..8) {
            0 => {
                let period = self.pick(&[2, 3, 4, 8, 16]);
                let phase = self.b.binary_imm(BinaryOp::Rem, self.scope.thread, period);
                let (op, edge) = (self.pick(&CompareOp::ALL), self.rng.u32(..period as u32));
                let edge = self.b.u32(edge);
                self.b.expr(Expr::Compare(op, phase, edge))
            }
            1 => {
                let count = self.b.u32(self.rng.u32(..=self.scope.threads));
                self.b.lt(self.scope.thread, count)
            }
            2 => self.condition(Spread::Varying),
            _ => return body(self),
        };
        self.if_else(cond, body, |_| {});
    }

    pub(super) fn stride(&mut self) -> u32 {
        self.pick(&[1, 2, 2, 3, 3, 4, 4, 8, 5, 6])
    }

    /// All the fields in order, or some of them in any order, perhaps twice.
    fn some_fields(&mut self, records: Records) -> Vec<u32> {
        let all = 0..records.stride;
        match self.rng.bool() {
            true => all.collect(),
            false => (0..self.rng.u32(1..=all.end))
                .map(|_| self.rng.u32(all.clone()))
                .collect(),
        }
    }

    /// Makes fields of one record from fields of another, and from its own.
    pub(super) fn move_fields(&mut self, from: (Records, Value), to: (Records, Value)) {
        let mut values = Vec::new();
        for field in self.some_fields(from.0) {
            values.push(self.read_field(from.0, from.1, field));
        }
        let is_updated = self.one_in(4);
        for field in self.some_fields(to.0) {
            let (mut value, other) = (self.pick(&values), self.pick(&values));
            if self.rng.bool() {
                value = self.b.sub(value, other);
            }
            if is_updated {
                let any = self.rng.u32(..to.0.stride);
                let read = self.pick(&[field, any]);
                let old = self.read_field(to.0, to.1, read);
                value = self.b.cast(to.0.ty, value);
                value = self.b.add(old, value);
            }
            self.write_field(to.0, to.1, field, value);
        }
    }

    pub(super) fn interleaved(&mut self) {
        let (ty, other, index_ty) = (self.pick(&NUMBERS), self.pick(&NUMBERS), self.index_type());
        let (stride, other_stride, item) = (self.stride(), self.stride(), self.item(index_ty));
        let (source, count) = match self.rng.u32(..6) {
            0 => {
                let count = self.rng.u32(1..70);
                (self.below(count, Spread::Varying), count)
            }
            1 => {
                let op = self.pick(&[BinaryOp::Xor, BinaryOp::Shr, BinaryOp::Add]);
                let number = self.rng.i64(1..5);
                let moved = self.combine_with(op, &item, number);
                (moved.value, *moved.all.iter().max().unwrap() as u32 + 1)
            }
            _ => (item.value, self.scope.items),
        };
        let input = self.buffer_records(ty, stride, count, false);
        let (ty, stride) = (
            self.pick(&[ty, ty, other]),
            self.pick(&[stride, other_stride]),
        );
        let output = self.buffer_records(ty, stride, self.scope.items, true);
        self.masked(|g| g.move_fields((input, source), (output, item.value)));
    }

    /// A sum of products of 8- and 16-bit numbers.
    pub(super) fn products(&mut self) {
        use Ty::*;
        let (ty, terms) = (
            self.pick(&[I32, I32, I32, U32, I64]),
            self.pick(&[2, 2, 3, 4, 4, 8]),
        );
        let item = self.scope.typed_item;
        let factors = [0, 1].map(|side| {
            let narrow = self.pick(&[I8, I8, U8, U8, I16, I16, U16, U32, U32]);
            let (count, record) = match side == 1 && self.rng.bool() {
                true => (1, self.b.u32(0)),
                false => (self.scope.items, item),
            };
            (self.buffer_records(narrow, terms, count, false), record)
        });
        let in_word = self.pick(&[I8, I8, U8]);
        let (has_constants, bias) = (self.one_in(4), self.pick(&[0, 0, 0, 128]));
        let mut sum = self.rng.bool().then(|| self.value(ty, Spread::Varying));
        for term in 0..terms {
            let [a, mut b] = factors.map(|(records, record)| {
                let narrow = match records.ty {
                    // Four to a word, as in `__dp4a`.
                    U32 => {
                        let word = self.read_field(records, record, term / 4);
                        let low = self
                            .b
                            .binary_imm(BinaryOp::Shr, word, (8 * (term % 4)).into());
                        self.b.cast(in_word, low)
                    }
                    _ => self.read_field(records, record, term),
                };
                self.b.cast(ty, narrow)
            });
            if has_constants {
                let weight = self.pick(&[77, -3, 150, 32767, -32768, 32768_i64]);
                b = self.b.constant(ty, ty.truncate(weight as u64));
            }
            let a = self.b.binary_imm(BinaryOp::Sub, a, bias);
            let product = self.b.mul(a, b);
            sum = Some(sum.map_or(product, |sum| self.b.add(sum, product)));
        }
        self.observe(sum.expect("there are terms"));
    }
}
