//! `e^x - 1`, in plain `f32` with no branch.
//!
//! With `x = n ln 2 + r` and `p = e^r - 1` from a polynomial, the result is `2^n p + (2^n - 1)`.
//!
//! - `n` is chosen to put `p` in [-1/4, 1/2], not to centre `r`. Then the sum never cancels into a
//!   lower binade than that of `2^n p`, which would magnify the rounding of `p`.
//! - `2^n - 1` is not an `f32` from `n = 25` on, and overflows at `n = 128`, where the result need
//!   not. So it is split into a head that is a little smaller, and a tail that is added first.
//!
//! The error is within 1 ULP.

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
const LN_2_EXCESS: f32 = (LN_2 as f64 - std::f64::consts::LN_2) as f32;

/// `n` is `floor(x * SLOPE + OFFSET)`. The slope is a little under `1 / ln 2`, so that `n` is 0 on
/// all of [ln 3/4, ln 3/2] however the sum rounds.
const SLOPE: f32 = 1.4425;
const OFFSET: f32 = 0.415_04;
/// Adding this leaves a fixed-point number, whose whole part is the exponent field of `2^(n - 1)`.
const SHIFTER: f32 = 512.0 + 126.0;
/// The bits below that number's point.
const POINT: u32 = 14;
/// The share of `2^n - 1` that its head takes.
const HEAD: f32 = 1.0 - 2.0 * f32::EPSILON;

pub fn expm1f<M: Machine>(input: F32<M>) -> F32<M> {
    // The result is -1 at the one bound, and overflows at the other.
    let x = input.at_least(-20.0).at_most(89.0);

    let shifted = x.mul_add(SLOPE, SHIFTER + OFFSET).to_bits() & (u32::MAX << POINT);
    let n = shifted.bitcast::<f32>() - SHIFTER;
    let half_scale = (shifted << (23 - POINT)).bitcast::<f32>();
    let r = n.mul_add(LN_2_EXCESS, n.mul_add(-LN_2, x));
    let twice_p = (r * r).mul_add(r.polynomial(COEFFICIENTS.map(|c| 2.0 * c)), r + r);

    let minus_head = half_scale.mul_add(-2.0 * HEAD, HEAD);
    let tail = half_scale.mul_add(2.0, minus_head) - 1.0;
    let result = half_scale.mul_add(twice_p, tail) - minus_head;

    // Zeros and subnormals give a zero of their own sign.
    let binade = input.binade();
    binade.eq(0.0).select(binade, result)
}
