//! Views of a slice as another type.

use asc_macros::library;
use bytemuck::Pod;

use crate::private::KernelType;

/// The bytes of `slice` as elements of type `U`, the length rounded down.
///
/// If the slice's address does not suit `U`, the launch fails with `Misaligned`.
#[library(Scalar, |cx, call| view::reinterpret(cx, call, false))]
pub fn reinterpret<U: Pod + KernelType>(slice: &[impl Pod]) -> &[U] {
    let bytes: &[u8] = bytemuck::cast_slice(slice);
    match whole::<U>(bytes) {
        0 => &[],
        len => bytemuck::cast_slice(&bytes[..len]),
    }
}

/// As [`reinterpret`], for a mutable slice.
#[library(Scalar, |cx, call| view::reinterpret(cx, call, true))]
pub fn reinterpret_mut<U: Pod + KernelType>(slice: &mut [impl Pod]) -> &mut [U] {
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(slice);
    match whole::<U>(bytes) {
        0 => &mut [],
        len => bytemuck::cast_slice_mut(&mut bytes[..len]),
    }
}

/// How many of these bytes make whole elements.
fn whole<U>(bytes: &[u8]) -> usize {
    bytes.len() - bytes.len() % size_of::<U>()
}
