//! Iterators. A chain is known at compile time, and becomes one loop where it is consumed.
//!
//! As far as it can be, it is a length and an item at each index, which gives the passes the loop
//! that a person would write. What follows a `filter`, or skips over a closure, gets a counter.

mod consumer;
mod drive;
mod source;

use std::rc::Rc;

use super::{Lowered, Lowering, Place, Val, entry, malformed};
use crate::types::{Scalar, Type};
use crate::{BinaryOp, CompareOp, Expr, FaultKind, Value};

/// Gives the item at a `U64` index, which must be below the length.
type Item = Rc<dyn Fn(&mut Lowering, Value) -> Lowered<Val>>;

#[derive(Clone)]
pub(super) struct Chain {
    /// The `U64` count of its items, unless it has a filter. It saturates.
    len: Option<Value>,
    link: Rc<Link>,
}

/// A source, or an adapter and what it adapts. Counts are `U64`s.
enum Link {
    Indexed {
        forwards: Item,
        /// The same items, from the other end.
        backwards: Item,
        /// Whether making an item calls a closure, so that none may be passed over.
        has_effects: bool,
    },
    /// Applies a closure, or without one copies what a reference points to.
    Map(Chain, Option<Place>),
    Filter(Chain, Place),
    /// Numbers the items from a first number, by adding or subtracting.
    Enumerate(Chain, Value, BinaryOp),
    Zip(Chain, Chain),
    Skip(Chain, Value),
    Take(Chain, Value),
    StepBy(Chain, Value),
}

impl Chain {
    fn new(len: Option<Value>, link: Link) -> Chain {
        Chain {
            len,
            link: Rc::new(link),
        }
    }

    fn exact_len(&self) -> Lowered<Value> {
        self.len
            .map_or_else(|| malformed("this adapter in reverse, after a filter"), Ok)
    }
}

impl Lowering {
    fn op(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        match (op, self.known(a), self.known(b)) {
            (BinaryOp::Add | BinaryOp::Sub, _, Some(0))
            | (BinaryOp::Mul | BinaryOp::Div, _, Some(1)) => a,
            (BinaryOp::Add, Some(0), _) => b,
            _ => self.fold(Expr::Binary(op, a, b)),
        }
    }

    /// `count / step`, rounded up.
    fn steps_in(&mut self, count: Value, step: Value) -> Value {
        let (zero, one) = (self.b.u64(0), self.b.u64(1));
        let last = self.op(BinaryOp::Sub, count, one);
        let whole = self.op(BinaryOp::Div, last, step);
        let (any, steps) = (self.is_nonzero(count), self.op(BinaryOp::Add, whole, one));
        self.fold(Expr::Select(any, steps, zero))
    }

    /// A `usize` argument of `method` that Rust panics on if it is zero.
    pub(super) fn nonzero_argument(&mut self, method: &str, argument: &Val) -> Lowered<Value> {
        let (count, zero) = (argument.as_scalar(Scalar::U64)?, self.b.u64(0));
        let ok = self.fold(Expr::Compare(CompareOp::Ne, count, zero));
        let text = format!("`{method}(0)`: the step or size is zero");
        self.check(ok, FaultKind::Panic, [], move |[]| text.clone());
        Ok(count)
    }

    /// The value that stands for `chain`.
    fn keep(&mut self, chain: Chain) -> Val {
        self.chains.push(chain);
        Val::new(Type::Chain(self.chains.len() - 1), [])
    }

