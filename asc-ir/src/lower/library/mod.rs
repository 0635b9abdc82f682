//! The definitions of the functions that `asc-vf` offers to kernels.
//!
//! To add one, write a [`Definition`] in the module for its topic, and its signature in `asc-vf`:
//!
//! ```text
//! /// The thread's position in its block.
//! #[library(Simt, position::thread_idx)]
//! pub fn thread_idx() -> Dim3;
//! ```
//!
//! The kind is `Scalar` (every kernel), `Simt`, `Simd` or `Block` (SIMT and `global_vector`). The
//! definition is any constant expression that sees this module, so `|cx, call| ..` can pass on more.
//! For methods, also put a bare `#[library]` on the `impl` block; `self` is then argument 0.
//!
//! A forged tree can pass arguments of any type. So a definition takes them through accessors that
//! check, and derives every address from the type and length of a [`Slice`].

pub mod atomic;
pub mod barrier;
pub mod group;
pub mod math;
pub mod position;
pub mod shared;
pub mod simd;
pub mod tile;
pub mod tile_fold;
pub mod view;

use super::{Generic, Lowered, Lowering, Num, Place, Slice, Val, entry, malformed};
use crate::Value;
use crate::types::{Scalar, Type};

/// Appends the code of a call, and gives its result.
pub type Definition = fn(&mut Lowering, &Call) -> Lowered<Val>;

/// The arguments of a call. They have not been coerced, so a slice may be a reference to an array.
pub struct Call<'a> {
    arguments: &'a [Val],
    generics: &'a [Generic],
}

impl<'a> Call<'a> {
    /// A call with these arguments, for one definition to use another.
    pub fn new(arguments: &'a [Val], generics: &'a [Generic]) -> Self {
        Call {
            arguments,
            generics,
        }
    }

    /// The argument at this position.
    pub fn argument(&self, at: usize) -> Lowered<&'a Val> {
        entry(self.arguments, at)
    }

    /// An argument that is a number or `bool`.
    pub fn num(&self, at: usize) -> Lowered<Num> {
        self.argument(at)?.as_num()
    }

    /// An argument of type `ty`.
    pub fn scalar(&self, at: usize, ty: Scalar) -> Lowered<Value> {
        self.argument(at)?.as_scalar(ty)
    }

    /// The elements of an argument that is a slice.
    pub fn slice(&self, cx: &mut Lowering, at: usize) -> Lowered<Slice> {
        cx.elements(Place::of(self.argument(at)?.clone()))
    }

    /// What an argument of type `&T` or `&mut T` refers to, where `T` is not a reference itself.
    pub fn place(&self, cx: &mut Lowering, at: usize) -> Lowered<Place> {
        let target = cx.target(self.argument(at)?)?;
        cx.innermost(target)
    }

    /// The named generic argument at this position, which is a type.
    pub fn generic_type(&self, at: usize) -> Lowered<&'a Type> {
        match entry(self.generics, at)? {
            Generic::Type(ty) => Ok(ty),
            Generic::Const(_) => malformed("a constant in place of a type"),
        }
    }

    /// The named generic argument at this position, which is a scalar type.
    pub fn generic_scalar(&self, at: usize) -> Lowered<Scalar> {
        match self.generic_type(at)? {
            Type::Scalar(scalar) => Ok(*scalar),
            ty => malformed(format_args!("`{ty}` in place of a scalar type")),
        }
    }

    /// The named generic argument at this position, which is a constant.
    pub fn generic_const(&self, at: usize) -> Lowered<u32> {
        match entry(self.generics, at)? {
            Generic::Const(value) => Ok(*value),
            Generic::Type(_) => malformed("a type in place of a constant"),
        }
    }
}
