//! Typed values, and the coercions between them.

use smallvec::{SmallVec, smallvec};

use super::{Lowered, Lowering, Place, Stop, malformed, refuse};
use crate::types::{Scalar, Type};
use crate::{Value, Var};

pub(super) type Words = SmallVec<[Value; 3]>;

/// A value of any type, as the IR values that it is made of.
///
/// | Type | Words |
/// |---|---|
/// | scalar, enum | one, of [`Scalar::ty`] |
/// | `Vector` | this lane's four bytes, as a `U32` |
/// | `Mask` | a `Bool` for each of this lane's four bytes |
/// | reference | a pointer, the `U64` length of an array or slice or else one, and the start of its allocation |
/// | closure, iterator | none |
/// | array, tuple, struct | those of its parts; if [bulky](Type::is_bulky), a pointer to a copy that nothing changes |
#[derive(Clone, Debug)]
pub struct Val {
    pub(super) ty: Type,
    pub(super) words: Words,
}

/// A number or `bool`.
#[derive(Clone, Copy, Debug)]
pub struct Num {
    /// Its type.
    pub ty: Scalar,
    /// Its value, of [`Scalar::ty`].
    pub value: Value,
}

impl Num {
    /// A number of type `ty`.
    pub fn new(ty: Scalar, value: Value) -> Num {
        Num { ty, value }
    }

    /// Another number of the same type.
    pub fn with(self, value: Value) -> Num {
        Num::new(self.ty, value)
    }
}

impl From<Num> for Val {
    fn from(number: Num) -> Val {
        Val::scalar(number.ty, number.value)
    }
}

impl Val {
    /// A value that is made of these words.
    pub fn new(ty: Type, words: impl IntoIterator<Item = Value>) -> Val {
        let words = words.into_iter().collect();
        Val { ty, words }
    }

    /// `()`.
    pub fn unit() -> Val {
        Val::new(Type::unit(), [])
    }

    /// A number or `bool`.
    pub fn scalar(ty: Scalar, value: Value) -> Val {
        Val::new(Type::Scalar(ty), [value])
    }

    /// A `bool`.
    pub fn bool(value: Value) -> Val {
        Val::scalar(Scalar::Bool, value)
    }

    /// A `u32`.
    pub fn u32(value: Value) -> Val {
        Val::scalar(Scalar::U32, value)
    }

    /// A `usize`.
    pub fn usize(value: Value) -> Val {
        Val::scalar(Scalar::U64, value)
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The IR values that it is made of.
    pub fn words(&self) -> &[Value] {
        &self.words
    }

    /// Refuses a value that is not what is `expected`.
    pub fn unexpected<T>(&self, expected: impl std::fmt::Display) -> Lowered<T> {
        malformed(format_args!("expected {expected}, found `{}`", self.ty))
    }

    /// The number or `bool` that it must be.
    pub fn as_num(&self) -> Lowered<Num> {
        match (&self.ty, &self.words[..]) {
            (&Type::Scalar(ty), &[value]) => Ok(Num { ty, value }),
            _ => self.unexpected("a number"),
        }
    }

    /// The integer that it must be.
    pub fn as_int(&self) -> Lowered<Num> {
        let number = self.as_num().ok().filter(|number| number.ty.is_int());
        number.map_or_else(|| self.unexpected("an integer"), Ok)
    }

    /// Its value, which must be of type `ty`.
    pub fn as_scalar(&self, ty: Scalar) -> Lowered<Value> {
        match self.as_num() {
            Ok(number) if number.ty == ty => Ok(number.value),
            _ => self.unexpected(format_args!("`{ty}`")),
        }
    }
}

/// Where the values of several paths meet.
#[derive(Default)]
pub(super) struct Join {
    /// The types that every path so far coerces to, each with its variables. The tree does not say
    /// which is expected, so a `&&T` also arrives as a `&T`, in case another path gives that.
    forms: Vec<(Type, SmallVec<[Var; 3]>)>,
}

impl Lowering {
    /// The array, tuple or struct of type `ty` that has these parts.
    pub fn aggregate(&mut self, ty: Type, parts: Vec<Val>) -> Lowered<Val> {
        let count = match &ty {
            Type::Array(_, len) => *len,
            Type::Record(_) => ty.fields().len() as u64,
            _ => return malformed(format_args!("`{ty}` has no parts")),
        };
        if parts.len() as u64 != count {
            return malformed(format_args!("the wrong number of parts for `{ty}`"));
        }
        if ty.is_bulky() {
            let cell = self.allocate(&ty)?;
            for (at, part) in parts.into_iter().enumerate() {
                let place = self.part(&Place::Memory(cell.clone()), at)?;
                self.write(&place, part)?;
            }
            return Ok(Val::new(ty, [cell.pointer]));
        }
        let mut words = smallvec![];
        for (part, expected) in parts.into_iter().zip(ty.parts()) {
            words.extend(self.coerce(part, expected)?.words);
        }
        Ok(Val { ty, words })
    }

