//! Registers as registers of another type.

use super::{Vector, choose, lane_type, lanes_per_word};
use crate::lower::{Call, Lowered, Lowering, Val};

/// `v.reinterpret::<U>()`.
pub fn reinterpret(_: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (element, word) = (lane_type(call.generic_scalar(1)?)?, call.vector(0)?.word);
    Ok(Vector { element, word }.into())
}

/// `asc_convert::<U>(v, mask)`.
pub fn convert(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (vector, mask) = (call.vector(0)?, call.mask(1)?);
    let (from, to) = (vector.element, lane_type(call.generic_scalar(0)?)?);
    let (sources, zero) = (vector.lanes(cx), cx.b.constant(to.ty(), 0));
    let mut lanes = vec![zero; lanes_per_word(to) as usize];
    for byte in (0..4).step_by(from.bytes().max(to.bytes()) as usize) {
        let converted = cx.convert(sources[byte / from.bytes() as usize], to)?;
        lanes[byte / to.bytes() as usize] = choose(cx, mask.0[byte], converted.value, zero);
    }
    Ok(Vector::pack(cx, to, &lanes).into())
}
