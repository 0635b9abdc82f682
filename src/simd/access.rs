//! Loads and stores.

use asc_macros::library;

use super::{Mask, Vector};
use crate::types::Lane;

/// Loads `v` from the start of `src`. Lanes past the slice's end are zero.
///
/// `src` must start a multiple of 32 bytes from the start of its launch argument or shared block,
/// or the launch fails with `Misaligned`.
#[library(Simd, simd::access::load_aligned)]
pub fn asc_loadalign<T: Lane>(v: &mut Vector<T>, src: &[T]);

/// Stores the lanes of `v` that are on to the start of `dst`, and leaves the rest untouched.
///
/// `dst` must be aligned as for [`asc_loadalign`]. An active lane past its end is `OutOfBounds`.
#[library(Simd, simd::access::store_aligned)]
pub fn asc_storealign<T: Lane>(dst: &mut [T], v: Vector<T>, mask: Mask);
