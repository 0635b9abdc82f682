//! Filling registers.

use super::arithmetic::blend;
use super::{Mask, Vector, lane_numbers, lane_type, lanes_per_word};
use crate::Ty;
use crate::lower::{Call, Lowered, Lowering, Num, Val};
use crate::tree::Operator;
use crate::types::Scalar;

/// `Vector::zero()`.
pub fn zero(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (element, word) = (lane_type(call.generic_scalar(0)?)?, cx.b.u32(0));
    Ok(Vector { element, word }.into())
}

/// `Vector::splat(x)`.
pub fn splat(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    Vector::splat(cx, call.num(0)?).map(Val::from)
}

/// `asc_duplicate_scalar(x, mask)`.
pub fn duplicate(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let x = call.num(0)?;
    Vector::generate(cx, x.ty, call.mask(1)?, |_, _| Ok(x)).map(Val::from)
}

/// `asc_duplicate_scalar_merge(&mut v, x, mask)`.
pub fn merge(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let place = call.place(cx, 0)?;
    let old = Vector::of(&cx.read(&place)?)?;
    let new = blend(cx, call.argument(1)?, old, call.mask(2)?)?;
    cx.write(&place, new.into())?;
    Ok(Val::unit())
}

/// `asc_arange(start)`.
pub fn arange(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (start, all) = (call.num(0)?, Mask::all(cx));
    let numbers = lane_numbers(cx, lanes_per_word(lane_type(start.ty)?));
    let result = Vector::generate(cx, start.ty, all, |cx, at| {
        // Every lane's number is exact in its float type, and is cheapest to convert as signed.
        let number = Num::new(Scalar::I32, cx.cast(Ty::I32, numbers[at]));
        let number = cx.convert(number, start.ty)?;
        cx.wrapping(Operator::Add, start, number)
    });
    result.map(Val::from)
}
