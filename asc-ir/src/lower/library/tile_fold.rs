//! Reductions and scans over a tile.
//!
//! Each has two forms that agree on a whole warp. The one for a whole warp shuffles from constant
//! lanes, which the JIT does in registers. The other must find its sources among the active threads,
//! since an inactive one passes nothing on.

use super::tile::{Source, Tile};
use crate::lower::{Call, Lowered, Lowering, Num, Val};
use crate::types::Scalar;
use crate::{Builder, Expr, Op, Ty, UnaryOp, Value, WARP_SIZE};

pub use crate::BinaryOp;

/// `reduce_add`, `reduce_min` and `reduce_max`.
pub fn reduce(cx: &mut Lowering, call: &Call, op: BinaryOp) -> Lowered<Val> {
    fold(
        cx,
        call,
        |cx, tile, own| reduce_whole(cx, tile, own, op),
        |cx, tile, own| reduce_active(cx, tile, own, op),
    )
}

/// `inclusive_scan_add`.
pub fn inclusive_scan(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    fold(cx, call, scan_whole, scan_active)
}

/// `exclusive_scan_add`: the inclusive sum of the thread before, so that nothing is subtracted.
pub fn exclusive_scan(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let whole = |cx: &mut Lowering, tile, own| {
        let sum = scan_whole(cx, tile, own)?;
        let before = Neighbour::below(&mut cx.b, tile, 1);
        Ok(before.read_or_zero(&mut cx.b, sum))
    };
    fold(cx, call, whole, |cx, tile, own| {
        let sum = scan_active(cx, tile, own)?;
        let before = Neighbour::active_below(&mut cx.b, tile);
        Ok(before.read_or_zero(&mut cx.b, sum))
    })
}

/// What `whole` gives if all the warp's threads are active, and otherwise what `active` does.
fn fold(
    cx: &mut Lowering,
    call: &Call,
    whole: impl FnOnce(&mut Lowering, Tile, Num) -> Lowered<Num>,
    active: impl FnOnce(&mut Lowering, Tile, Num) -> Lowered<Num>,
) -> Lowered<Val> {
    let (tile, own) = (Tile::of(call)?, call.num(1)?);
    if !own.ty.is_int() && !own.ty.is_float() {
        return call.argument(1)?.unexpected("an integer or a float");
    }
    let result = cx.b.new_var(own.ty.ty());
    let (yes, every_lane) = (cx.b.bool(true), cx.b.u64(u32::MAX.into()));
    let lanes = cx.b.expr(Expr::Ballot(yes));
    let cond = cx.b.ne(lanes, every_lane);
    let (then, _) = cx.nested(|cx| active(cx, tile, own).map(|x| cx.b.set(result, x.value)))?;
    let (otherwise, _) = cx.nested(|cx| whole(cx, tile, own).map(|x| cx.b.set(result, x.value)))?;
    cx.b.push(Op::If {
        cond,
        then,
        otherwise,
        cold: true,
    });
    Ok(own.with(cx.b.get(result)).into())
}

/// 1, 2, 4 and so on, up to half the tile.
fn distances(tile: Tile) -> impl DoubleEndedIterator<Item = u32> {
    (0..tile.size().ilog2()).map(|step| 1 << step)
}

fn read(b: &mut Builder, number: Num, lane: Value) -> Num {
    number.with(b.expr(Expr::Shuffle(number.value, lane)))
}

/// A butterfly. All the threads then take one's result, as two NaNs need not commute.
fn reduce_whole(cx: &mut Lowering, tile: Tile, mut total: Num, op: BinaryOp) -> Lowered<Num> {
    if total.ty == Scalar::F32 && op != BinaryOp::Add {
        let key = Num::new(Scalar::I32, order_key(&mut cx.b, total.value, op));
        let key = reduce_whole(cx, tile, key, op)?.value;
        let bits = flip_if_negative(&mut cx.b, key);
        return Ok(total.with(cx.b.bitcast(Ty::F32, bits)));
    }
    for distance in distances(tile).rev() {
        let distance = cx.b.u32(distance);
        let partner = tile.source_lane(&mut cx.b, Source::Xor, distance);
        let other = read(&mut cx.b, total, partner);
        total = cx.fold_step(op, total, other)?;
    }
    let first = tile.first_lane(&mut cx.b);
    Ok(read(&mut cx.b, total, first))
}

/// An `I32` that sorts as the `F32` does, and that loses `op` if that is a NaN. Comparing these takes
/// one instruction, where NaNs and the two zeros take six.
fn order_key(b: &mut Builder, float: Value, op: BinaryOp) -> Value {
    let (bits, is_nan) = (b.bitcast(Ty::I32, float), b.ne(float, float));
    let loser = if op == BinaryOp::Max {
        i32::MIN
    } else {
        i32::MAX
    };
    let (key, loser) = (flip_if_negative(b, bits), b.constant(Ty::I32, loser as u64));
    b.select(is_nan, loser, key)
}

