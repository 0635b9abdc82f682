//! Comparing lanes, and choosing between them.

use asc_ir::tree::Operator;
use asc_macros::library;

use super::{Mask, Vector};
use crate::types::Lane;

macro_rules! comparisons {
    ($($name:ident $scalar:ident $op:ident $symbol:literal;)*) => {$(
        #[doc = concat!("The lanes that are on in `mask`, and in which `a ", $symbol, " b`.")]
        #[library(Simd, |cx, call| simd::arithmetic::compare(cx, call, Operator::$op))]
        pub fn $name<T: Lane>(a: Vector<T>, b: Vector<T>, mask: Mask) -> Mask;

        #[doc = concat!("[`", stringify!($name), "`] with one `b` for all lanes.")]
        #[library(Simd, |cx, call| simd::arithmetic::compare(cx, call, Operator::$op))]
        pub fn $scalar<T: Lane>(a: Vector<T>, b: T, mask: Mask) -> Mask;
    )*};
}

comparisons! {
    asc_eq asc_eq_scalar Eq "==";
    asc_ne asc_ne_scalar Ne "!=";
    asc_lt asc_lt_scalar Lt "<";
    asc_le asc_le_scalar Le "<=";
    asc_gt asc_gt_scalar Gt ">";
    asc_ge asc_ge_scalar Ge ">=";
}

/// `if_on` in the lanes that are on, and `if_off` in the others.
#[library(Simd, simd::arithmetic::select)]
pub fn asc_select<T: Lane>(if_on: Vector<T>, if_off: Vector<T>, mask: Mask) -> Vector<T>;
