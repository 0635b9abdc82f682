//! An angle in `f64`, as a whole number of quarter turns and a fraction of one.
//!
//! Radians are multiplied by `2 / pi` in two parts. For a huge angle, a table gives that factor
//! without the leading bits that would add only whole turns (Payne and Hanek's method).

use crate::math::arith::{F32, F64, Machine, Operand, U64};
use crate::math::wide::SHIFTER;

/// `2 / pi` for each 16 exponents from 1 up, from `scripts/reduction.py`.
const HEADS: [f64; 8] = [
    0.6366197723675814,
    0.6366197723675814,
    0.003807272367581343,
    2.568255326690366e-08,
    2.418782397124712e-13,
    2.276010073078396e-18,
    3.254380609134673e-23,
    2.6500404813346476e-27,
];
/// What each of `HEADS` leaves.
const TAILS: [f64; 8] = [
    -3.935735335036497e-17,
    -3.935735335036497e-17,
    1.0760572810738749e-19,
    -5.434184107743751e-25,
    2.471138875912043e-29,
    1.668286766860824e-34,
    2.5184173833409495e-39,
    1.1588713353428143e-43,
];
/// Below this many radians, the factor is the whole of `2 / pi`.
pub const HUGE: f32 = (1u64 << 33) as f32;

/// `sin(r pi / 2) / r` in powers of `r^2`, from `scripts/fit.py wide_sin`.
const SIN: [f64; 4] = [
    1.5707963216255658,
    -0.6459634525033128,
    0.07967993146772742,
    -0.00460133765271525,
];
/// `cos(r pi / 2)` in powers of `r^2`, from `scripts/fit.py wide_cos`.
const COS: [f64; 5] = [
    1.0,
    -1.2337005424730134,
    0.25366922249470286,
    -0.020860138078943283,
    0.0009037038290082064,
];

/// The angle of `whole + fraction` quarter turns. An infinite one has a NaN for its fraction.
#[derive(Clone, Copy)]
pub struct Angle<M: Machine> {
    /// Only the low two bits count.
    whole: U64<M>,
    /// From -1/2 to 1/2, or barely beyond.
    fraction: F64<M>,
}

impl<M: Machine> Angle<M> {
    /// `x` radians, for any `x` that is not negative.
    pub fn from_radians(x: F32<M>) -> Self {
        let row = (x.to_bits() >> 27).max(8) - 8;
        Self::from_product(x.cast(), row.lookup(&HEADS), row.lookup(&TAILS))
    }

    /// `x` radians, for `x` below [`HUGE`].
    pub fn from_moderate_radians(x: F32<M>) -> Self {
        Self::from_product(x.cast(), HEADS[0], TAILS[0])
    }

    /// `x` half turns, for any `x` that is not negative.
    pub fn from_half_turns(x: F32<M>) -> Self {
        // Every number this great is even.
        let x: F32<M> = x.ge(2.0 / f32::EPSILON).select(x - x.trunc(), x);
        Self::from_exact_product(x.cast(), 2.0)
    }

    fn from_product(x: F64<M>, head: impl Operand<M, f64>, tail: impl Operand<M, f64>) -> Self {
        let Self { whole, fraction } = Self::from_exact_product(x, head);
        let fraction = x.mul_add(tail, fraction);
        Self { whole, fraction }
    }

    fn from_exact_product(x: F64<M>, factor: impl Operand<M, f64>) -> Self {
        let sum = x.mul_add(factor, SHIFTER);
        Self {
            whole: sum.to_bits(),
            fraction: x.mul_add(factor, SHIFTER - sum),
        }
    }

    pub fn sin(self) -> F64<M> {
        let (sin, cos) = self.of_fraction();
        let value: F64<M> = (self.whole & 1).eq(0).select(sin, cos);
        (value.to_bits() ^ ((self.whole & 2) << 62)).bitcast()
    }

    pub fn cos(self) -> F64<M> {
        let whole = self.whole + 1;
        Self { whole, ..self }.sin()
    }

    pub fn tan(self) -> F64<M> {
        let (sin, cos) = self.of_fraction();
        let is_even = (self.whole & 1).eq(0);
        is_even.select::<f64>(sin, -cos) / is_even.select::<f64>(cos, sin)
    }

    /// The sine and cosine of the fraction.
    fn of_fraction(self) -> (F64<M>, F64<M>) {
        let square = self.fraction * self.fraction;
        (
            self.fraction * square.polynomial(SIN),
            square.polynomial(COS),
        )
    }
}
