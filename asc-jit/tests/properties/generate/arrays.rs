//! Random use of the memory that a kernel owns.

use asc_ir::*;

use super::{Generator, Spread};
use crate::numbers::{self, NUMBERS, canonical};

/// Who may write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Nobody,
    Thread,
    Block,
}

/// Where an array starts.
#[derive(Clone, Copy)]
pub(super) enum Base {
    Fixed(Value),
    /// A pointer variable, and the mode of the code that may set it.
    Variable(Var, Option<Mode>),
}

/// A stretch of memory, every element of which has been written.
#[derive(Clone, Copy)]
pub(super) struct Array {
    pub base: Base,
    pub ty: Ty,
    pub len: u32,
    pub owner: Owner,
    /// Whether it is seldom indexed by anything but a constant, or the lane if it has a whole row.
    pub is_regular: bool,
}

impl Generator {
    pub(super) fn base(&mut self, array: Array) -> Value {
        match array.base {
            Base::Fixed(pointer) => pointer,
            Base::Variable(var, _) => self.b.get(var),
        }
    }

    pub(super) fn element(&mut self, array: Array, index: Value) -> Value {
        let base = self.base(array);
        self.b.element(base, index, array.ty.bytes().into())
    }

    /// The owner of the arrays that can be written here without a barrier.
    pub(super) fn writer(&self) -> Owner {
        match self.scope.mode {
            Some(Mode::Simt) => Owner::Thread,
            _ => Owner::Block,
        }
    }

    pub(super) fn allocate(&mut self, space: Space, ty: Ty, len: u32) -> Array {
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
            base: Base::Fixed(self.b.allocate(space, size, ty.bytes())),
            ty,
            len,
            owner,
            is_regular: !self.one_in(3),
        }
    }

    fn write(&mut self, array: Array, index: Value, value: Value) {
        let pointer = self.element(array, index);
        let value = canonical(&mut self.b, value);
        self.b.store(pointer, value);
    }

    fn read(&mut self, array: Array, index: Value) -> Value {
        let pointer = self.element(array, index);
        self.b.load(array.ty, pointer)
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
        let array = self.local(ty, len);
        self.scope.arrays.push(array);
    }

    /// A new array of at least `len` elements, which belongs to [`Self::writer`].
    pub(super) fn local(&mut self, ty: Ty, len: u32) -> Array {
        let spread = self.spread();
        let first = self.value(ty, spread);
        let array = match self.scope.mode {
            Some(Mode::Simt) => self.allocate(Space::Thread, ty, len),
            None if self.rng.bool() => self.allocate(Space::Shared, ty, len * 6),
            _ => self.allocate(Space::Block, ty, len),
        };
        let (base, zero, end) = (self.base(array), self.b.u32(0), self.b.u32(array.len));
        self.essential(|g| {
            g.b.for_range(zero, end, |b, index| {
                let step = b.cast(ty, index);
                let value = b.add(first, step);
                let value = canonical(b, value);
                let pointer = b.element(base, index, ty.bytes().into());
                b.store(pointer, value);
            });
        });
        array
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

    /// An element's address, and its type or now and then another, which may span several.
    fn place(&mut self, mut array: Array, spread: Spread) -> (Ty, Value) {
        let size = array.ty.bytes();
        let other = self.choose(
            NUMBERS
                .into_iter()
                .filter(|ty| ty.bytes() <= array.len * size),
        );
        let ty = other.filter(|_| self.one_in(6)).unwrap_or(array.ty);
        array.len -= ty.bytes().div_ceil(size) - 1;
        let index = self.array_index(array, spread);
        (ty, self.element(array, index))
    }

    pub(super) fn read_array(&mut self, array: Array, spread: Spread) -> Value {
        let (ty, pointer) = self.place(array, spread);
        self.b.load(ty, pointer)
    }

    pub(super) fn update_array(&mut self) {
        let (arrays, owner) = (self.scope.arrays.clone().into_iter(), self.writer());
        match self.choose(arrays.filter(|array| array.owner == owner)) {
            Some(array) => self.update(array),
            None => self.declare_array(),
        }
    }

    /// Changes an element of an array of [`Self::writer`].
    pub(super) fn update(&mut self, array: Array) {
        let spread = self.spread();
        let (ty, pointer) = self.place(array, spread);
        let value = self.value(ty, spread);
        if ty == array.ty && ty.is_int() && ty.bits() >= 32 && self.one_in(6) {
            self.commutative_atomic(pointer, value);
        } else {
            let value = canonical(&mut self.b, value);
            self.b.store(pointer, value);
        }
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
                1 if array.ty.bits() >= 32 => {
                    let pointer = g.element(array, index);
                    if array.ty.is_float() {
                        // What the cell held could make the sums round.
                        g.essential(|g| {
                            let zero = g.b.constant(array.ty.unsigned(), 0);
                            g.b.expr(Expr::Atomic(AtomicOp::Exchange, pointer, zero));
                            g.b.push(Op::Barrier);
                        });
                    }
                    g.commutative_atomic(pointer, value);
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
                let [a, b] = [thread, partner].map(|index| g.read(array, index));
                let sum = g.b.add(a, b);
                g.write(array, thread, sum);
            };
            g.if_else(takes_part, combine, |_| {});
            g.essential(|g| g.b.push(Op::Barrier));
        });
    }
}
