//! The kernel IR of asc-vf, with its lowering, passes, math and interpreter.
//!
//! This crate is an implementation detail of `asc-vf` and has no stable API.

mod builder;
pub mod eval;
mod ir;
pub mod launch;
pub mod math;

pub use builder::Builder;
pub use ir::*;
