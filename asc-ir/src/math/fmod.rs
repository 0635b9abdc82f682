//! The remainder of a truncating division. Exact, for any gap between the exponents.
//!
//! This is long division. Each trip scales the divisor by a power of two so that the quotient is an
//! integer that fits a significand, and one fused multiply-add then gives the remainder exactly. A
//! quotient below 2^22 (2^51 for `f64`) takes one trip, and the greatest takes 13 (42).

use super::arith::{Float, Machine, Num, Scalar, repeat_while};

pub use fmod as fmodf;

pub fn fmod<M: Machine, T: Float>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    let (dividend, divisor) = (x.abs(), y.abs());
    let defined = dividend.lt(T::of(f64::INFINITY)) & divisor.gt(T::of(0.0));
    let stride = T::of(1.0 / (1u64 << (T::FRACTION_BITS - 1)) as f64);
    let significand = significand(divisor);
    let [remainder] = repeat_while(
        [defined.select(dividend, T::of(f64::NAN))],
        |[rest]| rest.ge(divisor),
        |[rest]| {
            let scaled = (rest.binade() * significand * stride).at_least(divisor);
            let rest = (rest / scaled).trunc().mul_add(-scaled, rest);
            // The division may have rounded up to an integer.
            [rest + rest.lt(T::of(0.0)).or_zero(scaled)]
        },
    );
    remainder.with_sign_of(x)
}

/// A positive finite `x`, scaled by a power of two into [1, 2).
fn significand<M: Machine, T: Float>(x: Num<M, T>) -> Num<M, T> {
    let implicit_bit = 1u64 << T::FRACTION_BITS;
    let is_subnormal = x.lt(T::from_word(implicit_bit));
    let normal: Num<M, T> = is_subnormal.select(x * T::of(implicit_bit as f64), x);
    let fraction = normal.to_bits() & T::Bits::from_word(implicit_bit - 1);
    (fraction | x.constant(T::of(1.0)).to_bits()).bitcast()
}
