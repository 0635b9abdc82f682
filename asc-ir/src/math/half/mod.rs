//! The functions of `f16` and `bf16` that are not plain operators. Each is correctly rounded.
//!
//! A result is that of the `f32` function, rounded again. An error under 1 ULP can only change that
//! where the `f32` is next to a tie, so there a cold branch does the work again in `f64`. Most
//! functions of `bf16` do not need it, as the tests show by trying every input.

mod half_type;

use std::cell::RefCell;
use std::f64::consts::{LOG2_10, LOG2_E, LOG10_2};

pub use half_type::HalfType;

use super::arith::{Emit, F32, F64, Host, Machine, U16};
use super::narrow::shorten;
use super::{single, wide};
use crate::{Builder, Value};

/// A function of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `e^x`, keeping the subnormal results of `f16`. All the others flush.
    ExpKeepingF16,
    /// `e^x`.
    Exp,
    /// `2^x`.
    Exp2,
    /// `10^x`.
    Exp10,
    /// `ln x`.
    Log,
    /// `log2 x`.
    Log2,
    /// `log10 x`.
    Log10,
    /// The square root.
    Sqrt,
    /// `1 / sqrt x`.
    Rsqrt,
    /// `tanh x`.
    Tanh,
}

impl Unary {
    /// Appends the function of `x` to a kernel.
    pub fn emit(self, builder: &mut Builder, format: HalfType, x: Value) -> Value {
        self.apply(format, Emit(&RefCell::new(builder)).input(x))
            .raw()
    }

    /// The function of the number with these bits.
    #[inline]
    pub fn host(self, format: HalfType, x: u16) -> u16 {
        self.apply(format, Host.number(x)).get()
    }

    #[inline(always)]
    fn apply<M: Machine>(self, format: HalfType, x: U16<M>) -> U16<M> {
        use Unary::{Exp, Exp2, Exp10, ExpKeepingF16, Sqrt};

        let x = match self {
            // The result is 1 for zero and for every subnormal.
            ExpKeepingF16 | Exp | Exp2 | Exp10 => format.widen(x),
            _ => format.widen_flushed(x),
        };
        let estimate = self.single(x);
        let meets_ties = match format {
            HalfType::F16 => self != Sqrt,
            HalfType::Bf16 => self == Exp10,
        };
        let result = if meets_ties {
            let [below, above] = [-1.0, 1.0].map(|side| 1.0 + side * f32::EPSILON);
            let [below, above] = [below, above].map(|factor| format.narrow(estimate * factor));
            below.unless(below.ne(above), || {
                format.narrow(shorten(self.double(x.cast())))
            })
        } else {
            format.narrow(estimate)
        };
        match self {
            ExpKeepingF16 if format == HalfType::F16 => result,
            ExpKeepingF16 | Exp | Exp2 | Exp10 => format.flush(result),
            // These are never subnormal, given an argument that is not.
            _ => result,
        }
    }

    #[inline(always)]
    fn single<M: Machine>(self, x: F32<M>) -> F32<M> {
        match self {
            Unary::ExpKeepingF16 | Unary::Exp => single::expf(x),
            Unary::Exp2 => single::exp2f(x),
            Unary::Exp10 => single::exp10f(x),
            Unary::Log => single::logf(x),
            Unary::Log2 => single::log2f(x),
            Unary::Log10 => single::log10f(x),
            Unary::Sqrt => x.sqrt(),
            Unary::Rsqrt => 1.0 / x.sqrt(),
            Unary::Tanh => single::tanhf(x),
        }
    }

    /// The function, where its result is finite and not zero.
    fn double<M: Machine>(self, x: F64<M>) -> F64<M> {
        match self {
            Unary::ExpKeepingF16 | Unary::Exp => wide::exp2(x * LOG2_E),
            Unary::Exp2 => wide::exp2(x),
            Unary::Exp10 => wide::exp2(x * LOG2_10),
            Unary::Log => wide::log2_of_normal(x) * (1.0 / LOG2_E),
            Unary::Log2 => wide::log2_of_normal(x),
            Unary::Log10 => wide::log2_of_normal(x) * LOG10_2,
            Unary::Sqrt => x.sqrt(),
            Unary::Rsqrt => 1.0 / x.sqrt(),
            Unary::Tanh => {
                let excess = wide::exp_m1(x + x);
                excess / (excess + 2.0)
            }
        }
    }
}

/// Appends `x / y`, which flushes subnormals, to a kernel.
pub fn emit_divide(builder: &mut Builder, format: HalfType, x: Value, y: Value) -> Value {
    let builder = RefCell::new(builder);
    divide(format, Emit(&builder).input(x), Emit(&builder).input(y)).raw()
}

/// `x / y` for the numbers with these bits. It flushes subnormals.
#[inline]
pub fn host_divide(format: HalfType, x: u16, y: u16) -> u16 {
    divide(format, Host.number(x), Host.number(y)).get()
}

/// An `f32` has over twice the bits of either format, so rounding its quotient again is harmless.
#[inline(always)]
fn divide<M: Machine>(format: HalfType, x: U16<M>, y: U16<M>) -> U16<M> {
    format.flush(format.narrow(format.widen_flushed(x) / format.widen_flushed(y)))
}