    /// A tuple.
    pub fn tuple(&mut self, parts: Vec<Val>) -> Lowered<Val> {
        let ty = Type::tuple(parts.iter().map(|part| part.ty.clone()));
        self.aggregate(ty, parts)
    }

    /// An array of `len` copies of `element`.
    pub(super) fn repeat(&mut self, element: Val, len: u64) -> Lowered<Val> {
        let ty = Type::Array(element.ty.clone().into(), len);
        if !ty.is_bulky() {
            return self.aggregate(ty, vec![element; len as usize]);
        }
        let cell = self.allocate(&ty)?;
        let slice = self.elements(Place::Memory(cell.clone()))?;
        self.fill(&slice, element)?;
        Ok(Val::new(ty, [cell.pointer]))
    }

    /// Rust's implicit coercions: `&mut` to `&`, arrays to slices, and `&&T` to `&T`.
    pub(super) fn coerce(&mut self, mut value: Val, to: &Type) -> Lowered<Val> {
        loop {
            let filled = to.filled(&value.ty);
            if value.ty.unify(&filled).as_ref() == Some(&filled) {
                value.ty = filled;
                return Ok(value);
            }
            match self.inner_reference(&value)? {
                Some(inner) => value = inner,
                None => return value.unexpected(format_args!("`{to}`")),
            }
        }
    }

    /// The `&T` in a value that is a `&&T`.
    fn inner_reference(&mut self, value: &Val) -> Lowered<Option<Val>> {
        match &value.ty {
            Type::Reference { target, .. } if matches!(**target, Type::Reference { .. }) => {
                self.check_size()?;
                let inner = self.target(value)?;
                self.read(&inner).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The value behind any number of references.
    pub fn dereferenced(&mut self, value: Val) -> Lowered<Val> {
        let place = self.innermost(Place::of(value))?;
        self.read(&place)
    }

    /// Gives `join` the value of one path.
    pub(super) fn arrive(&mut self, join: &mut Join, value: Val) -> Lowered<()> {
        if value.ty.is_fixed() {
            return refuse(
                "a closure or an iterator cannot be chosen at run time; branch inside it, or around its use",
            );
        }
        let mut offered = vec![value];
        while let Some(inner) = self.inner_reference(&offered[offered.len() - 1])? {
            offered.push(inner);
        }
        let Some((expected, _)) = join.forms.first().cloned() else {
            for Val { ty, words } in offered {
                let vars = words.iter().map(|&word| self.b.var(word)).collect();
                join.forms.push((ty, vars));
            }
            return Ok(());
        };
        join.forms.retain_mut(|(ty, vars)| {
            let mut fitting = offered.iter().filter_map(|v| Some((ty.unify(&v.ty)?, v)));
            let Some((both, value)) = fitting.next() else {
                return false;
            };
            *ty = both;
            for (&var, &word) in vars.iter().zip(&value.words) {
                self.b.set(var, word);
            }
            true
        });
        match join.forms.is_empty() {
            true => offered[0].unexpected(format_args!("`{expected}`")),
            false => Ok(()),
        }
    }

    /// The value of whichever path arrived.
    pub(super) fn joined(&mut self, join: Join) -> Lowered<Val> {
        let (ty, vars) = join.forms.into_iter().next().ok_or(Stop::Diverged)?;
        Ok(Val::new(ty, vars.iter().map(|&var| self.b.get(var))))
    }
}
