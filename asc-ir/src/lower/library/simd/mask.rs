//! Making masks.

use super::{Mask, REGISTER_BYTES, lane_numbers};
use crate::lower::{Call, Lowered, Lowering, Val};
use crate::tree::Scalar;
use crate::{BinaryOp, Value};

/// The mask of the first `count` lanes of `bytes` each, where `count` is a `U32`.
pub fn first_lanes(cx: &mut Lowering, count: Value, bytes: u64) -> Mask {
    let mut bits = [cx.b.bool(false); 4];
    let firsts = bits.iter_mut().step_by(bytes as usize);
    for (bit, lane) in firsts.zip(lane_numbers(cx, 4 / bytes)) {
        *bit = cx.b.lt(lane, count);
    }
    Mask(bits)
}

/// `asc_update_mask_*(&mut count)`, for lanes of `bytes` each.
pub fn update(cx: &mut Lowering, call: &Call, bytes: u64) -> Lowered<Val> {
    let place = call.place(cx, 0)?;
    let count = cx.read(&place)?.as_scalar(Scalar::U32)?;
    let taken =
        cx.b.binary_imm(BinaryOp::Min, count, REGISTER_BYTES / bytes);
    let left = cx.b.sub(count, taken);
    cx.write(&place, Val::u32(left))?;
    Ok(first_lanes(cx, count, bytes).into())
}
