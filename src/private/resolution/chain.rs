//! The iterators, `Option`s and `Result`s whose methods kernels have, and where rivals can hide.

use std::iter::{Copied, Enumerate, Filter, Map, Rev, Skip, StepBy, Take, Zip};
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::slice::{Chunks, ChunksExact, ChunksExactMut, Iter, IterMut, Windows};

use super::receiver::family::*;
use super::receiver::{Concrete, Inert, Receiver, Steps};
use crate::private::call::Untyped;
use crate::private::{PrimitiveCall, Scalar};

/// An iterator of `core`'s that lowering knows.
pub trait Chain {}

/// What a `for` loop can run over.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot iterate over `{Self}`",
    label = "not a range, an array, a slice, or an iterator that starts at one"
)]
pub trait Iterable {}

#[inline]
pub fn iterable<T: Iterable>(items: T) -> T {
    items
}

macro_rules! chains {
    ($([$($generics:tt)*] $chain:ty),* $(,)?) => {$(
        impl<$($generics)*> Chain for $chain {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Iterable for $chain {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> PrimitiveCall for $chain {
            type Output = Self;
            type Kind = Scalar;
            type Untyped = Untyped;
            type Typed = Untyped;

            #[inline]
            fn output(self) -> Self {
                self
            }
        }
    )*};
}

chains! {
    [T] Range<T>, [T] RangeFrom<T>, [T] RangeInclusive<T>, [T] Iter<'_, T>, [T] IterMut<'_, T>,
    [T] Chunks<'_, T>, [T] ChunksExact<'_, T>, [T] ChunksExactMut<'_, T>, [T] Windows<'_, T>,
    [T] std::slice::ChunksMut<'_, T>, [T, const N: usize] std::array::IntoIter<T, N>,
    [I] Copied<I>, [I] Enumerate<I>, [I] Rev<I>, [I] Skip<I>, [I] StepBy<I>, [I] Take<I>,
    [I, F] Filter<I, F>, [I, F] Map<I, F>, [A, B] Zip<A, B>,
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Iterable for $sequence {}
        impl<T, $($generics)*> Receiver<IntoIter, Steps> for $sequence {}
    )*};
}

sequences!([] [T], [] &[T], [] &mut [T], [const N: usize] [T; N], [const N: usize] &[T; N], [const N: usize] &mut [T; N]);

// A trait's method that takes `self` is found first of all, so any rival would clash with it.
impl<I: Chain> Receiver<IntoIter, Steps> for I {}
impl<I: Chain> Receiver<Iterating, Steps> for I {}
impl<I: Chain> Receiver<Summing, Steps> for I {}
impl<I: Chain> Receiver<Mapping, Steps> for I {}
impl<I: Chain> Receiver<Searching, Steps<Inert, I>> for I {}
impl<S: Concrete> Receiver<Converting, Steps> for S {}
impl<T> Receiver<Converting, Steps> for [T] {}
impl<T> Receiver<Converting, Steps> for &[T] {}
impl<T> Receiver<Converting, Steps> for &mut [T] {}

/// Those that take `self` are found after each reference to it has been tried.
macro_rules! by_value {
    ($($family:ident [$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Receiver<$family, Steps> for $ty {}
        impl<$($generics)*> Receiver<$family, Steps<Inert, Self>> for &$ty {}
        impl<$($generics)*> Receiver<$family, Steps<Inert, Self>> for &mut $ty {}
        impl<'a, $($generics)*> Receiver<$family, Steps<Inert, Self, &'a $ty>> for &&'a $ty {}
    )*};
}

by_value! {
    Optional [T] Option<T>;
    Optional [T, E] Result<T, E>;
    Mapping [T] Option<T>;
    Mapping [T, E] Result<T, E>;
    Mapping [T, const N: usize] [T; N];
    Conditional [] bool;
}

macro_rules! tested {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Receiver<Testing, Steps<Inert, Inert, Self>> for $ty {}
        impl<$($generics)*> Receiver<Testing, Steps> for &$ty {}
        impl<$($generics)*> Receiver<Testing, Steps<Inert, Self, $ty>> for &mut $ty {}
        impl<$($generics)*> Receiver<Testing, Steps<Inert, Self>> for &&$ty {}
    )*};
}

tested!([T] Option<T>, [T, E] Result<T, E>);
