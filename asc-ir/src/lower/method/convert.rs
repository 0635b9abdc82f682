//! The functions that give a number in another type or byte order. The host is little-endian.

use super::with_sign;
use crate::BinaryOp;
use crate::lower::{Lowered, Lowering, Num, Place, Val};
use crate::types::{Scalar, Type};

/// A function whose only argument is `x`. `result` is given for a call by path, `into` and `cast`.
pub fn method(
    cx: &mut Lowering,
    name: &str,
    x: Num,
    result: Option<&Type>,
) -> Lowered<Option<Val>> {
    let to = match result {
        Some(&Type::Scalar(to)) => Some(to),
        _ => None,
    };
    let has_arithmetic = |ty: Scalar| ty.is_int() || ty.is_float();
    let is_real = |ty: Scalar| ty.is_float() || ty.is_fp8();
    let number = match (name, to) {
        ("from" | "into", Some(to @ (Scalar::F32 | Scalar::F64))) if x.ty == Scalar::Bool => {
            let digit = cx.convert(x, Scalar::U8)?;
            cx.convert(digit, to)?
        }
        ("from" | "into", Some(to)) if is_lossless(x.ty, to) => cx.convert(x, to)?,
        ("cast", Some(to)) if has_arithmetic(x.ty) && has_arithmetic(to) => cx.convert(x, to)?,
        ("from_f32", Some(to)) if x.ty == Scalar::F32 && is_real(to) => cx.convert(x, to)?,
        ("from_f64", Some(to)) if x.ty == Scalar::F64 && to.is_half() => cx.convert(x, to)?,
        ("to_f32", _) if is_real(x.ty) => cx.convert(x, Scalar::F32)?,
        ("to_f64", _) if x.ty.is_half() => cx.convert(x, Scalar::F64)?,
        ("from_bits", Some(to)) if is_real(to) && x.ty == word_type(to) => with_bits(cx, x, to),
        ("to_bits", _) if is_real(x.ty) => bits(cx, x),
        ("to_le", _) | ("from_le", Some(_)) if x.ty.is_int() => x,
        ("to_be" | "swap_bytes", _) | ("from_be", Some(_)) if x.ty.is_int() => reverse(cx, x, 8)?,
        _ => match byte_shifts(name, "to", x.ty) {
            Some(shifts) => return to_bytes(cx, x, shifts).map(Some),
            None => return Ok(None),
        },
    };
    Ok(Some(number.into()))
}

/// Whether `core` or `half` has this `From`, for a `to` that is not a float made of a `bool`.
pub fn is_lossless(from: Scalar, to: Scalar) -> bool {
    let is_wider = from.bytes() < to.bytes();
    match from {
        _ if from == to => true,
        Scalar::Bool => to.is_int(),
        _ if to.is_int() => {
            is_wider && from.is_int() && from.ty().is_signed() <= to.ty().is_signed()
        }
        _ => is_wider && !from.is_fp8(),
    }
}

/// The unsigned integer of the same size.
fn word_type(ty: Scalar) -> Scalar {
    Scalar::integer(ty.bytes(), false).unwrap_or(ty)
}

/// The bits of a number, as the unsigned integer of its size.
pub fn bits(cx: &mut Lowering, x: Num) -> Num {
    with_bits(cx, x, word_type(x.ty))
}

fn with_bits(cx: &mut Lowering, x: Num, ty: Scalar) -> Num {
    Num::new(ty, cx.b.bitcast(ty.ty(), x.value))
}

/// Where in a `ty` each byte of the array is, if `name` is `{direction}_le_bytes` or one of its kin.
fn byte_shifts(name: &str, direction: &str, ty: Scalar) -> Option<Vec<u64>> {
    let shifts = (0..ty.bytes()).map(|byte| 8 * byte);
    match name.strip_prefix(direction)? {
        _ if !ty.is_int() && !ty.is_float() => None,
        "_le_bytes" | "_ne_bytes" => Some(shifts.collect()),
        "_be_bytes" => Some(shifts.rev().collect()),
        _ => None,
    }
}

fn to_bytes(cx: &mut Lowering, x: Num, shifts: Vec<u64>) -> Lowered<Val> {
    let (word, mut bytes) = (bits(cx, x), Vec::new());
    for shift in shifts {
        let shifted = word.with(cx.b.binary_imm(BinaryOp::Shr, word.value, shift));
        bytes.push(cx.convert(shifted, Scalar::U8)?.into());
    }
    cx.aggregate(bytes_of(x.ty), bytes)
}

/// `from_le_bytes` and its kin.
pub fn from_bytes(
    cx: &mut Lowering,
    name: &str,
    bytes: &Place,
    to: Scalar,
) -> Lowered<Option<Val>> {
    let Some(shifts) = byte_shifts(name, "from", to).filter(|_| *bytes.ty() == bytes_of(to)) else {
        return Ok(None);
    };
    let ty = word_type(to);
    let mut word = cx.b.constant(ty.ty(), 0);
    for (&byte, shift) in cx.read(bytes)?.words().iter().zip(shifts) {
        let wide = cx.cast(ty.ty(), byte);
        let shifted = cx.b.binary_imm(BinaryOp::Shl, wide, shift);
        word = cx.b.or(word, shifted);
    }
    Ok(Some(with_bits(cx, Num::new(ty, word), to).into()))
}

fn bytes_of(ty: Scalar) -> Type {
    Type::Array(Type::Scalar(Scalar::U8).into(), ty.bytes())
}

/// Reverses the order of the groups of `unit` bits, by swapping ever larger neighbours.
pub fn reverse(cx: &mut Lowering, x: Num, unit: u32) -> Lowered<Num> {
    let mut word = with_sign(cx, x, false)?;
    let widths = std::iter::successors(Some(u64::from(unit)), |width| Some(width * 2));
    for width in widths.take_while(|&width| width < x.ty.bytes() * 8) {
        let (b, lower_halves) = (&mut cx.b, u64::MAX / ((1 << width) + 1));
        let low = b.binary_imm(BinaryOp::And, word.value, lower_halves);
        let high = b.binary_imm(BinaryOp::Shr, word.value, width);
        let raised = b.binary_imm(BinaryOp::Shl, low, width);
        let lowered = b.binary_imm(BinaryOp::And, high, lower_halves);
        word.value = b.or(raised, lowered);
    }
    cx.convert(word, x.ty)
}
