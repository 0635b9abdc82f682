//! The methods of integers.

use super::convert::reverse;
use super::{checked, choose, holds, like, overflow, power, with_sign};
use crate::lower::{Lowered, Lowering, Num, Val};
use crate::tree::Operator::{self, Add, And, Div, Eq, Gt, Lt, Mul, Rem, Shl, Shr, Sub, Xor};
use crate::types::Scalar;
use crate::{BinaryOp, FaultKind, Op, UnaryOp};

pub fn method(cx: &mut Lowering, name: &str, x: Num, rest: &[Num]) -> Lowered<Option<Val>> {
    match (name.split_once('_'), rest) {
        (Some(("div" | "rem", "euclid")), _) => overflow::method(cx, "strict", name, x, rest),
        (Some((family @ ("wrapping" | "saturating" | "overflowing" | "strict"), name)), _) => {
            overflow::method(cx, family, name, x, rest)
        }
        (Some(("checked", name)), _) => checked::method(cx, name, x, rest),
        (_, []) => unary(cx, name, x),
        (_, &[y]) => binary(cx, name, x, y),
        (_, &[y, ref carries @ ..]) => overflow::carrying(cx, name, x, y, carries),
    }
}

fn unary(cx: &mut Lowering, name: &str, x: Num) -> Lowered<Option<Val>> {
    let (ty, zero, one) = (x.ty.ty(), like(cx, x, 0), like(cx, x, 1));
    let (signed, top_bit) = (ty.is_signed(), u64::from(ty.bits() - 1));
    let count = |cx: &mut Lowering, op, inverted| {
        let x = if inverted {
            cx.unary(UnaryOp::Not, x)?
        } else {
            x
        };
        let count = cx.unary(op, x)?;
        cx.convert(count, Scalar::U32)
    };
    let number = match name {
        "count_ones" | "count_zeros" => count(cx, UnaryOp::CountOnes, name == "count_zeros")?,
        "leading_zeros" | "leading_ones" => {
            count(cx, UnaryOp::LeadingZeros, name.ends_with("ones"))?
        }
        "trailing_zeros" | "trailing_ones" => {
            count(cx, UnaryOp::TrailingZeros, name.ends_with("ones"))?
        }
        "ilog2" => {
            check_positive(cx, x)?;
            let zeros = count(cx, UnaryOp::LeadingZeros, false)?;
            zeros.with(cx.b.binary_imm(BinaryOp::Xor, zeros.value, top_bit))
        }
        "ilog10" => {
            let ten = like(cx, x, 10);
            logarithm(cx, x, ten)?
        }
        "isqrt" => square_root(cx, x)?,
        "reverse_bits" => reverse(cx, x, 1)?,
        "cast_signed" | "cast_unsigned" if signed == (name == "cast_unsigned") => {
            with_sign(cx, x, !signed)?
        }
        "abs" | "unsigned_abs" if signed => {
            if name == "abs" {
                cx.b.push(Op::CheckOverflow(BinaryOp::Sub, zero.value, x.value));
            }
            let size = cx.unary(UnaryOp::Abs, x)?;
            with_sign(cx, size, name != "unsigned_abs")?
        }
        "signum" if signed => {
            let (minus_one, capped) = (like(cx, x, -1), cx.combine(BinaryOp::Min, x, one)?);
            cx.combine(BinaryOp::Max, capped, minus_one)?
        }
        "is_negative" if signed => cx.wrapping(Lt, x, zero)?,
        "is_positive" if signed => cx.wrapping(Gt, x, zero)?,
        "is_power_of_two" if !signed => {
            let ones = cx.unary(UnaryOp::CountOnes, x)?;
            cx.wrapping(Eq, ones, one)?
        }
        "next_power_of_two" if !signed => {
            let (below, all) = (cx.wrapping(Sub, x, one)?, like(cx, x, -1));
            let zeros = cx.unary(UnaryOp::LeadingZeros, below)?;
            let (mask, is_small) = (
                cx.wrapping(Shr, all, zeros)?,
                holds(cx, x, Operator::Le, one)?,
            );
            let mask = choose(cx, is_small, zero, mask)?;
            cx.arithmetic(Add, mask, one)?
        }
        _ => return Ok(None),
    };
    Ok(Some(number.into()))
}

