//! Loads and stores.

use asc_macros::library;

use super::bounds::Indexed;
use super::{Mask, Vector};
use crate::types::{Element, Lane};

/// Loads `v` from the start of `src`. Lanes past the slice's end are zero.
///
/// `src` must start a multiple of 32 bytes from the start of its launch argument or shared block,
/// or the launch fails with `Misaligned`.
#[library(Simd, simd::access::load_aligned)]
pub fn asc_loadalign<T: Lane>(v: &mut Vector<T>, src: &[T]);

/// The register at the start of `src`, which may start anywhere. Lanes past its end are zero.
#[library(Simd, simd::access::load)]
pub fn asc_load<T: Lane>(src: &[T]) -> Vector<T>;

/// The first element of `src` in every lane, or zero if it is empty.
#[library(Simd, simd::access::load_broadcast)]
pub fn asc_load_brc<T: Lane>(src: &[T]) -> Vector<T>;

/// One element of `src` for each lane of `U`, converted. Lanes past its end are zero.
#[library(Simd, simd::access::load)]
pub fn asc_load_convert<U: Lane>(src: &[impl Element]) -> Vector<U>;

/// [`asc_load`], after which `src` starts `step` elements later, or is empty if it has fewer.
#[library(Simd, simd::access::load_and_advance)]
pub fn asc_load_postupdate<T: Lane>(src: &mut &[T], step: u32) -> Vector<T>;

/// `src[index]` for each lane that is on. An active index past the end is `OutOfBounds`.
///
/// The indices are `u16` for 16-bit data, and `u32` for 32-bit data.
#[library(Simd, simd::indexed::gather)]
pub fn asc_gather<T: Indexed>(src: &[T], indices: Vector<T::Index>, mask: Mask) -> Vector<T>;

/// [`asc_store`], where `dst` must be aligned as for [`asc_loadalign`].
#[library(Simd, simd::access::store_aligned)]
pub fn asc_storealign<T: Lane>(dst: &mut [T], v: Vector<T>, mask: Mask);

/// Stores the lanes of `v` that are on to the start of `dst`, and leaves the rest untouched.
///
/// `dst` may start anywhere. An active lane past its end is `OutOfBounds`.
#[library(Simd, simd::access::store)]
pub fn asc_store<T: Lane>(dst: &mut [T], v: Vector<T>, mask: Mask);

/// Stores lane 0 of `v` to `dst[0]`.
#[library(Simd, simd::access::store_first)]
pub fn asc_store_1st<T: Lane>(dst: &mut [T], v: Vector<T>);

/// [`asc_store`] of lane `i`, converted, to element `i`. The mask is read at the type of `v`.
#[library(Simd, simd::access::store)]
pub fn asc_store_convert<U: Element, T: Lane>(dst: &mut [U], v: Vector<T>, mask: Mask);

/// [`asc_store`], after which `dst` starts `step` elements later, or is empty if it has fewer.
#[library(Simd, simd::access::store_and_advance)]
pub fn asc_store_postupdate<T: Lane>(dst: &mut &mut [T], v: Vector<T>, step: u32, mask: Mask);

/// Stores each lane that is on to `dst[index]`. Of lanes with one index, the highest wins.
///
/// The indices are as for [`asc_gather`]. An active one past the end is `OutOfBounds`.
#[library(Simd, simd::indexed::scatter)]
pub fn asc_scatter<T: Indexed>(dst: &mut [T], v: Vector<T>, indices: Vector<T::Index>, mask: Mask);
