//! What annotated functions return in place of their results, and who may call them.

use std::marker::PhantomData;

use asc_ir::lower::Definition;
use asc_ir::tree::{self, Generic};

use super::kernel_type::type_of;
use super::{Description, KernelType, describe};

/// A kind of code.
pub trait Kind: 'static {
    const KIND: tree::Kind;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $($caller:ident)*;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Kind for $name {
            const KIND: tree::Kind = tree::Kind::$name;
        }

        $(
            #[diagnostic::do_not_recommend]
            impl CallableFrom<$caller> for $name {}
        )*
    )*};
}

kinds! {
    /// A `#[callee]`.
    Scalar: Scalar Simt Simd GlobalVector;
    /// A `#[simt_vf]` or `#[simt_callee]`.
    Simt: Simt;
    /// A `#[simd_vf]` or `#[simd_callee]`.
    Simd: Simd;
    /// A `#[global_vector]` kernel.
    GlobalVector: ;
    /// A library function that deals with the block's memory.
    Block: Simt GlobalVector;
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` function cannot be called from `{Caller}` code",
    label = "this is a `{Self}` function",
    note = "`Simt` functions are for `#[simt_vf]` and `#[simt_callee]`, `Simd` functions for \
            `#[simd_vf]` and `#[simd_callee]`, and `Block` functions for SIMT and \
            `#[global_vector]` code",
    note = "change the caller's attribute; or, if the function is your own and needs neither, mark \
            it `#[callee]`"
)]
pub trait CallableFrom<Caller> {}

/// Stands for one instance of an annotated function.
pub trait Body {
    type Kind: Kind;
    const NAME: &'static str;
    /// Its file and line.
    const POSITION: (&'static str, u32);

    fn describe(description: &mut Description);
}

/// Stands for one instance of a kernel.
pub trait Entry: Body + 'static {
    /// Its launch bound, as written.
    const MAX_THREADS: i128;
}

/// Stands for a library function.
pub trait Defined {
    const DEFINITION: Definition;
}

/// A call of a callee `B` of kind `K`. In a kernel it gives an `R`.
#[must_use = "a callee only runs when a kernel calls it"]
pub struct Call<R, K, B>(PhantomData<(R, K, B)>);

/// A call of a library function `D` of kind `K`, with generic arguments `G`. In a kernel it gives an
/// `R`.
#[must_use = "this function only runs when a kernel calls it"]
pub struct Builtin<R, K, D, G>(PhantomData<(R, K, D, G)>);

impl<R, K, B> Call<R, K, B> {
    pub const NEW: Self = Call(PhantomData);
}

impl<R, K, D, G> Builtin<R, K, D, G> {
    pub(crate) const NEW: Self = Builtin(PhantomData);
}

/// What a slot learns from a call.
pub trait Target {
    fn target() -> tree::Target;
}

impl<K, B: Body> Target for Call<(), K, B> {
    fn target() -> tree::Target {
        tree::Target::Callee(describe::<B>)
    }
}

impl<K: Kind, D: Defined, G: Generics> Target for Builtin<(), K, D, G> {
    fn target() -> tree::Target {
        tree::Target::Library {
            kind: K::KIND,
            definition: D::DEFINITION,
            generics: G::list(),
        }
    }
}

/// A call that gave a plain value, whose type follows from its arguments.
pub struct Untyped;

impl Target for Untyped {
    fn target() -> tree::Target {
        let (result, item) = (None, None);
        tree::Target::Primitive { result, item }
    }
}

/// A call that gave a plain `T`.
pub struct Typed<T>(PhantomData<T>);

impl<T: KernelType> Target for Typed<T> {
    fn target() -> tree::Target {
        let (result, item) = (Some(type_of::<T>()), None);
        tree::Target::Primitive { result, item }
    }
}

/// The result of a function that kernels can call.
#[diagnostic::on_unimplemented(
    message = "this function cannot be called from a kernel",
    label = "a plain Rust function",
    note = "if it is your own, mark it or its `impl` block `#[callee]`, `#[simt_callee]` or \
            `#[simd_callee]`",
    note = "a `#[global_vector]` kernel calls a vector function with `asc_vf_call!`"
)]
pub trait KernelCall {
    type Output;
    type Kind;
    type Target;
}

/// The result of a call by a name that `core` or `half` also has.
#[diagnostic::on_unimplemented(
    message = "this function cannot be called from a kernel",
    label = "a plain Rust function that returns `{Self}`",
    note = "if it is your own, mark it or its `impl` block `#[callee]`, `#[simt_callee]` or \
            `#[simd_callee]`"
)]
pub trait PrimitiveCall {
    type Output;
    type Kind;
    type Untyped;
    type Typed;
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> PrimitiveCall for T {
    type Output = T;
    type Kind = Scalar;
    type Untyped = Untyped;
    type Typed = Typed<T>;
}

// A target leaves out the result, whose lifetimes could not leave the checked body.
macro_rules! calls {
    ($($call:ident<$($rest:ident),*>)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R, K, $($rest),*> KernelCall for $call<R, K, $($rest),*> {
            type Output = R;
            type Kind = K;
            type Target = $call<(), K, $($rest),*>;
        }

        #[diagnostic::do_not_recommend]
        impl<R, K, $($rest),*> PrimitiveCall for $call<R, K, $($rest),*> {
            type Output = R;
            type Kind = K;
            type Untyped = $call<(), K, $($rest),*>;
            type Typed = $call<(), K, $($rest),*>;
        }
    )*};
}

calls!(Call<B> Builtin<D, G>);

pub struct TypeArgument<T>(PhantomData<T>);
pub struct ConstArgument<const N: u32>;

/// A list of generic arguments, as `(first, (second, ()))`.
pub trait Generics {
    fn list() -> Vec<Generic>;
}

impl Generics for () {
    fn list() -> Vec<Generic> {
        Vec::new()
    }
}

impl<T: KernelType, Rest: Generics> Generics for (TypeArgument<T>, Rest) {
    fn list() -> Vec<Generic> {
        [vec![Generic::Type(type_of::<T>())], Rest::list()].concat()
    }
}

impl<const N: u32, Rest: Generics> Generics for (ConstArgument<N>, Rest) {
    fn list() -> Vec<Generic> {
        [vec![Generic::Const(N)], Rest::list()].concat()
    }
}
