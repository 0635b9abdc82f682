//! The float formats under test. Nothing here uses the conversions of asc-vf or of `half`.

use asc_vf::prelude::{Float, bf16, f16};

/// `f32`, `f16` or `bf16`.
pub trait Format: Float {
    /// Its name in Rust.
    const NAME: &str;
    /// The bits of the significand that are stored.
    const FRACTION_BITS: u32;
    /// Its size in bits.
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    /// The sign bit.
    const SIGN: u32 = 1 << (Self::BITS - 1);
    /// The exponent field of 1.
    const BIAS: u32 = (1 << (Self::BITS - Self::FRACTION_BITS - 2)) - 1;
    /// The last place of 1.
    const LAST_PLACE: f64 = power_of_two(-(Self::FRACTION_BITS as i32));
    /// The least normal value.
    const LEAST_NORMAL: f64 = power_of_two(1 - Self::BIAS as i32);
    /// The first power of two that is out of range.
    const OVERFLOW: f64 = power_of_two(1 + Self::BIAS as i32);

    /// The value with the low bits of `code`.
    fn from_code(code: u32) -> Self;
    /// Its bits.
    fn code(self) -> u32;
    /// Its exact value.
    fn widen(self) -> f64;

    /// Whether the two have the same bits, or are both NaN.
    #[inline(always)]
    fn is_same(self, other: Self) -> bool {
        self.code() == other.code() || (self.widen().is_nan() && other.widen().is_nan())
    }
}

/// `2^exponent`, which must be a normal `f64`.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

macro_rules! formats {
    ($($ty:ident, $fraction_bits:literal, |$code:ident| $to_f32:expr;)*) => {$(
        impl Format for $ty {
            const NAME: &str = stringify!($ty);
            const FRACTION_BITS: u32 = $fraction_bits;

            #[inline(always)]
            fn from_code(code: u32) -> Self {
                Self::from_bits(code as _)
            }

            #[inline(always)]
            fn code(self) -> u32 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                let $code = self.code();
                f32::from_bits($to_f32).into()
            }
        }
    )*};
}

formats! {
    f32, 23, |code| code;
    bf16, 7, |code| code << 16;
    f16, 10, |code| (code & 0x8000) << 16 | widen_f16_magnitude(code as i32 & 0x7fff);
}

#[inline(always)]
fn widen_f16_magnitude(code: i32) -> u32 {
    let subnormal = (code as f32 * power_of_two(-24) as f32).to_bits();
    let excess = if code < 0x7c00 { 127 - 15 } else { 255 - 31 };
    let normal = (code << 13) + (excess << 23);
    if code < 0x400 {
        subnormal
    } else {
        normal as u32
    }
}
