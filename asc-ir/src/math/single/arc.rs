//! The inverse trigonometric functions, in `f64`.
//!
//! Each is the direction of a point: a polynomial gives the arctangent of the lesser coordinate over
//! the greater, and reflections take that to the point's octant.

use std::f64::consts::{FRAC_PI_2, PI};

use super::Subnormals;
use crate::math::arith::{F32, F64, Machine};

/// `atan(t) / t` in powers of `t^2`, from `scripts/fit.py wide_atan`.
const ATAN: [f64; 11] = [
    1.0,
    -0.33333326899632587,
    0.19999671126309046,
    -0.14279833097866448,
    0.110582239922276,
    -0.08811092560268549,
    0.0674159988315985,
    -0.04468998084211717,
    0.022539900572725497,
    -0.007317972402378203,
    0.0011137919448810135,
];
/// Stands for infinity, and its reciprocal for zero, where a quotient of two would be a NaN.
const VAST: f64 = 1e100;

pub fn asin<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    let sine = subnormals.magnitude(x).cast();
    with_sign(acute(sine, other_leg(sine)), x)
}

/// A subnormal has the arccosine of zero, so one function serves both rules.
pub fn acos<M: Machine>(x: F32<M>, _: Subnormals) -> F32<M> {
    let cosine = x.abs().cast();
    reflect(acute(other_leg(cosine), cosine), x).cast()
}

pub fn atan<M: Machine>(x: F32<M>, subnormals: Subnormals) -> F32<M> {
    with_sign(acute(subnormals.magnitude(x).cast(), x.constant(1.0)), x)
}

pub fn atan2<M: Machine>(y: F32<M>, x: F32<M>, subnormals: Subnormals) -> F32<M> {
    let [rise, run] = [y, x].map(|v| subnormals.magnitude(v).cast::<f64>().at_most(VAST));
    let angle = reflect(acute(rise, run.at_least(1.0 / VAST)), x);
    subnormals.apply_to_magnitude(angle.cast()).with_sign_of(y)
}

/// The direction of `(run, rise)`, neither of which is negative.
fn acute<M: Machine>(rise: F64<M>, run: F64<M>) -> F64<M> {
    let is_steep = rise.gt(run);
    let t = is_steep.select::<f64>(run, rise) / is_steep.select::<f64>(rise, run);
    let angle = t * (t * t).polynomial(ATAN);
    is_steep.select(FRAC_PI_2 - angle, angle)
}

/// `pi - angle` if the sign bit of `x` is set, else `angle`.
fn reflect<M: Machine>(angle: F64<M>, x: F32<M>) -> F64<M> {
    x.bitcast::<i32>().lt(0).select(PI - angle, angle)
}

/// `sqrt(1 - leg^2)`.
fn other_leg<M: Machine>(leg: F64<M>) -> F64<M> {
    leg.mul_add(-leg, 1.0).sqrt()
}

fn with_sign<M: Machine>(angle: F64<M>, x: F32<M>) -> F32<M> {
    angle.cast::<f32>().with_sign_of(x)
}
