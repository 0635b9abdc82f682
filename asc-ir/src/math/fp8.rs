//! Conversions of the OCP 8-bit floats. Each rounds once, and has no branch.
//!
//! | Format | Greatest | Infinity | NaN |
//! |---|---|---|---|
//! | e4m3fn | 448 | none | `0x7f` |
//! | e5m2 | 57344 | `0x7c` | `0x7d` to `0x7f` |
//! | e8m0, a bare exponent with no sign or zero | 2^127 | none | `0xff` |

use super::arith::{F32, Machine, U8};
use super::narrow::{Format, INFINITY, QUIET, magnitude};

const E4M3: Format = Format {
    exponent_bits: 4,
    fraction_bits: 3,
};
const E5M2: Format = Format {
    exponent_bits: 5,
    fraction_bits: 2,
};
const NAN: i32 = 0x7f;
const E5M2_INFINITY: i32 = 0x7c;
const E8M0_NAN: i32 = 0xff;
/// The `f32` bits of the least e8m0, 2^-127, which is subnormal.
const E8M0_LEAST: i32 = 0x0040_0000;

pub fn fp8_e4m3fn_to_f32<M: Machine>(x: U8<M>) -> F32<M> {
    let (finite, code) = E4M3.decode(x.cast());
    (finite | code.eq(NAN).or_zero(INFINITY | QUIET)).bitcast()
}

pub fn fp8_e4m3fn_from_f32<M: Machine>(x: F32<M>) -> U8<M> {
    let magnitude = magnitude(x);
    let code = E4M3.encode(magnitude, 448.0) | magnitude.gt(INFINITY).or_zero(NAN);
    (code | E4M3.sign_of(x)).cast()
}

pub fn fp8_e5m2_to_f32<M: Machine>(x: U8<M>) -> F32<M> {
    // It is the high byte of an `f16`.
    (x.cast::<u16>() << 8).f16_to_f32()
}

pub fn fp8_e5m2_from_f32<M: Machine>(x: F32<M>) -> U8<M> {
    let magnitude = magnitude(x);
    let infinity = magnitude.eq(INFINITY).or_zero(E5M2_INFINITY);
    let code = E5M2.encode(magnitude, 57344.0).max(infinity) | magnitude.gt(INFINITY).or_zero(NAN);
    (code | E5M2.sign_of(x)).cast()
}

pub fn fp8_e8m0_to_f32<M: Machine>(x: U8<M>) -> F32<M> {
    let code = x.cast::<i32>();
    ((code << 23).max(E8M0_LEAST) | code.eq(E8M0_NAN).or_zero(QUIET)).bitcast()
}

pub fn fp8_e8m0_from_f32<M: Machine>(x: F32<M>) -> U8<M> {
    let magnitude = magnitude(x);
    let nearest = ((magnitude + (1 << 22)) >> 23).min(E8M0_NAN - 1);
    // The tie between the two least codes is not where a normal number's would be.
    let code = magnitude.gt(E8M0_LEAST * 3 / 2 - 1).or_zero(nearest);
    x.ge(0.0).select::<i32>(code, E8M0_NAN).cast()
}
