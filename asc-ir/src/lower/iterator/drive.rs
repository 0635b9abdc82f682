//! Makes the loop of a chain.

use std::rc::Rc;

use super::{Chain, Item, Link};
use crate::lower::value::Join;
use crate::lower::{Lowered, Lowering, Place, Val, refuse};
use crate::types::Scalar;
use crate::{BinaryOp, Label, Op, Value, Var};

/// One attempt at a chain's next item.
struct Attempt<'a> {
    /// The index into the chain's source, where that is the counter of the loop.
    index: Option<Value>,
    /// What to leave if the chain has ended.
    end: Label,
    /// What to leave if this attempt gives nothing, but another may.
    retry: Label,
    /// The adapters' counters, which start at zero ahead of the loop.
    counters: &'a mut Counters,
}

#[derive(Default)]
struct Counters {
    all: Vec<Var>,
    /// How many the present trip has used. The trips of an unrolled loop share them.
    used: usize,
}

impl Lowering {
    /// Runs `body` on each item, until it leaves `end`. It is also given what to leave to go on.
    pub(in crate::lower) fn drive(
        &mut self,
        chain: &Chain,
        end: Label,
        is_unrolled: bool,
        mut body: impl FnMut(&mut Self, Val, Label) -> Lowered<()>,
    ) -> Lowered<()> {
        let (chain, mut counters, zero) =
            (self.simplified(chain)?, Counters::default(), self.b.u64(0));
        let trips = source_len(&chain)?;
        let mut trip = |cx: &mut Self, index| {
            let retry = cx.b.new_label();
            counters.used = 0;
            let (code, _) = cx.nested(|cx| {
                let mut attempt = Attempt {
                    index: Some(index),
                    end,
                    retry,
                    counters: &mut counters,
                };
                let item = cx.pull(&chain, &mut attempt)?;
                body(cx, item, retry)
            })?;
            cx.b.push(Op::Block(retry, code));
            Ok(())
        };
        let (code, _) = self.nested(|cx| match cx.known(trips) {
            _ if !is_unrolled => cx.count(end, zero, trips, trip),
            None | Some(u64::MAX) => refuse("`#[unroll]` needs a loop whose bounds are constants"),
            Some(trips) => {
                let (code, _) = cx.nested(|cx| {
                    (0..trips).try_for_each(|index| {
                        let (index, declared_bytes) = (cx.b.u64(index), cx.region.declared_bytes);
                        cx.check_size()?;
                        trip(cx, index)?;
                        cx.region.declared_bytes = declared_bytes;
                        Ok(())
                    })
                })?;
                cx.b.push(Op::Block(end, code));
                Ok(())
            }
        })?;
        counters
            .all
            .into_iter()
            .for_each(|counter| self.b.set(counter, zero));
        self.b.splice(code);
        Ok(())
    }

    /// `chain`, with as many adapters as can be made part of their source.
    fn simplified(&mut self, chain: &Chain) -> Lowered<Chain> {
        self.check_size()?;
        let link = match &*chain.link {
            Link::Indexed { .. } => return Ok(chain.clone()),
            Link::Map(inner, f) => Link::Map(self.simplified(inner)?, f.clone()),
            Link::Filter(inner, f) => Link::Filter(self.simplified(inner)?, f.clone()),
            Link::Enumerate(inner, first, op) => {
                Link::Enumerate(self.simplified(inner)?, *first, *op)
            }
            Link::Zip(a, b) => Link::Zip(self.simplified(a)?, self.simplified(b)?),
            Link::Skip(inner, count) if self.known(*count) == Some(0) => {
                return self.simplified(inner);
            }
            Link::Skip(inner, count) => Link::Skip(self.simplified(inner)?, *count),
            Link::Take(inner, count) => Link::Take(self.simplified(inner)?, *count),
            Link::StepBy(inner, step) => Link::StepBy(self.simplified(inner)?, *step),
        };
        let link = match indexed(&link) {
            // Nothing reverses a chain once it is being consumed.
            Some((item, has_effects)) => Link::Indexed {
                forwards: item.clone(),
                backwards: item,
                has_effects,
            },
            None => link,
        };
        Ok(Chain::new(chain.len, link))
    }

    /// A counter, and what it holds.
    fn counter(&mut self, counters: &mut Counters) -> (Var, Value) {
        if counters.used == counters.all.len() {
            counters.all.push(self.b.new_var(Scalar::U64.ty()));
        }
        let counter = counters.all[counters.used];
        counters.used += 1;
        (counter, self.b.get(counter))
    }

    /// What a counter holds, before one is added to it.
    fn tick(&mut self, counters: &mut Counters) -> Value {
        let (counter, count) = self.counter(counters);
        let next = self.b.binary_imm(BinaryOp::Add, count, 1);
        self.b.set(counter, next);
        count
    }

