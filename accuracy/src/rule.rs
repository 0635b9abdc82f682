//! What a function promises, and how its error is measured.

use crate::Format;
use crate::format::power_of_two;

/// How close a result must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// It is the exact result rounded to nearest, ties to even.
    Rounded,
    /// It is less than one unit in the last place from the exact result.
    OneUlp,
}

/// A function's bound, and its treatment of subnormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// How close a result must be.
    pub bound: Bound,
    /// Whether subnormal inputs and results become zeros.
    pub flush: bool,
}

/// Keeps the error of an estimate from lifting it into the next binade.
const ROUND_DOWN: f64 = 1.0 - power_of_two(-30);

#[inline(always)]
fn binade(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits())
}

#[inline(always)]
fn at_least(x: f64, least: f64) -> f64 {
    if x > least { x } else { least }
}

/// The last place of a `T` of this magnitude.
#[inline(always)]
fn last_place<T: Format>(magnitude: f64) -> f64 {
    at_least(binade(magnitude), T::LEAST_NORMAL) * T::LAST_PLACE
}

/// The quickest test, which most results pass: that the estimate is normal, and the error under
/// `limit`. The answer is the sign of the result, so that many can be joined in few instructions.
#[inline(always)]
pub(crate) fn slack<T: Format>(result: T, estimate: f64, limit: f64) -> i64 {
    let below = |a: f64, b: f64| a.to_bits().wrapping_sub(b.to_bits()) as i64;
    let binade = binade(estimate * ROUND_DOWN);
    let allowed = binade * (limit * T::LAST_PLACE);
    below((result.widen() - estimate).abs(), allowed) & below(T::LEAST_NORMAL / 2.0, binade)
}

/// Whether the two have the same bits, or are both NaN.
#[inline(always)]
pub(crate) fn same(a: f64, b: f64) -> bool {
    (a.to_bits() == b.to_bits()) | (a.is_nan() & b.is_nan())
}

impl Rule {
    /// The value that an argument counts as.
    #[inline(always)]
    pub fn input<T: Format>(self, x: T) -> f64 {
        let (x, least) = (x.widen(), if self.flush { T::LEAST_NORMAL } else { 0.0 });
        if x.abs() < least { 0f64.copysign(x) } else { x }
    }

    /// `exact`, or the infinity or zero that it rounds or is flushed to.
    #[inline(always)]
    pub(crate) fn saturate<T: Format>(self, exact: f64) -> f64 {
        let half_place = T::LEAST_NORMAL * T::LAST_PLACE / 2.0;
        let greatest_zero = match self.flush {
            true => (T::LEAST_NORMAL - half_place).next_down(),
            false => half_place,
        };
        let least_infinite = T::OVERFLOW * (1.0 - T::LAST_PLACE / 4.0);
        let size = exact.abs();
        let size = if size <= greatest_zero { 0.0 } else { size };
        let is_infinite = size >= least_infinite;
        (if is_infinite { f64::INFINITY } else { size }).copysign(exact)
    }

    /// The correctly rounded result, flushed if the rule says so.
    #[inline(always)]
    pub fn ideal<T: Format>(self, exact: f64) -> f64 {
        let size = self.saturate::<T>(exact).abs();
        // The last place of this is that of a `T`, so adding it does the rounding.
        let capped = if size < T::OVERFLOW {
            size
        } else {
            T::OVERFLOW
        };
        let shifter = last_place::<T>(capped) * power_of_two(52);
        (size + shifter - shifter).copysign(exact)
    }

    /// The error of `result` in units of the last place of `exact`, or infinity if the rule does not
    /// allow it at any distance.
    pub fn error<T: Format>(self, result: T, exact: f64) -> f64 {
        let result = result.widen();
        let is_flushed = self.flush && result.abs() < T::LEAST_NORMAL;
        let is_special = is_flushed || !result.is_finite() || exact == 0.0 || !exact.is_finite();
        let must_be_ideal = is_special || self.bound == Bound::Rounded;
        if must_be_ideal && !same(result, self.ideal::<T>(exact)) {
            f64::INFINITY
        } else if is_special {
            0.0
        } else if result.is_sign_negative() != exact.is_sign_negative() {
            f64::INFINITY
        } else {
            // An `f64` that is a power of two may have been rounded up from the binade below.
            (result - exact).abs() / last_place::<T>(exact.abs().next_down())
        }
    }

    /// A quick test for [`Bound::OneUlp`]: that the error is certainly under `limit`, given a
    /// saturated estimate of the exact result.
    #[inline(always)]
    pub(crate) fn is_near<T: Format>(self, result: T, estimate: f64, limit: f64) -> bool {
        // Below this, a result might be close and yet have the wrong sign, or need flushing.
        let least = T::LEAST_NORMAL * (2.0 * T::LAST_PLACE + f64::from(self.flush));
        let (result, size) = (result.widen(), estimate.abs() * ROUND_DOWN);
        let is_close = (result - estimate).abs() < last_place::<T>(size) * limit;
        (is_close & (size > least)) | same(result, estimate)
    }

    /// A quick test for [`Bound::Rounded`]: that the result is right, and within `limit`.
    #[inline(always)]
    pub(crate) fn is_rounded<T: Format>(self, result: T, exact: f64, limit: f64) -> bool {
        let result = result.widen();
        let is_far = (result - exact).abs() > last_place::<T>(exact.abs()) * limit;
        let is_measured = (result != 0.0) & (result.abs() < f64::INFINITY);
        same(result, self.ideal::<T>(exact)) & !(is_far & is_measured)
    }
}
