//! Where chains start: ranges, arrays and slices.

use std::rc::Rc;

use super::{Chain, Link};
use crate::lower::{Lowered, Lowering, Num, Place, Slice, Val, entry, refuse};
use crate::types::{Field, Type};
use crate::{BinaryOp, CompareOp, Expr, Op, Ty, Value};

/// The ends of a range, and whether the second is included.
pub(in crate::lower) type Ends = (Option<Num>, Option<Num>, bool);

impl Lowering {
    /// A range as a value.
    pub(in crate::lower) fn range_value(&mut self, (start, end, inclusive): Ends) -> Lowered<Val> {
        let ends = [("start", start), ("end", end)].into_iter();
        let (fields, parts) = ends
            .filter_map(|(name, end)| {
                Some((Field::new(name, Type::Scalar(end?.ty)), Val::from(end?)))
            })
            .unzip();
        let name = if inclusive {
            "core::RangeInclusive"
        } else {
            "core::Range"
        };
        self.aggregate(Type::own_record(name, fields), parts)
    }

    /// The chain that `for` runs over, when it is given `value`.
    pub(in crate::lower) fn chain(&mut self, value: Val) -> Lowered<Chain> {
        match &value.ty {
            Type::Chain(at) => entry(&self.chains, *at).cloned(),
            _ if let Some((Some(start), end, inclusive)) = value.as_range() => {
                Ok(self.counting(start, end, inclusive))
            }
            Type::Array(..) => {
                let slice = self.elements(Place::of(value))?;
                Ok(self.indexed_by(slice.len, move |cx, at| {
                    let element = cx.unchecked_element(&slice, at);
                    cx.read(&element)
                }))
            }
            Type::Reference { mutable, target }
                if matches!(**target, Type::Array(..) | Type::Slice(_)) =>
            {
                let slice = self.elements(Place::of(value.clone()))?;
                Ok(self.references(slice, *mutable))
            }
            ty => refuse(format!(
                "kernels iterate over ranges, arrays, slices and chains that start at one, by \
                 value; not over `{ty}`"
            )),
        }
    }

    fn indexed_by(
        &mut self,
        len: Value,
        item: impl Fn(&mut Lowering, Value) -> Lowered<Val> + 'static,
    ) -> Chain {
        let forwards = Rc::new(item);
        let item = forwards.clone();
        let backwards = Rc::new(move |cx: &mut Lowering, at| {
            let one = cx.b.u64(1);
            let last = cx.op(BinaryOp::Sub, len, one);
            let at = cx.op(BinaryOp::Sub, last, at);
            item(cx, at)
        });
        Chain::new(
            Some(len),
            Link::Indexed {
                forwards,
                backwards,
                has_effects: false,
            },
        )
    }

    fn counting(&mut self, start: Num, end: Option<Num>, inclusive: bool) -> Chain {
        let (ty, most) = (start.ty.ty(), self.b.u64(u64::MAX));
        let (one, excluded) = (
            self.b.constant(ty, 1),
            self.b.constant(ty, (!inclusive).into()),
        );
        let (len, last) = end.map_or((most, start.value), |end| {
            let end = self.cast(ty, end.value);
            let low = self.op(BinaryOp::Min, start.value, end);
            let is_from_zero = !ty.is_signed() && self.known(start.value) == Some(0);
            let distance = if is_from_zero {
                end
            } else {
                self.op(BinaryOp::Sub, end, low)
            };
            let distance = self.cast(ty.unsigned(), distance);
            let mut len = self.cast(Ty::U64, distance);
            if inclusive {
                let any = self.fold(Expr::Compare(CompareOp::Le, start.value, end));
                let fits = self.fold(Expr::Compare(CompareOp::Ne, len, most));
                let more = self.both(any, fits);
                let more = self.cast(Ty::U64, more);
                len = self.op(BinaryOp::Add, len, more);
            }
            (len, self.op(BinaryOp::Sub, end, excluded))
        });
        let from = |first: Value, op: BinaryOp| {
            Rc::new(move |cx: &mut Lowering, at| {
                let distance = cx.cast(ty, at);
                let value = cx.op(op, first, distance);
                if end.is_none() {
                    cx.b.push(Op::CheckOverflow(BinaryOp::Add, value, one));
                }
                Ok(start.with(value).into())
            })
        };
        let (forwards, backwards) = (from(start.value, BinaryOp::Add), from(last, BinaryOp::Sub));
        Chain::new(
            Some(len),
            Link::Indexed {
                forwards,
                backwards,
                has_effects: false,
            },
        )
    }

    fn references(&mut self, slice: Slice, mutable: bool) -> Chain {
        self.indexed_by(slice.len, move |cx, at| {
            let element = cx.unchecked_element(&slice, at);
            cx.borrow(element, mutable)
        })
    }

    /// What a method of an array or slice gives, if that is an iterator.
    pub(super) fn slice_source(
        &mut self,
        name: &str,
        of: &Place,
        rest: &[Val],
    ) -> Lowered<Option<Chain>> {
        let (kind, mutable) = (name.trim_end_matches("_mut"), name.ends_with("_mut"));
        let is_source = ["iter", "chunks", "chunks_exact", "windows"].contains(&kind);
        let slice = match of.ty() {
            Type::Array(..) | Type::Slice(_) if is_source && mutable => {
                self.writable_elements(of.clone())?
            }
            Type::Array(..) | Type::Slice(_) if is_source => self.elements(of.clone())?,
            // A slice that is no reference has been borrowed for the call.
            Type::Slice(_) if name == "into_iter" => self.elements(of.clone())?,
            _ => return Ok(None),
        };
        let [size] = rest else {
            return Ok(Some(self.references(slice, mutable)));
        };
        let (size, one) = (self.nonzero_argument(name, size)?, self.b.u64(1));
        let (len, stride) = match kind {
            "chunks" => (self.steps_in(slice.len, size), size),
            "chunks_exact" => (self.op(BinaryOp::Div, slice.len, size), size),
            _ => {
                let overhang = self.op(BinaryOp::Sub, size, one);
                let overhang = self.op(BinaryOp::Min, overhang, slice.len);
                (self.op(BinaryOp::Sub, slice.len, overhang), one)
            }
        };
        let may_end_short = kind == "chunks";
        Ok(Some(self.indexed_by(len, move |cx, at| {
            let start = cx.op(BinaryOp::Mul, at, stride);
            let mut piece = cx.unchecked_range(&slice, start, slice.len);
            piece.len = if may_end_short {
                cx.op(BinaryOp::Min, size, piece.len)
            } else {
                size
            };
            cx.borrow(piece.place(), mutable)
        })))
    }
}

impl Val {
    /// Its ends, if it is a range.
    pub(in crate::lower) fn as_range(&self) -> Option<Ends> {
        let end = |name: &str| match self
            .ty
            .fields()
            .iter()
            .zip(&self.words)
            .find(|(field, _)| field.name == name)?
        {
            (
                Field {
                    ty: Type::Scalar(ty),
                    ..
                },
                &value,
            ) => Some(Num::new(*ty, value)),
            _ => None,
        };
        let kind = self.ty.name().strip_prefix("core::Range")?;
        Some((end("start"), end("end"), kind == "Inclusive"))
    }
}
