//! What `asc_vf_call!` expands to, on the host and in a `global_vector` kernel.

use std::marker::PhantomData;

use asc_ir::lower;
use asc_runtime::{Dim3, Error};

use super::{Body, Simd, Simt, Slot, Target, describe};
use crate::Bound;

#[diagnostic::on_unimplemented(
    message = "only a `#[simt_vf]` function is called with a `dim3`",
    label = "this is another kind of kernel",
    note = "call a `#[simd_vf]` as `asc_vf_call!(function, args..)`, and launch a \
            `#[global_vector]` kernel from the host as `kernel(args..).launch(grid)`"
)]
pub trait HasShape {}

#[diagnostic::do_not_recommend]
impl HasShape for Simt {}

#[diagnostic::on_unimplemented(
    message = "only a `#[simd_vf]` function is called without a `dim3`",
    label = "this is another kind of kernel",
    note = "call a `#[simt_vf]` as `asc_vf_call!(function, dim3(threads), args..)`, and launch a \
            `#[global_vector]` kernel from the host as `kernel(args..).launch(grid)`"
)]
pub trait HasNoShape {}

#[diagnostic::do_not_recommend]
impl HasNoShape for Simd {}

/// `asc_vf_call!` of a SIMT function, on the host.
pub fn call_simt<K: HasShape, B, A>(block: Dim3, bound: Bound<K, B, A>) -> Result<(), Error> {
    bound.run(1, block)
}

/// `asc_vf_call!` of a SIMD function, on the host.
pub fn call_simd<K: HasNoShape, B, A>(bound: Bound<K, B, A>) -> Result<(), Error> {
    bound.run(1, 1)
}

/// A vector function that `asc_vf_call!` names.
pub struct Launched<B>(PhantomData<B>);

impl<B: Body> Target for Launched<B> {
    fn target() -> lower::Target {
        lower::Target::VectorFunction(describe::<B>)
    }
}

impl<B> Slot<Launched<B>> {
    pub fn simt<K: HasShape, A>(self, _: Dim3, _: Bound<K, B, A>) {}
    pub fn simd<K: HasNoShape, A>(self, _: Bound<K, B, A>) {}
}
