//! Loading and storing whole registers.

use super::{Mask, REGISTER_BYTES, Vector, lane_numbers, lanes_per_word};
use crate::lower::{Call, Lowered, Lowering, Slice, Val, malformed};
use crate::tree::{Scalar, Type};
use crate::{BinaryOp, FaultKind, Ty, Value};

/// What the aligned accesses must start a multiple of, from the start of their buffer.
const ALIGNMENT: u64 = 32;

/// `asc_loadalign(&mut v, src)`.
pub fn load_aligned(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let (place, source) = (call.place(cx, 0)?, call.slice(cx, 1)?);
    check_alignment(cx, &source);
    let loaded = load(cx, &source)?;
    cx.write(&place, loaded.into())?;
    Ok(Val::unit())
}

/// `asc_storealign(dst, v, mask)`.
pub fn store_aligned(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let destination = call.slice(cx, 0)?;
    let (vector, mask) = (Vector::of(call.argument(1)?)?, Mask::of(call.argument(2)?)?);
    check_alignment(cx, &destination);
    store(cx, destination, vector, mask)?;
    Ok(Val::unit())
}

fn check_alignment(cx: &mut Lowering, slice: &Slice) {
    let [start, origin] = [slice.pointer, slice.origin].map(|p| cx.b.cast(Ty::U64, p));
    let offset = cx.b.sub(start, origin);
    let (excess, zero) = (
        cx.b.binary_imm(BinaryOp::And, offset, ALIGNMENT - 1),
        cx.b.u64(0),
    );
    let ok = cx.b.eq(excess, zero);
    cx.check(ok, FaultKind::Misaligned, [offset], |[offset]| {
        format!(
            "lane 0 is {offset} bytes from the start of its buffer, which is not a multiple of \
             {ALIGNMENT}"
        )
    });
}

/// The type of a slice's elements, which must fit a register.
pub fn element_of(slice: &Slice) -> Lowered<Scalar> {
    match slice.element {
        Type::Scalar(element) if element.bytes() <= 4 && element != Scalar::Bool => Ok(element),
        ref other => malformed(format_args!("a register of `{other}`")),
    }
}

/// Whether a whole register fits in the slice.
fn has_room(cx: &mut Lowering, slice: &Slice, element: Scalar) -> Value {
    let lanes = cx.b.u64(REGISTER_BYTES / element.bytes());
    cx.b.le(lanes, slice.len)
}

/// The register at the start of `source`. Lanes past its end are zero.
pub fn load(cx: &mut Lowering, source: &Slice) -> Lowered<Vector> {
    let element = element_of(source)?;
    let (fits, word) = (has_room(cx, source, element), cx.b.new_var(Ty::U32));
    let (whole, _) = cx.nested(|cx| {
        let address = cx.lane_address(source.pointer)?;
        let loaded = cx.b.load(Ty::U32, address);
        cx.b.set(word, loaded);
        Ok(())
    })?;
    let (tail, _) = cx.nested(|cx| {
        let mut lanes = Vec::new();
        for number in lane_numbers(cx, lanes_per_word(element)) {
            let (index, zero) = (cx.cast(Ty::U64, number), cx.b.constant(element.ty(), 0));
            let (lane, is_inside) = (cx.b.var(zero), cx.b.lt(index, source.len));
            cx.b.if_then(is_inside, |b| {
                let address = b.element(source.pointer, index, element.bytes());
                let loaded = b.load(element.ty(), address);
                b.set(lane, loaded);
            });
            lanes.push(cx.b.get(lane));
        }
        let packed = Vector::pack(cx, element, &lanes);
        cx.b.set(word, packed.word);
        Ok(())
    })?;
    cx.branch(fits, whole, tail);
    let word = cx.b.get(word);
    Ok(Vector { element, word })
}

/// Stores the lanes that are on to the start of `destination`.
pub fn store(cx: &mut Lowering, destination: Slice, vector: Vector, mask: Mask) -> Lowered<()> {
    let (destination, element) = (destination.writable()?, vector.element);
    if element_of(&destination)? != element {
        return malformed("a register stored to a slice of another type");
    }
    let (fits, on) = (has_room(cx, &destination, element), mask.lanes(element));
    let is_whole = on.iter().fold(fits, |all, &on| cx.both(all, on));
    let (whole, _) = cx.nested(|cx| {
        let address = cx.lane_address(destination.pointer)?;
        cx.b.store(address, vector.word);
        Ok(())
    })?;
    let (partial, _) = cx.nested(|cx| {
        let numbers = lane_numbers(cx, lanes_per_word(element));
        for ((number, lane), on) in numbers.into_iter().zip(vector.lanes(cx)).zip(on) {
            cx.when(on, |cx| {
                let index = cx.cast(Ty::U64, number);
                let ok = cx.b.lt(index, destination.len);
                cx.check(
                    ok,
                    FaultKind::OutOfBounds,
                    [number, destination.len],
                    |[lane, len]| {
                        format!("lane {lane} is stored past the end of a slice of length {len}")
                    },
                );
                let place = cx.unchecked_element(&destination, index);
                cx.write(&place, lane.into())
            })?;
        }
        Ok(())
    })?;
    cx.branch(is_whole, whole, partial);
    Ok(())
}
