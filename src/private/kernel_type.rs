//! Describes Rust types, and their values, to lowering.

use std::marker::PhantomData;
use std::sync::Arc;

use asc_ir::lower::Constant;
use asc_ir::types::{Enum, Field, Type};
use asc_runtime::Dim3;

use super::{ByValue, Equatable, Operand};

/// A type that kernels can use. Derive it for a `Copy` struct or a field-less enum.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use the type `{Self}`",
    label = "not a kernel type",
    note = "kernels have scalars, tuples, arrays, slices and references",
    note = "for a `Copy` struct or field-less enum of your own, add `#[derive(KernelType)]`",
    note = "for a type parameter, add a bound such as `Element`, `Int` or `Float`"
)]
pub trait KernelType: Sized {
    #[doc(hidden)]
    fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self>;
}

#[derive(Default)]
struct State {
    leaves: Vec<u64>,
    /// Whether tuples are to keep the host's layout.
    on_host: bool,
    /// The structs that are being described, outermost first.
    open: Vec<&'static str>,
}

/// Asks for the type `T`, and for the scalars of a value if it has one.
pub struct Visitor<'a, T> {
    value: Option<&'a T>,
    state: &'a mut State,
}

/// The answer to a [`Visitor`]. Its parameter keeps one type from answering for another.
pub struct Visited<T>(Type, PhantomData<T>);

pub(crate) fn type_of<T: KernelType>() -> Type {
    State::default().visit::<T>(None)
}

pub(crate) fn type_on_host<T: KernelType>() -> Type {
    let mut state = State {
        on_host: true,
        ..State::default()
    };
    state.visit::<T>(None)
}

pub(crate) fn constant<T: KernelType>(value: &T) -> Constant {
    let mut state = State::default();
    let (ty, leaves) = (state.visit(Some(value)), state.leaves);
    Constant { ty, leaves }
}

impl State {
    fn visit<T: KernelType>(&mut self, value: Option<&T>) -> Type {
        T::__visit(Visitor { value, state: self }).0
    }

    /// Gives the type of one element.
    fn visit_all<T: KernelType>(&mut self, values: Option<&[T]>) -> Arc<Type> {
        for value in values.unwrap_or_default() {
            self.visit(Some(value));
        }
        Arc::new(self.visit::<T>(None))
    }
}

impl<'a, T> Visitor<'a, T> {
    pub(crate) fn leaf<const N: usize>(
        self,
        ty: Type,
        words: impl Fn(&T) -> [u64; N],
    ) -> Visited<T> {
        self.state
            .leaves
            .extend(self.value.into_iter().flat_map(words));
        Visited(ty, PhantomData)
    }

    pub fn structure(self, name: &'static str) -> Fields<'a, T> {
        let path = std::any::type_name::<T>();
        let is_cyclic = self.state.open.contains(&path);
        self.state.open.push(path);
        Fields {
            visitor: self,
            name,
            fields: Vec::new(),
            is_cyclic,
        }
    }

    /// `equality` is the enum's `==` and `!=`, if it has them.
    pub fn enumeration(
        self,
        name: &'static str,
        variants: &[(&'static str, T)],
        discriminant: fn(T) -> i128,
        equality: Option<fn(&T, &T) -> [bool; 2]>,
    ) -> Visited<T>
    where
        T: Copy,
    {
        let is_plain = |compare: fn(&T, &T) -> [bool; 2]| {
            let all = || variants.iter();
            all().all(|a| all().all(|b| compare(&a.1, &b.1) == [a.0 == b.0, a.0 != b.0]))
        };
        let data = Enum {
            name,
            variants: variants.iter().map(|v| (v.0, discriminant(v.1))).collect(),
            size: size_of::<T>() as u64,
            has_plain_equality: equality.is_some_and(is_plain),
        };
        self.leaf(Type::Enum(Arc::new(data)), |&x| [discriminant(x) as u64])
    }
}

/// A struct that is being described.
pub struct Fields<'a, T> {
    visitor: Visitor<'a, T>,
    name: &'static str,
    fields: Vec<Field>,
    /// A struct that refers to itself has no fields the second time, so kernels cannot follow it.
    is_cyclic: bool,
}

impl<T> Fields<'_, T> {
    pub fn field<F: KernelType>(self, name: &str, offset: usize, get: fn(&T) -> F) -> Self {
        let value = self.visitor.value.map(get);
        self.borrowed(name, offset, value.as_ref())
    }

    fn borrowed<F: KernelType>(mut self, name: &str, offset: usize, value: Option<&F>) -> Self {
        if !self.is_cyclic {
            self.fields.push(Field {
                name: name.into(),
                ty: self.visitor.state.visit(value),
                offset: offset as u64,
            });
        }
        self
    }

    pub fn finish(self) -> Visited<T> {
        self.visitor.state.open.pop();
        let ty = match self.name {
            "" if !self.visitor.state.on_host => Type::tuple(self.fields.into_iter().map(|f| f.ty)),
            name => Type::structure(name, self.fields, size_of::<T>() as u64),
        };
        Visited(ty, PhantomData)
    }
}

impl<T: KernelType, const N: usize> KernelType for [T; N] {
    fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
        let element = visitor.state.visit_all(visitor.value.map(|all| &all[..]));
        Visited(Type::Array(element, N as u64), PhantomData)
    }
}

