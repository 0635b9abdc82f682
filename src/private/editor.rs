//! What the expansion for rust-analyzer names. None of it runs.

use super::{Builtin, Call, Index, KernelCall};

/// The result of a call, or an index.
pub struct Seen<T>(pub T);

impl<R, K, B> Seen<Call<R, K, B>> {
    pub fn result(self) -> R {
        self.0.output()
    }
}

impl<R, K, D, G> Seen<Builtin<R, K, D, G>> {
    pub fn result(self) -> R {
        self.0.output()
    }
}

impl<T: Index> Seen<T> {
    pub fn key(self) -> usize {
        self.0.position()
    }
}

/// What is picked for any other type.
pub trait Plain<T>: Sized {
    fn result(self) -> T;

    fn key(self) -> T {
        self.result()
    }
}

impl<T> Plain<T> for Seen<T> {
    fn result(self) -> T {
        self.0
    }
}
