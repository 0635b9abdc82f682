//! The `checked_*` methods of integers.

use super::{choose, holds, int, like, overflow};
use crate::lower::{Lowered, Lowering, Num, Place, Val};
use crate::tree::Operator::{Add, Eq, Ge, Gt, Le, Lt, Ne, Rem, Sub};

/// `x.checked_name(rest)`. Operands that would fault are replaced, and the result is then `None`.
pub fn method(cx: &mut Lowering, name: &str, mut x: Num, rest: &[Num]) -> Lowered<Option<Val>> {
    let ([zero, one, two], signed) = ([0, 1, 2].map(|n| like(cx, x, n)), x.ty.ty().is_signed());
    let (mut ok, mut rest) = (cx.b.bool(true), rest.to_vec());
    let mut require = |cx: &mut Lowering, operand: &mut Num, op, bound| {
        let is_valid = holds(cx, *operand, op, bound)?;
        ok = cx.both(ok, is_valid);
        choose(cx, is_valid, *operand, two).map(|safe| *operand = safe)
    };
    match (name, &mut rest[..]) {
        ("div" | "rem" | "div_euclid" | "rem_euclid" | "next_multiple_of", [y]) => {
            require(cx, y, Ne, zero)?
        }
        ("ilog2" | "ilog10", []) => require(cx, &mut x, Gt, zero)?,
        ("ilog", [base]) => {
            require(cx, &mut x, Gt, zero).and_then(|()| require(cx, base, Gt, one))?
        }
        ("isqrt", []) if signed => require(cx, &mut x, Ge, zero)?,
        ("next_power_of_two", []) if !signed => {
            let greatest = like(cx, x, 1 << (x.ty.ty().bits() - 1));
            require(cx, &mut x, Le, greatest)?;
        }
        _ => {}
    }
    let pair = match (name, &rest[..]) {
        ("isqrt", _) if !signed => None,
        ("ilog" | "ilog2" | "ilog10" | "isqrt" | "next_power_of_two", _) => {
            let value = int::method(cx, name, x, &rest)?;
            return value.map(|value| cx.some_if(ok, value)).transpose();
        }
        ("next_multiple_of", &[y]) if !signed => {
            let excess = cx.wrapping(Rem, x, y)?;
            let (is_multiple, missing) =
                (holds(cx, excess, Eq, zero)?, cx.wrapping(Sub, y, excess)?);
            let extra = choose(cx, is_multiple, zero, missing)?;
            let sum = cx.wrapping(Add, x, extra)?;
            let wrapped = Val::bool(holds(cx, sum, Lt, x)?);
            Some(cx.tuple(vec![sum.into(), wrapped])?)
        }
        _ => overflow::method(cx, "overflowing", name, x, &rest)?,
    };
    let Some(pair) = pair.map(Place::of) else {
        return Ok(None);
    };
    let [value, overflowed] = [0, 1].map(|at| cx.part(&pair, at).and_then(|part| cx.read(&part)));
    let fits = cx.b.not(overflowed?.words[0]);
    let ok = cx.both(ok, fits);
    cx.some_if(ok, value?).map(Some)
}
