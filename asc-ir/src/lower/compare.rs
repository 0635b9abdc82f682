//! Compares values part by part, as `core` does arrays and tuples.

use super::operator::no_operator;
use super::{Lowered, Lowering, Place};
use crate::tree::Operator;
use crate::types::Type;
use crate::{CompareOp, Expr, UnaryOp, Value};

/// Two `Bool`s. The first parts that differ decide, so a NaN there leaves both false.
#[derive(Clone, Copy)]
struct Order {
    equal: Value,
    less: Value,
}

/// Who is asking: an operator, or else a constant in a pattern. The operators of a struct or enum
/// may be the user's own, but a pattern always goes by the parts.
type Asker = Option<Operator>;

impl Lowering {
    /// Whether `a op b` holds, where `op` is a comparison.
    pub(super) fn compare(&mut self, op: Operator, a: &Place, b: &Place) -> Lowered<Value> {
        let Order { equal, less } = match op {
            Operator::Gt | Operator::Ge => self.order(Some(op), b, a)?,
            _ => self.order(Some(op), a, b)?,
        };
        Ok(match op {
            Operator::Eq => equal,
            Operator::Ne => self.fold(Expr::Unary(UnaryOp::Not, equal)),
            Operator::Le | Operator::Ge => self.either(less, equal),
            _ => less,
        })
    }

    /// Whether what is in `place` matches `constant`, as a pattern.
    pub(super) fn is_constant(&mut self, place: &Place, constant: &Place) -> Lowered<Value> {
        Ok(self.order(None, place, constant)?.equal)
    }

    fn order(&mut self, asker: Asker, a: &Place, b: &Place) -> Lowered<Order> {
        self.check_size()?;
        let op = asker.unwrap_or(Operator::Eq);
        let is_ordering = !matches!(op, Operator::Eq | Operator::Ne);
        let (a, b) = (self.innermost(a.clone())?, self.innermost(b.clone())?);
        let mut order = Order {
            equal: self.b.bool(true),
            less: self.b.bool(false),
        };
        let parts = match a.ty() {
            ty if ty != b.ty() => return no_operator(op.symbol(), ty),
            Type::Scalar(_) => {
                let (a, b) = (self.read(&a)?.as_num()?, self.read(&b)?.as_num()?);
                order.equal = self.wrapping(Operator::Eq, a, b)?.value;
                if is_ordering {
                    order.less = self.wrapping(Operator::Lt, a, b)?.value;
                }
                return Ok(order);
            }
            Type::Enum(data) if asker.is_none() || (data.has_plain_equality && !is_ordering) => {
                let (a, b) = (self.read(&a)?.words[0], self.read(&b)?.words[0]);
                order.equal = self.fold(Expr::Compare(CompareOp::Eq, a, b));
                return Ok(order);
            }
            ty if !ty.variants().is_empty()
                && (asker.is_none() || ty.success().is_some() && !is_ordering) =>
            {
                order.equal = self.same_variant(asker, &a, &b)?;
                return Ok(order);
            }
            // Elements that take no room are all alike.
            Type::Array(element, len) if element.size() == 0 => usize::from(*len > 0),
            ty @ Type::Array(..) if ty.is_bulky() => {
                return self.order_in_a_loop(asker, order, a, b);
            }
            Type::Array(_, len) => *len as usize,
            ty @ Type::Record(_) if asker.is_none() || ty.is_tuple() => ty.fields().len(),
            ty if !is_ordering && ty.name().contains("::") => ty.fields().len(),
            ty => return no_operator(op.symbol(), ty),
        };
        for at in 0..parts {
            let (a, b) = (self.part(&a, at)?, self.part(&b, at)?);
            let next = self.order(asker, &a, &b)?;
            order = self.then(order, next);
        }
        Ok(order)
    }

    /// Whether two enums with fields are one variant, with equal fields.
    fn same_variant(&mut self, asker: Asker, a: &Place, b: &Place) -> Lowered<Value> {
        let mut any = self.b.bool(false);
        for at in 0..a.ty().variants().len() {
            let (in_a, in_b) = (self.is_variant(a, at)?, self.is_variant(b, at)?);
            let (a, b) = (self.variant_fields(a, at)?, self.variant_fields(b, at)?);
            if self.known(in_a) == Some(0) || self.known(in_b) == Some(0) {
                continue;
            }
            let mut equal = self.both(in_a, in_b);
            for field in 0..a.ty().fields().len() {
                let (a, b) = (self.part(&a, field)?, self.part(&b, field)?);
                equal = self.short_circuit(true, equal, |cx| Ok(cx.order(asker, &a, &b)?.equal))?;
            }
            any = self.either(any, equal);
        }
        Ok(any)
    }

    fn order_in_a_loop(
        &mut self,
        asker: Asker,
        start: Order,
        a: Place,
        b: Place,
    ) -> Lowered<Order> {
        let (a, b) = (self.elements(a)?, self.elements(b)?);
        let (equal, less) = (self.b.var(start.equal), self.b.var(start.less));
        let so_far = |cx: &mut Self| Order {
            equal: cx.b.get(equal),
            less: cx.b.get(less),
        };
        self.times(a.len, |cx, at| {
            let (a, b) = (cx.unchecked_element(&a, at), cx.unchecked_element(&b, at));
            let (first, next) = (so_far(cx), cx.order(asker, &a, &b)?);
            let order = cx.then(first, next);
            cx.b.set(equal, order.equal);
            cx.b.set(less, order.less);
            Ok(())
        })?;
        Ok(so_far(self))
    }

    /// `first`, with `next` to break a tie.
    fn then(&mut self, first: Order, next: Order) -> Order {
        let decided_later = match self.known(next.less) {
            Some(0) => next.less,
            _ => self.both(first.equal, next.less),
        };
        Order {
            equal: self.both(first.equal, next.equal),
            less: self.either(first.less, decided_later),
        }
    }
}
