//! The methods of integers that say what is to happen on overflow.

use super::{choose, holds, like, power};
use crate::lower::{Lowered, Lowering, Num, Val};
use crate::tree::Operator::{self, Add, Div, Eq, Ge, Gt, Lt, Mul, Ne, Rem, Shl, Shr, Sub};
use crate::types::Scalar;
use crate::{BinaryOp, Expr, FaultKind, Ty, UnaryOp, Value};

/// What follows `wrapping_` and its kin.
#[derive(Clone, Copy)]
enum Operation {
    /// In a sum or difference, the second operand may be of the other sign.
    Plain(Operator),
    /// `Div` or `Rem`.
    Euclid(Operator),
    Abs,
    Pow,
}

use Operation::{Abs, Euclid, Plain, Pow};

/// `x.family_name(rest)`, where `family` is `wrapping`, `saturating`, `overflowing` or `strict`.
pub fn method(
    cx: &mut Lowering,
    family: &str,
    name: &str,
    x: Num,
    rest: &[Num],
) -> Lowered<Option<Val>> {
    let signed = x.ty.ty().is_signed();
    let (operation, x, y) = match (name, rest) {
        ("neg", []) if signed || family != "saturating" => (Plain(Sub), like(cx, x, 0), x),
        ("abs", []) if signed => (Abs, x, x),
        (_, &[y]) => match binary_operation(name, x.ty) {
            Some((operation, ty)) if ty == y.ty => (operation, x, y),
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    let result = match (family, operation) {
        ("wrapping", _) => wrapped(cx, operation, x, y)?,
        ("saturating", Plain(Add | Sub | Mul | Div) | Abs | Pow) => {
            let (result, overflowed) = overflowing(cx, operation, x, y)?;
            let limit = limit(cx, operation, x, y)?;
            choose(cx, overflowed, limit, result)?
        }
        ("overflowing", _) => {
            let (result, overflowed) = overflowing(cx, operation, x, y)?;
            let pair = cx.tuple(vec![result.into(), Val::bool(overflowed)]);
            return pair.map(Some);
        }
        ("strict", Plain(op @ (Div | Rem)) | Euclid(op)) => {
            cx.check_quotient(op, x.value, y.value);
            wrapped(cx, operation, x, y)?
        }
        ("strict", _) => {
            let (result, overflowed) = overflowing(cx, operation, x, y)?;
            let (ok, text) = (cx.b.not(overflowed), format!("`strict_{name}` overflowed"));
            cx.check(ok, FaultKind::Panic, [], move |[]| text.clone());
            result
        }
        _ => return Ok(None),
    };
    Ok(Some(result.into()))
}

/// The operation of this name that `ty` has, and the type of its second operand.
fn binary_operation(name: &str, ty: Scalar) -> Option<(Operation, Scalar)> {
    let signed = ty.ty().is_signed();
    let other = Scalar::integer(ty.bytes(), !signed)?;
    Some(match (name, signed) {
        ("add", _) => (Plain(Add), ty),
        ("sub", _) => (Plain(Sub), ty),
        ("mul", _) => (Plain(Mul), ty),
        ("div", _) => (Plain(Div), ty),
        ("rem", _) => (Plain(Rem), ty),
        ("div_euclid", _) => (Euclid(Div), ty),
        ("rem_euclid", _) => (Euclid(Rem), ty),
        ("add_signed", false) | ("add_unsigned", true) => (Plain(Add), other),
        ("sub_signed", false) | ("sub_unsigned", true) => (Plain(Sub), other),
        ("shl", _) => (Plain(Shl), Scalar::U32),
        ("shr", _) => (Plain(Shr), Scalar::U32),
        ("pow", _) => (Pow, Scalar::U32),
        _ => return None,
    })
}

fn wrapped(cx: &mut Lowering, operation: Operation, x: Num, y: Num) -> Lowered<Num> {
    let (zero, one) = (like(cx, x, 0), like(cx, x, 1));
    match operation {
        Plain(op @ (Div | Rem)) => {
            cx.check_divisor(op, x.value, y.value);
            let op = if op == Div {
                BinaryOp::Div
            } else {
                BinaryOp::Rem
            };
            Ok(x.with(cx.fold(Expr::Binary(op, x.value, y.value))))
        }
        Plain(op) => {
            let y = cx.convert(y, x.ty)?;
            cx.wrapping(op, x, y)
        }
        Euclid(op) if !x.ty.ty().is_signed() => wrapped(cx, Plain(op), x, y),
        Euclid(op) => {
            let truncated = wrapped(cx, Plain(op), x, y)?;
            let (rest, change) = if op == Rem {
                (truncated, cx.unary(UnaryOp::Abs, y)?)
            } else {
                let (goes_down, down) = (holds(cx, y, Gt, zero)?, like(cx, x, -1));
                let rest = x.with(cx.b.binary(BinaryOp::Rem, x.value, y.value));
                (rest, choose(cx, goes_down, down, one)?)
            };
            let is_negative = holds(cx, rest, Lt, zero)?;
            let change = choose(cx, is_negative, change, zero)?;
            cx.wrapping(Add, truncated, change)
        }
        Abs => cx.unary(UnaryOp::Abs, x),
        Pow => power(cx, one, x, y.value, Lowering::wrapping),
    }
}

/// The wrapped result, and whether it wrapped.
fn overflowing(cx: &mut Lowering, operation: Operation, x: Num, y: Num) -> Lowered<(Num, Value)> {
    let (ty, no) = (x.ty.ty(), cx.b.bool(false));
    if let Pow = operation {
        let (one, any) = (like(cx, x, 1), cx.b.var(no));
        let result = power(cx, one, x, y.value, |cx, op, a, b| {
            let ((product, overflowed), before) =
                (overflowing(cx, Plain(op), a, b)?, cx.b.get(any));
            let either = cx.either(before, overflowed);
            cx.b.set(any, either);
            Ok(product)
        })?;
        return Ok((result, cx.b.get(any)));
    }
    let (result, zero) = (wrapped(cx, operation, x, y)?, like(cx, y, 0));
    let overflowed = match operation {
        Plain(op @ (Add | Sub)) => {
            let moved_wrongly = holds(cx, result, if op == Add { Lt } else { Gt }, x)?;
            let is_negative = holds(cx, y, Lt, zero)?;
            cx.b.ne(moved_wrongly, is_negative)
        }
        Plain(Mul) => {
            let (is_negative, all) = (holds(cx, result, Lt, zero)?, like(cx, x, -1));
            let (high, expected) = (high_half(cx, x, y)?, choose(cx, is_negative, all, zero)?);
            holds(cx, high, Ne, expected)?
        }
        Plain(Shl | Shr) => {
            let bits = like(cx, y, ty.bits().into());
            holds(cx, y, Ge, bits)?
        }
        Abs => holds(cx, result, Lt, zero)?,
        _ if ty.is_signed() => {
            let (least, minus_one) = (like(cx, x, ty.range().0), like(cx, x, -1));
            let (is_least, negates) = (holds(cx, x, Eq, least)?, holds(cx, y, Eq, minus_one)?);
            cx.both(is_least, negates)
        }
        _ => no,
    };
    Ok((result, overflowed))
}

/// The end of `x`'s type that the operation goes past, if it overflows.
fn limit(cx: &mut Lowering, operation: Operation, x: Num, y: Num) -> Lowered<Num> {
    let (zero, y_zero) = (like(cx, x, 0), like(cx, y, 0));
    let goes_down = match operation {
        Plain(Add) => holds(cx, y, Lt, y_zero)?,
        Plain(Sub) => holds(cx, y, Gt, y_zero)?,
        Plain(Mul) => {
            let signs = cx.wrapping(Operator::Xor, x, y)?;
            holds(cx, signs, Lt, zero)?
        }
        Pow => {
            let low = y.with(cx.b.binary_imm(BinaryOp::And, y.value, 1));
            let (is_negative, is_odd) = (holds(cx, x, Lt, zero)?, holds(cx, low, Ne, y_zero)?);
            cx.both(is_negative, is_odd)
        }
        _ => cx.b.bool(false),
    };
    let (least, greatest) = x.ty.ty().range();
    let (least, greatest) = (like(cx, x, least), like(cx, x, greatest));
    choose(cx, goes_down, least, greatest)
}

/// The high half of the full product.
fn high_half(cx: &mut Lowering, x: Num, y: Num) -> Lowered<Num> {
    let ty = x.ty.ty();
    if let Some(wide) = Scalar::integer(2 * x.ty.bytes(), ty.is_signed()) {
        let (a, b) = (cx.convert(x, wide)?, cx.convert(y, wide)?);
        let (product, bits) = (cx.wrapping(Mul, a, b)?, like(cx, a, ty.bits().into()));
        let high = cx.wrapping(Shr, product, bits)?;
        return cx.convert(high, x.ty);
    }
    let [a, b] = [x, y].map(|factor| cx.cast(Ty::U64, factor.value));
    let mut high = cx.b.binary(BinaryOp::MulHigh, a, b);
    if ty.is_signed() {
        // Read as unsigned, a negative factor adds the other one to the high half.
        for (factor, other) in [(a, b), (b, a)] {
            let is_negative = cx.b.binary_imm(BinaryOp::Shr, factor, 63);
            let extra = cx.b.mul(is_negative, other);
            high = cx.b.sub(high, extra);
        }
    }
    Ok(x.with(cx.cast(ty, high)))
}

/// `carrying_add`, `borrowing_sub`, `carrying_mul` and `carrying_mul_add`.
pub fn carrying(
    cx: &mut Lowering,
    name: &str,
    x: Num,
    y: Num,
    carries: &[Num],
) -> Lowered<Option<Val>> {
    let (low, high) = match (name, carries) {
        _ if x.ty.ty().is_signed() || y.ty != x.ty => return Ok(None),
        ("carrying_add" | "borrowing_sub", &[carry]) if carry.ty == Scalar::Bool => {
            let operation = Plain(if name == "carrying_add" { Add } else { Sub });
            let ((partial, first), carry) =
                (overflowing(cx, operation, x, y)?, cx.convert(carry, x.ty)?);
            let (result, second) = overflowing(cx, operation, partial, carry)?;
            (result, Val::bool(cx.either(first, second)))
        }
        ("carrying_mul", [_]) | ("carrying_mul_add", [_, _])
            if carries.iter().all(|carry| carry.ty == x.ty) =>
        {
            let (mut low, mut high) = (cx.wrapping(Mul, x, y)?, high_half(cx, x, y)?);
            for &addend in carries {
                let (sum, carried) = overflowing(cx, Plain(Add), low, addend)?;
                let carried = x.with(cx.cast(x.ty.ty(), carried));
                (low, high) = (sum, cx.wrapping(Add, high, carried)?);
            }
            (low, high.into())
        }
        _ => return Ok(None),
    };
    cx.tuple(vec![low.into(), high]).map(Some)
}
