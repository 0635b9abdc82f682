//! The OCP 8-bit floats. They are for storage, and have no arithmetic.

use std::cmp::Ordering;
use std::fmt;

use asc_ir::math::host;
use bytemuck::{Pod, Zeroable};

macro_rules! fp8_types {
    ($($(#[$doc:meta])* $name:ident, $from_f32:ident, $to_f32:ident, $rounding:literal;)*) => {$(
        $(#[$doc])*
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(u8);

        impl $name {
            /// The number with these bits.
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits)
            }

            /// Its bits.
            pub const fn to_bits(self) -> u8 {
                self.0
            }

            #[doc = $rounding]
            pub fn from_f32(x: f32) -> Self {
                Self(host::$from_f32(x))
            }

            /// Its exact value.
            pub fn to_f32(self) -> f32 {
                host::$to_f32(self.0)
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        fp8_types!(@format $name Debug Display);
    )*};
    (@format $name:ident $($format:ident)*) => {$(
        impl fmt::$format for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$format::fmt(&self.to_f32(), f)
            }
        }
    )*};
}

fp8_types! {
    /// Four exponent and three fraction bits, with NaN but no infinity. Its greatest value is 448.
    fp8_e4m3fn, fp8_e4m3fn_from_f32, fp8_e4m3fn_to_f32,
    "The nearest value, ties to even. Larger values saturate, and so does infinity.";
    /// Five exponent and two fraction bits, with infinity and NaN. Its greatest value is 57,344.
    fp8_e5m2, fp8_e5m2_from_f32, fp8_e5m2_to_f32,
    "The nearest value, ties to even. Larger finite values saturate, and infinity stays infinite.";
    /// A power of two from 2^-127 to 2^127, or NaN.
    fp8_e8m0, fp8_e8m0_from_f32, fp8_e8m0_to_f32,
    "The nearest value, ties up, saturating. Negatives give NaN, and either zero the least value.";
}
