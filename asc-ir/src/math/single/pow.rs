//! `x^y`, as `2^(y log2 |x|)` in `f64`.
//!
//! Unless `x` is positive and normal and `y` is finite, a cold branch gives that its sign, or puts a
//! special value in its place.

use super::Subnormals;
use super::bits::{flip_sign, is_outside};
use crate::math::arith::{F32, Machine};
use crate::math::wide;

pub fn pow<M: Machine>(x: F32<M>, y: F32<M>, subnormals: Subnormals) -> F32<M> {
    let exponent = wide::log2_of_normal(x.abs().cast()) * y.cast::<f64>();
    let power = subnormals.apply_to_magnitude(wide::exp2(exponent).cast());
    let is_rare = is_outside(x, f32::MIN_POSITIVE, f32::INFINITY) | !y.abs().lt(f32::INFINITY);
    power.unless(is_rare, || {
        mend(power, subnormals.apply(x), subnormals.apply(y))
    })
}

/// `x^y`, given a `power` that is `|x|^y` wherever the formula has a value.
fn mend<M: Machine>(power: F32<M>, x: F32<M>, y: F32<M>) -> F32<M> {
    let base = x.abs();
    let is_ordinary = base.gt(0.0) & base.lt(f32::INFINITY);
    // Any other base is its own power, or the reciprocal of it.
    let extreme: F32<M> = y.lt(0.0).select(1.0 / base, base);
    let magnitude = is_ordinary.select(power, extreme);

    let is_whole = y.trunc().eq(y);
    let half = y * 0.5;
    let is_odd = is_whole & half.trunc().ne(half) & y.abs().ge(1.0);
    let signed = flip_sign(magnitude, is_odd.or_zero(x.to_bits()));

    let is_undefined = y.is_nan() | (is_ordinary & x.lt(0.0) & !is_whole);
    let is_one = y.eq(0.0) | x.eq(1.0) | (base.eq(1.0) & y.abs().eq(f32::INFINITY));
    is_one.select(1.0, is_undefined.select::<f32>(f32::NAN, signed))
}
