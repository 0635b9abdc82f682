//! Pointers that are only known at run time: chosen, narrowed, reassigned and kept in memory.

use asc_ir::*;

use super::arrays::{Array, Base, Owner};
use super::{Generator, Spread};
use crate::numbers::canonical;

/// The longest array that is made for each thread.
const LONGEST_LOCAL: u32 = 8;

impl Generator {
    /// A slice that is one of two, as the result of an `if` or an element of an array of slices.
    pub(super) fn choose_slice(&mut self) {
        let mut slice = match self.choose(self.scope.arrays.clone()) {
            Some(array) if !self.one_in(4) => array,
            _ => {
                let (ty, len) = (self.number_type(), self.rng.u32(1..=LONGEST_LOCAL));
                self.new_array(ty, len, self.writer())
            }
        };
        if self.one_in(3) {
            slice = self.narrow(slice);
        }
        let first = self.base(slice);
        if self.one_in(4) {
            slice.owner = Owner::Nobody;
        }
        let (second, spread) = (self.pointer_like(slice), self.spread());
        let var = self.b.var(first);
        match self.rng.u32(..4) {
            0 => {
                let pointer = self.through_memory([first, second], spread);
                self.b.set(var, pointer);
            }
            1 => {
                let cond = self.condition(spread);
                let pointer = self.b.select(cond, first, second);
                self.b.set(var, pointer);
            }
            _ => self.fork(spread, |g| g.b.set(var, second), |_| {}),
        }
        slice.base = Base::Variable(var, self.scope.mode);
        self.scope.arrays.push(slice);
        self.touch(slice);
    }

    pub(super) fn reassign_slice(&mut self) {
        let settable = |array: &Array| match array.base {
            Base::Variable(var, mode) if mode == self.scope.mode => Some((var, *array)),
            _ => None,
        };
        let slices = Vec::from_iter(self.scope.arrays.iter().filter_map(settable));
        let Some((var, slice)) = self.choose(slices) else {
            return self.choose_slice();
        };
        self.touch(slice);
        let pointer = self.pointer_like(slice);
        self.b.set(var, pointer);
    }

    fn touch(&mut self, slice: Array) {
        if slice.owner == self.writer() && self.rng.bool() {
            return self.update(slice);
        }
        let spread = self.spread();
        let value = self.read_array(slice, spread);
        self.observe(value);
    }

    /// The start of an array, old or new, that can be used in every way that `like` can.
    fn pointer_like(&mut self, like: Array) -> Value {
        let suits = |array: &Array| {
            (array.ty, array.len.min(like.len)) == (like.ty, like.len)
                && [array.owner, Owner::Nobody].contains(&like.owner)
        };
        let array = match self.choose(self.scope.arrays.clone().into_iter().filter(suits)) {
            Some(array) if self.one_in(3) => array,
            _ => {
                let is_writable = like.len <= LONGEST_LOCAL && self.rng.bool();
                let owner = match like.owner {
                    Owner::Nobody if is_writable => self.writer(),
                    owner => owner,
                };
                let array = self.new_array(like.ty, like.len, owner);
                self.scope.arrays.push(array);
                array
            }
        };
        self.base(array)
    }

    /// A local, or the owner's row of a new buffer.
    fn new_array(&mut self, ty: Ty, len: u32, owner: Owner) -> Array {
        if owner == self.writer() && len <= LONGEST_LOCAL && self.rng.bool() {
            return self.local(ty, len);
        }
        let (row, rows) = match owner {
            Owner::Nobody => (self.b.u32(0), 1),
            Owner::Thread => (self.scope.item, self.scope.items),
            Owner::Block => (self.block, self.blocks),
        };
        let buffer = self.new_buffer(ty, rows * len, owner != Owner::Nobody);
        let start = self.b.binary_imm(BinaryOp::Mul, row, len.into());
        Array {
            base: Base::Fixed(self.checked(buffer, start)),
            ty,
            len,
            owner,
            is_regular: self.rng.bool(),
        }
    }

    /// `&array[start..]`
    fn narrow(&mut self, mut array: Array) -> Array {
        let (most, spread) = (self.rng.u32(..array.len.min(4)), self.spread());
        let start = self.below(most + 1, spread);
        array.base = Base::Fixed(self.element(array, start));
        array.len -= most;
        // Threads would race for the elements of slices that overlap.
        if array.owner == Owner::Block && self.scope.mode != Some(Mode::Lockstep) {
            array.owner = Owner::Nobody;
        }
        array
    }

    /// `[a, b][i]`
    fn through_memory(&mut self, pointers: [Value; 2], spread: Spread) -> Value {
        let space = match self.writer() {
            Owner::Thread => Space::Thread,
            _ => Space::Block,
        };
        let table = self.b.allocate(space, 16, 8);
        self.essential(|g| {
            for (index, pointer) in (0..).zip(pointers) {
                let index = g.b.u32(index);
                let cell = g.b.element(table, index, 8);
                g.b.store(cell, pointer);
            }
        });
        let index = self.below(2, spread);
        let cell = self.b.element(table, index, 8);
        self.b.load(Ty::Ptr, cell)
    }

    /// A pointer that steps through a buffer in a loop, and need not be aligned.
    pub(super) fn walk_buffer(&mut self) {
        let (ty, writes, trips) = (self.number_type(), self.rng.bool(), self.rng.u32(1..4));
        let (skew, stride) = (self.pick(&[0, 0, 1, 2]), self.scope.items * ty.bytes());
        let buffer = self.new_buffer(Ty::U8, skew + trips * stride, writes);
        let own = self
            .b
            .binary_imm(BinaryOp::Mul, self.scope.item, ty.bytes().into());
        let own = self.b.binary_imm(BinaryOp::Add, own, skew.into());
        let (start, step) = (
            self.checked(buffer, own),
            self.known_or_not(Ty::U64, stride.into()),
        );
        let (cursor, first, spread) = (self.b.var(start), self.constant(ty), self.spread());
        let (sum, count) = (self.b.var(first), self.below(trips + 1, spread));
        self.count_up(count, |g, _, _| {
            let pointer = g.b.get(cursor);
            let (old, value) = (g.b.get(sum), g.b.load(ty, pointer));
            let new = g.b.add(old, value);
            let new = canonical(&mut g.b, new);
            g.b.set(sum, new);
            if writes {
                g.b.store(pointer, new);
            }
            let advance = |g: &mut Self| {
                let next = g.b.expr(Expr::Offset(pointer, step));
                g.b.set(cursor, next);
            };
            match (g.one_in(3), g.spread()) {
                (true, spread) => g.fork(spread, advance, |_| {}),
                (false, _) => advance(g),
            }
        });
        self.scope.vars.push((sum, Spread::Varying));
        let end = self.b.get(cursor);
        let [start, end] = [start, end].map(|pointer| self.b.cast(Ty::U64, pointer));
        let distance = self.b.sub(end, start);
        self.scope.values.push((distance, spread));
    }
}
