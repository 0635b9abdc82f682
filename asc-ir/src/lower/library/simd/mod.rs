//! SIMD registers and masks.
//!
//! A SIMD function is a lockstep region of 64 IR lanes, each of which owns four bytes of every
//! register. Here those are *words*, and a *lane* is one element of a register, as users know it.
//! Every scalar that a definition gives is the same in all the words, so control flow never parts
//! them.

pub mod access;
pub mod across;
pub mod address;
pub mod arithmetic;
pub mod convert;
pub mod fill;
pub mod indexed;
pub mod mask;
mod staging;

pub(crate) use arithmetic::{binary, unary};

use crate::lower::{Call, Lowered, Lowering, Num, Val, malformed};
use crate::types::{Scalar, Type};
use crate::{BinaryOp, Expr, Ty, Value};

/// The bytes in a register.
pub const REGISTER_BYTES: u64 = 256;

/// This word of a `Vector<T>`.
#[derive(Clone, Copy, Debug)]
pub struct Vector {
    /// `T`.
    pub element: Scalar,
    /// The `U32` with this word's lanes, the first in its low bits.
    pub word: Value,
}

/// This word of a `Mask`: a `Bool` for each byte.
#[derive(Clone, Copy, Debug)]
pub struct Mask(pub [Value; 4]);

/// How many lanes of this type are in a word.
pub fn lanes_per_word(element: Scalar) -> u64 {
    4 / element.bytes()
}

/// `element`, if a register can hold it.
fn lane_type(element: Scalar) -> Lowered<Scalar> {
    match element.bytes() <= 4 && element != Scalar::Bool {
        true => Ok(element),
        false => malformed(format_args!("a register of `{element}`")),
    }
}

/// The unsigned integer `ty` that is made of these numbers of one type, the first in its low bits.
fn join(cx: &mut Lowering, ty: Ty, parts: &[Value]) -> Value {
    let mut whole = None;
    for (at, &part) in (0..).zip(parts) {
        let narrow = cx.b.ty(part).unsigned();
        let bits = cx.b.bitcast(narrow, part);
        let wide = cx.cast(ty, bits);
        whole = Some(match whole {
            None => wide,
            Some(lower) => {
                let shift = at * u64::from(narrow.bits());
                let shifted = cx.b.binary_imm(BinaryOp::Shl, wide, shift);
                cx.b.or(lower, shifted)
            }
        });
    }
    whole.unwrap_or_else(|| cx.b.constant(ty, 0))
}

/// The numbers that an unsigned integer is made of, from its low bits up.
fn split(cx: &mut Lowering, whole: Value, element: Scalar) -> Vec<Num> {
    let (ty, count) = (element.ty(), cx.b.ty(whole).bytes() / element.ty().bytes());
    let parts = (0..count).map(|at| {
        let shifted =
            cx.b.binary_imm(BinaryOp::Shr, whole, (at * ty.bits()).into());
        let bits = cx.cast(ty.unsigned(), shifted);
        Num::new(element, cx.b.bitcast(ty, bits))
    });
    parts.collect()
}

impl Vector {
    /// The register that `value` must be.
    pub fn of(value: &Val) -> Lowered<Vector> {
        match (value.ty(), value.words()) {
            (&Type::Vector(element), &[word]) => {
                lane_type(element).map(|element| Vector { element, word })
            }
            _ => value.unexpected("a `Vector`"),
        }
    }

    /// The register with these lanes in this word.
    pub fn pack(cx: &mut Lowering, element: Scalar, lanes: &[Value]) -> Vector {
        let word = join(cx, Ty::U32, lanes);
        Vector { element, word }
    }

    /// The register with `x` in every lane.
    pub fn splat(cx: &mut Lowering, x: Num) -> Lowered<Vector> {
        let lanes = vec![x.value; lanes_per_word(lane_type(x.ty)?) as usize];
        Ok(Vector::pack(cx, x.ty, &lanes))
    }

