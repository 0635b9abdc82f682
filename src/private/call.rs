//! What annotated functions return in place of their results, and who may call them.

use std::marker::PhantomData;

use asc_ir::lower::{self, Definition, Generic};
use asc_ir::types::Type;

use super::kernel_type::type_of;
use super::{Body, KernelType, Marker, Outcome, describe};

/// A kind of code.
pub trait Kind: 'static {
    const KIND: lower::Kind;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Kind for $name {
            const KIND: lower::Kind = lower::Kind::$name;
        }
    )*};
}

kinds! {
    /// A `#[callee]`.
    Scalar
    /// A `#[simt_vf]` or `#[simt_callee]`.
    Simt
    /// A `#[simd_vf]` or `#[simd_callee]`.
    Simd
    /// A `#[global_vector]` kernel.
    GlobalVector
    /// A library function that deals with the block's memory.
    Block
}

/// Each kind asks for a trait of its caller, so that each has its own message.
pub trait CallableFrom<Caller> {}

impl<Caller> CallableFrom<Caller> for Scalar {}
impl<Caller: SimtCode> CallableFrom<Caller> for Simt {}
impl<Caller: SimdCode> CallableFrom<Caller> for Simd {}
impl<Caller: BlockCode> CallableFrom<Caller> for Block {}

#[diagnostic::on_unimplemented(
    message = "this function can only be called from SIMT code",
    label = "needs a `#[simt_vf]` or `#[simt_callee]` around it",
    note = "a function of your own with only scalar code and math can be a `#[callee]`, which \
            every kernel may call"
)]
pub trait SimtCode {}

#[diagnostic::on_unimplemented(
    message = "this function can only be called from SIMD code",
    label = "needs a `#[simd_vf]` or `#[simd_callee]` around it",
    note = "a function of your own with only scalar code and math can be a `#[callee]`, which \
            every kernel may call"
)]
pub trait SimdCode {}

#[diagnostic::on_unimplemented(
    message = "this function can only be called from SIMT code or a `#[global_vector]` kernel",
    label = "needs a `#[simt_vf]`, `#[simt_callee]` or `#[global_vector]` around it"
)]
pub trait BlockCode {}

#[diagnostic::do_not_recommend]
impl SimtCode for Simt {}
#[diagnostic::do_not_recommend]
impl SimdCode for Simd {}
#[diagnostic::do_not_recommend]
impl BlockCode for Simt {}
#[diagnostic::do_not_recommend]
impl BlockCode for GlobalVector {}

/// Stands for a library function.
pub trait Defined {
    const DEFINITION: Definition;
}

/// A call of a callee `B` of kind `K`. In a kernel it is an `R`, and on the host it holds one.
pub struct Call<R, K, B>(R, PhantomData<fn() -> (K, B)>);

/// A call of a library function `D` of kind `K`, with generic arguments `G`. In a kernel it is an
/// `R`. On the host it holds one, or else the name of a function that only runs in kernels.
#[must_use = "this function only runs when a kernel or a callee calls it"]
pub struct Builtin<R, K, D, G>(Result<R, &'static str>, PhantomData<(K, D, G)>);

impl<R, K, B> Call<R, K, B> {
    /// The result of a `#[callee]` that the host has called.
    #[inline]
    pub fn value(self) -> R {
        self.0
    }
}

impl<R, K, F: FnOnce(Option<A>) -> Outcome<R, K>, A> Call<R, K, Marker<F, A>> {
    #[inline]
    pub fn run(arguments: A, _describe: F, run: impl FnOnce(Option<A>) -> Outcome<R, K>) -> Self {
        Call(run(Some(arguments)).value(), PhantomData)
    }

    pub fn refuse(_: A, _describe: F, name: &str) -> Self {
        panic!("`{name}` only runs in a kernel; of the callees, the host can call a `#[callee]`")
    }
}

impl<R, K, D, G> Builtin<R, K, D, G> {
    #[inline]
    pub(crate) fn of(result: R) -> Self {
        Builtin(Ok(result), PhantomData)
    }

    pub(crate) fn absent(name: &'static str) -> Self {
        Builtin(Err(name), PhantomData)
    }

    #[inline]
    fn value(self) -> R {
        self.0
            .unwrap_or_else(|name| panic!("`{name}` has no value on the host, only in a kernel"))
    }
}

/// What a slot learns from a call.
pub trait Target {
    fn target() -> lower::Target;

    /// The name of the type of a plain result.
    fn result_name() -> &'static str {
        ""
    }
}

impl<K, B: Body> Target for Call<(), K, B> {
    fn target() -> lower::Target {
        lower::Target::Callee(describe::<B>)
    }
}

impl<K: Kind, D: Defined, G: Generics> Target for Builtin<(), K, D, G> {
    fn target() -> lower::Target {
        lower::Target::Library {
            kind: K::KIND,
            definition: D::DEFINITION,
            generics: G::list(),
        }
    }
}

fn primitive(result: Option<Type>) -> lower::Target {
    lower::Target::Primitive { result, item: None }
}

/// A call that gave a plain value, whose type follows from its arguments.
pub struct Untyped;

impl Target for Untyped {
    fn target() -> lower::Target {
        primitive(None)
    }
}

/// A call that gave a plain `T`.
pub struct Typed<T>(PhantomData<T>);

impl<T: KernelType> Target for Typed<T> {
    fn target() -> lower::Target {
        primitive(Some(type_of::<T>()))
    }

    fn result_name() -> &'static str {
        std::any::type_name::<T>()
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

    fn output(self) -> Self::Output;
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

    fn output(self) -> Self::Output;
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> PrimitiveCall for T {
    type Output = T;
    type Kind = Scalar;
    type Untyped = Untyped;
    type Typed = Typed<T>;

    #[inline]
    fn output(self) -> T {
        self
    }
}

// A target leaves out the result, whose lifetimes could not leave the checked body.
macro_rules! calls {
    ($($call:ident<$($rest:ident),*>)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R, K, $($rest),*> KernelCall for $call<R, K, $($rest),*> {
            type Output = R;
            type Kind = K;
            type Target = $call<(), K, $($rest),*>;

            #[inline]
            fn output(self) -> R {
                self.value()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<R, K, $($rest),*> PrimitiveCall for $call<R, K, $($rest),*> {
            type Output = R;
            type Kind = K;
            type Untyped = $call<(), K, $($rest),*>;
            type Typed = $call<(), K, $($rest),*>;

            #[inline]
            fn output(self) -> R {
                self.value()
            }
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
