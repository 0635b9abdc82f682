//! Slots, which carry the types that rustc infers out of a checked body, and the identity functions
//! whose bounds refuse what kernels do not support. The checked body never runs.

use std::marker::PhantomData;

use asc_ir::MAX_THREADS;
use asc_ir::types::Type;

use super::call::{Typed, Untyped};
use super::{CallableFrom, KernelCall, PrimitiveCall};
use crate::types::Int;

/// Declared ahead of the checked body, constrained inside it, and read after it.
///
/// It is covariant, so the body may use it at a shorter lifetime than the code around it does.
pub struct Slot<T>(PhantomData<T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

macro_rules! group {
    ($($ty:ident)*) => {
        /// The slots of a group, which share one variable.
        pub fn slots<$($ty),*>(_: Slot<($($ty,)*)>) -> ($(Slot<$ty>,)*) {
            ($(Slot::<$ty>::NEW,)*)
        }
    };
}

group!(A B C D E F G H I J K L);

pub(super) fn never_run() -> ! {
    panic!("a kernel's body only runs through a launch")
}

impl<T> Slot<T> {
    pub const NEW: Self = Slot(PhantomData);

    pub fn mark(self, value: T) -> T {
        value
    }

    /// The same slot, at the span of this call.
    pub fn again(self) -> Self {
        self
    }

    pub fn value(self) -> T {
        never_run()
    }

    pub fn link(self, _: T) {}

    pub fn index(self, _: T) -> usize
    where
        T: Index,
    {
        never_run()
    }

    pub fn call<Caller, C>(self, _: C) -> C::Output
    where
        C: KernelCall<Target = T, Kind: CallableFrom<Caller>>,
    {
        never_run()
    }

    pub fn primitive_call<Caller, C>(self, _: C) -> C::Output
    where
        C: PrimitiveCall<Untyped = T, Kind: CallableFrom<Caller>>,
    {
        never_run()
    }

    pub fn typed_call<Caller, C>(self, _: C) -> C::Output
    where
        C: PrimitiveCall<Typed = T, Kind: CallableFrom<Caller>>,
    {
        never_run()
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

    /// A call such as `x.into()`, whose result is inferred from how it is used.
    pub fn conversion<Caller, C: Same<T>>(self, _: C) -> C {
        never_run()
    }
}

pub trait Same<T> {}

impl<T> Same<T> for T {}

impl Slot<usize> {
    /// Where the body left an integer's type open, choosing this method makes it `usize`.
    pub fn default_to_usize(self) {}
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot index with `{Self}`",
    label = "expected an integer"
)]
pub trait Index {}

/// The value, with a check beside it.
pub fn first<T>(value: T, _check: ()) -> T {
    value
}

/// The value, with a check ahead of it.
pub fn second<T>(_check: (), value: T) -> T {
    value
}

/// A reference to a constant expression, which lives as long as the kernel runs.
pub fn promoted<'a, T: ?Sized>(_: &T) -> &'a T {
    never_run()
}

/// The same for `&mut []`.
pub fn promoted_mut<'a, T: ?Sized>(_: &mut T) -> &'a mut T {
    never_run()
}

pub fn any<T>() -> T {
    never_run()
}

/// Makes a place of a value.
pub fn place<'a, T>(_: T) -> &'a mut T {
    never_run()
}

/// Makes a value of a place.
pub fn temporary<T>(value: T) -> T {
    value
}

pub const fn integer<T: Int>(value: T) -> T {
    value
}

pub const fn is_launch_bound(threads: i128) -> bool {
    0 < threads && threads <= MAX_THREADS as i128
}

/// The type of a kernel's parameter, unless it cannot be one.
pub struct ParameterType(pub(super) Option<Type>);

/// Methods that ask whether a type has a trait. Called on `&Slot<T>`, the one for `Slot<T>` wins if
/// its bound holds, and the one for `&Slot<T>` otherwise.
pub mod fallbacks {
    pub use super::questions::{
        Comparable as _, Incomparable as _, IsParameter as _, IsPrimitive as _, NotParameter as _,
        NotPrimitive as _, Otherwise as _, Unbound as _,
    };
    pub use crate::private::resolution::unsettled::Settled as _;
}

mod questions {
    use super::super::arguments::Parameter;
    use super::super::kernel_type::type_of;
    use super::{ParameterType, Slot};
    use crate::private::resolution::receiver::{NoBound, Through};

    pub trait Otherwise: Sized {
        fn default_to_usize(self) {}
        fn deref_answer(self) {}
        fn result(self) {}
    }

    impl<T> Otherwise for Slot<T> {}

    /// Loses to the method of `Int` or `Float`, where that is in scope or a bound.
    pub trait Unbound {
        fn __bound(&self) -> Through<NoBound> {
            Through::NEW
        }
    }

    impl<T> Unbound for T {}

    /// A scalar that is built into Rust.
    pub trait Primitive {}

    macro_rules! primitives {
        ($($ty:ty)*) => { $(impl Primitive for $ty {})* };
    }

    primitives!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);

    macro_rules! question {
        ($yes:ident, $no:ident, $name:ident -> $answer:ty, if $bound:path { $a:expr } else { $b:expr }) => {
            pub trait $yes<T> {
                fn $name(&self) -> $answer;
            }

            impl<T: $bound> $yes<T> for Slot<T> {
                fn $name(&self) -> $answer {
                    $a
                }
            }

            pub trait $no<T> {
                fn $name(&self) -> $answer {
                    $b
                }
            }

            impl<T> $no<T> for &Slot<T> {}
        };
    }

    question!(IsPrimitive, NotPrimitive, is_primitive -> bool, if Primitive { true } else { false });
    question! {
        IsParameter, NotParameter, parameter_type -> ParameterType,
        if Parameter { ParameterType(Some(type_of::<T>())) } else { ParameterType(None) }
    }
    question! {
        Comparable, Incomparable, equality -> Option<fn(&T, &T) -> [bool; 2]>,
        if PartialEq { Some(|a, b| [a == b, a != b]) } else { None }
    }
}
