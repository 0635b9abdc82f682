//! The sine and cosine, in plain `f32`.
//!
//! With `|x| = n pi / 2 + r`, the result is the sine or the cosine of `r`, with a sign, according to
//! `n`. The rounding error of `r` is carried into both. A great `x` takes a cold branch, in `f64`.

use std::f32::consts::FRAC_2_PI;

use super::Subnormals;
use super::angle::Angle;
use super::bits::{SHIFTER, flip_sign};
use crate::math::arith::{F32, Machine, U32};

/// `pi / 2` in parts, from `scripts/reduction.py`. The middle one is short, so that its product with
/// `n` is exact.
const HALF_PI: [f32; 3] = [1.5707964, -4.3713953e-08, 2.563344e-12];
/// The greatest `|x|` for which those parts are precise enough.
const LIMIT: f32 = 32768.0;

/// `(sin r - r) / r^3` in powers of `r^2`: all but the first of `scripts/fit.py sin`.
const SIN: [f32; 3] = [-0.16666654, 0.008332106, -0.00019507883];
/// `(cos r - 1 + r^2 / 2) / r^4` likewise: all but the first two of `scripts/fit.py cos`.
const COS: [f32; 3] = [0.041666646, -0.0013887307, 2.443187e-05];

pub fn sin<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    let magnitude = subnormals.magnitude(x);
    let (value, sign) = shifted_sine(magnitude, 0.0);
    flip_sign(value, sign ^ x.to_bits()).unless(magnitude.gt(LIMIT), || {
        flip_sign(Angle::from_radians(magnitude).sin().cast(), x.to_bits())
    })
}

/// A subnormal has the cosine of zero, so one function serves both rules.
pub fn cos<M: Machine>(x: F32<M>, _: Subnormals) -> F32<M> {
    let magnitude = x.abs();
    let (value, sign) = shifted_sine(magnitude, 1.0);
    flip_sign(value, sign).unless(magnitude.gt(LIMIT), || {
        Angle::from_radians(magnitude).cos().cast()
    })
}

/// `sin(x + quarters pi / 2)`, as a value and a word whose top bit says to negate it.
#[inline(always)]
fn shifted_sine<M: Machine>(x: F32<M>, quarters: f32) -> (F32<M>, U32<M>) {
    let sum = x.mul_add(FRAC_2_PI, SHIFTER + quarters);
    let n = sum - (SHIFTER + quarters);
    let rough = n.mul_add(-HALF_PI[0], x);
    let r = n.mul_add(-HALF_PI[1], rough);
    // What `r` has in excess of the exact remainder.
    let excess = n.mul_add(HALF_PI[2], n.mul_add(HALF_PI[1], r - rough));

    let square = r * r;
    let cube = square * r;
    let cos_tail = cube.mul_add(square.polynomial(COS), excess);
    let cos = r.mul_add(r.mul_add(-0.5, cos_tail), 1.0);
    let sin = r - excess.mul_add(cos, cube * square.polynomial(SIN.map(|c| -c)));
    let quadrant = sum.to_bits();
    ((quadrant & 1).eq(0).select(sin, cos), quadrant << 30)
}
