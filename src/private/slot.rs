//! Slots, which carry the types that rustc infers out of a checked body. Their methods pass values
//! through, so that the body can run.

use std::marker::PhantomData;

use asc_ir::MAX_THREADS;

use super::call::{Typed, Untyped};
use super::{CallableFrom, KernelCall, KernelType, PrimitiveCall};
use crate::types::Int;

/// Declared ahead of the checked body, constrained inside it, and read after it.
pub struct Slot<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Slot<T> {}

macro_rules! group {
    ($($ty:ident)*) => {
        /// The slots of a group, which share one variable.
        pub fn slots<$($ty: ?Sized),*>(_: Slot<($(Slot<$ty>,)*)>) -> ($(Slot<$ty>,)*) {
            ($(Slot::<$ty>::NEW,)*)
        }
    };
}

group!(A B C D E F G H I J K L);

pub(super) fn never_run() -> ! {
    unreachable!("this is only for rustc to check")
}

impl<T: ?Sized> Slot<T> {
    pub const NEW: Self = Slot(PhantomData);

    #[inline]
    pub fn beside(_: &T) -> Self {
        Slot::NEW
    }

    pub fn link_place(self, _: *const T) {}
}

impl<T> Slot<T> {
    pub fn of(_: T) -> Self {
        Slot::NEW
    }

    #[inline]
    pub fn mark(self, value: T) -> T {
        value
    }

    pub fn value(self) -> T {
        never_run()
    }

    pub fn link(self, _: T) {}

    #[inline]
    pub fn call<Caller, C>(self, call: C) -> C::Output
    where
        C: KernelCall<Target = T, Kind: CallableFrom<Caller>>,
    {
        call.output()
    }

    #[inline]
    pub fn primitive_call<Caller, C>(self, call: C) -> C::Output
    where
        C: PrimitiveCall<Untyped = T, Kind: CallableFrom<Caller>>,
    {
        call.output()
    }

    #[inline]
    pub fn typed_call<Caller, C>(self, call: C) -> C::Output
    where
        C: PrimitiveCall<Typed = T, Kind: CallableFrom<Caller>>,
    {
        call.output()
    }

    #[inline]
    pub fn inferred_call<Caller, C>(self, call: C) -> Pending<T, Caller, C> {
        Pending(call, PhantomData)
    }
}

/// The result of a call such as `x.into()`. It has a type already only if it is a callee's.
pub struct Pending<T, Caller, C>(C, PhantomData<(Slot<T>, Caller)>);

impl<Caller, C: KernelType> Pending<Typed<C>, Caller, C> {
    /// rustc picks this unless it knows that the bound fails.
    #[inline]
    pub fn resolved(self) -> C {
        self.0
    }
}

pub trait Resolved<T, Caller, C> {
    fn resolved(self) -> C::Output
    where
        C: PrimitiveCall<Typed = T, Kind: CallableFrom<Caller>>;
}

impl<T, Caller, C> Resolved<T, Caller, C> for Pending<T, Caller, C> {
    #[inline]
    fn resolved(self) -> C::Output
    where
        C: PrimitiveCall<Typed = T, Kind: CallableFrom<Caller>>,
    {
        self.0.output()
    }
}

impl Slot<Untyped> {
    #[must_use = "this returns the result, and does not change what it is called on"]
    pub fn result(self) -> bool {
        never_run()
    }
}

impl<T> Slot<Typed<T>> {
    #[must_use = "this returns the result, and does not change what it is called on"]
    pub fn result(self) -> bool {
        never_run()
    }

    #[inline]
    pub fn constructor<Caller, C: Same<T>>(self, value: C) -> C {
        value
    }
}

pub trait Same<T> {}

impl<T> Same<T> for T {}

/// The value, with a check beside it.
#[inline]
pub fn first<T>(value: T, _check: ()) -> T {
    value
}

/// The value, with a check ahead of it.
#[inline]
pub fn second<T>(_check: (), value: T) -> T {
    value
}

/// A reference to a constant expression, and another whose literals have become variables.
#[inline]
pub fn promoted<'a, T: ?Sized>(original: &'a T, _: &T) -> &'a T {
    original
}

/// The same for `&mut []`.
#[inline]
pub fn promoted_mut<'a, T: ?Sized>(original: &'a mut T, _: &mut T) -> &'a mut T {
    original
}

pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

/// Makes a `!` of the value that this slot has given, so that nothing after that was reached.
pub fn stop(_: Slot<<fn() -> ! as Returns>::Output>) {}

pub fn any<T>() -> T {
    never_run()
}

pub fn like<T>(_: &T) -> T {
    never_run()
}

/// Makes a place of a value.
pub fn place<'a, T>(_: T) -> &'a mut T {
    never_run()
}

/// Makes a value of a place.
#[inline]
pub fn temporary<T>(value: T) -> T {
    value
}

pub const fn integer<T: Int>(value: T) -> T {
    value
}

pub const fn is_launch_bound(threads: i128) -> bool {
    0 < threads && threads <= MAX_THREADS as i128
}
