//! Hand-built programs, run on each back end and compared with plain Rust.

mod access;
mod builder;
mod code;
mod control;
mod matrix;
mod operations;
mod optional;
mod skip;
mod wide;

use std::cell::Cell;

use super::{Backend, CompileError};

thread_local! {
    static REFUSING: Cell<Option<Backend>> = const { Cell::new(None) };
}

/// Runs `work` while `backend` fails on all that this thread gives it. No small program makes it.
pub fn refusing<T>(backend: Backend, work: impl FnOnce() -> T) -> T {
    REFUSING.set(Some(backend));
    let result = work();
    REFUSING.set(None);
    result
}

pub fn check_not_refused(backend: Backend) -> Result<(), CompileError> {
    match REFUSING.get() == Some(backend) {
        true => Err(CompileError::Codegen("refused".into())),
        false => Ok(()),
    }
}

/// Those whose code can run here are run, and the others only compile.
fn backends() -> impl Iterator<Item = Backend> + Clone {
    let wide = Backend::Avx2.is_available().then_some(Backend::Avx2);
    [Backend::Host, Backend::Baseline, Backend::Aarch64]
        .into_iter()
        .chain(wide)
}
