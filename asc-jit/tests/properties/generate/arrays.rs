//! Random use of the memory that a kernel owns.

use asc_ir::*;

use super::{Generator, Spread};
use crate::numbers::{self, NUMBERS, canonical};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Nobody,
    Thread,
    Block,
}

/// An allocation, every element of which has been written.
#[derive(Clone, Copy)]
pub(super) struct Array {
    base: Value,
    ty: Ty,
    len: u32,
    owner: Owner,
    /// Whether it is seldom indexed by anything but a constant, or the lane if it has a whole row.
    is_regular: bool,
}

impl Generator {
    fn allocate(&mut self, space: Space, ty: Ty, len: u32) -> Array {
        let (owner, size) = match space {
            Space::Constant(_) => (Owner::Nobody, len * ty.bytes()),
            Space::Thread => (Owner::Thread, len * ty.bytes()),
            Space::Block | Space::Shared => (Owner::Block, len * ty.bytes()),
            Space::DynamicShared => {
                self.inputs.dynamic_shared_bytes = len * ty.bytes();
                (Owner::Block, 0)
            }
        };
        Array {
            base: self.b.allocate(space, size, ty.bytes()),
            ty,
            len,
            owner,
            is_regular: !self.one_in(3),
        }
    }

    fn write(&mut self, array: Array, index: Value, value: Value) {
        let pointer = self.b.element(array.base, index, array.ty.bytes().into());
        let value = canonical(&mut self.b, value);
        self.b.store(pointer, value);
    }

    fn read(&mut self, array: Array, ty: Ty, index: Value) -> Value {
        let pointer = self.b.element(array.base, index, array.ty.bytes().into());
        self.b.load(ty, pointer)
    }

    /// A constant table, or a local array of the current mode.
    pub(super) fn declare_array(&mut self) {
        let (ty, len) = (self.number_type(), self.rng.u32(1..7));
        if self.one_in(4) {
            let entries = numbers::random(&mut self.rng, ty, 3 * len as usize);
            let bytes = |bits: u64| bits.to_le_bytes().into_iter().take(ty.bytes() as usize);
            let table = Space::Constant(entries.into_iter().flat_map(bytes).collect());
            let array = self.allocate(table, ty, 3 * len);
            return self.scope.arrays.push(array);
        }
        let spread = self.spread();
        let first = self.value(ty, spread);
        let array = match self.scope.mode {
            Some(Mode::Simt) => self.allocate(Space::Thread, ty, len),
            None if self.rng.bool() => self.allocate(Space::Shared, ty, len * 6),
            _ => self.allocate(Space::Block, ty, len),
        };
        let (zero, end) = (self.b.u32(0), self.b.u32(array.len));
        self.essential(|g| {
            g.b.for_range(zero, end, |b, index| {
                let step = b.cast(ty, index);
                let value = b.add(first, step);
                let value = canonical(b, value);
                let pointer = b.element(array.base, index, ty.bytes().into());
                b.store(pointer, value);
            });
        });
        self.scope.arrays.push(array);
    }

    /// An array with an element for each thread. It comes before any thread can have returned.
    pub(super) fn declare_row(&mut self, mode: Mode) {
        let space = match mode {
            Mode::Lockstep => Space::Block,
            _ if self.inputs.dynamic_shared_bytes == 0 && self.one_in(3) => Space::DynamicShared,
            _ => Space::Shared,
        };
        let ty = self.number_type();
        let value = self.value(ty, Spread::Varying);
        let array = self.allocate(space, ty, self.scope.threads);
        self.essential(|g| {
            g.write(array, g.scope.thread, value);
            if mode == Mode::Simt {
                g.b.push(Op::Barrier);
            }
        });
        self.scope.arrays.push(array);
    }

