//! Making and counting masks.

use super::{Mask, REGISTER_BYTES, lane_numbers, lane_type};
use crate::lower::{Call, Lowered, Lowering, Val, malformed};
use crate::types::{Scalar, Type};
use crate::{BinaryOp, CompareOp, Expr, Ty, UnaryOp};

/// `asc_update_mask_*(&mut count)`, for lanes of `bytes` each.
pub fn update(cx: &mut Lowering, call: &Call, bytes: u64) -> Lowered<Val> {
    let place = call.place(cx, 0)?;
    let count = cx.read(&place)?.as_scalar(Scalar::U32)?;
    let taken =
        cx.b.binary_imm(BinaryOp::Min, count, REGISTER_BYTES / bytes);
    let left = cx.b.sub(count, taken);
    cx.write(&place, Val::u32(left))?;
    // In a loop, the JIT takes a comparison of this form to hold, and runs the last trips apart.
    let numbers = lane_numbers(cx, 4 / bytes).into_iter();
    let lanes: Vec<_> = numbers.map(|lane| cx.b.lt(lane, count)).collect();
    Ok(Mask::pack(cx, &lanes).into())
}

/// `asc_create_mask_*(pattern)`, for lanes of `bytes` each.
pub fn create(cx: &mut Lowering, call: &Call, bytes: u64) -> Lowered<Val> {
    let pattern = call.argument(0)?;
    let (Type::Enum(data), &[tag]) = (pattern.ty(), pattern.words()) else {
        return pattern.unexpected("a `Pattern`");
    };
    let (lanes, zero) = (REGISTER_BYTES / bytes, cx.b.u32(0));
    let mut count = zero;
    for &(name, discriminant) in &data.variants {
        let first = match name {
            "All" => lanes,
            "None" => 0,
            "Half" => lanes / 2,
            "Quarter" => lanes / 4,
            _ => match name.strip_prefix("Vl").map(str::parse) {
                Some(Ok(first)) => lanes.min(first),
                _ => return malformed(format_args!("the pattern `{name}`")),
            },
        };
        let variant = cx.b.constant(cx.b.ty(tag), discriminant as u64);
        let is_this = cx.fold(Expr::Compare(CompareOp::Eq, tag, variant));
        let first = cx.b.constant(Ty::U32, first);
        count = cx.fold(Expr::Select(is_this, first, count));
    }
    if cx.known(count) == Some(lanes) {
        let all = vec![cx.b.bool(true); 4 / bytes as usize];
        return Ok(Mask::pack(cx, &all).into());
    }
    // `lane < count`, for a power of two, in a form that the JIT does not take for a tail.
    let any = cx.fold(Expr::Compare(CompareOp::Ne, count, zero));
    let high_bits = cx.fold(Expr::Binary(BinaryOp::Sub, zero, count));
    let on = lane_numbers(cx, 4 / bytes).into_iter().map(|lane| {
        let excess = cx.b.and(lane, high_bits);
        let is_below = cx.b.eq(excess, zero);
        cx.both(any, is_below)
    });
    let on: Vec<_> = on.collect();
    Ok(Mask::pack(cx, &on).into())
}

/// `mask.count::<T>()`.
pub fn count(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let mut total = cx.b.u64(0);
    for on in call.mask(0)?.lanes(lane_type(call.generic_scalar(0)?)?) {
        let words = cx.b.expr(Expr::Ballot(on));
        let active = cx.b.unary(UnaryOp::CountOnes, words);
        total = cx.b.add(total, active);
    }
    Ok(Val::u32(cx.cast(Ty::U32, total)))
}
