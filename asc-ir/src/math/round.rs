//! Rounding to the nearest integer, ties away from zero. Exact.

use super::arith::{Float, Machine, Num};

pub use round as roundf;

pub fn round<M: Machine, T: Float>(x: Num<M, T>) -> Num<M, T> {
    // Adding a full half would carry the float just below 0.5 up to 1. With that float as the
    // addend, a tie still rounds up to the next integer.
    let almost_half = T::from_word(T::of(0.5).to_word() - 1);
    (x + x.constant(almost_half).with_sign_of(x)).trunc()
}
