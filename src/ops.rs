//! Bounds for the operators of generic code.
//!
//! Each has the name and parameters of a trait of [`core::ops`], and implies it. It holds for
//! numbers, and for a type whose `impl` of that trait is marked `#[callee]`.
//!
//! ```
//! use asc_vf::ops;
//! use asc_vf::prelude::*;
//!
//! #[callee]
//! fn square<T: ops::Mul<Output = T> + Copy>(x: T) -> T {
//!     x * x
//! }
//!
//! assert_eq!(square(1.5).value(), 2.25);
//! ```

use core::ops as plain;

use crate::private::{Indexable, IndexableMut, twin};

macro_rules! bounds {
    ($($name:ident $(<$right:ident>)? $symbol:literal)*) => {$(
        #[doc = concat!("`", $symbol, "`, as kernels have it.")]
        #[diagnostic::on_unimplemented(
            message = "kernels do not have this operator for `{Self}`",
            label = "not a number, nor a type with a `#[callee] impl` of it",
            note = "add `#[callee]` to the operator's `impl`",
            note = "for a type parameter, use the bound in `asc_vf::ops` in place of `core`'s"
        )]
        pub trait $name $(<$right = Self>)?: plain::$name $(<$right>)? + twin::$name $(<$right>)? {}

        #[diagnostic::do_not_recommend]
        impl<T: twin::$name $(<$right>)?, $($right)?> $name $(<$right>)? for T {}
    )*};
}

bounds! {
    Add<Rhs> "+" Sub<Rhs> "-" Mul<Rhs> "*" Div<Rhs> "/" Rem<Rhs> "%"
    BitAnd<Rhs> "&" BitOr<Rhs> "|" BitXor<Rhs> "^" Shl<Rhs> "<<" Shr<Rhs> ">>"
    AddAssign<Rhs> "+=" SubAssign<Rhs> "-=" MulAssign<Rhs> "*=" DivAssign<Rhs> "/="
    RemAssign<Rhs> "%=" BitAndAssign<Rhs> "&=" BitOrAssign<Rhs> "|=" BitXorAssign<Rhs> "^="
    ShlAssign<Rhs> "<<=" ShrAssign<Rhs> ">>=" Neg "-x" Not "!x"
}

/// `a[i]`, as kernels have it. It holds for arrays and slices.
pub trait Index<Idx>:
    plain::Index<Idx> + Indexable<Idx, Key = Idx, Element = <Self as plain::Index<Idx>>::Output>
{
}

impl<T: ?Sized, Idx> Index<Idx> for T where
    T: plain::Index<Idx> + Indexable<Idx, Key = Idx, Element = <T as plain::Index<Idx>>::Output>
{
}

/// `a[i]` as something to change, as kernels have it. It holds for arrays and slices.
pub trait IndexMut<Idx>: Index<Idx> + plain::IndexMut<Idx> + IndexableMut<Idx> {}

impl<T: Index<Idx> + plain::IndexMut<Idx> + IndexableMut<Idx> + ?Sized, Idx> IndexMut<Idx> for T {}