    /// A method of an iterator, or one that makes an iterator, if `name` is one that `of` has.
    pub(super) fn iterator_method(
        &mut self,
        name: &str,
        of: &Place,
        rest: &[Val],
        result: Option<&Type>,
    ) -> Lowered<Option<Val>> {
        if let Some(chain) = self.slice_source(name, of, rest)? {
            return Ok(Some(self.keep(chain)));
        }
        let inner = match *of.ty() {
            Type::Chain(at) => entry(&self.chains, at)?.clone(),
            ref ty if name == "into_iter" || ty.name().starts_with("core::Range") => {
                let whole = self.read(of)?;
                self.chain(whole)?
            }
            _ => return Ok(None),
        };
        let chain = match (name, rest) {
            ("into_iter", []) => inner,
            ("rev", []) => self.reversed(&inner)?,
            ("copied", []) => Chain::new(inner.len, Link::Map(inner, None)),
            ("map", [f]) => Chain::new(inner.len, Link::Map(inner, Some(self.hold(f.clone())?))),
            ("filter", [f]) => Chain::new(None, Link::Filter(inner, self.hold(f.clone())?)),
            ("enumerate", []) => Chain::new(
                inner.len,
                Link::Enumerate(inner, self.b.u64(0), BinaryOp::Add),
            ),
            ("zip", [other]) => {
                let other = self.chain(other.clone())?;
                self.zipped(inner, other)
            }
            ("skip", [count]) => self.skipping(inner, count.as_scalar(Scalar::U64)?),
            ("take", [count]) => self.taking(inner, count.as_scalar(Scalar::U64)?),
            ("step_by", [step]) => {
                let step = self.nonzero_argument(name, step)?;
                self.stepping(inner, step)
            }
            _ => return self.consume(name, &inner, rest, result),
        };
        Ok(Some(self.keep(chain)))
    }

    fn zipped(&mut self, a: Chain, b: Chain) -> Chain {
        let len = a.len.zip(b.len).map(|(a, b)| self.shorter(a, b));
        Chain::new(len, Link::Zip(a, b))
    }

    fn shorter(&mut self, a: Value, b: Value) -> Value {
        match (self.known(a), self.known(b)) {
            (Some(u64::MAX), _) => b,
            (_, Some(u64::MAX)) => a,
            _ => self.op(BinaryOp::Min, a, b),
        }
    }

    fn skipping(&mut self, inner: Chain, count: Value) -> Chain {
        let len = inner.len.map(|len| {
            let skipped = self.shorter(len, count);
            self.op(BinaryOp::Sub, len, skipped)
        });
        Chain::new(len, Link::Skip(inner, count))
    }

    fn taking(&mut self, inner: Chain, count: Value) -> Chain {
        Chain::new(
            inner.len.map(|len| self.shorter(len, count)),
            Link::Take(inner, count),
        )
    }

    fn stepping(&mut self, inner: Chain, step: Value) -> Chain {
        Chain::new(
            inner.len.map(|len| self.steps_in(len, step)),
            Link::StepBy(inner, step),
        )
    }

    /// The first `len` items of `chain`, last first. As in `core`, the others are passed over.
    fn reversed_head(&mut self, chain: &Chain, len: Value) -> Lowered<Chain> {
        let (reversed, tail) = (
            self.reversed(chain)?,
            self.op(BinaryOp::Sub, chain.exact_len()?, len),
        );
        Ok(Chain::new(Some(len), Link::Skip(reversed, tail)))
    }

    /// `chain.rev()`, as a chain that goes forwards from reversed sources.
    fn reversed(&mut self, chain: &Chain) -> Lowered<Chain> {
        self.check_size()?;
        let one = self.b.u64(1);
        let link = match &*chain.link {
            Link::Indexed {
                forwards,
                backwards,
                has_effects,
            } => Link::Indexed {
                forwards: backwards.clone(),
                backwards: forwards.clone(),
                has_effects: *has_effects,
            },
            Link::Map(inner, f) => Link::Map(self.reversed(inner)?, f.clone()),
            Link::Filter(inner, f) => Link::Filter(self.reversed(inner)?, f.clone()),
            &Link::Enumerate(ref inner, first, op) => {
                let span = self.op(BinaryOp::Sub, chain.exact_len()?, one);
                let back = if op == BinaryOp::Add {
                    BinaryOp::Sub
                } else {
                    BinaryOp::Add
                };
                Link::Enumerate(self.reversed(inner)?, self.op(op, first, span), back)
            }
            Link::Zip(a, b) => {
                let len = chain.exact_len()?;
                Link::Zip(self.reversed_head(a, len)?, self.reversed_head(b, len)?)
            }
            Link::Skip(inner, _) => Link::Take(self.reversed(inner)?, chain.exact_len()?),
            Link::Take(inner, _) => return self.reversed_head(inner, chain.exact_len()?),
            &Link::StepBy(ref inner, step) => {
                let span = self.op(BinaryOp::Sub, inner.exact_len()?, one);
                let (reversed, tail) = (self.reversed(inner)?, self.op(BinaryOp::Rem, span, step));
                Link::StepBy(self.skipping(reversed, tail), step)
            }
        };
        Ok(Chain::new(chain.len, link))
    }
}
