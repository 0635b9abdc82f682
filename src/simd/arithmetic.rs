//! Arithmetic, lane by lane. Each function gives zero in the lanes that are off.

use asc_ir::tree::Operator;
use asc_ir::{BinaryOp, UnaryOp};
use asc_macros::library;

use super::bounds::{Signed, with_arithmetic};
use super::{Mask, Vector};
use crate::types::{Int, Lane};

macro_rules! binary {
    ($($name:ident, $scalar:ident $(: $bound:ident)? = $definition:ident($op:expr), $doc:literal;)*) => {$(
        #[doc = $doc]
        #[library(Simd, |cx, call| simd::arithmetic::$definition(cx, with_arithmetic(call)?, $op))]
        pub fn $name<T: Lane $(+ $bound)?>(a: Vector<T>, b: Vector<T>, mask: Mask) -> Vector<T>;

        #[doc = concat!("[`", stringify!($name), "`] with one `b` for all lanes.")]
        #[library(Simd, |cx, call| simd::arithmetic::$definition(cx, with_arithmetic(call)?, $op))]
        pub fn $scalar<T: Lane $(+ $bound)?>(a: Vector<T>, b: T, mask: Mask) -> Vector<T>;
    )*};
}

binary! {
    asc_add, asc_add_scalar = operator(Operator::Add), "`a + b` in the lanes that are on.";
    asc_sub, asc_sub_scalar = operator(Operator::Sub), "`a - b` in the lanes that are on.";
    asc_mul, asc_mul_scalar = operator(Operator::Mul), "`a * b` in the lanes that are on.";
    asc_div, asc_div_scalar = operator(Operator::Div),
    "`a / b` in the lanes that are on. Only those can fault with `DivideByZero`.";
    asc_min, asc_min_scalar = extreme(BinaryOp::Min),
    "The lesser in the lanes that are on. A NaN loses to a number, and -0 is below +0.";
    asc_max, asc_max_scalar = extreme(BinaryOp::Max),
    "The greater in the lanes that are on. A NaN loses to a number, and -0 is below +0.";
    asc_and, asc_and_scalar: Int = operator(Operator::And), "`a & b` in the lanes that are on.";
    asc_or, asc_or_scalar: Int = operator(Operator::Or), "`a | b` in the lanes that are on.";
    asc_xor, asc_xor_scalar: Int = operator(Operator::Xor), "`a ^ b` in the lanes that are on.";
    asc_shiftleft, asc_shiftleft_scalar: Int = operator(Operator::Shl),
    "`a << b` in the lanes that are on, with `b` modulo the bits of `T`.";
    asc_shiftright, asc_shiftright_scalar: Int = operator(Operator::Shr),
    "`a >> b` in the lanes that are on, with `b` modulo the bits of `T`.";
}

/// `acc + a * b` in the lanes that are on. Floats round once.
#[library(Simd, |cx, call| simd::arithmetic::multiply_add(cx, with_arithmetic(call)?))]
pub fn asc_mula<T: Lane>(acc: Vector<T>, a: Vector<T>, b: Vector<T>, mask: Mask) -> Vector<T>;

/// The absolute value in the lanes that are on. That of the least integer is itself.
#[library(Simd, |cx, call| simd::arithmetic::prefix(cx, call, UnaryOp::Abs))]
pub fn asc_abs<T: Lane + Signed>(a: Vector<T>, mask: Mask) -> Vector<T>;

/// `-a` in the lanes that are on.
#[library(Simd, |cx, call| simd::arithmetic::prefix(cx, call, UnaryOp::Neg))]
pub fn asc_neg<T: Lane + Signed>(a: Vector<T>, mask: Mask) -> Vector<T>;

/// `!a` in the lanes that are on.
#[library(Simd, |cx, call| simd::arithmetic::prefix(cx, call, UnaryOp::Not))]
pub fn asc_not<T: Lane + Int>(a: Vector<T>, mask: Mask) -> Vector<T>;

/// The greater of `a` and zero in the lanes that are on, so a NaN gives zero.
#[library(Simd, |cx, call| simd::arithmetic::relu(cx, with_arithmetic(call)?))]
pub fn asc_relu<T: Lane>(a: Vector<T>, mask: Mask) -> Vector<T>;
