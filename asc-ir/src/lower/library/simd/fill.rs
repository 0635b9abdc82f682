//! Filling registers.

use super::{Mask, Vector};
use crate::lower::{Call, Lowered, Lowering, Val};

/// `Vector::zero()`.
pub fn zero(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (element, word) = (call.generic_scalar(0)?, cx.b.u32(0));
    Ok(Vector { element, word }.into())
}

/// `asc_duplicate_scalar_merge(&mut v, x, mask)`.
pub fn merge(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let place = call.place(cx, 0)?;
    let old = Vector::of(&cx.read(&place)?)?;
    let (x, mask) = (call.scalar(1, old.element)?, Mask::of(call.argument(2)?)?);
    let lanes = old.lanes(cx).into_iter().zip(mask.lanes(old.element));
    let lanes: Vec<_> = lanes
        .map(|(old, on)| cx.b.select(on, x, old.value))
        .collect();
    let new = Vector::pack(cx, old.element, &lanes);
    cx.write(&place, new.into())?;
    Ok(Val::unit())
}
