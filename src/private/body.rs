//! The one copy of a function's body, which either runs or describes itself.
//!
//! The macros put it in a *holder*: `fn holder<const RUN: bool>(Option<Arguments>) -> Outcome`.

use std::any::type_name;
use std::marker::PhantomData;

use asc_ir::lower;

use super::Description;

/// What a holder of kind `K` gives.
pub struct Outcome<R, K>(Result<R, Box<Description>>, PhantomData<K>);

/// Runs a body on the host.
#[inline]
pub fn run<A, R, K>(arguments: Option<A>, body: impl FnOnce(A) -> R) -> Outcome<R, K> {
    Outcome(
        Ok(body(arguments.expect("a body runs on arguments"))),
        PhantomData,
    )
}

impl Description {
    pub fn finish<R, K>(self) -> Outcome<R, K> {
        Outcome(Err(Box::new(self)), PhantomData)
    }
}

impl<R, K> Outcome<R, K> {
    #[inline]
    pub fn value(self) -> R {
        self.0.unwrap_or_else(|_| panic!("the body was to run"))
    }

    pub(super) fn description(self) -> Description {
        *self.0.err().expect("the body was to be described")
    }
}

/// Stands for one instance of an annotated function.
pub trait Body {
    fn describe() -> Description;
}

pub(crate) fn describe<B: Body>() -> lower::Description {
    B::describe().into_inner()
}

/// The [`Body`] of the holder `F`. A function's own type repeats no generics, and can name `Self`.
pub struct Marker<F, A>(PhantomData<fn() -> (F, A)>);

/// The arguments are there to settle the holder's generics.
#[inline]
pub fn marker<F: FnOnce(Option<A>) -> O, A, O>(_: Option<A>, _: F) -> Marker<F, A> {
    Marker(PhantomData)
}

impl<F: FnOnce(Option<A>) -> Outcome<R, K> + Copy, A, R, K> Body for Marker<F, A> {
    fn describe() -> Description {
        let is_function_item = size_of::<F>() == 0 && !type_name::<F>().ends_with('}');
        assert!(is_function_item, "a holder is a function, not a closure");
        // SAFETY: a function item has one value, which is made of no bytes.
        let holder: F = unsafe { std::mem::zeroed() };
        holder(None).description()
    }
}
