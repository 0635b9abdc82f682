//! The methods of `Option` and `Result`, and those that make one of a `bool` or by a conversion.

use super::convert::is_lossless;
use crate::lower::{Lowered, Lowering, Place, Slice, Val};
use crate::tree::Operator;
use crate::types::{Scalar, Type};
use crate::{CompareOp, Expr, FaultKind};

pub fn method(
    cx: &mut Lowering,
    name: &str,
    of: &Place,
    rest: &[Val],
    result: Option<&Type>,
) -> Lowered<Option<Val>> {
    let (Some(success), Some(result)) = (of.ty().success(), result) else {
        return Ok(None);
    };
    let (ok, failure) = (cx.is_variant(of, success)?, 1 - success);
    let arguments = Vec::from_iter(rest.iter().cloned().map(Place::of));
    match (name, rest) {
        ("is_some" | "is_ok", []) => return Ok(Some(Val::bool(ok))),
        ("is_none" | "is_err", []) => return Ok(Some(Val::bool(cx.is_variant(of, failure)?))),
        ("unwrap", []) => {
            let text = match success {
                1 => "called `Option::unwrap()` on a `None` value",
                _ => "called `Result::unwrap()` on an `Err` value",
            };
            cx.check(ok, FaultKind::Panic, [], |[]| text.into());
            return cx.payload(of, success);
        }
        // The macro makes its message a closure that panics.
        ("expect", [_]) => {
            let fails = cx.is_variant(of, failure)?;
            cx.seldom(fails, |cx| cx.apply(&arguments[0], Vec::new()).map(drop))?;
            return cx.payload(of, success);
        }
        ("ok" | "copied", []) | ("map_or", [_, _]) => {}
        ("ok_or" | "unwrap_or" | "unwrap_or_else" | "map" | "and_then" | "filter" | "or", [_]) => {}
        _ => return Ok(None),
    }
    let good = result.success().unwrap_or_default();
    let value = cx.either_way(ok, |cx, is_ok| {
        let held = Vec::from_iter(cx.payload(of, if is_ok { success } else { failure })?);
        let first = held.first().cloned().unwrap_or_else(Val::unit);
        let value = match (name, is_ok) {
            ("unwrap_or" | "unwrap_or_else", true) => first,
            ("ok" | "ok_or" | "or", true) => cx.variant(result, good, held)?,
            ("and_then" | "map_or", true) | ("unwrap_or_else", false) => {
                cx.apply(&arguments[rest.len() - 1], held)?
            }
            ("map", true) => {
                let mapped = cx.apply(&arguments[0], held)?;
                cx.variant(result, good, vec![mapped])?
            }
            ("copied", true) => {
                let target = cx.target(&first)?;
                let copy = cx.read(&target)?;
                cx.variant(result, good, vec![copy])?
            }
            (_, true) => {
                let reference = cx.borrow(Place::of(first.clone()), false)?;
                let is_kept = cx
                    .apply(&arguments[0], vec![reference])?
                    .as_scalar(Scalar::Bool)?;
                cx.success_if(result, is_kept, first)?
            }
            ("unwrap_or" | "map_or" | "or", false) => rest[0].clone(),
            ("ok", false) => cx.variant(result, 1 - good, Vec::new())?,
            ("ok_or", false) => cx.variant(result, 1 - good, rest.to_vec())?,
            (_, false) => cx.variant(result, 1 - good, held)?,
        };
        cx.coerce(value, result)
    });
    value.map(Some)
}

/// `then` and `then_some`.
pub fn of_bool(
    cx: &mut Lowering,
    name: &str,
    of: &Place,
    argument: &Val,
    result: &Type,
) -> Lowered<Val> {
    let holds = cx.read(of)?.as_scalar(Scalar::Bool)?;
    if name == "then_some" {
        return cx.success_if(result, holds, argument.clone());
    }
    cx.either_way(holds, |cx, holds| {
        let value = holds.then(|| cx.apply(&Place::of(argument.clone()), Vec::new()));
        cx.variant(result, holds.into(), Vec::from_iter(value.transpose()?))
    })
}

/// `try_from` and `try_into`, between integers or from a slice to an array.
pub fn conversion(cx: &mut Lowering, of: &Place, result: &Type) -> Lowered<Option<Val>> {
    let Some(to) = result.payload(0).filter(|_| result.success() == Some(0)) else {
        return Ok(None);
    };
    let (array, borrowed) = match to {
        Type::Reference { mutable, target } => (&**target, Some(*mutable)),
        _ => (to, None),
    };
    match (of.ty(), array) {
        (&Type::Scalar(from), &Type::Scalar(to))
            if from.is_int() && to.is_int() || is_lossless(from, to) =>
        {
            let x = cx.read(of)?.as_num()?;
            let (converted, mut ok) = (cx.convert(x, to)?, cx.b.bool(true));
            if !is_lossless(from, to) {
                let back = cx.convert(converted, from)?;
                let (x_zero, zero) = (super::like(cx, x, 0), super::like(cx, converted, 0));
                let (was, is) = (
                    cx.wrapping(Operator::Lt, x, x_zero)?,
                    cx.wrapping(Operator::Lt, converted, zero)?,
                );
                let (same_bits, same_sign) = (
                    cx.wrapping(Operator::Eq, x, back)?,
                    cx.wrapping(Operator::Eq, was, is)?,
                );
                ok = cx.both(same_bits.value, same_sign.value);
            }
            cx.success_if(result, ok, converted.into()).map(Some)
        }
        (Type::Array(element, _) | Type::Slice(element), Type::Array(wanted, len))
            if element == wanted =>
        {
            let Slice { len: found, .. } = cx.elements(of.clone())?;
            let (len, mut cell) = (cx.b.u64(*len), cx.in_memory(of.clone())?);
            let ok = cx.fold(Expr::Compare(CompareOp::Eq, found, len));
            (cell.ty, cell.len) = (array.clone(), None);
            let value = match borrowed {
                Some(mutable) => {
                    let reference = cx.borrow(Place::Memory(cell), mutable)?;
                    cx.success_if(result, ok, reference)
                }
                None => cx.either_way(ok, |cx, is_ok| {
                    let value = match is_ok {
                        true => cx.read(&Place::Memory(cell.clone()))?,
                        false => cx.placeholder(result.payload(1).unwrap_or(array))?,
                    };
                    cx.variant(result, (!is_ok).into(), vec![value])
                }),
            };
            value.map(Some)
        }
        _ => Ok(None),
    }
}
