//! The methods of integers.

use super::{choose, holds, power};
use crate::lower::{Lowered, Lowering, Num, Val};
use crate::tree::Operator::{self, Add, Div, Eq, Gt, Lt, Mul, Rem, Shl, Shr, Sub};
use crate::tree::Scalar;
use crate::{BinaryOp, FaultKind, Op, Ty, UnaryOp, Value};

pub fn method(cx: &mut Lowering, name: &str, x: Num, rest: &[Num]) -> Lowered<Option<Val>> {
    let op = name.rsplit_once('_').and_then(|(family, op)| {
        let ops = [("add", Add), ("sub", Sub), ("mul", Mul)];
        Some((family, ops.into_iter().find(|known| known.0 == op)?.1))
    });
    let number = match (op, rest) {
        (_, []) => return unary(cx, name, x),
        (Some(("wrapping", op)), &[y]) => cx.wrapping(op, x, y)?,
        (Some(("saturating", op)), &[y]) => saturating(cx, op, x, y)?,
        (Some(("overflowing", op)), &[y]) => {
            let (result, overflowed) = overflowing(cx, op, x, y)?;
            return cx
                .tuple(vec![result.into(), Val::bool(overflowed)])
                .map(Some);
        }
        (_, &[y]) => return binary(cx, name, x, y),
        _ => return Ok(None),
    };
    Ok(Some(number.into()))
}

/// A constant of `x`'s type.
fn like(cx: &mut Lowering, x: Num, value: i128) -> Num {
    x.with(cx.b.constant(x.ty.ty(), value as u64))
}

