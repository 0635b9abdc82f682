//! Hand-built programs, run on each back end and compared with plain Rust.

mod access;
mod builder;
mod code;
mod control;
mod matrix;
mod operations;

use super::Backend;

/// Those whose code can run here are run, and the others only compile.
const BACKENDS: [Backend; 3] = [Backend::Host, Backend::Baseline, Backend::Aarch64];
