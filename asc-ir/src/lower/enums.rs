//! Makes and takes apart the variants of enums, and `?`.

use super::value::Join;
use super::{Function, Lowered, Lowering, Place, Target, Val, entry, malformed, refuse};
use crate::tree::{Entry, Node};
use crate::types::{Scalar, Type};
use crate::{CompareOp, Expr, Ty, UnaryOp, Value};

/// The position of the variant that the constant at `at` tells.
pub(super) fn variant_at(f: &Function, at: Entry) -> Lowered<usize> {
    match entry(&f.description.constants, at)?.leaves[..] {
        [position] => Ok(position as usize),
        _ => malformed("a variant that is no number"),
    }
}

impl Lowering {
    /// The variant of `ty` at this position, with these fields. A struct is its own only variant.
    pub(super) fn variant(&mut self, ty: &Type, at: usize, fields: Vec<Val>) -> Lowered<Val> {
        match ty {
            Type::Enum(data) => {
                let tag = self
                    .b
                    .constant(data.scalar().ty(), entry(&data.variants, at)?.1 as u64);
                Ok(Val::new(ty.clone(), [tag]))
            }
            _ if ty.variants().is_empty() => self.aggregate(ty.clone(), fields),
            _ => {
                let tag = self.b.u32(at as u32);
                self.tagged(ty, tag, at, fields)
            }
        }
    }

    /// An enum with these fields in the variant at `at`, which need not be the one that `tag` says.
    fn tagged(&mut self, ty: &Type, tag: Value, at: usize, fields: Vec<Val>) -> Lowered<Val> {
        let payload = self.aggregate(entry(ty.variants(), at)?.ty.clone(), fields)?;
        let mut parts = vec![Val::u32(tag)];
        for (position, variant) in ty.variants().iter().enumerate() {
            parts.push(match position == at {
                true => payload.clone(),
                false => self.placeholder(&variant.ty)?,
            });
        }
        self.aggregate(ty.clone(), parts)
    }

    /// The `Option` or `Result` that holds `value` where `ok`, and is otherwise an empty failure.
    /// It takes no branch. A reference need only be valid where `ok`.
    pub(super) fn success_if(&mut self, ty: &Type, ok: Value, mut value: Val) -> Lowered<Val> {
        let Some(success) = ty.success() else {
            return malformed(format_args!("`{ty}` in place of an `Option` or a `Result`"));
        };
        if let (Type::Reference { .. }, [_, len, _]) = (&value.ty, &mut value.words[..]) {
            let none = self.b.u64(0);
            *len = self.fold(Expr::Select(ok, *len, none));
        }
        let is_second = if success == 1 {
            ok
        } else {
            self.fold(Expr::Unary(UnaryOp::Not, ok))
        };
        let tag = self.cast(Ty::U32, is_second);
        self.tagged(ty, tag, success, vec![value])
    }

    /// `ok.then_some(value)`.
    pub(super) fn some_if(&mut self, ok: Value, value: Val) -> Lowered<Val> {
        self.success_if(&Type::option(value.ty.clone()), ok, value)
    }

    /// Whether `value` is not zero. One that was just made of a `Bool` gives that back, so that the
    /// passes see the test that it stands for.
    pub(super) fn is_nonzero(&mut self, value: Value) -> Value {
        match self.b.definition(value) {
            Some(Expr::Cast(_, truth)) if self.b.ty(truth) == Ty::Bool => truth,
            Some(Expr::Select(truth, a, b))
                if self.known(a) > Some(0) && self.known(b) == Some(0) =>
            {
                truth
            }
            _ => {
                let zero = self.b.constant(self.b.ty(value), 0);
                self.fold(Expr::Compare(CompareOp::Ne, value, zero))
            }
        }
    }

    /// Whether what is in `place` is the variant at this position.
    pub(super) fn is_variant(&mut self, place: &Place, at: usize) -> Lowered<Value> {
        let (tag, wanted) = match place.ty() {
            ty @ Type::Enum(_) => (
                self.read(place)?.words[0],
                self.variant(ty, at, Vec::new())?.words[0],
            ),
            ty if ty.variants().is_empty() => return Ok(self.b.bool(true)),
            ty => {
                let tag = self.part(place, 0)?;
                let tag = self.read(&tag)?.as_scalar(Scalar::U32)?;
                if ty.variants().len() == 2 {
                    let is_second = self.is_nonzero(tag);
                    return Ok(if at == 1 {
                        is_second
                    } else {
                        self.fold(Expr::Unary(UnaryOp::Not, is_second))
                    });
                }
                (tag, self.b.u32(at as u32))
            }
        };
        Ok(self.fold(Expr::Compare(CompareOp::Eq, tag, wanted)))
    }

    /// The fields of the variant at this position, or else the struct that is in `place`.
    pub(super) fn variant_fields(&mut self, place: &Place, at: usize) -> Lowered<Place> {
        match place.ty().variants() {
            [] => Ok(place.clone()),
            all if at < all.len() => self.part(place, at + 1),
            _ => refuse(format!(
                "kernels cannot tell which variant of `{}` this is",
                place.ty()
            )),
        }
    }

    /// The value in the variant at this position, if it has one.
    pub(super) fn payload(&mut self, place: &Place, at: usize) -> Lowered<Option<Val>> {
        let fields = self.variant_fields(place, at)?;
        let first = (!fields.ty().fields().is_empty()).then(|| self.part(&fields, 0));
        first.map(|first| self.read(&first?)).transpose()
    }

    /// What `lower` gives for true where `cond` holds, and for false elsewhere.
    pub(super) fn either_way(
        &mut self,
        cond: Value,
        mut lower: impl FnMut(&mut Self, bool) -> Lowered<Val>,
    ) -> Lowered<Val> {
        let mut join = Join::default();
        let mut arm = |cx: &mut Self, holds| {
            let take =
                |cx: &mut Self| lower(cx, holds).and_then(|value| cx.arrive(&mut join, value));
            cx.nested(take).map(|arm| arm.0)
        };
        let (then, otherwise) = (arm(self, true)?, arm(self, false)?);
        self.branch(cond, then, otherwise);
        self.joined(join)
    }

    /// `operand?`, where the function or closure returns a `result`. `target` converts the error.
    pub(super) fn propagate(
        &mut self,
        f: &Function,
        operand: &Node,
        target: Entry,
        result: Entry,
    ) -> Lowered<Val> {
        let (value, result) = (
            Place::of(self.value(f, operand)?),
            entry(&f.description.types, result)?,
        );
        let Some(success) = value
            .ty()
            .success()
            .filter(|&at| result.success() == Some(at))
        else {
            return refuse("`?` needs a result whose type parameters have the bound `KernelType`");
        };
        let fails = self.is_variant(&value, 1 - success)?;
        self.when(fails, |cx| {
            let mut error = Vec::from_iter(cx.payload(&value, 1 - success)?);
            if let Target::Callee(describe) = *entry(&f.description.calls, target)? {
                let conversion = cx.function(describe)?;
                error = vec![cx.inline(
                    conversion,
                    error.into_iter().map(Place::of).collect(),
                    None,
                )?];
            }
            let failure = cx.variant(result, 1 - success, error)?;
            cx.return_value(failure).map(drop)
        })?;
        Ok(self.payload(&value, success)?.unwrap_or_else(Val::unit))
    }
}
