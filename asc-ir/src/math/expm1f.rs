//! `e^x - 1`, in plain `f32` with no branch.
//!
//! With `x = n ln 2 + r` and `p = e^r - 1` from a polynomial, the result is `2^n p + (2^n - 1)`.
//!
//! - `n` is chosen to put `p` in [-1/4, 1/2], not to centre `r`. Then the sum never cancels into a
//!   lower binade than that of `2^n p`, which would magnify the rounding of `p`.
//! - `2^n - 1` is not an `f32` from `n = 25` on. So it is split into a head that is a little smaller,
//!   and an exact tail that joins the polynomial.
//! - `2^n` overflows at `n = 128`, where the result need not. So the scale is a quarter of it, and
//!   what it multiplies is four times as great.
//!
//! The error comes close to its bound: check all inputs again after any change.

use std::f32::consts::LN_2;

use super::arith::{F32, Machine};

/// `(e^r - 1 - r) / r^2`, from `scripts/fit.py expm1f`.
const COEFFICIENTS: [f32; 6] = [
    0.5,
    0.1666667,
    0.041666575,
    0.008332015,
    0.0013919474,
    0.00020949125,
];
/// What `LN_2` has in excess of ln 2.
pub const LN_2_EXCESS: f32 = (LN_2 as f64 - std::f64::consts::LN_2) as f32;

/// `n` is `floor(x * SLOPE + OFFSET)`. The slope is just enough under `1 / ln 2` that `n` is 0 on all
/// of [ln 3/4, ln 3/2]. Any less, and `p` passes 1/2 far enough to break the bound at `n = 24`.
const SLOPE: f32 = 1.44265;
const OFFSET: f32 = 0.41504;
/// Adding this leaves a fixed-point number, whose whole part is the exponent field of `2^(n - 2)`.
const SHIFTER: f32 = 256.0 + 125.0;
/// The bits below that number's point.
const POINT: u32 = 15;
/// The bits of `2^k` and of `-2^-k` add up to this.
const MINUS_RECIPROCAL: u32 = 0xff00_0000;
/// The share of `2^n - 1` that its head takes.
const HEAD: f32 = 1.0 - 2.0 * f32::EPSILON;

pub fn expm1f<M: Machine>(x: F32<M>) -> F32<M> {
    // Zeros and subnormals give a zero of their own sign.
    let (result, binade) = (of_normal(x), x.binade());
    binade.eq(0.0).select(binade, result)
}

pub fn f32_exp_m1<M: Machine>(x: F32<M>) -> F32<M> {
    let result = of_normal(x);
    x.binade().eq(0.0).select(x, result)
}

/// The result for anything but a zero or a subnormal.
#[inline(always)]
fn of_normal<M: Machine>(input: F32<M>) -> F32<M> {
    // The result is -1 at the one bound, and overflows at the other.
    let x = input.at_least(-20.0).at_most(89.0);

    // Doubling the sum makes its exponent even, so that the shift leaves the sign clear.
    let sum = x.mul_add(2.0 * SLOPE, 2.0 * (SHIFTER + OFFSET));
    let whole = sum.to_bits() & (u32::MAX << POINT);
    let twice_n = whole.bitcast::<f32>() - 2.0 * SHIFTER;
    let scale = (whole << (23 - POINT)).bitcast::<f32>();
    let r = twice_n.mul_add(LN_2_EXCESS / 2.0, twice_n.mul_add(-LN_2 / 2.0, x));

    // 2^n - 1 = head + scale * tail
    let head = scale.mul_add(4.0 * HEAD, -HEAD);
    let minus_reciprocal = (MINUS_RECIPROCAL - scale.to_bits()).bitcast::<f32>();
    let tail = head.mul_add(minus_reciprocal, 4.0) + minus_reciprocal;

    let small_terms = (r * r).mul_add(r.polynomial(COEFFICIENTS.map(|c| 4.0 * c)), tail);
    scale.mul_add(r.mul_add(4.0, small_terms), head)
}