fn binary(cx: &mut Lowering, name: &str, x: Num, y: Num) -> Lowered<Option<Val>> {
    let (signed, zero, one) = (x.ty.ty().is_signed(), like(cx, x, 0), like(cx, x, 1));
    let is_count = y.ty == Scalar::U32;
    let number = match name {
        "pow" if is_count => power(cx, one, x, y.value, Lowering::arithmetic)?,
        "unbounded_shl" | "unbounded_shr" if is_count => {
            let op = if name == "unbounded_shl" { Shl } else { Shr };
            let most = like(cx, y, (x.ty.ty().bits() - 1).into());
            let (fits, shifted) = (holds(cx, y, Operator::Le, most)?, cx.wrapping(op, x, y)?);
            let emptied = match signed && op == Shr {
                true => cx.wrapping(Shr, x, most)?,
                false => zero,
            };
            choose(cx, fits, shifted, emptied)?
        }
        "rotate_left" | "rotate_right" if is_count => {
            let (word, back) = (with_sign(cx, x, false)?, cx.unary(UnaryOp::Neg, y)?);
            let (left, right) = if name == "rotate_left" {
                (y, back)
            } else {
                (back, y)
            };
            let (high, low) = (
                cx.wrapping(Shl, word, left)?,
                cx.wrapping(Shr, word, right)?,
            );
            let both = cx.wrapping(Operator::Or, high, low)?;
            cx.convert(both, x.ty)?
        }
        _ if y.ty != x.ty => return Ok(None),
        "ilog" => logarithm(cx, x, y)?,
        "midpoint" => midpoint(cx, x, y)?,
        "abs_diff" => {
            let (low, high) = (
                cx.combine(BinaryOp::Min, x, y)?,
                cx.combine(BinaryOp::Max, x, y)?,
            );
            let distance = cx.wrapping(Sub, high, low)?;
            with_sign(cx, distance, false)?
        }
        "div_ceil" if !signed => {
            let (quotient, rest) = (cx.wrapping(Div, x, y)?, cx.wrapping(Rem, x, y)?);
            let extra = cx.combine(BinaryOp::Min, rest, one)?;
            cx.wrapping(Add, quotient, extra)?
        }
        "next_multiple_of" if !signed => {
            let rest = cx.wrapping(Rem, x, y)?;
            let (is_multiple, missing) = (holds(cx, rest, Eq, zero)?, cx.wrapping(Sub, y, rest)?);
            let extra = choose(cx, is_multiple, zero, missing)?;
            cx.arithmetic(Add, x, extra)?
        }
        "is_multiple_of" if !signed => {
            let rest = x.with(cx.b.binary(BinaryOp::Rem, x.value, y.value));
            let by_zero = holds(cx, y, Eq, zero)?;
            let rest = choose(cx, by_zero, x, rest)?;
            cx.wrapping(Eq, rest, zero)?
        }
        _ => return Ok(None),
    };
    Ok(Some(number.into()))
}

/// The greatest power of `base` that `x` reaches.
fn logarithm(cx: &mut Lowering, x: Num, base: Num) -> Lowered<Num> {
    check_positive(cx, x)?;
    let one = like(cx, x, 1);
    let ok = holds(cx, base, Gt, one)?;
    cx.check(ok, FaultKind::Panic, [base.value], |[base]| {
        format!("base of integer logarithm must be at least 2, but is {base}")
    });
    let none = cx.b.u32(0);
    let (left, count) = (cx.b.var(x.value), cx.b.var(none));
    cx.b.repeat(|b, label| {
        let (rest, so_far) = (b.get(left), b.get(count));
        let done = b.lt(rest, base.value);
        b.break_if(done, label);
        let rest = b.binary(BinaryOp::Div, rest, base.value);
        let so_far = b.binary_imm(BinaryOp::Add, so_far, 1);
        b.set(left, rest);
        b.set(count, so_far);
    });
    Ok(Num::new(Scalar::U32, cx.b.get(count)))
}

fn check_positive(cx: &mut Lowering, x: Num) -> Lowered<()> {
    let zero = like(cx, x, 0);
    let ok = holds(cx, x, Gt, zero)?;
    cx.check(ok, FaultKind::Panic, [x.value], |[x]| {
        format!("argument of integer logarithm must be positive, but is {x}")
    });
    Ok(())
}

fn square_root(cx: &mut Lowering, x: Num) -> Lowered<Num> {
    let zero = like(cx, x, 0);
    let ok = holds(cx, x, Operator::Ge, zero)?;
    cx.check(ok, FaultKind::Panic, [x.value], |[x]| {
        format!("argument of integer square root cannot be negative, but is {x}")
    });
    let real = cx.convert(x, Scalar::F64)?;
    let real = cx.unary(UnaryOp::Sqrt, real)?;
    if x.ty.bytes() < 8 {
        return cx.convert(real, x.ty);
    }
    // Rounding may carry the root up to the next integer, but never down past one.
    let root = cx.convert(real, Scalar::U32)?;
    let (root, wide) = (cx.convert(root, Scalar::U64)?, with_sign(cx, x, false)?);
    let square = cx.wrapping(Mul, root, root)?;
    let is_over = cx.wrapping(Gt, square, wide)?;
    let excess = cx.convert(is_over, root.ty)?;
    let root = cx.wrapping(Sub, root, excess)?;
    cx.convert(root, x.ty)
}

/// The mean, rounded towards zero.
fn midpoint(cx: &mut Lowering, x: Num, y: Num) -> Lowered<Num> {
    let (zero, one) = (like(cx, x, 0), like(cx, x, 1));
    let (common, differing) = (cx.wrapping(And, x, y)?, cx.wrapping(Xor, x, y)?);
    let (half, lost) = (
        cx.wrapping(Shr, differing, one)?,
        cx.wrapping(And, differing, one)?,
    );
    let floor = cx.wrapping(Add, common, half)?;
    let is_negative = holds(cx, floor, Lt, zero)?;
    let extra = choose(cx, is_negative, lost, zero)?;
    cx.wrapping(Add, floor, extra)
}
