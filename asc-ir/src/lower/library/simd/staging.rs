//! Registers in scratch memory, for what cannot be done a word at a time.

use super::{REGISTER_BYTES, Vector, lanes_per_word};
use crate::lower::{Lowered, Lowering, Num};
use crate::{BinaryOp, Expr, LOCKSTEP_LANES, Space, UnaryOp, Value};

/// The address of `bytes` of memory that belong to this place in the code.
pub fn scratch(cx: &mut Lowering, bytes: u64) -> Value {
    cx.b.allocate(Space::Block, bytes as u32, 8)
}

/// The address of a copy of `vector`.
pub fn stage(cx: &mut Lowering, vector: Vector) -> Lowered<Value> {
    let copy = scratch(cx, REGISTER_BYTES);
    let address = cx.lane_address(copy)?;
    cx.b.store(address, vector.word);
    Ok(copy)
}

/// The lane whose number is `index`, which is the same in every word and is in range.
pub fn extract(cx: &mut Lowering, vector: Vector, index: Value) -> Lowered<Num> {
    let (copy, element) = (stage(cx, vector)?, vector.element);
    let address = cx.b.element(copy, index, element.bytes());
    Ok(Num::new(element, cx.b.load(element.ty(), address)))
}

/// The register as rows of 64 lanes: in row `r`, word `w` has lane `64 * r + w`.
pub fn rows(cx: &mut Lowering, vector: Vector) -> Lowered<Vec<Value>> {
    let element = vector.element;
    if lanes_per_word(element) == 1 {
        return Ok(vec![vector.lanes(cx)[0].value]);
    }
    let (copy, word) = (stage(cx, vector)?, cx.b.expr(Expr::Lane));
    let rows = (0..lanes_per_word(element)).map(|row| {
        let start = cx.offset(copy, row * u64::from(LOCKSTEP_LANES) * element.bytes());
        let address = cx.b.element(start, word, element.bytes());
        cx.b.load(element.ty(), address)
    });
    Ok(rows.collect())
}

/// [`rows`] of a `Bool` for each of the lanes in this word, which are those of `like`.
pub fn flag_rows(cx: &mut Lowering, like: Vector, on: &[Value]) -> Lowered<Vec<Value>> {
    if on.iter().all(|&bit| bit == on[0]) && (on.len() == 1 || cx.known(on[0]).is_some()) {
        return Ok(on.to_vec());
    }
    let ty = like.element.ty();
    let flags: Vec<_> = on.iter().map(|&bit| cx.cast(ty, bit)).collect();
    let (flags, zero) = (Vector::pack(cx, like.element, &flags), cx.b.constant(ty, 0));
    let rows = rows(cx, flags)?.into_iter();
    Ok(rows.map(|flag| cx.b.ne(flag, zero)).collect())
}

/// Runs what `body` appends, as scalar code, with the `U64` number of each word in which `on` is
/// true, lowest first.
pub fn for_each_word(cx: &mut Lowering, on: Value, body: impl FnOnce(&mut crate::Builder, Value)) {
    let (words, none) = (cx.b.expr(Expr::Ballot(on)), cx.b.u64(0));
    let left = cx.b.var(words);
    cx.b.repeat(|b, label| {
        let words = b.get(left);
        let done = b.eq(words, none);
        b.break_if(done, label);
        let word = b.unary(UnaryOp::TrailingZeros, words);
        body(b, word);
        let below = b.binary_imm(BinaryOp::Sub, words, 1);
        let rest = b.and(words, below);
        b.set(left, rest);
    });
}
