//! SIMD registers and masks.
//!
//! A SIMD function is a lockstep region of 64 IR lanes, each of which owns four bytes of every
//! register. Here those are *words*, and a *lane* is one element of a register, as users know it.

pub mod access;
pub mod fill;
pub mod mask;

use crate::lower::{Lowered, Lowering, Num, Val};
use crate::tree::{Operator, Scalar, Type};
use crate::{BinaryOp, Expr, Ty, UnaryOp, Value};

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

impl Vector {
    /// The register that `value` must be.
    pub fn of(value: &Val) -> Lowered<Vector> {
        match (value.ty(), value.words()) {
            (&Type::Vector(element), &[word])
                if element.bytes() <= 4 && element != Scalar::Bool =>
            {
                Ok(Vector { element, word })
            }
            _ => value.unexpected("a `Vector`"),
        }
    }

    /// The register with these lanes in this word.
    pub fn pack(cx: &mut Lowering, element: Scalar, lanes: &[Value]) -> Vector {
        let mut word = None;
        for (at, &lane) in (0..).zip(lanes) {
            let bits = cx.b.bitcast(element.ty().unsigned(), lane);
            let wide = cx.cast(Ty::U32, bits);
            word = Some(match word {
                None => wide,
                Some(lower) => {
                    let shifted =
                        cx.b.binary_imm(BinaryOp::Shl, wide, at * 8 * element.bytes());
                    cx.b.or(lower, shifted)
                }
            });
        }
        let word = word.unwrap_or_else(|| cx.b.u32(0));
        Vector { element, word }
    }

    /// The lanes in this word.
    pub fn lanes(self, cx: &mut Lowering) -> Vec<Num> {
        let ty = self.element.ty();
        let lanes = (0..lanes_per_word(self.element)).map(|at| {
            let shift = at * 8 * self.element.bytes();
            let shifted = cx.b.binary_imm(BinaryOp::Shr, self.word, shift);
            let bits = cx.cast(ty.unsigned(), shifted);
            Num::new(self.element, cx.b.bitcast(ty, bits))
        });
        lanes.collect()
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

/// `a op b`, where `a` is a register or a mask.
pub(crate) fn binary(cx: &mut Lowering, op: Operator, a: &Val, b: &Val) -> Lowered<Val> {
    if let Type::Mask = a.ty() {
        let (mut a, b) = (Mask::of(a)?, Mask::of(b)?);
        for (a, b) in a.0.iter_mut().zip(b.0) {
            let [x, y] = [*a, b].map(|bit| Num::new(Scalar::Bool, bit));
            *a = cx.wrapping(op, x, y)?.value;
        }
        return Ok(a.into());
    }
    let (a, b) = (Vector::of(a)?, Vector::of(b)?);
    let pairs = a.lanes(cx).into_iter().zip(b.lanes(cx));
    let lanes = pairs.map(|(x, y)| Val::from(cx.arithmetic(op, x, y)?).as_scalar(a.element));
    let lanes: Vec<_> = lanes.collect::<Lowered<_>>()?;
    Ok(Vector::pack(cx, a.element, &lanes).into())
}

/// `-a` or `!a`, for a register or a mask.
pub(crate) fn unary(cx: &mut Lowering, op: UnaryOp, a: &Val) -> Lowered<Val> {
    if let (Type::Mask, UnaryOp::Not) = (a.ty(), op) {
        return Ok(Mask(Mask::of(a)?.0.map(|bit| cx.b.not(bit))).into());
    }
    let a = Vector::of(a)?;
    let lanes = a.lanes(cx).into_iter().map(|x| Ok(cx.unary(op, x)?.value));
    let lanes: Vec<_> = lanes.collect::<Lowered<_>>()?;
    Ok(Vector::pack(cx, a.element, &lanes).into())
}
