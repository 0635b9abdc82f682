//! Bounds that refuse the user's own orderings, range indices and `Deref`.

use std::ops::Deref;

use crate::private::slot::never_run;
use crate::private::{Description, Implementation, Slot};

/// A type whose `==` is built in.
pub trait Equatable {}

/// A type whose other operators are built in too.
pub trait Operand: Equatable {}

#[diagnostic::on_unimplemented(
    message = "kernels have no `<`, `<=`, `>` or `>=` for `{Self}`",
    label = "not a number or `bool`, nor an array or tuple of them",
    note = "a kernel cannot call an `impl PartialOrd`; compare the parts, or write a method in a \
            `#[callee]` `impl` block"
)]
pub trait Ordered<R: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<L: Operand + ?Sized, R: Operand + ?Sized> Ordered<R> for L {}

impl Description {
    pub fn ordering<L: Ordered<R> + ?Sized, R: ?Sized>(&mut self, _: Slot<L>, _: Slot<R>) {
        self.operator(Implementation::BUILT_IN);
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot index `{Whole}` with a range",
    label = "not an array or a slice",
    note = "index a field, or write a method in a `#[callee]` `impl` block"
)]
pub trait PartOf<Whole: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<Part: ?Sized, Whole: Sequence + ?Sized> PartOf<Whole> for Part {}

pub trait Sequence {}

impl<T> Sequence for [T] {}
impl<T, const N: usize> Sequence for [T; N] {}
impl<S: Sequence + ?Sized> Sequence for &S {}
impl<S: Sequence + ?Sized> Sequence for &mut S {}
// A `Vec` is refused where it enters the kernel, and needs no error at each use.
impl<T> Sequence for Vec<T> {}

/// These are methods because rustc then blames a `_` among their generic arguments.
pub struct Check;

impl Check {
    /// The bound is on the part, which has no type where rustc has an error of its own.
    pub fn index<W: ?Sized, Part: PartOf<W> + ?Sized>(self, _: *const W, _: *const Part) {}

    pub fn no_deref<Answer: NoDeref>(self, _: Answer) {}

    pub fn no_drop<Answer: NoDrop>(self, _: Answer) {}
}

// Rust derefs unseen, at fields, methods and arguments, so the derive refuses the whole type.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use a type that implements `Deref`",
    label = "this type does",
    note = "remove the `impl Deref`, and name the inner field"
)]
pub trait NoDeref {}

#[diagnostic::do_not_recommend]
impl NoDeref for () {}

pub struct ImplementsDeref;

impl<T: Deref> Slot<T> {
    /// Where the bound holds, this wins over the fallback that returns `()`.
    pub fn deref_answer(self) -> ImplementsDeref {
        never_run()
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot use a type that implements `Drop`",
    label = "this type does",
    note = "a kernel would not call it; remove the `impl Drop`"
)]
pub trait NoDrop {}

#[diagnostic::do_not_recommend]
impl NoDrop for () {}

pub struct ImplementsDrop;

#[expect(drop_bounds, reason = "it asks for that very impl")]
impl<T: Drop> Slot<T> {
    pub fn drop_answer(self) -> ImplementsDrop {
        never_run()
    }
}
