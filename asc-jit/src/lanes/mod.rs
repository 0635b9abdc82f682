//! The lane form: machine-level code whose values each fit one scalar or vector register.
//!
//! Threads, masks and narrow types are gone by now, and no operation names a vector width: a
//! [`Program`] is built for the [`Features`] that a back end describes, and uses only what that has.
//! A back end translates it one instruction at a time, in order.

mod builder;
mod fold;
mod ops;
mod print;
mod prune;

pub use builder::{Builder, Flow};

use cranelift_entity::{PrimaryMap, entity_impl};

/// An immutable value. A constant is visible everywhere, and the back end chooses where to make it.
/// Any other is visible from its [`Inst::Def`] to the end of that list, nested lists included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);
entity_impl!(Reg, "r");

/// A mutable variable. Reading one that was not set on this path gives unspecified bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

/// Names a loop or block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);
entity_impl!(Label, "l");

/// The bytes in a *segment* of a vector. Moves within segments are the cheap ones.
pub const SEGMENT_BYTES: usize = 16;

/// What a back end offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// The 32-bit lanes in a vector register. It holds half as many 64-bit lanes.
    pub lanes: u32,
    /// The vector registers.
    pub registers: u32,
    /// [`Calc::MaskedLoad`] and [`Inst::MaskedStore`].
    pub masked_memory: bool,
    /// [`Calc::Gather`] and [`Binary::PickLanes`].
    pub gather: bool,
    /// [`Calc::Shift`] by a vector.
    pub lane_shifts: bool,
    /// [`Unary::HalfToFloat`] and [`Unary::FloatToHalf`].
    pub half_floats: bool,
    /// [`Binary::MulAddHalves`].
    pub paired_products: bool,
}

/// The type of a scalar, or of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elem {
    I32,
    I64,
    F32,
    F64,
}

impl Elem {
    pub fn bytes(self) -> u32 {
        match self {
            Elem::I32 | Elem::F32 => 4,
            Elem::I64 | Elem::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Elem::F32 | Elem::F64)
    }

    /// The integer of the same size.
    pub fn int(self) -> Elem {
        if self.bytes() == 4 {
            Elem::I32
        } else {
            Elem::I64
        }
    }
}

/// The type of a register. A *mask* is an integer vector with each lane all ones or all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub elem: Elem,
    pub vector: bool,
}

/// The bits of a constant, zero-extended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A scalar, or a vector with this in every lane.
    Splat(u64),
    /// A vector, lane by lane.
    Lanes(Box<[u64]>),
}

#[derive(Clone, Debug)]
pub struct RegInfo {
    pub ty: Type,
    pub constant: Option<Constant>,
}

/// `base + index * scale + offset`, from `I64` scalars. The scale is 1, 2, 4 or 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Reg,
    pub index: Option<(Reg, u8)>,
    pub offset: i32,
}

/// How each lane lies in memory. The narrow kinds go with `I32`: a load extends, a store truncates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Whole,
    U8,
    I8,
    U16,
    I16,
}

/// Some bytes of a vector: 1, 2, 4, 8 or 16 of them, from a multiple of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub first: u8,
    pub bytes: u8,
}

/// An operation on one scalar or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Vectors and floats: the same bits in a register of their own, which the allocator decides on apart.
    Move,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    /// Scalars only.
    CountOnes,
    /// Scalars only. Zero gives the type's bits.
    LeadingZeros,
    /// Scalars only. Zero gives the type's bits.
    TrailingZeros,
    /// An `I32` below 2^16, as the bits of an `f16`, to `F32`.
    HalfToFloat,
    /// `F32` to the nearest `f16`, zero-extended to `I32`.
    FloatToHalf,
    /// `I32` vectors: shifts each 16-bit half of a lane by this amount, which is below 16.
    ShiftHalves(Shift, u8),
}

