//! The methods of arrays and slices, and `mem::swap`.

use crate::lower::{Lowered, Lowering, Place, Val};
use crate::tree::{Scalar, Type};
use crate::{FaultKind, Value};

pub fn method(cx: &mut Lowering, name: &str, of: &Place, rest: &[Val]) -> Lowered<Option<Val>> {
    let changes = matches!(
        name,
        "swap" | "fill" | "copy_from_slice" | "split_at_mut" | "as_mut_slice"
    );
    let elements = |cx: &mut Lowering| {
        let place = match changes {
            true => Place::Memory(cx.in_writable_memory(of.clone())?),
            false => of.clone(),
        };
        cx.elements(place)
    };
    Ok(Some(match (name, rest) {
        ("len", []) => Val::usize(len(cx, of)?),
        ("is_empty", []) => {
            let (len, zero) = (len(cx, of)?, cx.b.u64(0));
            Val::bool(cx.b.eq(len, zero))
        }
        ("as_slice" | "as_mut_slice", []) => {
            let slice = elements(cx)?;
            cx.borrow(slice.place(), changes)?
        }
        ("swap", [i, j]) => {
            let slice = elements(cx)?;
            let (a, b) = (cx.index(&slice, i.as_int()?), cx.index(&slice, j.as_int()?));
            swap(cx, &a, &b)?
        }
        ("split_at" | "split_at_mut", [middle]) => {
            let (slice, middle) = (elements(cx)?, middle.as_scalar(Scalar::U64)?);
            let ok = cx.b.le(middle, slice.len);
            cx.check(
                ok,
                FaultKind::OutOfBounds,
                [middle, slice.len],
                |[at, len]| format!("cannot split at {at} a slice of length {len}"),
            );
            let mut halves = Vec::new();
            for (start, end) in [(cx.b.u64(0), middle), (middle, slice.len)] {
                let half = cx.unchecked_range(&slice, start, end);
                halves.push(cx.borrow(half.place(), changes)?);
            }
            cx.tuple(halves)?
        }
        ("fill", [value]) => {
            let slice = elements(cx)?;
            cx.fill(&slice, value.clone())?;
            Val::unit()
        }
        ("copy_from_slice", [source]) => {
            let (to, from) = (elements(cx)?, cx.elements(Place::of(source.clone()))?);
            if from.element != to.element {
                return Ok(None);
            }
            let ok = cx.b.eq(from.len, to.len);
            cx.check(ok, FaultKind::Panic, [from.len, to.len], |[from, to]| {
                format!(
                    "source slice length ({from}) does not match destination slice length ({to})"
                )
            });
            if to.element.size() > 0 {
                cx.copy_elements(&to.element, to.len, from.pointer, to.pointer)?;
            }
            Val::unit()
        }
        _ => return Ok(None),
    }))
}

fn len(cx: &mut Lowering, of: &Place) -> Lowered<Value> {
    match of.ty() {
        Type::Array(_, len) => Ok(cx.b.u64(*len)),
        _ => Ok(cx.elements(of.clone())?.len),
    }
}

pub fn swap(cx: &mut Lowering, a: &Place, b: &Place) -> Lowered<Val> {
    let (was_a, was_b) = (cx.read(a)?, cx.read(b)?);
    cx.write(a, was_b)?;
    cx.write(b, was_a)?;
    Ok(Val::unit())
}
