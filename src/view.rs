//! Views of a slice as another type.

use asc_macros::library;
use bytemuck::Pod;

use crate::private::KernelType;

/// The bytes of `slice` as elements of type `U`, the length rounded down.
///
/// If the slice's address does not suit `U`, the launch fails with `Misaligned`.
#[library(Scalar, |cx, call| view::reinterpret(cx, call, false))]
pub fn reinterpret<U: Pod + KernelType>(slice: &[impl Pod]) -> &[U];

/// As [`reinterpret`], for a mutable slice.
#[library(Scalar, |cx, call| view::reinterpret(cx, call, true))]
pub fn reinterpret_mut<U: Pod + KernelType>(slice: &mut [impl Pod]) -> &mut [U];
