//! Pairs of 16-bit floats.

use asc_macros::KernelType;
use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

macro_rules! pairs {
    ($($name:ident of $half:ident;)*) => {$(
        #[doc = concat!("Two `", stringify!($half), "`s.")]
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, KernelType, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            /// The first, at the lower address.
            pub x: $half,
            /// The second.
            pub y: $half,
        }

        impl $name {
            /// The pair of `x` and `y`.
            pub const fn new(x: $half, y: $half) -> Self {
                Self { x, y }
            }
        }
    )*};
}

pairs! {
    f16x2 of f16;
    bf16x2 of bf16;
}