impl<T: ByValue, const N: usize> ByValue for [T; N] {}
impl<T: Equatable, const N: usize> Equatable for [T; N] {}
impl<T: Operand, const N: usize> Operand for [T; N] {}

macro_rules! references {
    ($($mutable:literal: [$($qualifier:tt)*])*) => {$(
        impl<T: KernelType> KernelType for &$($qualifier)* T {
            fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
                let target = visitor.state.visit(visitor.value.map(|target| &**target));
                Visited(Type::reference($mutable, target), PhantomData)
            }
        }

        impl<T: KernelType> KernelType for &$($qualifier)* [T] {
            fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
                let slice = visitor.value.map(|slice| &**slice);
                visitor.state.leaves.extend(slice.map(|slice| slice.len() as u64));
                let target = Type::Slice(visitor.state.visit_all(slice));
                Visited(Type::reference($mutable, target), PhantomData)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Operand> Operand for &$($qualifier)* T {}
        #[diagnostic::do_not_recommend]
        impl<T: Equatable> Equatable for &$($qualifier)* T {}
    )*};
}

references!(false: [] true: [mut]);

/// Implements the traits for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    ($($ty:ident $at:tt)* ; $($next:ident $next_at:tt $($later:tt)*)?) => {
        impl<$($ty: KernelType),*> KernelType for ($($ty,)*) {
            fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
                let _value = visitor.value;
                let fields = visitor.structure("");
                $(
                    let offset = std::mem::offset_of!(Self, $at);
                    let fields = fields.borrowed(stringify!($at), offset, _value.map(|v| &v.$at));
                )*
                fields.finish()
            }
        }

        impl<$($ty: ByValue),*> ByValue for ($($ty,)*) {}
        impl<$($ty: Equatable),*> Equatable for ($($ty,)*) {}
        impl<$($ty: Operand),*> Operand for ($($ty,)*) {}

        tuples!(@longer [$($ty $at)*] $($next $next_at $($later)*)?);
    };
    (@longer [$($known:tt)*] $next:ident $at:tt $($later:tt)*) => {
        tuples!($($known)* $next $at ; $($later)*);
    };
    (@longer [$($known:tt)*]) => {};
}

tuples!(; A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl<T: ?Sized> KernelType for PhantomData<T> {
    fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
        visitor.leaf(Type::phantom(), |_| [])
    }
}

impl<T: ?Sized> Equatable for PhantomData<T> {}

impl KernelType for Dim3 {
    fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
        visitor.leaf(Type::dim3(), |dim| [dim.x, dim.y, dim.z].map(u64::from))
    }
}

impl ByValue for Dim3 {}
impl Equatable for Dim3 {}