/// An operation on two scalars or two vectors of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    /// Not on `I64` vectors.
    Mul,
    /// Floats, and signed integer scalars whose quotient is defined.
    Div,
    /// Integer scalars, with a divisor that is not zero.
    UnsignedDiv,
    /// `I64` scalars: the high half of the unsigned product.
    MulHigh,
    /// `I64` vectors: the whole product of the unsigned low halves of the lanes.
    MulLowHalves,
    /// On floats too, as are the three below.
    And,
    Or,
    Xor,
    /// `a & !b`
    AndNot,
    /// `if a < b { a } else { b }`, on floats and on signed `I32` vectors.
    Min,
    /// `if b < a { a } else { b }`, likewise.
    Max,
    /// `I32` vectors.
    UnsignedMin,
    /// `I32` vectors.
    UnsignedMax,
    /// `I32` vectors: each byte of the second names a byte in the same segment of the first, or is
    /// `0x80` more than such a number, for zero.
    PickBytes,
    /// `I32` vectors: each lane of the second names a lane of the first, modulo their count.
    PickLanes,
    /// `I32` vectors: the signed product of the low halves of the lanes, plus that of the high halves.
    MulAddHalves,
    /// `I32` vectors: in each segment, the lanes of the first and then of the second, clamped to `i16`.
    PackHalves,
    /// `I32` vectors: likewise their `i16`s, clamped to `u8`.
    PackBytes,
    /// `I32` vectors, on each 16-bit half of a lane.
    Halves(HalfOp),
}

/// An operation on 16-bit integers, which are signed unless it says not. A comparison gives a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HalfOp {
    Add,
    Sub,
    Mul,
    Min,
    Max,
    UnsignedMin,
    UnsignedMax,
    Eq,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Left,
    Right,
    /// Not on `I64` vectors.
    RightSigned,
}

/// A comparison. Integer vectors have only `Eq` and `Lt`. Only `Ne` holds of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    /// Signed integers and floats.
    Lt,
    /// Signed integers and floats.
    Le,
    /// Unsigned `<`.
    Below,
    /// Unsigned `<=`.
    BelowOrEq,
}

/// How a number becomes another type, which is that of the register being defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// `I32` to `I64`.
    SignExtend,
    /// `I32` to `I64`.
    ZeroExtend,
    /// `I64` to `I32`.
    Truncate,
    /// A signed integer to the nearest float. Not from `I64` vectors.
    IntToFloat,
    /// A float, towards zero, to a signed integer: if it does not fit, either the least integer
    /// or what Rust's `as` gives. Not to `I64` vectors.
    FloatToInt,
    /// One float type to the nearest of the other.
    FloatToFloat,
}

