//! What the conversions of narrow floats share.
//!
//! Magnitudes are held as `i32`, whose comparisons are the cheapest and order them as floats.

use super::arith::{F32, F64, I32, Int, Machine, Num};

/// The bits of an infinite `f32`. Greater magnitudes are NaN.
pub const INFINITY: i32 = 0x7f80_0000;
/// The bit that makes an `f32` NaN quiet.
pub const QUIET: i32 = 0x0040_0000;

/// A float format with a sign, subnormals, and less range than `f32`.
#[derive(Clone, Copy)]
pub struct Format {
    pub exponent_bits: i32,
    pub fraction_bits: i32,
}

impl Format {
    /// The bits of fraction that `f32` has in addition.
    const fn dropped(self) -> i32 {
        23 - self.fraction_bits
    }

    /// The place of the sign bit.
    const fn sign(self) -> i32 {
        self.exponent_bits + self.fraction_bits
    }

    /// The `f32` bits of the least normal value.
    const fn least_normal(self) -> i32 {
        (129 - (1 << (self.exponent_bits - 1))) << 23
    }

    /// The `f32` bits of `code`, read as a finite number, and its own bits without the sign.
    #[inline(always)]
    pub fn decode<M: Machine>(self, code: I32<M>) -> (I32<M>, I32<M>) {
        let magnitude = code & ((1 << self.sign()) - 1);
        let normal = (magnitude << self.dropped()) + (self.least_normal() - (1 << 23));
        // This takes the implicit bit back out of a subnormal, and makes nothing else smaller.
        let least_normal = f32::from_bits(self.least_normal() as u32);
        let subnormal = normal.bitcast::<f32>().mul_add(2.0, -least_normal);
        let sign = (code ^ magnitude) << (31 - self.sign());
        (normal.min(subnormal.bitcast::<i32>()) | sign, magnitude)
    }

    /// The code nearest to an `f32` magnitude, ties to even, and no greater than that of `limit`.
    #[inline(always)]
    pub fn encode<M: Machine>(self, magnitude: I32<M>, limit: f32) -> I32<M> {
        let magnitude = magnitude.min(limit.to_bits() as i32);
        let binade = (magnitude & INFINITY).max(self.least_normal());
        // The last place of this is the format's in that binade, so adding it does the rounding.
        let shifter = binade + (self.dropped() << 23);
        let sum = magnitude.bitcast::<f32>() + shifter.bitcast::<f32>();
        let significand = sum.bitcast::<i32>() - shifter;
        significand + ((binade - self.least_normal()) >> self.dropped())
    }

    /// The sign of `x`, in the format's place for it.
    #[inline(always)]
    pub fn sign_of<M: Machine>(self, x: F32<M>) -> I32<M> {
        (x.bitcast::<i32>() >> (31 - self.sign())) & (1 << self.sign())
    }
}

/// The bits of `x` without the sign.
#[inline(always)]
pub fn magnitude<M: Machine>(x: F32<M>) -> I32<M> {
    x.bitcast::<i32>() & i32::MAX
}

/// Clears the low `count` bits, and sets the next one if any of them was set. Rounding that to
/// nearest, two or more places higher, gives what rounding `x` would have.
#[inline(always)]
pub fn round_to_odd<M: Machine, T: Int>(x: Num<M, T>, count: u32) -> Num<M, T> {
    let low = (1 << count) - 1;
    (((x & T::from_word(low)) + T::from_word(low)) | x) & T::from_word(!low)
}

/// An `f32` that rounds to the same `f16` and the same `bf16` as `x` does.
#[inline(always)]
pub fn shorten<M: Machine>(x: F64<M>) -> F32<M> {
    // Thirteen bits are two more than `f16` has, and fit an `f32` even among `bf16`'s subnormals.
    round_to_odd(x.to_bits(), 53 - 13).bitcast::<f64>().cast()
}
