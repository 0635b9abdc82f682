//! What the branches and loop tests on the way to a statement tell of the ranges there.

use asc_ir::{BinaryOp, CompareOp, Expr, UnaryOp, Value};

use super::assume::Assumptions;
use super::atoms::{End, LARGEST_BOUND, LARGEST_POINT, Meaning, Range};
use super::guard::Claim;
use super::induction::Counter;
use super::ranges::{Ranges, Sources};

impl Assumptions<'_> {
    /// Narrows ranges, for the rest of this list, by a condition that is known.
    pub(super) fn learn(&mut self, cond: Value, truth: bool) {
        if self.truth(cond).is_some() {
            return;
        } else if let Some(cond) = self.ranges.invariant(cond) {
            let holds = self.ranges.guard().is(cond, truth);
            self.path = self.ranges.guard().binary(BinaryOp::And, self.path, holds);
            return;
        } else if let Some(&counter) = self.counters.last()
            && counter.done == cond
            && !counter.is_inclusive
            && !truth
            && self.ranges.count(counter).is_some()
        {
            return;
        }
        match self.ranges.definitions.get(cond) {
            Some(Expr::Unary(UnaryOp::Not, a)) => self.learn(a, !truth),
            Some(Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b))
                if truth == (op == BinaryOp::And) =>
            {
                self.learn(a, truth);
                self.learn(b, truth);
            }
            Some(Expr::Compare(op, a, b)) if self.ranges.ty(a).is_int() => match op {
                CompareOp::Lt | CompareOp::Le => {
                    let (less, more) = if truth { (a, b) } else { (b, a) };
                    self.ranges
                        .order(less, more, i128::from((op == CompareOp::Lt) == truth));
                }
                _ if truth == (op == CompareOp::Eq) => {
                    self.ranges.order(a, b, 0);
                    self.ranges.order(b, a, 0);
                }
                _ if self.ranges.constant(b) == Some(0) && !self.ranges.ty(a).is_signed() => {
                    self.ranges.order(b, a, 1);
                }
                _ => {}
            },
            _ => {}
        }
    }
}

impl Ranges<'_> {
    /// Learns that `less + gap <= more`.
    fn order(&mut self, less: Value, more: Value, gap: i128) -> Option<()> {
        let (low, high) = (self.exact(less), self.exact(more));
        let slack = self.atoms.combine(&high, -1, &low)?.offset(-gap);
        (slack.valid != Claim::FALSE).then_some(())?;
        let (free, rest) = slack.sum.split(|atom| self.atoms.is_free(atom));
        if let [(atom, factor @ (-1 | 1))] = free.terms[..] {
            let end = if factor > 0 { End::Low } else { End::High };
            let (sum, valid) = (rest.times(-factor), slack.valid);
            self.atoms.tighten(atom, end, Range { sum, valid });
            return Some(());
        }
        // What is known of a whole sum needs an atom for that sum.
        let (value, own, end, bound) = match [&low, &high].map(|side| self.atoms.line(&side.sum)) {
            [None, Some(_)] => (less, low, End::High, high.offset(-gap)),
            [Some(_), None] => (more, high, End::Low, low.offset(gap)),
            _ => return None,
        };
        let (meaning, limits) = (Meaning::Sum(own.sum.clone()), self.atoms.limits(&own.sum));
        let atom = self
            .atoms
            .free(meaning, [Some(own.clone()), Some(own.clone())], limits);
        self.atoms.tighten(atom, end, bound);
        self.set(
            value,
            Range {
                sum: atom.into(),
                ..own
            },
        );
        Some(())
    }

    /// Learns the range of a counter on the trips that do not leave the loop at its test.
    pub(super) fn count(&mut self, counter: Counter) -> Option<()> {
        let ty = self.ty(counter.current);
        let (start, end) = (self.exact(counter.start), self.exact(counter.end));
        let step = self.wrapping(counter.step);
        let step = self.confine(&step, (1, LARGEST_POINT))?;
        let mut last = end.offset(if counter.is_inclusive { 0 } else { -1 });
        let mut never_wraps = step.valid;
        if counter.is_inclusive {
            let length = self.atoms.combine(&end, -1, &start)?;
            never_wraps = self.atoms.at_least_zero(&length);
        } else if step.sum.as_constant() != Some(1) {
            let past = self.atoms.combine(&last, 1, &step)?;
            let room = self
                .atoms
                .combine(&ty.range().1.min(LARGEST_BOUND).into(), -1, &past)?;
            never_wraps = self.atoms.at_least_zero(&room);
            let length = self.atoms.combine(&last, -1, &start)?;
            if self.atoms.is_fixed(&length.sum) {
                let [length, by] = [&length, &step].map(|range| self.atoms.value(&range.sum));
                let beyond = self.guard().binary(BinaryOp::Rem, length, by);
                let most = self.atoms.limits(&step.sum).1;
                let beyond = self.atoms.point(beyond, (-most, most)).into();
                last = self.atoms.combine(&last, -1, &beyond)?;
            }
        }
        let valid = self.guard().and(never_wraps, start.valid);
        (valid != Claim::FALSE).then_some(())?;
        let mut limits = ty.range();
        if valid == Claim::TRUE {
            limits.0 = self.atoms.limits(&start.sum).0.clamp(limits.0, limits.1);
        }
        if valid == Claim::TRUE && last.valid == Claim::TRUE {
            limits.1 = self.atoms.limits(&last.sum).1.clamp(limits.0, limits.1);
        }
        let bounds = [start, last].map(|bound| {
            let valid = self.guard().and(valid, bound.valid);
            Some(Range { valid, ..bound })
        });
        let atom = self
            .atoms
            .free(Meaning::Value(counter.current), bounds, limits);
        self.set(counter.current, atom.into());
        let (start, end) = (self.sources(counter.start), self.sources(counter.end));
        let data = start.data || end.data;
        self.sources.insert(
            counter.current,
            Sources {
                trip: true,
                data,
                ..start
            },
        );
        Some(())
    }
}