/// What an [`Inst::Def`] computes. No access needs alignment unless it says so.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Calc {
    /// The function's `I64` argument.
    Argument,
    Get(Variable),
    Unary(Unary, Reg),
    Binary(Binary, Reg, Reg),
    /// Shifts an integer by an `I32` scalar, or a vector by a vector of its type. The amount is
    /// below the bits of a lane.
    Shift(Shift, Reg, Reg),
    /// `a * b + c`, rounded once.
    Fma(Reg, Reg, Reg),
    /// On scalars an `I32` 0 or 1, and on vectors a mask with lanes of their size.
    Compare(Compare, Reg, Reg),
    /// `(condition, if_true, if_false)`: scalars by an `I32` that is tested against zero, and
    /// vectors by a mask with lanes of their size.
    Select(Reg, Reg, Reg),
    /// A scalar, or a vector whose lanes keep their size.
    Convert(Conversion, Reg),
    /// The low or high half of a vector of 32-bit lanes, as 64-bit lanes.
    Widen {
        conversion: Conversion,
        source: Reg,
        high: bool,
    },
    /// Two vectors of 64-bit lanes, low then high, as one of 32-bit lanes.
    Narrow(Conversion, Reg, Reg),
    /// A scalar as another of its size, or a vector as any other vector.
    Bitcast(Reg),
    /// A scalar in every lane.
    Splat(Reg),
    /// Lane 0 of a vector, as a scalar.
    FirstLane(Reg),

    /// Picks 32-bit lanes in each segment: 0 to 3 from the first vector and 4 to 7 from the second.
    /// It takes two from the first and then two from the second, or interleaves a half of each.
    Shuffle(Reg, Reg, [u8; 4]),
    /// Lane `i` of the result is lane `indices[i]` of a vector of 32-bit lanes.
    Permute(Reg, Box<[u8]>),
    /// An `I32` with bit `i` set if lane `i` of an `I32` mask is on.
    MaskBits(Reg),
    /// A scalar, or consecutive lanes.
    Load(Storage, Address),
    /// This many bytes in every [`Part`] of that size of an `I32` vector.
    LoadRepeated(u8, Address),
    /// An `I32` vector with one part replaced. A part of under four bytes starts a lane, and leaves
    /// the rest of that unspecified.
    LoadPart(Reg, Part, Address),
    /// Consecutive lanes under a mask with lanes of their size. The others are zero, and not read.
    MaskedLoad(Address, Reg),
    /// 32-bit lanes from `base + indices * scale + offset`, with signed `I32` indices. Lanes that
    /// the mask has off are zero, and not read.
    Gather {
        base: Reg,
        indices: Reg,
        scale: u8,
        offset: i32,
        mask: Option<Reg>,
    },
    /// Reads an aligned integer scalar with acquire ordering. The storage is `Whole` or `U16`.
    AtomicLoad(Storage, Address),
    /// Adds to an aligned integer, sequentially consistent, and gives the old value.
    AtomicAdd(Address, Reg),
    /// A sequentially consistent compare-and-swap that gives the old value. The storage is `Whole`
    /// or `U16`.
    CompareExchange {
        storage: Storage,
        address: Address,
        expected: Reg,
        new: Reg,
    },
}

/// Which arm of an [`Inst::If`] seldom runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cold {
    Neither,
    Then,
    Otherwise,
}

/// One instruction. Nothing follows a `Break` or a `Return` in its list, but code may follow a
/// construct that never ends.
#[derive(Clone, Debug)]
pub enum Inst {
    Def(Reg, Calc),
    Set(Variable, Reg),
    /// Writes a scalar, or consecutive lanes.
    Store(Storage, Address, Reg),
    /// Writes one part of a vector.
    StorePart(Address, Reg, Part),
    /// `(address, value, mask)`: writes the lanes that are on, and touches no others.
    MaskedStore(Address, Reg, Reg),
    /// A hint that this address will soon be read. It never faults, and may be ignored.
    Prefetch(Address),
    /// A sequentially consistent fence.
    Fence,
    /// Calls the `extern "C" fn(u64)` at this address with an `I64` scalar.
    Call(u64, Reg),
    /// Branches on an `I32` scalar, tested against zero.
    If {
        cond: Reg,
        then: Vec<Inst>,
        otherwise: Vec<Inst>,
        cold: Cold,
    },
    /// Repeats until a break leaves it.
    Loop(Label, Vec<Inst>),
    /// Runs once.
    Block(Label, Vec<Inst>),
    /// Leaves the enclosing loop or block with this label.
    Break(Label),
    /// Ends the function with this result. No path reaches the end of the body without one.
    Return(u32),
}

/// An `extern "C" fn(*mut u8) -> u32`.
#[derive(Clone, Debug)]
pub struct Program {
    pub features: Features,
    pub regs: PrimaryMap<Reg, RegInfo>,
    pub variables: PrimaryMap<Variable, Type>,
    pub labels: PrimaryMap<Label, ()>,
    pub body: Vec<Inst>,
    /// Whether a back end may change the order of pure instructions.
    pub may_reorder: bool,
}

impl Program {
    pub fn ty(&self, reg: Reg) -> Type {
        self.regs[reg].ty
    }