    fn pull(&mut self, chain: &Chain, attempt: &mut Attempt) -> Lowered<Val> {
        let (item, is_dropped) = match &*chain.link {
            Link::Indexed { forwards, .. } => {
                let index = attempt.index.map_or_else(
                    || {
                        let index = self.tick(attempt.counters);
                        let is_past = self.b.le(chain.exact_len()?, index);
                        self.b.break_if(is_past, attempt.end);
                        Ok(index)
                    },
                    Ok,
                )?;
                return forwards(self, index);
            }
            Link::Map(inner, f) => {
                let item = self.pull(inner, attempt)?;
                return self.mapped(item, f.as_ref());
            }
            Link::Enumerate(inner, first, op) => {
                let (item, count) = (self.pull(inner, attempt)?, self.tick(attempt.counters));
                return self.numbered(item, *op, *first, count);
            }
            Link::Zip(a, b) => {
                let both = vec![self.pull(a, attempt)?, self.next(b, attempt)?];
                return self.tuple(both);
            }
            Link::Take(inner, count) => {
                let (counter, taken) = self.counter(attempt.counters);
                let is_done = self.b.le(*count, taken);
                self.b.break_if(is_done, attempt.end);
                let (item, taken) = (
                    self.pull(inner, attempt)?,
                    self.b.binary_imm(BinaryOp::Add, taken, 1),
                );
                self.b.set(counter, taken);
                return Ok(item);
            }
            Link::Filter(inner, f) => {
                let item = self.pull(inner, attempt)?;
                let reference = self.borrow(Place::of(item.clone()), false)?;
                let is_kept = self.apply(f, vec![reference])?.as_scalar(Scalar::Bool)?;
                (item, self.b.not(is_kept))
            }
            Link::Skip(inner, count) => {
                let (item, seen) = (self.pull(inner, attempt)?, self.tick(attempt.counters));
                (item, self.b.lt(seen, *count))
            }
            Link::StepBy(inner, step) => {
                let (item, (counter, left)) =
                    (self.pull(inner, attempt)?, self.counter(attempt.counters));
                let is_between = self.is_nonzero(left);
                let left = self.b.select(is_between, left, *step);
                let left = self.b.binary_imm(BinaryOp::Sub, left, 1);
                self.b.set(counter, left);
                (item, is_between)
            }
        };
        self.b.break_if(is_dropped, attempt.retry);
        Ok(item)
    }

    /// The next item of the second chain of a `zip`, however many attempts that takes.
    fn next(&mut self, chain: &Chain, outer: &mut Attempt) -> Lowered<Val> {
        let (found, retry, mut join) = (self.b.new_label(), self.b.new_label(), Join::default());
        let mut attempt = Attempt {
            index: None,
            end: outer.end,
            retry,
            counters: outer.counters,
        };
        if let Link::Indexed { .. } = *chain.link {
            return self.pull(chain, &mut attempt);
        }
        let (attempts, _) = self.nested(|cx| {
            let (code, _) = cx.nested(|cx| {
                let item = cx.pull(chain, &mut attempt)?;
                cx.arrive(&mut join, item)?;
                cx.leave::<()>(found)
            })?;
            cx.b.push(Op::Block(retry, code));
            Ok(())
        })?;
        self.b.push(Op::Loop(found, attempts));
        self.joined(join)
    }

    fn mapped(&mut self, item: Val, f: Option<&Place>) -> Lowered<Val> {
        match f {
            Some(f) => self.apply(f, vec![item]),
            None => self.target(&item).and_then(|target| self.read(&target)),
        }
    }

    fn numbered(&mut self, item: Val, op: BinaryOp, first: Value, count: Value) -> Lowered<Val> {
        let number = Val::usize(self.op(op, first, count));
        self.tuple(vec![number, item])
    }
}

/// The length of the source whose index is the counter of the loop.
fn source_len(chain: &Chain) -> Lowered<Value> {
    match &*chain.link {
        Link::Indexed { .. } => chain.exact_len(),
        Link::Map(inner, _)
        | Link::Filter(inner, _)
        | Link::Enumerate(inner, ..)
        | Link::Zip(inner, _)
        | Link::Skip(inner, _)
        | Link::Take(inner, _)
        | Link::StepBy(inner, _) => source_len(inner),
    }
}

/// The items of an adapter of a source, by index, and whether they have effects.
fn indexed(link: &Link) -> Option<(Item, bool)> {
    let source = |chain: &Chain| match &*chain.link {
        Link::Indexed {
            forwards,
            has_effects,
            ..
        } => Some((forwards.clone(), *has_effects)),
        _ => None,
    };
    let moved = |chain: &Chain, op: BinaryOp, by: Value| -> Option<(Item, bool)> {
        let (item, _) = source(chain).filter(|(_, has_effects)| !has_effects)?;
        Some((
            Rc::new(move |cx, at| {
                let at = cx.op(op, at, by);
                item(cx, at)
            }),
            false,
        ))
    };
    match *link {
        Link::Indexed { .. } | Link::Filter(..) => None,
        Link::Take(ref inner, _) => source(inner),
        Link::Skip(ref inner, count) => moved(inner, BinaryOp::Add, count),
        Link::StepBy(ref inner, step) => moved(inner, BinaryOp::Mul, step),
        Link::Map(ref inner, ref f) => {
            let ((item, has_effects), calls, f) = (source(inner)?, f.is_some(), f.clone());
            Some((
                Rc::new(move |cx, at| item(cx, at).and_then(|item| cx.mapped(item, f.as_ref()))),
                has_effects || calls,
            ))
        }
        Link::Enumerate(ref inner, first, op) => {
            let (item, has_effects) = source(inner)?;
            Some((
                Rc::new(move |cx, at| {
                    item(cx, at).and_then(|item| cx.numbered(item, op, first, at))
                }),
                has_effects,
            ))
        }
        Link::Zip(ref a, ref b) => {
            let ((a, in_a), (b, in_b)) = (source(a)?, source(b)?);
            Some((
                Rc::new(move |cx, at| {
                    let both = vec![a(cx, at)?, b(cx, at)?];
                    cx.tuple(both)
                }),
                in_a || in_b,
            ))
        }
    }
}
