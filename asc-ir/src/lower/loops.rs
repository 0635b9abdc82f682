//! `loop`, `while` and `for`.

use super::control::Exit;
use super::{Function, Lowered, Lowering, Num, Place, Val, malformed};
use crate::tree::{Condition, Each, For, Name, Node};
use crate::{BinaryOp, CompareOp, Expr, Label, Op, Ty, Value};

/// The values of a range with its adapters. Distances are in the unsigned type of the same size.
struct Progression {
    first: Num,
    /// A `Bool`: whether there are any values.
    any: Value,
    /// How far the last value can be from the first.
    span: Value,
    /// The `U64` distance between values.
    step: Value,
    descending: bool,
}

impl Lowering {
    pub(super) fn while_loop(
        &mut self,
        f: &Function,
        name: Name,
        conditions: &[Condition],
        body: &Node,
    ) -> Lowered<Val> {
        let label = self.open_loop(name, !conditions.is_empty())?;
        let (code, _) = self.nested(|cx| {
            cx.continuable(name, |cx| {
                cx.require(f, conditions, label)?;
                cx.value(f, body)
            })
        })?;
        self.b.push(Op::Loop(label, code));
        self.close_label(name)
    }

    fn open_loop(&mut self, name: Name, ends_by_itself: bool) -> Lowered<Label> {
        let exit = Exit::new(self.b.new_label(), Some(self.b.new_label()));
        let label = exit.label;
        self.frame.labels.insert(name, exit);
        match ends_by_itself {
            true => self.give(Some(name), Val::unit()),
            false => Ok(label),
        }
    }

