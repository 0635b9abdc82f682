//! What the branches and loop tests on the way to a statement tell of the ranges there.

use asc_ir::{BinaryOp, CompareOp, Expr, UnaryOp, Value};

use super::assume::Assumptions;
use super::induction::Counter;
use super::ranges::{Range, Ranges, Sources};

impl Assumptions<'_> {
    /// Narrows ranges, for the rest of this list, by a condition that is known.
    pub(super) fn learn(&mut self, cond: Value, truth: bool) {
        if self.truth(cond).is_some() {
            return;
        }
        if let Some(cond) = self.ranges.invariant(cond) {
            let holds = if truth {
                cond
            } else {
                self.ranges.guard.not(cond)
            };
            self.path = self.ranges.guard.and(self.path, holds);
        } else if let Some(&counter) = self
            .counters
            .last()
            .filter(|counter| counter.done == cond && !truth)
        {
            let range = self.ranges.counter_range(counter);
            self.ranges.set(counter.current, range);
        } else {
            match self.ranges.definitions.get(cond) {
                Some(Expr::Unary(UnaryOp::Not, a)) => self.learn(a, !truth),
                Some(Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b))
                    if truth == (op == BinaryOp::And) =>
                {
                    self.learn(a, truth);
                    self.learn(b, truth);
                }
                Some(Expr::Compare(op @ (CompareOp::Lt | CompareOp::Le), a, b)) => {
                    let (less, more) = if truth { (a, b) } else { (b, a) };
                    self.ranges
                        .order(less, more, i128::from((op == CompareOp::Lt) == truth));
                }
                Some(Expr::Compare(op, a, b))
                    if self.ranges.constant(b) == Some(0)
                        && truth == (op == CompareOp::Ne)
                        && !self.ranges.ty(a).is_signed() =>
                {
                    self.ranges.order(b, a, 1);
                }
                _ => {}
            }
        }
    }
}

impl Ranges<'_> {
    /// Learns that `less + gap <= more`.
    fn order(&mut self, less: Value, more: Value, gap: i128) -> Option<()> {
        let (low, high) = (self.range(less)?, self.range(more)?);
        let gap = self.fixed(gap, gap);
        if self.invariant(less).is_none() {
            let cap = self.combine(BinaryOp::Sub, high, gap);
            let capped = self.combine(BinaryOp::Min, low, cap);
            let limits = (low.limits.0, capped.limits.1.max(low.limits.0));
            self.set(
                less,
                Some(Range {
                    high: capped.high,
                    valid: capped.valid,
                    limits,
                    ..low
                }),
            );
        }
        if self.invariant(more).is_none() {
            let floor = self.combine(BinaryOp::Add, low, gap);
            let raised = self.combine(BinaryOp::Max, high, floor);
            let limits = (raised.limits.0.min(high.limits.1), high.limits.1);
            self.set(
                more,
                Some(Range {
                    low: raised.low,
                    valid: raised.valid,
                    limits,
                    ..high
                }),
            );
        }
        Some(())
    }

    /// The range of a counter on the trips that do not leave the loop at its test.
    fn counter_range(&mut self, counter: Counter) -> Option<Range> {
        use BinaryOp::*;
        let (start, end, step) = (
            self.range(counter.start)?,
            self.range(counter.end)?,
            self.addend(counter.step)?,
        );
        let (step, one) = (self.within(step, 1, i128::MAX), self.fixed(1, 1));
        let mut last = self.combine(Sub, end, one);
        let past = self.combine(Add, last, step);
        let past = self.within(past, i128::MIN, self.ty(counter.current).range().1);
        if start.low == start.high && step.low == step.high && step.limits != (1, 1) {
            let span = self.combine(Sub, last, start);
            let beyond = self.guard.binary(Rem, span.high, step.low);
            last.high = self.guard.binary(Sub, last.high, beyond);
        }
        let valid = self.guard.and(past.valid, start.valid);
        let limits = (start.limits.0, last.limits.1.max(start.limits.0));
        let sources = Sources {
            trip: true,
            ..start.sources
        };
        Some(Range {
            low: start.low,
            high: last.high,
            valid,
            limits,
            sources,
        })
    }
}
