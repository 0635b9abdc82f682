//! Random accesses to the launch's buffers.

use asc_ir::*;

use super::{Generator, Spread};
use crate::case::Buffer;
use crate::numbers::{self, canonical};

/// An index that differs in every thread of the grid.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    ty: Ty,
    order: Order,
    offset: u32,
    /// Added and taken away again, so that the index wraps on its way.
    detour: u32,
}

#[derive(Clone, Copy)]
enum Order {
    /// `item * stride`
    Strided(Value, u32),
    /// `last - item`
    Reversed(Value, u32),
    /// `a * pitch + b`
    Rows([Value; 2], u32),
}

impl Generator {
    /// A pattern, and the length that just holds it.
    fn pattern(&mut self) -> (Pattern, u32) {
        let (item, last) = (self.scope.typed_item, self.scope.items - 1);
        let (order, greatest) = match (self.rng.u32(..10), self.scope.cell) {
            (0, _) => (Order::Reversed(item, last), last),
            (1 | 2, _) => {
                let stride = self.rng.u32(2..5);
                (Order::Strided(item, stride), last * stride)
            }
            (3 | 4, Some((mut cell, mut counts))) => {
                if self.one_in(3) {
                    cell.reverse();
                    counts.reverse();
                }
                let pitch = counts[1] + self.rng.u32(..3);
                let greatest = (counts[0] - 1) * pitch + counts[1] - 1;
                (Order::Rows(cell, pitch), greatest)
            }
            _ => (Order::Strided(item, 1), last),
        };
        let pattern = Pattern {
            ty: self.index_type(),
            order,
            offset: self.pick(&[0, 0, 0, 1, 5]),
            detour: match self.one_in(8) {
                true => self.pick(&[u32::MAX, u32::MAX >> 1]) - self.rng.u32(..=last),
                false => 0,
            },
        };
        let is_short = self.one_in(400);
        (pattern, greatest + pattern.offset + 1 - u32::from(is_short))
    }

    /// `a op number`, unless `number` is `neutral`.
    fn apply(&mut self, op: BinaryOp, a: Value, number: u32, neutral: u32) -> Value {
        if number == neutral {
            return a;
        }
        let b = self.known_or_not(self.b.ty(a), number.into());
        self.b.binary(op, a, b)
    }

    fn index(&mut self, pattern: Pattern) -> Value {
        let index = match pattern.order {
            Order::Strided(item, stride) => {
                let item = self.b.cast(pattern.ty, item);
                self.apply(BinaryOp::Mul, item, stride, 1)
            }
            Order::Reversed(item, last) => {
                let item = self.b.cast(pattern.ty, item);
                let last = self.known_or_not(pattern.ty, last.into());
                self.b.sub(last, item)
            }
            Order::Rows(cell, pitch) => {
                let [row, column] = cell.map(|at| self.b.cast(pattern.ty, at));
                let start = self.apply(BinaryOp::Mul, row, pitch, 1);
                self.b.add(start, column)
            }
        };
        let away = pattern.offset.wrapping_add(pattern.detour);
        let (away, back) = match pattern.ty {
            Ty::U64 | Ty::I64 => (pattern.offset, 0),
            _ => (away, pattern.detour),
        };
        let index = self.apply(BinaryOp::Add, index, away, 0);
        self.apply(BinaryOp::Sub, index, back, 0)
    }

    pub(super) fn new_buffer(&mut self, ty: Ty, len: u32, writable: bool) -> Buffer {
        let elements = numbers::random(&mut self.rng, ty, len as usize);
        let buffer = self.inputs.buffer(&mut self.b, ty, elements, writable);
        if !writable {
            self.readable.push(buffer);
        }
        buffer
    }

    /// Checks `index`, and gives the address of that element.
    pub(super) fn checked(&mut self, buffer: Buffer, index: Value) -> Value {
        let (index, len) = (self.b.cast(Ty::U64, index), buffer.len(&mut self.b));
        let inside = self.b.lt(index, len);
        self.check(inside, FaultKind::OutOfBounds, &[index, len]);
        buffer.element(&mut self.b, index)
    }

