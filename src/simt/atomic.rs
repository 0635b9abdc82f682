//! Atomic operations, on global and shared memory. All are acquire-release.

use asc_macros::library;

use crate::types::{Addend, Atomic};

/// Adds `value` to `cell`, and returns what it held. Integers wrap.
///
/// It takes 32- and 64-bit integers, and `f16`, `bf16`, `f32` and `f64`.
#[library(Simt, atomic::add)]
pub fn asc_atomic_add<T: Addend>(cell: &mut T, value: T) -> T;

/// Subtracts `value` from `cell`, wrapping, and returns what it held.
#[library(Simt, atomic::sub)]
pub fn asc_atomic_sub<T: Atomic>(cell: &mut T, value: T) -> T;

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident $op:ident)*) => {$(
        $(#[$doc])*
        #[library(Simt, |cx, call| atomic::update(cx, call, atomic::AtomicOp::$op))]
        pub fn $name<T: Atomic>(cell: &mut T, value: T) -> T;
    )*};
}

updates! {
    /// Leaves the lesser of `cell` and `value` in `cell`, and returns what it held.
    asc_atomic_min Min
    /// Leaves the greater of `cell` and `value` in `cell`, and returns what it held.
    asc_atomic_max Max
    /// Does `*cell &= value`, and returns what `cell` held.
    asc_atomic_and And
    /// Does `*cell |= value`, and returns what `cell` held.
    asc_atomic_or Or
    /// Does `*cell ^= value`, and returns what `cell` held.
    asc_atomic_xor Xor
    /// Writes `value` to `cell`, and returns what it held.
    asc_atomic_exch Exchange
}

/// Writes `new` to `cell` if it holds `expected`, and either way returns what it held.
#[library(Simt, atomic::compare_and_swap)]
pub fn asc_atomic_cas<T: Atomic>(cell: &mut T, expected: T, new: T) -> T;

/// Reads `cell`, which other threads may be changing with atomics. It writes nothing.
#[library(Simt, atomic::load)]
pub fn asc_atomic_load<T: Atomic>(cell: &T) -> T;

/// Writes `value` to `cell`, which other threads may be using with atomics.
#[library(Simt, atomic::store)]
pub fn asc_atomic_store<T: Atomic>(cell: &mut T, value: T);
