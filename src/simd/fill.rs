//! Filling registers.

use asc_macros::library;

use super::bounds::with_arithmetic;
use super::{Mask, Vector};
use crate::types::Lane;

/// Writes `x` to the lanes of `v` that are on, and keeps the others.
#[library(Simd, simd::fill::merge)]
pub fn asc_duplicate_scalar_merge<T: Lane>(v: &mut Vector<T>, x: T, mask: Mask);

/// `x` in the lanes that are on.
#[library(Simd, simd::fill::duplicate)]
pub fn asc_duplicate_scalar<T: Lane>(x: T, mask: Mask) -> Vector<T>;

/// Lane 0 of `v`, whether it is on or not, in the lanes that are on.
#[library(Simd, simd::across::duplicate)]
pub fn asc_duplicate<T: Lane>(v: Vector<T>, mask: Mask) -> Vector<T>;

/// `start + i` in lane `i`.
#[library(Simd, |cx, call| simd::fill::arange(cx, with_arithmetic(call)?))]
pub fn asc_arange<T: Lane>(start: T) -> Vector<T>;
