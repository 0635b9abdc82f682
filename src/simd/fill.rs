//! Filling registers.

use asc_macros::library;

use super::{Mask, Vector};
use crate::types::Lane;

/// Writes `x` to the lanes of `v` that are on, and keeps the others.
#[library(Simd, simd::fill::merge)]
pub fn asc_duplicate_scalar_merge<T: Lane>(v: &mut Vector<T>, x: T, mask: Mask);
