//! Barriers and fences.

use crate::lower::{Call, Lowered, Lowering, Val};
use crate::types::Scalar;
use crate::{Expr, Op};

/// `asc_syncthreads()`.
pub fn sync(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    cx.b.push(Op::Barrier);
    Ok(Val::unit())
}

/// `asc_syncthreads_count(vote)`.
pub fn count(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let vote = call.scalar(0, Scalar::Bool)?;
    Ok(Val::u32(cx.b.expr(Expr::BarrierCount(vote))))
}

/// `asc_syncthreads_or(vote)`.
pub fn or(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (ayes, zero) = (count(cx, call)?.as_scalar(Scalar::U32)?, cx.b.u32(0));
    Ok(Val::bool(cx.b.ne(ayes, zero)))
}

/// `asc_syncthreads_and(vote)`. It counts the votes against, as threads that returned have none.
pub fn and(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let against = cx.b.not(call.scalar(0, Scalar::Bool)?);
    let (noes, zero) = (cx.b.expr(Expr::BarrierCount(against)), cx.b.u32(0));
    Ok(Val::bool(cx.b.eq(noes, zero)))
}

/// `asc_threadfence()`.
pub fn fence(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    cx.b.push(Op::Fence);
    Ok(Val::unit())
}
