//! Hand-built programs, run on each back end and compared with plain Rust.

mod access;
mod builder;
mod code;
mod control;
mod matrix;
mod operations;
mod optional;
mod wide;

use super::Backend;

/// Those whose code can run here are run, and the others only compile.
fn backends() -> impl Iterator<Item = Backend> + Clone {
    let wide = Backend::Avx2.is_available().then_some(Backend::Avx2);
    [Backend::Host, Backend::Baseline, Backend::Aarch64]
        .into_iter()
        .chain(wide)
}
