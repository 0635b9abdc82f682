//! Tests patterns, and binds their variables.
//!
//! Neither faults. Only a slice may lack a part that a pattern names, and its length is tested first.

use std::collections::BTreeMap;

use super::enums::variant_at;
use super::value::Join;
use super::{Function, Lowered, Lowering, Num, Place, entry, malformed};
use crate::tree::{Bound, Mode, Name, Operator, Pattern};
use crate::types::{Scalar, Type};
use crate::{BinaryOp, CompareOp, Expr, Op, Value};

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
                self.is_constant(&place, &bound)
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
                Ok(self.either(any, matches))
            }),
            Pattern::Variant(at, fields) => {
                let (whole, at) = (self.innermost(place.clone())?, variant_at(f, *at)?);
                let (is_it, inner) = (
                    self.is_variant(&whole, at)?,
                    self.variant_fields(&whole, at)?,
                );
                match fields.only_binds() {
                    true => Ok(is_it),
                    false => self.short_circuit(true, is_it, |cx| cx.test(f, fields, &inner)),
                }
            }
            Pattern::Deref(_) | Pattern::Fields(_) | Pattern::Sequence(_) => {
                let (whole, _) = self.destructured(pattern, place.clone(), Mode::Value)?;
                let test_parts = |cx: &mut Self| {
                    let mut all = cx.b.bool(true);
                    for (inner, part) in cx.parts(pattern, &whole)? {
                        let matches = cx.test(f, inner, &part)?;
                        all = cx.both(all, matches);
                    }
                    Ok(all)
                };
                let (Pattern::Sequence(patterns), Type::Slice(_)) = (pattern, whole.ty()) else {
                    return test_parts(self);
                };
                let named = patterns.iter().filter(|p| !matches!(p, Pattern::Rest));
                let (named, len) = (named.count(), self.elements(whole.clone())?.len);
                let op = match named < patterns.len() {
                    true => CompareOp::Le,
                    false => CompareOp::Eq,
                };
                let named = self.b.u64(named as u64);
                let fits = self.fold(Expr::Compare(op, named, len));
                self.short_circuit(true, fits, test_parts)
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

    /// What a compound pattern takes apart, and how the patterns within it bind by default.
    fn destructured(
        &mut self,
        pattern: &Pattern,
        mut place: Place,
        mut mode: Mode,
    ) -> Lowered<(Place, Mode)> {
        if let Pattern::Deref(_) = pattern {
            return Ok((self.behind(&place)?, Mode::Value));
        }
        while let Type::Reference { mutable, .. } = *place.ty() {
            mode = match mutable && mode != Mode::Ref {
                true => Mode::RefMut,
                false => Mode::Ref,
            };
            place = self.behind(&place)?;
        }
        // A pattern that cannot fail does not say which variant it means.
        if !matches!(pattern, Pattern::Variant(..)) {
            let only = if place.ty().variants().len() > 1 {
                usize::MAX
            } else {
                0
            };
            place = self.variant_fields(&place, only)?;
        }
        Ok((place, mode))
    }

    /// The patterns within a compound one, each with its part of `whole`.
    fn parts<'p>(
        &mut self,
        pattern: &'p Pattern,
        whole: &Place,
    ) -> Lowered<Vec<(&'p Pattern, Place)>> {
        let mut parts = Vec::new();
        match pattern {
            Pattern::Deref(inner) => parts.push((&**inner, whole.clone())),
            Pattern::Fields(fields) => {
                for (name, inner) in fields {
                    parts.push((inner, self.field(whole, name)?));
                }
            }
            Pattern::Sequence(patterns) => {
                let mut is_past_rest = false;
                for (at, inner) in patterns.iter().enumerate() {
                    match inner {
                        Pattern::Rest => is_past_rest = true,
                        _ if is_past_rest => {
                            parts.push((inner, self.nth(whole, patterns.len() - at, true)?));
                        }
                        _ => parts.push((inner, self.nth(whole, at, false)?)),
                    }
                }
            }
            _ => {}
        }
        Ok(parts)
    }

    /// The field or element at this distance from the start of `whole`, or from its end.
    fn nth(&mut self, whole: &Place, distance: usize, from_end: bool) -> Lowered<Place> {
        let count = match whole.ty() {
            Type::Slice(_) => {
                let (slice, mut at) = (self.elements(whole.clone())?, self.b.u64(distance as u64));
                if from_end {
                    at = self.fold(Expr::Binary(BinaryOp::Sub, slice.len, at));
                }
                return Ok(self.index(&slice, Num::new(Scalar::U64, at)));
            }
            Type::Array(_, len) => *len as usize,
            ty => ty.fields().len(),
        };
        match from_end {
            true => self.part(whole, count.wrapping_sub(distance)),
            false => self.part(whole, distance),
        }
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
            Pattern::Either(_) if !pattern.binds() => {}
            Pattern::Either(cases) => bindings = self.first_match(f, cases, &place, default)?,
            Pattern::Variant(at, fields) => {
                let (whole, default) = self.destructured(pattern, place, default)?;
                let inner = self.variant_fields(&whole, variant_at(f, *at)?)?;
                bindings = self.bindings(f, fields, inner, default)?;
            }
            Pattern::Deref(_) | Pattern::Fields(_) | Pattern::Sequence(_) => {
                let (whole, default) = self.destructured(pattern, place, default)?;
                for (inner, part) in self.parts(pattern, &whole)? {
                    bindings.extend(self.bindings(f, inner, part, default)?);
                }
            }
        }
        Ok(bindings)
    }

    /// The bindings of the first case that matches, which is the last if no other does.
    fn first_match(
        &mut self,
        f: &Function,
        cases: &[Pattern],
        place: &Place,
        default: Mode,
    ) -> Lowered<Vec<Binding>> {
        let (done, mut joins) = (self.b.new_label(), BTreeMap::<Name, (Join, Mode)>::new());
        let (code, _) = self.nested(|cx| {
            cases.iter().enumerate().try_for_each(|(at, case)| {
                let mut take = |cx: &mut Self| {
                    let mut own = cx.bindings(f, case, place.clone(), default)?;
                    own.sort_by_key(|binding| binding.0);
                    if at > 0 && !own.iter().map(|binding| &binding.0).eq(joins.keys()) {
                        return malformed("`|` cases with different variables");
                    }
                    for (name, place, mode) in own {
                        let (join, _) = joins.entry(name).or_insert((Join::default(), mode));
                        let value = cx.read(&place)?;
                        cx.arrive(join, value)?;
                    }
                    cx.leave(done)
                };
                if at + 1 == cases.len() {
                    return take(cx);
                }
                let matches = cx.test(f, case, place)?;
                cx.when(matches, take)
            })
        })?;
        self.b.push(Op::Block(done, code));
        let bindings = joins.into_iter();
        let binding = |(name, (join, mode))| Ok((name, Place::of(self.joined(join)?), mode));
        bindings.map(binding).collect()
    }
}
