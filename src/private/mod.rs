//! What the macros' output refers to. None of it is public API.
//!
//! Safe code can still reach all of it, so nothing here trusts its caller: the IR's own types never
//! cross this boundary, and what a launch relies on comes from traits that cannot be named outside.

mod arguments;
mod call;
mod describe;
mod kernel_type;
mod resolution;
mod slot;
mod vf_call;

pub use asc_ir::lower::library::tile::is_size as is_tile_size;
pub use asc_macros::launch_bounds;

pub use crate::bound::Bound;
pub use crate::simd::address::of_width;
pub use arguments::ByValue;
pub(crate) use arguments::{Arguments, Words};
pub use call::{
    Block, Body, Builtin, Call, ConstArgument, Entry, GlobalVector, Scalar, Simd, Simt,
    TypeArgument,
};
pub(crate) use call::{CallableFrom, Defined, KernelCall, Kind, PrimitiveCall, Target};
pub use describe::Description;
pub use kernel_type::{KernelType, Visited, Visitor};
pub use resolution::operator::{Check, Equatable, Operand};
pub(crate) use resolution::receiver::{FloatBound, IntBound, Through};
pub use resolution::receiver::{family, probes};
pub use slot::{
    Index, Slot, any, fallbacks, first, integer, is_launch_bound, place, promoted, promoted_mut,
    second, slots, temporary,
};
pub use vf_call::{call_simd, call_simt};

/// The macros that kernels know.
pub mod macros {
    pub use std::{
        assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne, matches,
        panic, println, unreachable,
    };

    pub use asc_macros::asc_vf_call;
}

pub(crate) use describe::describe;
