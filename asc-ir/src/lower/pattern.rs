//! Tests patterns, and binds their variables.
//!
//! Neither can fault or branch: all the parts of a value that a pattern can name are always there.

use super::{Access, Cell, Lowered, Lowering, Num, Place, entry, malformed, refuse};
use crate::tree::{Bound, Function, Mode, Name, Operator, Pattern, Scalar, Type};
use crate::{BinaryOp, Expr, Value};

/// A variable, what it starts as, and whether it is `mut`.
type Binding = (Name, Place, Mode);

impl Lowering {
    /// Whether `pattern` matches what is in `place`.
    pub(super) fn test(
        &mut self,
        f: &Function,
        pattern: &Pattern,
        place: &Place,
    ) -> Lowered<Value> {
        self.check_size()?;
        match pattern {
            Pattern::Any | Pattern::Rest | Pattern::Bind(_, _, None) => Ok(self.b.bool(true)),
            Pattern::Bind(_, _, Some(inner)) => self.test(f, inner, place),
            Pattern::Is(bound) => {
                let place = self.innermost(place.clone())?;
                let bound = self.bound(f, bound, place.ty())?;
                self.equal(&place, &bound, true)
            }
            Pattern::Range(low, high, inclusive) => {
                let place = self.innermost(place.clone())?;
                let number = self.read(&place)?.as_num()?;
                let below = if *inclusive {
                    Operator::Le
                } else {
                    Operator::Lt
                };
                let mut all = self.b.bool(true);
                for (op, bound) in [(Operator::Ge, low), (below, high)] {
                    let Some(bound) = bound else { continue };
                    let bound = self.bound(f, bound, place.ty())?;
                    let bound = self.read(&bound)?.as_num()?;
                    let holds = self.wrapping(op, number, bound)?.value;
                    all = self.both(all, holds);
                }
                Ok(all)
            }
            Pattern::Either(cases) => cases.iter().try_fold(self.b.bool(false), |any, case| {
                let matches = self.test(f, case, place)?;
                Ok(self.fold(Expr::Binary(BinaryOp::Or, any, matches)))
            }),
            Pattern::Deref(_) | Pattern::Fields(_) | Pattern::Sequence(_) => {
                let (parts, _) = self.parts(pattern, place.clone(), Mode::Value)?;
                parts
                    .iter()
                    .try_fold(self.b.bool(true), |all, (inner, part)| {
                        let matches = self.test(f, inner, part)?;
                        Ok(self.both(all, matches))
                    })
            }
        }
    }

    fn bound(&mut self, f: &Function, bound: &Bound, ty: &Type) -> Lowered<Place> {
        let (text, scalar) = match (bound, ty) {
            (Bound::Constant(at), _) => {
                return self.constant(entry(&f.description.constants, *at)?);
            }
            (Bound::Number(text), &Type::Scalar(scalar)) => (text, scalar),
            _ => return malformed(format_args!("a number matched against `{ty}`")),
        };
        let bits = match scalar {
            Scalar::F32 => text.parse().ok().map(|x: f32| x.to_bits().into()),
            Scalar::F64 => text.parse().ok().map(f64::to_bits),
            _ => text.parse().ok().map(|x: i128| x as u64),
        };
        let Some(bits) = bits else {
            return malformed(format_args!("`{text}` matched against `{ty}`"));
        };
        let number = Num::new(scalar, self.b.constant(scalar.ty(), bits));
        Ok(Place::of(number.into()))
    }