    /// The bits of a scalar constant, or of every lane of a vector constant whose lanes are equal.
    pub fn splat_constant(&self, reg: Reg) -> Option<u64> {
        match self.regs[reg].constant {
            Some(Constant::Splat(bits)) => Some(bits),
            _ => None,
        }
    }
}

impl Address {
    fn for_each_operand(&self, f: &mut impl FnMut(Reg)) {
        f(self.base);
        self.index.iter().for_each(|&(index, _)| f(index));
    }
}

impl Calc {
    /// Calls `f` on each register that it reads.
    pub fn for_each_operand(&self, mut f: impl FnMut(Reg)) {
        use Calc::*;
        match *self {
            Argument | Get(_) => {}
            Unary(_, a)
            | Convert(_, a)
            | Widen { source: a, .. }
            | Bitcast(a)
            | Splat(a)
            | FirstLane(a)
            | Permute(a, _)
            | MaskBits(a) => f(a),
            Binary(_, a, b)
            | Shift(_, a, b)
            | Compare(_, a, b)
            | Narrow(_, a, b)
            | Shuffle(a, b, _) => [a, b].into_iter().for_each(f),
            Fma(a, b, c) | Select(a, b, c) => [a, b, c].into_iter().for_each(f),
            Load(_, address) | LoadRepeated(_, address) | AtomicLoad(_, address) => {
                address.for_each_operand(&mut f)
            }
            MaskedLoad(address, a) | LoadPart(a, _, address) | AtomicAdd(address, a) => {
                address.for_each_operand(&mut f);
                f(a);
            }
            Gather {
                base,
                indices,
                mask,
                ..
            } => [base, indices].into_iter().chain(mask).for_each(f),
            CompareExchange {
                address,
                expected,
                new,
                ..
            } => {
                address.for_each_operand(&mut f);
                [expected, new].into_iter().for_each(f);
            }
        }
    }

    /// Whether it must run even if its result is not used.
    pub fn has_effect(&self) -> bool {
        matches!(
            self,
            Calc::AtomicLoad(..) | Calc::AtomicAdd(..) | Calc::CompareExchange { .. }
        )
    }

    /// Whether its result depends on its operands alone.
    pub fn is_pure(&self) -> bool {
        use Calc::*;
        !self.has_effect()
            && !matches!(
                self,
                Get(_)
                    | Load(..)
                    | LoadRepeated(..)
                    | LoadPart(..)
                    | MaskedLoad(..)
                    | Gather { .. }
            )
    }
}

impl Inst {
    /// Calls `f` on each register that it reads, but not on those of nested instructions.
    pub fn for_each_operand(&self, mut f: impl FnMut(Reg)) {
        match *self {
            Inst::Def(_, ref calc) => calc.for_each_operand(f),
            Inst::Set(_, a) | Inst::Call(_, a) | Inst::If { cond: a, .. } => f(a),
            Inst::Store(_, address, value) | Inst::StorePart(address, value, _) => {
                address.for_each_operand(&mut f);
                f(value);
            }
            Inst::Prefetch(address) => address.for_each_operand(&mut f),
            Inst::MaskedStore(address, value, mask) => {
                address.for_each_operand(&mut f);
                [value, mask].into_iter().for_each(f);
            }
            Inst::Fence | Inst::Loop(..) | Inst::Block(..) | Inst::Break(_) | Inst::Return(_) => {}
        }
    }

    /// The lists directly inside it.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Inst>> {
        let bodies = match self {
            Inst::If {
                then, otherwise, ..
            } => [Some(then), Some(otherwise)],
            Inst::Loop(_, body) | Inst::Block(_, body) => [Some(body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }
}

/// Calls `f` on every instruction, each ahead of those nested in it.
pub fn walk<'a>(body: &'a [Inst], f: &mut impl FnMut(&'a Inst)) {
    for inst in body {
        f(inst);
        inst.bodies().for_each(|body| walk(body, f));
    }
}