    /// Puts a loop's body in the block that `continue` leaves.
    fn continuable(
        &mut self,
        name: Name,
        body: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<()> {
        let Some(next) = self.frame.labels.get(&name).and_then(|exit| exit.next) else {
            return malformed("a label that is used twice");
        };
        let (code, _) = self.nested(body)?;
        self.b.push(Op::Block(next, code));
        Ok(())
    }

    /// A loop over `start..end`, in the form of `Builder::for_range`.
    pub(super) fn count(
        &mut self,
        label: Label,
        start: Value,
        end: Value,
        body: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let one = self.b.constant(self.b.ty(start), 1);
        self.counter_loop(label, start, one, |cx, index| {
            let done = cx.b.le(end, index);
            cx.b.break_if(done, label);
            body(cx, index)
        })
    }

    /// A loop over `(start..end).step_by(step)`, in the form that the JIT knows as strided.
    fn stride(
        &mut self,
        label: Label,
        start: Value,
        end: Value,
        step: Value,
        body: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let ty = self.b.ty(start);
        // The longest step that the type has already goes from any value to any end.
        let longest = self.b.u64(ty.truncate(u64::MAX));
        let step = self.fold(Expr::Binary(BinaryOp::Min, step, longest));
        let (step, most) = (
            self.cast(ty, step),
            self.b.constant(ty, ty.range().1 as u64),
        );
        let last_to_step = self.fold(Expr::Binary(BinaryOp::Sub, most, step));
        self.counter_loop(label, start, step, |cx, index| {
            let done = cx.b.le(end, index);
            cx.b.break_if(done, label);
            body(cx, index)?;
            let would_wrap = cx.b.lt(last_to_step, index);
            cx.b.break_if(would_wrap, label);
            Ok(())
        })
    }

    /// A loop over `(start..).step_by(step)`. In a debug build the range overflows when it steps past
    /// the greatest value, and it stays one ahead of the value that it gives.
    fn endless(
        &mut self,
        label: Label,
        start: Value,
        step: Value,
        body: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let ty = self.b.ty(start);
        let (one, most) = (
            self.b.constant(ty, 1),
            self.b.constant(ty, ty.range().1 as u64),
        );
        let wrapped_step = self.cast(ty, step);
        self.counter_loop(label, start, wrapped_step, |cx, value| {
            cx.b.push(Op::CheckOverflow(BinaryOp::Add, value, one));
            body(cx, value)?;
            if cx.known(step) != Some(1) {
                let room = cx.b.sub(most, value);
                let room = cx.cast(ty.unsigned(), room);
                let room = cx.cast(Ty::U64, room);
                let wraps = cx.b.lt(room, step);
                let excess = cx.cast(ty, wraps);
                cx.b.push(Op::CheckOverflow(BinaryOp::Add, most, excess));
            }
            Ok(())
        })
    }

    /// A loop whose counter goes from `start` in wrapping steps, until `body` leaves it.
    fn counter_loop(
        &mut self,
        label: Label,
        start: Value,
        step: Value,
        body: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let counter = self.b.var(start);
        let (code, _) = self.nested(|cx| {
            let index = cx.b.get(counter);
            body(cx, index)?;
            let next = cx.b.add(index, step);
            cx.b.set(counter, next);
            Ok(())
        })?;
        self.b.push(Op::Loop(label, code));
        Ok(())
    }

    pub(super) fn for_loop(&mut self, f: &Function, repeat: &For) -> Lowered<Val> {
        let start = self.integer(f, &repeat.start)?;
        let end = repeat
            .end
            .as_ref()
            .map(|end| self.value(f, end)?.as_scalar(start.ty));
        let body = |cx: &mut Self, value| {
            cx.begin_trip(value);
            cx.continuable(repeat.label, |cx| {
                cx.bind(f, &repeat.pattern, Place::of(start.with(value).into()))?;
                cx.value(f, &repeat.body)
            })
        };
        match (end.transpose()?, &repeat.adapters[..]) {
            (Some(end), []) if !repeat.inclusive => {
                let label = self.open_loop(repeat.label, true)?;
                self.addressable(label, |cx| cx.count(label, start.value, end, body))?;
            }
            (Some(end), [Some(step)]) if !repeat.inclusive => {
                let step = self.step(f, step)?;
                let label = self.open_loop(repeat.label, true)?;
                self.addressable(label, |cx| cx.stride(label, start.value, end, step, body))?;
            }
            (Some(end), adapters) => {
                let mut range = self.progression(start, end, repeat.inclusive);
                for adapter in adapters {
                    match adapter {
                        Some(step) => range.step = self.step(f, step)?,
                        None => self.reverse(&mut range),
                    }
                }
                let label = self.open_loop(repeat.label, true)?;
                self.addressable(label, |cx| cx.walk(label, &range, repeat.inclusive, body))?;
            }
            (None, adapters) => {
                let step = match adapters {
                    [] => self.b.u64(1),
                    [Some(step)] => self.step(f, step)?,
                    _ => return malformed("an endless range in reverse"),
                };
                let label = self.open_loop(repeat.label, true)?;
                self.addressable(label, |cx| cx.endless(label, start.value, step, body))?;
            }
        }
        self.close_label(repeat.label)
    }

    /// A `for` loop over any iterator, or one that is unrolled.
    pub(super) fn each(&mut self, f: &Function, repeat: &Each) -> Lowered<Val> {
        let items = self.value(f, &repeat.items)?;
        let (chain, label) = (self.chain(items)?, self.open_loop(repeat.label, true)?);
        self.addressable(label, |cx| {
            cx.drive(&chain, label, repeat.is_unrolled, |cx, item, next| {
                if let Some(exit) = cx.frame.labels.get_mut(&repeat.label) {
                    exit.next = Some(next);
                }
                if let Ok(number) = item.as_int() {
                    cx.begin_trip(number.value);
                }
                cx.bind(f, &repeat.pattern, Place::of(item))?;
                cx.value(f, &repeat.body).map(drop)
            })
        })?;
        self.close_label(repeat.label)
    }

    fn step(&mut self, f: &Function, node: &Node) -> Lowered<Value> {
        let step = self.value(f, node)?;
        self.nonzero_argument("step_by", &step)
    }

    fn progression(&mut self, start: Num, end: Value, inclusive: bool) -> Progression {
        let unsigned = start.ty.ty().unsigned();
        let order = if inclusive {
            CompareOp::Le
        } else {
            CompareOp::Lt
        };
        let distance = self.fold(Expr::Binary(BinaryOp::Sub, end, start.value));
        let distance = self.cast(unsigned, distance);
        let excluded = self.b.constant(unsigned, (!inclusive).into());
        Progression {
            first: start,
            any: self.fold(Expr::Compare(order, start.value, end)),
            span: self.fold(Expr::Binary(BinaryOp::Sub, distance, excluded)),
            step: self.b.u64(1),
            descending: false,
        }
    }

    /// `op` on a range's span and its step, in the span's type, if the step fits that type.
    fn with_step(&mut self, op: BinaryOp, range: &Progression) -> Value {
        let ty = self.b.ty(range.span);
        let fits = self
            .known(range.step)
            .is_some_and(|step| ty.truncate(step) == step);
        let [span, step] =
            [range.span, range.step].map(|x| self.cast(if fits { ty } else { Ty::U64 }, x));
        let result = self.fold(Expr::Binary(op, span, step));
        self.cast(ty, result)
    }

    fn reverse(&mut self, range: &mut Progression) {
        if self.known(range.step) != Some(1) {
            let unused = self.with_step(BinaryOp::Rem, range);
            range.span = self.fold(Expr::Binary(BinaryOp::Sub, range.span, unused));
        }
        range.first = range.first.with(self.advance(range, range.span));
        range.descending = !range.descending;
    }

    /// The value at this distance from the first.
    fn advance(&mut self, range: &Progression, distance: Value) -> Value {
        let op = if range.descending {
            BinaryOp::Sub
        } else {
            BinaryOp::Add
        };
        let distance = self.cast(range.first.ty.ty(), distance);
        self.fold(Expr::Binary(op, range.first.value, distance))
    }

    fn walk(
        &mut self,
        label: Label,
        range: &Progression,
        inclusive: bool,
        body: impl FnOnce(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<()> {
        let ty = self.b.ty(range.span);
        let (zero, one) = (self.b.constant(ty, 0), self.b.constant(ty, 1));
        let step = self.cast(ty, range.step);
        let is_short = self
            .known(range.span)
            .is_some_and(|span| span < ty.truncate(u64::MAX));
        // Counting trips gives the passes a plain loop, if that needs no real division and the
        // count fits its type.
        if self
            .known(range.step)
            .is_some_and(|step| step > 1 || !inclusive || is_short)
        {
            let steps = self.with_step(BinaryOp::Div, range);
            let trips = self.fold(Expr::Binary(BinaryOp::Add, steps, one));
            let trips = self.fold(Expr::Select(range.any, trips, zero));
            return self.count(label, zero, trips, |cx, trip| {
                let distance = cx.b.mul(trip, step);
                let value = cx.advance(range, distance);
                body(cx, value)
            });
        }
        self.when(range.any, |cx| {
            cx.counter_loop(label, zero, step, |cx, distance| {
                let value = cx.advance(range, distance);
                body(cx, value)?;
                let left = cx.b.sub(range.span, distance);
                let left = cx.cast(Ty::U64, left);
                let done = cx.b.lt(left, range.step);
                cx.b.break_if(done, label);
                Ok(())
            })
        })
    }
}