    /// The patterns within a compound one, each with its place, and how they bind by default.
    fn parts<'p>(
        &mut self,
        pattern: &'p Pattern,
        mut place: Place,
        mut mode: Mode,
    ) -> Lowered<(Vec<(&'p Pattern, Place)>, Mode)> {
        if let Pattern::Deref(inner) = pattern {
            let reference = self.read(&place)?;
            return Ok((vec![(inner, self.target(&reference)?)], Mode::Value));
        }
        while let Type::Reference { mutable, .. } = *place.ty() {
            mode = if mutable && mode != Mode::Ref {
                Mode::RefMut
            } else {
                Mode::Ref
            };
            let reference = self.read(&place)?;
            place = self.target(&reference)?;
        }
        let mut parts = Vec::new();
        match pattern {
            Pattern::Fields(fields) => {
                for (name, inner) in fields {
                    parts.push((inner, self.field(&place, name)?));
                }
            }
            Pattern::Sequence(patterns) => {
                let count = match place.ty() {
                    Type::Array(_, len) => *len as usize,
                    Type::Slice(_) => {
                        return refuse(
                            "kernels cannot match on a slice; test its `len()` and index it",
                        );
                    }
                    ty => ty.fields().len(),
                };
                let mut skipped = 0;
                for (at, inner) in patterns.iter().enumerate() {
                    match inner {
                        Pattern::Rest => skipped = count.wrapping_sub(patterns.len()),
                        _ => parts.push((inner, self.part(&place, at.wrapping_add(skipped))?)),
                    }
                }
            }
            _ => {}
        }
        Ok((parts, mode))
    }

    /// Defines the variables of a pattern that matches what is in `place`.
    pub(super) fn bind(&mut self, f: &Function, pattern: &Pattern, place: Place) -> Lowered<()> {
        let bindings = self.bindings(f, pattern, place, Mode::Value)?;
        let mut bindings = bindings.into_iter();
        bindings.try_for_each(|(name, place, mode)| self.define(f, name, place, mode, false))
    }

    /// As [`Self::bind`], for a `let`. A fresh value was made for this statement alone.
    pub(super) fn bind_let(
        &mut self,
        f: &Function,
        pattern: &Pattern,
        place: Place,
        is_fresh: bool,
    ) -> Lowered<()> {
        let is_fresh = is_fresh && matches!(pattern, Pattern::Bind(_, _, None));
        for (name, place, mode) in self.bindings(f, pattern, place, Mode::Value)? {
            self.declare_local(place.ty())?;
            self.define(f, name, place, mode, is_fresh)?;
        }
        Ok(())
    }

    fn bindings(
        &mut self,
        f: &Function,
        pattern: &Pattern,
        place: Place,
        default: Mode,
    ) -> Lowered<Vec<Binding>> {
        self.check_size()?;
        let mut bindings = Vec::new();
        match pattern {
            Pattern::Any | Pattern::Rest | Pattern::Is(_) | Pattern::Range(..) => {}
            Pattern::Bind(name, mode, inner) => {
                if let Some(inner) = inner {
                    bindings = self.bindings(f, inner, place.clone(), default)?;
                }
                bindings.push(match if *mode == Mode::Value { default } else { *mode } {
                    mode @ (Mode::Value | Mode::Mut) => (*name, place, mode),
                    mode => {
                        let reference = self.borrow(place, mode == Mode::RefMut)?;
                        (*name, Place::of(reference), Mode::Value)
                    }
                });
            }
            // The first case that matches gives each variable its value.
            Pattern::Either(cases) => {
                for (at, case) in cases.iter().rev().enumerate() {
                    let mut own = self.bindings(f, case, place.clone(), default)?;
                    own.sort_by_key(|binding| binding.0);
                    if at > 0 && !own.is_empty() {
                        let matches = self.test(f, case, &place)?;
                        for (own, later) in own.iter_mut().zip(&bindings) {
                            let (value, later) = (self.read(&own.1)?, self.read(&later.1)?);
                            own.1 = Place::of(self.select(matches, value, later)?);
                        }
                    }
                    bindings = own;
                }
            }
            Pattern::Deref(_) | Pattern::Fields(_) | Pattern::Sequence(_) => {
                let (parts, default) = self.parts(pattern, place, default)?;
                for (inner, part) in parts {
                    bindings.extend(self.bindings(f, inner, part, default)?);
                }
            }
        }
        Ok(bindings)
    }

    /// Defines a variable that starts with what is in `place`.
    pub(super) fn define(
        &mut self,
        f: &Function,
        name: Name,
        place: Place,
        mode: Mode,
        is_fresh: bool,
    ) -> Lowered<()> {
        let (ty, mutable) = (place.ty().clone(), mode == Mode::Mut);
        let access = if mutable {
            Access::Write
        } else {
            Access::Frozen
        };
        let needs_memory = ty.has_array() || ty.is_bulky();
        let place = match place {
            Place::Memory(Cell { len: Some(_), .. }) => return malformed("a slice as a variable"),
            Place::Memory(cell)
                if needs_memory && (is_fresh || (cell.access, access) == FROZEN) =>
            {
                Place::Memory(Cell { access, ..cell })
            }
            _ if needs_memory || (mutable && f.borrowed.contains(&name)) => Place::Memory(Cell {
                access,
                ..self.duplicate(&place)?
            }),
            _ if mutable => {
                let words = self.read(&place)?.words;
                Place::Vars(ty, words.iter().map(|&word| self.b.var(word)).collect())
            }
            _ => Place::Value(self.read(&place)?),
        };
        self.frame.locals.insert(name, place);
        Ok(())
    }

    /// `place`, or a temporary if its value needs a coercion to be a `ty`.
    pub(super) fn coerce_place(&mut self, place: Place, ty: &Type) -> Lowered<Place> {
        if place.ty() == ty {
            return Ok(place);
        }
        let value = self.read(&place)?;
        self.coerce(value, ty).map(Place::of)
    }
}

/// An immutable variable can share the memory of a value that nothing changes.
const FROZEN: (Access, Access) = (Access::Frozen, Access::Frozen);