/// Turns the bits of an `F32` into its key, and back.
fn flip_if_negative(b: &mut Builder, bits: Value) -> Value {
    let sign = b.binary_imm(BinaryOp::Shr, bits, 31);
    let magnitude = b.binary_imm(BinaryOp::And, sign, i32::MAX as u64);
    b.binary(BinaryOp::Xor, bits, magnitude)
}

/// The same butterfly. Ahead of the step at distance `d`, the threads whose ranks are equal modulo
/// `2d` hold one total, so any of them that is active can stand in for the partner.
fn reduce_active(cx: &mut Lowering, tile: Tile, mut total: Num, op: BinaryOp) -> Lowered<Num> {
    let (yes, lane) = (cx.b.bool(true), cx.b.expr(Expr::Lane));
    let active = tile.voters(&mut cx.b, yes);
    for distance in distances(tile).rev() {
        let period = 2 * distance;
        let multiples = (0..32).step_by(period as usize).map(|at| 1 << at).sum();
        let multiples = cx.b.u32(multiples);
        let partner = cx.b.binary_imm(BinaryOp::Xor, lane, distance.into());
        let residue = cx.b.binary_imm(BinaryOp::And, partner, (period - 1).into());
        let class = cx.b.binary(BinaryOp::Shl, multiples, residue);
        let candidates = cx.b.and(active, class);
        total = Neighbour::first_of(&mut cx.b, candidates).absorb(cx, op, total)?;
    }
    let first = cx.b.unary(UnaryOp::TrailingZeros, active);
    Ok(read(&mut cx.b, total, first))
}

/// The scan of Hillis and Steele.
fn scan_whole(cx: &mut Lowering, tile: Tile, sum: Num) -> Lowered<Num> {
    distances(tile).try_fold(sum, |sum, distance| {
        Neighbour::below(&mut cx.b, tile, distance).absorb(cx, BinaryOp::Add, sum)
    })
}

/// The same scan, with distances counted in active threads.
fn scan_active(cx: &mut Lowering, tile: Tile, mut sum: Num) -> Lowered<Num> {
    let mut neighbour = Neighbour::active_below(&mut cx.b, tile);
    for _ in distances(tile) {
        sum = neighbour.absorb(cx, BinaryOp::Add, sum)?;
        neighbour = neighbour.twice_as_far(&mut cx.b);
    }
    Ok(sum)
}

/// The thread to read from, if there is one.
#[derive(Clone, Copy)]
struct Neighbour {
    lane: Value,
    exists: Value,
}

impl Neighbour {
    /// The thread this many ranks below.
    fn below(b: &mut Builder, tile: Tile, distance: u32) -> Neighbour {
        let (distance, rank) = (b.u32(distance), tile.rank(b));
        Neighbour {
            lane: tile.source_lane(b, Source::Up, distance),
            exists: b.le(distance, rank),
        }
    }

    /// The thread at `lane`, which is past the warp if there is none.
    fn at(b: &mut Builder, lane: Value) -> Neighbour {
        let end = b.u32(WARP_SIZE);
        let exists = b.lt(lane, end);
        Neighbour { lane, exists }
    }

    /// The lowest of the lanes whose bits are set.
    fn first_of(b: &mut Builder, lanes: Value) -> Neighbour {
        let lane = b.unary(UnaryOp::TrailingZeros, lanes);
        Neighbour::at(b, lane)
    }

    /// The nearest active thread of a lower rank.
    fn active_below(b: &mut Builder, tile: Tile) -> Neighbour {
        let (yes, one, lane) = (b.bool(true), b.u32(1), b.expr(Expr::Lane));
        let own_bit = b.binary(BinaryOp::Shl, one, lane);
        let (lower, active) = (b.sub(own_bit, one), tile.voters(b, yes));
        let candidates = b.and(active, lower);
        let gap = b.unary(UnaryOp::LeadingZeros, candidates);
        let highest = b.binary_imm(BinaryOp::Xor, gap, 31);
        Neighbour::at(b, highest)
    }

    /// The neighbour's own neighbour, for one that [`Neighbour::at`] made.
    fn twice_as_far(self, b: &mut Builder) -> Neighbour {
        let theirs = b.expr(Expr::Shuffle(self.lane, self.lane));
        let lane = b.select(self.exists, theirs, self.lane);
        Neighbour::at(b, lane)
    }

    /// `own` combined with the neighbour's, or unchanged if there is none.
    fn absorb(self, cx: &mut Lowering, op: BinaryOp, own: Num) -> Lowered<Num> {
        let other = read(&mut cx.b, own, self.lane);
        let both = cx.combine(op, own, other)?;
        let result = own.with(cx.b.select(self.exists, both.value, own.value));
        cx.trap_nan("a sum", &[own, other], result)
    }

    fn read_or_zero(self, b: &mut Builder, own: Num) -> Num {
        let (other, zero) = (read(b, own, self.lane), b.constant(own.ty.ty(), 0));
        own.with(b.select(self.exists, other.value, zero))
    }
}
