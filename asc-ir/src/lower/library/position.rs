//! Where a thread is in its block and grid.

use crate::lower::{Call, Lowered, Lowering, Val};
use crate::types::Type;
use crate::{Expr, Ty, Value};

/// The `Dim3` whose part along each axis is `part`.
fn along_axes(cx: &mut Lowering, part: fn(u8) -> Expr) -> Lowered<Val> {
    let parts = [0, 1, 2].map(|axis| cx.b.expr(part(axis)));
    Ok(Val::new(Type::dim3(), parts))
}

/// `thread_idx()`.
pub fn thread_idx(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    along_axes(cx, Expr::ThreadIdx)
}

/// `block_idx()`.
pub fn block_idx(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    along_axes(cx, Expr::BlockIdx)
}

/// `grid_dim()`.
pub fn grid_dim(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    along_axes(cx, Expr::GridDim)
}

/// `block_dim()`.
pub fn block_dim(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    Ok(Val::new(Type::dim3(), cx.block_shape()))
}

/// `lane_id()`.
pub fn lane_id(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    Ok(Val::u32(cx.b.expr(Expr::Lane)))
}

/// `global_id()`.
pub fn global_id(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    let before = threads_in(cx, Expr::BlockIdx(0));
    let thread = cx.b.expr(Expr::ThreadIdx(0));
    let thread = cx.cast(Ty::U64, thread);
    Ok(Val::usize(cx.b.add(before, thread)))
}

/// `global_size()`.
pub fn global_size(cx: &mut Lowering, _: &Call) -> Lowered<Val> {
    Ok(Val::usize(threads_in(cx, Expr::GridDim(0))))
}

/// The `U64` count of threads along x in this many blocks.
fn threads_in(cx: &mut Lowering, blocks: Expr) -> Value {
    let factors = [cx.b.expr(blocks), cx.block_shape()[0]];
    let [blocks, width] = factors.map(|factor| cx.cast(Ty::U64, factor));
    cx.b.mul(blocks, width)
}