fn with_sign(cx: &mut Lowering, x: Num, signed: bool) -> Lowered<Num> {
    cx.convert(x, Scalar::integer(x.ty.bytes(), signed).unwrap_or(x.ty))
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
            let ok = holds(cx, x, Gt, zero)?;
            cx.check(ok, FaultKind::Panic, [x.value], |[x]| {
                format!("argument of integer logarithm must be positive, but is {x}")
            });
            let zeros = count(cx, UnaryOp::LeadingZeros, false)?;
            zeros.with(cx.b.binary_imm(BinaryOp::Xor, zeros.value, top_bit))
        }
        "wrapping_neg" => cx.unary(UnaryOp::Neg, x)?,
        "swap_bytes" => reverse(cx, x, 8)?,
        "reverse_bits" => reverse(cx, x, 1)?,
        "cast_signed" | "cast_unsigned" if signed == (name == "cast_unsigned") => {
            with_sign(cx, x, !signed)?
        }
        "abs" | "wrapping_abs" | "unsigned_abs" if signed => {
            if name == "abs" {
                cx.b.push(Op::CheckOverflow(BinaryOp::Sub, zero.value, x.value));
            }
            let size = cx.unary(UnaryOp::Abs, x)?;
            with_sign(cx, size, name != "unsigned_abs")?
        }
        "saturating_neg" if signed => saturating(cx, Sub, zero, x)?,
        "saturating_abs" if signed => {
            let negated = saturating(cx, Sub, zero, x)?;
            cx.extreme(BinaryOp::Max, x, negated)?
        }
        "signum" if signed => {
            let (minus_one, capped) = (like(cx, x, -1), cx.extreme(BinaryOp::Min, x, one)?);
            cx.extreme(BinaryOp::Max, capped, minus_one)?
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
        "wrapping_shl" if is_count => cx.wrapping(Shl, x, y)?,
        "wrapping_shr" if is_count => cx.wrapping(Shr, x, y)?,
        "pow" if is_count => power(cx, one, x, y.value, Lowering::arithmetic)?,
        "wrapping_pow" if is_count => power(cx, one, x, y.value, Lowering::wrapping)?,
        "saturating_pow" if is_count => power(cx, one, x, y.value, saturating)?,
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
        "wrapping_div" | "wrapping_rem" => {
            let is_div = name == "wrapping_div";
            cx.check_divisor(if is_div { Div } else { Rem }, x.value, y.value);
            let op = if is_div { BinaryOp::Div } else { BinaryOp::Rem };
            x.with(cx.b.binary(op, x.value, y.value))
        }
        "saturating_div" => {
            cx.check_divisor(Div, x.value, y.value);
            let quotient = x.with(cx.b.binary(BinaryOp::Div, x.value, y.value));
            let (minus_one, negated) = (like(cx, x, -1), saturating(cx, Sub, zero, x)?);
            let negates = holds(cx, y, Eq, minus_one)?;
            if signed {
                choose(cx, negates, negated, quotient)?
            } else {
                quotient
            }
        }
        "abs_diff" => {
            let (low, high) = (
                cx.extreme(BinaryOp::Min, x, y)?,
                cx.extreme(BinaryOp::Max, x, y)?,
            );
            let distance = cx.wrapping(Sub, high, low)?;
            with_sign(cx, distance, false)?
        }
        "div_euclid" if !signed => cx.wrapping(Div, x, y)?,
        "rem_euclid" if !signed => cx.wrapping(Rem, x, y)?,
        "div_euclid" | "rem_euclid" => {
            let rest = cx.wrapping(Rem, x, y)?;
            let (plain, change) = if name == "rem_euclid" {
                (rest, cx.unary(UnaryOp::Abs, y)?)
            } else {
                let (goes_down, down) = (holds(cx, y, Gt, zero)?, like(cx, x, -1));
                (cx.wrapping(Div, x, y)?, choose(cx, goes_down, down, one)?)
            };
            let is_negative = holds(cx, rest, Lt, zero)?;
            let change = choose(cx, is_negative, change, zero)?;
            cx.wrapping(Add, plain, change)?
        }
        "div_ceil" if !signed => {
            let (quotient, rest) = (cx.wrapping(Div, x, y)?, cx.wrapping(Rem, x, y)?);
            let extra = cx.extreme(BinaryOp::Min, rest, one)?;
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

/// Reverses the order of the groups of `unit` bits, by swapping ever larger neighbours.
fn reverse(cx: &mut Lowering, x: Num, unit: u32) -> Lowered<Num> {
    let mut word = with_sign(cx, x, false)?;
    let widths = std::iter::successors(Some(u64::from(unit)), |width| Some(width * 2));
    for width in widths.take_while(|&width| width < x.ty.bytes() * 8) {
        let (b, lower_halves) = (&mut cx.b, u64::MAX / ((1 << width) + 1));
        let low = b.binary_imm(BinaryOp::And, word.value, lower_halves);
        let high = b.binary_imm(BinaryOp::Shr, word.value, width);
        let raised = b.binary_imm(BinaryOp::Shl, low, width);
        let lowered = b.binary_imm(BinaryOp::And, high, lower_halves);
        word.value = b.or(raised, lowered);
    }
    cx.convert(word, x.ty)
}

/// The wrapped sum, difference or product, and whether it wrapped.
fn overflowing(cx: &mut Lowering, op: Operator, x: Num, y: Num) -> Lowered<(Num, Value)> {
    let (result, zero) = (cx.wrapping(op, x, y)?, like(cx, x, 0));
    let signed = x.ty.ty().is_signed();
    let overflowed = match op {
        Add | Sub => {
            let moved_wrongly = holds(cx, result, if op == Add { Lt } else { Gt }, x)?;
            let is_negative = holds(cx, y, Lt, zero)?;
            cx.b.ne(moved_wrongly, is_negative)
        }
        _ => match Scalar::integer(2 * x.ty.bytes(), signed) {
            Some(wide) => {
                let (a, b) = (cx.convert(x, wide)?, cx.convert(y, wide)?);
                let (exact, kept) = (cx.wrapping(Mul, a, b)?, cx.convert(result, wide)?);
                holds(cx, exact, Operator::Ne, kept)?
            }
            None => {
                let b = &mut cx.b;
                let [x, y, low] = [x, y, result].map(|word| b.cast(Ty::U64, word.value));
                let (mut high, mut expected) = (b.binary(BinaryOp::MulHigh, x, y), b.u64(0));
                if signed {
                    // Read as unsigned, a negative factor adds the other one to the high half.
                    for (factor, other) in [(x, y), (y, x)] {
                        let is_negative = b.binary_imm(BinaryOp::Shr, factor, 63);
                        let extra = b.mul(is_negative, other);
                        high = b.sub(high, extra);
                    }
                    let is_negative = b.binary_imm(BinaryOp::Shr, low, 63);
                    expected = b.unary(UnaryOp::Neg, is_negative);
                }
                b.ne(high, expected)
            }
        },
    };
    Ok((result, overflowed))
}

fn saturating(cx: &mut Lowering, op: Operator, x: Num, y: Num) -> Lowered<Num> {
    let ((result, overflowed), zero) = (overflowing(cx, op, x, y)?, like(cx, x, 0));
    let goes_down = match op {
        Add => holds(cx, y, Lt, zero)?,
        Sub => holds(cx, y, Gt, zero)?,
        _ => {
            let signs = cx.wrapping(Operator::Xor, x, y)?;
            holds(cx, signs, Lt, zero)?
        }
    };
    let (least, greatest) = x.ty.ty().range();
    let (least, greatest) = (like(cx, x, least), like(cx, x, greatest));
    let limit = choose(cx, goes_down, least, greatest)?;
    choose(cx, overflowed, limit, result)
}
