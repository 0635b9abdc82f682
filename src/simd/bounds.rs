//! Which types of lane each function is for. Generic code gets these from the public bounds.

use std::ops::Neg;

use crate::types::{Half, Lane, Number};

/// A number that can be negative.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a signed integer, `f16`, `bf16` or `f32`",
    note = "only those have a negation and an absolute value"
)]
pub trait Signed {}

#[diagnostic::do_not_recommend]
impl<T: Number + Neg> Signed for T {}

/// A lane of 16 or 32 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be gathered or scattered",
    note = "16-bit data takes a `Vector<u16>` of indices, and 32-bit data a `Vector<u32>`"
)]
pub trait Indexed: Lane {
    /// The unsigned integer of the same size.
    type Index: Lane;
}

#[diagnostic::do_not_recommend]
impl<T: Half> Indexed for T {
    type Index = u16;
}

macro_rules! indexed {
    ($($ty:ident by $index:ident,)*) => {$(
        impl Indexed for $ty {
            type Index = $index;
        }
    )*};
}

indexed!(i16 by u16, u16 by u16, i32 by u32, u32 by u32, f32 by u32,);
