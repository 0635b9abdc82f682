//! Conversions of `bf16`, the high half of an `f32`. Each rounds once, and has no branch.

use super::arith::{F32, F64, Float, I32, I64, Int, Machine, Num, U16, U32, U64};
use super::narrow::{QUIET, round_to_odd, shorten};

pub fn bf16_to_f32<M: Machine>(x: U16<M>) -> F32<M> {
    (x.cast::<u32>() << 16).bitcast()
}

pub fn bf16_from_f32<M: Machine>(x: F32<M>) -> U16<M> {
    // Rounding could carry a NaN's payload into its sign, or leave none of it.
    let quiet = x.to_bits() | QUIET as u32;
    (x.is_nan().select::<u32>(quiet, carry(x)) >> 16).cast()
}

pub fn bf16_from_f64<M: Machine>(x: F64<M>) -> U16<M> {
    bf16_from_f32(shorten(x))
}

pub fn bf16_from_i32<M: Machine>(x: I32<M>) -> U16<M> {
    from_number(int_to_float(x))
}

pub fn bf16_from_u32<M: Machine>(x: U32<M>) -> U16<M> {
    from_number(int_to_float(x))
}

pub fn bf16_from_i64<M: Machine>(x: I64<M>) -> U16<M> {
    from_number(shorten(int_to_float(x)))
}

pub fn bf16_from_u64<M: Machine>(x: U64<M>) -> U16<M> {
    from_number(shorten(int_to_float(x)))
}

/// The bits of `x`, with the high half rounded to nearest even.
fn carry<M: Machine>(x: F32<M>) -> U32<M> {
    let bits = x.to_bits();
    bits + 0x7fff + ((bits >> 16) & 1)
}

/// [`bf16_from_f32`] of what is not a NaN.
fn from_number<M: Machine>(x: F32<M>) -> U16<M> {
    (carry(x) >> 16).cast()
}

/// A float of the same size as `x` that rounds to the same `bf16`.
fn int_to_float<M: Machine, T: Int, F: Float>(x: Num<M, T>) -> Num<M, F> {
    let magnitude = if T::TY.is_signed() { x.abs() } else { x };
    let fits = (magnitude >> T::from_word(F::FRACTION_BITS.into())).eq(T::from_word(0));
    let short = round_to_odd(x, T::TY.bits() - F::FRACTION_BITS);
    fits.select::<T>(x, short).cast()
}
