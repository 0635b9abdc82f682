//! Compiles the kernel IR of asc-vf to host SIMD.
//!
//! This crate is an implementation detail of `asc-vf` and has no stable API.

mod backend;
mod lanes;