    /// The register that has, in each lane that is on, what `lane` gives for that position in the
    /// word, and zero in the others.
    fn generate(
        cx: &mut Lowering,
        element: Scalar,
        mask: Mask,
        mut lane: impl FnMut(&mut Lowering, usize) -> Lowered<Num>,
    ) -> Lowered<Vector> {
        let zero = cx.b.constant(element.ty(), 0);
        let mut lanes = Vec::new();
        for (at, on) in mask.lanes(lane_type(element)?).into_iter().enumerate() {
            let value = Val::from(lane(cx, at)?).as_scalar(element)?;
            lanes.push(choose(cx, on, value, zero));
        }
        Ok(Vector::pack(cx, element, &lanes))
    }

    /// The lanes in this word.
    pub fn lanes(self, cx: &mut Lowering) -> Vec<Num> {
        split(cx, self.word, self.element)
    }
}

impl From<Vector> for Val {
    fn from(vector: Vector) -> Val {
        Val::new(Type::Vector(vector.element), [vector.word])
    }
}

impl Mask {
    /// The mask that `value` must be.
    pub fn of(value: &Val) -> Lowered<Mask> {
        match (value.ty(), value.words().try_into()) {
            (Type::Mask, Ok(bits)) => Ok(Mask(bits)),
            _ => value.unexpected("a `Mask`"),
        }
    }

    /// Every lane, of every width.
    pub fn all(cx: &mut Lowering) -> Mask {
        Mask([cx.b.bool(true); 4])
    }

    /// The mask with these `Bool`s for the lanes in this word, and its other bits clear.
    pub fn pack(cx: &mut Lowering, lanes: &[Value]) -> Mask {
        let mut bits = [cx.b.bool(false); 4];
        let firsts = bits.iter_mut().step_by(4 / lanes.len());
        firsts.zip(lanes).for_each(|(bit, &on)| *bit = on);
        Mask(bits)
    }

    /// Whether each lane of this type in this word is on.
    pub fn lanes(self, element: Scalar) -> Vec<Value> {
        let firsts = self.0.into_iter().step_by(element.bytes() as usize);
        firsts.collect()
    }
}

impl From<Mask> for Val {
    fn from(mask: Mask) -> Val {
        Val::new(Type::Mask, mask.0)
    }
}

/// The `U32` number, in its register, of each lane in this word.
pub fn lane_numbers(cx: &mut Lowering, per_word: u64) -> Vec<Value> {
    let word = cx.b.expr(Expr::Lane);
    let first = cx.b.binary_imm(BinaryOp::Mul, word, per_word);
    let numbers = (0..per_word).map(|at| cx.b.binary_imm(BinaryOp::Add, first, at));
    numbers.collect()
}

/// `a` where `cond` is true, else `b`.
fn choose(cx: &mut Lowering, cond: Value, a: Value, b: Value) -> Value {
    match cx.known(cond) {
        Some(0) => b,
        Some(_) => a,
        None => cx.b.select(cond, a, b),
    }
}

/// Whether any of these `Bool`s is true.
fn any_of(cx: &mut Lowering, bits: &[Value]) -> Value {
    let none = cx.b.bool(false);
    bits.iter().fold(none, |any, &bit| cx.either(any, bit))
}

impl Call<'_> {
    fn vector(&self, at: usize) -> Lowered<Vector> {
        Vector::of(self.argument(at)?)
    }

    fn mask(&self, at: usize) -> Lowered<Mask> {
        Mask::of(self.argument(at)?)
    }

    /// The lanes in this word of an argument that is a register of `element`, or one `element`
    /// that stands for them all.
    fn lanes(&self, cx: &mut Lowering, at: usize, element: Scalar) -> Lowered<Vec<Num>> {
        lanes_of(cx, self.argument(at)?, element)
    }
}

fn lanes_of(cx: &mut Lowering, value: &Val, element: Scalar) -> Lowered<Vec<Num>> {
    if *value.ty() == Type::Vector(element) {
        return Ok(Vector::of(value)?.lanes(cx));
    }
    let x = Num::new(element, value.as_scalar(element)?);
    Ok(vec![x; lanes_per_word(element) as usize])
}