    pub(super) fn own_element(&mut self, (buffer, pattern): (Buffer, Pattern)) -> Value {
        let index = self.index(pattern);
        self.checked(buffer, index)
    }

    /// Reads a number, of type `ty` if that is convenient.
    pub(super) fn load(&mut self, ty: Ty, spread: Spread) -> Value {
        let ty = if ty == Ty::Bool { Ty::U8 } else { ty };
        let (array, output) = (self.scope.arrays.clone(), self.scope.outputs.clone());
        let (array, output) = (self.choose(array), self.choose(output));
        let input = self.choose(self.readable.clone());
        let (ty, pointer) = match (self.rng.u32(..10), spread) {
            (0..4, _) if let Some(array) = array => return self.read_array(array, spread),
            (4, Spread::Varying) if let Some(output) = output => {
                (output.0.ty, self.own_element(output))
            }
            (5, _) if let Some(input) = input => return self.guarded_load(input, spread),
            (6, _) | (_, Spread::Uniform) => {
                let len = self.rng.u32(1..70);
                let (buffer, index) = (self.new_buffer(ty, len, false), self.below(len, spread));
                (ty, self.checked(buffer, index))
            }
            _ => {
                let (pattern, len) = self.pattern();
                let buffer = self.new_buffer(ty, len, false);
                (ty, self.own_element((buffer, pattern)))
            }
        };
        self.b.load(ty, pointer)
    }

    /// `if i < len { buffer[i] } else { c }`, where `i` is often outside, or has wrapped.
    fn guarded_load(&mut self, buffer: Buffer, spread: Spread) -> Value {
        let index = match spread {
            Spread::Uniform => self.below(100, spread),
            Spread::Varying => {
                let shift = self.rng.i32(-20..20) as u32;
                self.apply(BinaryOp::Add, self.scope.item, shift, 0)
            }
        };
        let fallback = self.constant(buffer.ty);
        let result = self.b.var(fallback);
        let (wide, len) = (self.b.cast(Ty::U64, index), buffer.len(&mut self.b));
        let inside = self.b.lt(wide, len);
        let read = |g: &mut Self| {
            let pointer = g.checked(buffer, index);
            let value = g.b.load(buffer.ty, pointer);
            g.b.set(result, value);
        };
        self.if_else(inside, read, |_| {});
        self.b.get(result)
    }

    pub(super) fn new_output(&mut self, ty: Ty) -> (Buffer, Pattern) {
        let (pattern, len) = self.pattern();
        let output = (self.new_buffer(ty, len, true), pattern);
        self.inputs.unshared.push(self.inputs.arguments.len() - 1);
        self.scope.outputs.push(output);
        output
    }

    /// Stores `value` in a buffer of its own.
    pub(super) fn observe(&mut self, value: Value) {
        let value = match self.b.ty(value) {
            Ty::Bool => self.b.cast(Ty::U8, value),
            _ => canonical(&mut self.b, value),
        };
        let output = self.new_output(self.b.ty(value));
        let pointer = self.own_element(output);
        self.b.store(pointer, value);
    }

    /// Stores to a new buffer, or updates an old one.
    pub(super) fn store(&mut self) {
        let (ty, spread) = (self.any_type(), self.spread());
        match self.choose(self.scope.outputs.clone()) {
            Some(output) if self.rng.bool() => {
                let pointer = self.own_element(output);
                let old = self.b.load(output.0.ty, pointer);
                let change = self.value(output.0.ty, spread);
                let sum = self.b.add(old, change);
                let sum = canonical(&mut self.b, sum);
                self.b.store(pointer, sum);
            }
            _ => {
                let value = self.value(ty, spread);
                self.observe(value);
            }
        }
    }
}