    fn array_index(&mut self, array: Array, spread: Spread) -> Value {
        let is_row = array.len == self.scope.threads && spread == Spread::Varying;
        let index = match (array.is_regular && !self.one_in(12), is_row) {
            (true, true) => self.scope.thread,
            (true, false) => self.b.u32(self.rng.u32(..array.len)),
            (false, _) => self.below(array.len, spread),
        };
        let (index, len) = (self.b.cast(Ty::U64, index), self.b.u64(array.len.into()));
        let inside = self.b.lt(index, len);
        self.check(inside, FaultKind::OutOfBounds, &[index, len]);
        index
    }

    /// The type of the elements, or now and then another that fits in one.
    fn view(&mut self, array: Array) -> Ty {
        let others = NUMBERS.into_iter();
        let other = self.choose(others.filter(|ty| ty.bits() <= array.ty.bits()));
        other.filter(|_| self.one_in(6)).unwrap_or(array.ty)
    }

    pub(super) fn read_array(&mut self, array: Array, spread: Spread) -> Value {
        let (ty, index) = (self.view(array), self.array_index(array, spread));
        self.read(array, ty, index)
    }

    pub(super) fn update_array(&mut self) {
        let owner = match self.scope.mode {
            Some(Mode::Simt) => Owner::Thread,
            _ => Owner::Block,
        };
        let arrays = self.scope.arrays.clone().into_iter();
        let Some(array) = self.choose(arrays.filter(|array| array.owner == owner)) else {
            return self.declare_array();
        };
        let (ty, spread) = (self.view(array), self.spread());
        let (index, value) = (self.array_index(array, spread), self.value(ty, spread));
        self.write(array, index, value);
        if self.rng.bool() {
            let value = self.read_array(array, spread);
            self.observe(value);
        }
    }

    /// Changes block memory from a SIMT region, between barriers, and shows the result.
    pub(super) fn exchange(&mut self) {
        let arrays = self.scope.arrays.clone().into_iter();
        let Some(array) = self.choose(arrays.filter(|array| array.owner == Owner::Block)) else {
            return self.b.push(Op::Barrier);
        };
        let value = self.value(array.ty, Spread::Varying);
        let index = self.below(array.len, Spread::Varying);
        let label = self.b.new_label();
        let body = self.nested(|g| {
            g.essential(|g| g.b.push(Op::Barrier));
            match g.rng.u32(..4) {
                0 => g.reduce(array),
                1 if array.ty.is_int() && array.ty.bits() >= 32 => {
                    let pointer = g.b.element(array.base, index, array.ty.bytes().into());
                    let op = g.commutative_atomic();
                    g.b.expr(Expr::Atomic(op, pointer, value));
                }
                _ => {
                    let count = g.rng.u32(array.len / 2..=array.len).into();
                    let (thread, count) = (g.scope.thread, g.known_or_not(Ty::U32, count));
                    let takes_part = g.b.lt(thread, count);
                    g.if_else(takes_part, |g| g.write(array, thread, value), |_| {});
                }
            }
            g.essential(|g| g.b.push(Op::Barrier));
        });
        self.b.push(Op::Block(label, body));
        let value = self.read_array(array, Spread::Varying);
        self.observe(value);
    }

    /// `while d > 0 { if t < d { s[t] += s[t + d] }; barrier; d >>= 1 }`
    fn reduce(&mut self, array: Array) {
        let half = self.known_or_not(Ty::U32, (array.len / 2).into());
        let (thread, zero, one) = (self.scope.thread, self.b.u32(0), self.b.u32(1));
        let holds = |distance| Expr::Compare(CompareOp::Lt, zero, distance);
        self.stepping_loop(half, holds, (BinaryOp::Shr, one), |g, _, distance| {
            let takes_part = g.b.lt(thread, distance);
            let combine = |g: &mut Self| {
                let partner = g.b.add(thread, distance);
                let [a, b] = [thread, partner].map(|index| g.read(array, array.ty, index));
                let sum = g.b.add(a, b);
                g.write(array, thread, sum);
            };
            g.if_else(takes_part, combine, |_| {});
            g.essential(|g| g.b.push(Op::Barrier));
        });
    }
}
