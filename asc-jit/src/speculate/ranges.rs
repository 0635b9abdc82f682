//! The range of an integer over all the threads and trips that a guard covers.

use asc_ir::{BinaryOp, CompareOp, Expr, Space, Ty, Value, WARP_SIZE};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::Guard;
use crate::analysis::{Definitions, signed_stride};

/// No end of a range is larger, so that a sum of two fits an `I64`.
const LARGEST: i128 = 1 << 60;
/// A factor this large is a hash's, which is meant to wrap.
const HASH_FACTOR: i128 = 1 << 24;
/// A bound that comes from a type or a mask alone is only worth a guess up to here.
const LARGEST_TABLE: i128 = 1 << 16;

/// What a guard can compute.
pub struct Reach<'a> {
    /// Whether a value is uniform, and defined ahead of it.
    pub outside: &'a dyn Fn(Value) -> bool,
    /// The reads of uniform variables that would give the same at the guard.
    pub stable_reads: FxHashSet<Value>,
}

/// What a value changes with.
#[derive(Clone, Copy, Default)]
pub struct Sources {
    pub thread: bool,
    pub block: bool,
    pub trip: bool,
    /// It falls as blocks or trips go on, like the count of what is left to do.
    pub shrinks: bool,
}

impl Sources {
    pub fn and(self, other: Sources) -> Sources {
        Sources {
            thread: self.thread | other.thread,
            block: self.block | other.block,
            trip: self.trip | other.trip,
            shrinks: self.shrinks | other.shrinks,
        }
    }

    pub fn moves(self) -> bool {
        self.block || self.trip
    }
}

/// Where `valid` holds, the value lies in `low..=high` and none of its arithmetic has wrapped.
#[derive(Clone, Copy)]
pub struct Range {
    /// An `I64` of the guard.
    pub low: Value,
    /// An `I64` of the guard.
    pub high: Value,
    pub valid: Value,
    /// What is known of `low` and `high` without running anything.
    pub limits: (i128, i128),
    pub sources: Sources,
}

pub struct Ranges<'a> {
    pub guard: Guard<'a>,
    pub definitions: &'a Definitions,
    /// The shape of the region that is being looked at.
    pub shape: Option<[Value; 3]>,
    /// The most lanes in one of its warps.
    pub warp_size: u32,
    reach: Reach<'a>,
    hoisted: FxHashMap<Value, Option<Value>>,
    sources: FxHashMap<Value, Sources>,
    ranges: FxHashMap<Value, Option<Range>>,
    /// Ranges depend on the branches taken, so each is undone at the end of its statement list.
    history: Vec<(Value, Option<Option<Range>>)>,
}

impl<'a> Ranges<'a> {
    pub fn new(guard: Guard<'a>, definitions: &'a Definitions, reach: Reach<'a>) -> Self {
        let (hoisted, sources, ranges) = Default::default();
        Ranges {
            guard,
            definitions,
            shape: None,
            warp_size: WARP_SIZE,
            reach,
            hoisted,
            sources,
            ranges,
            history: Vec::new(),
        }
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.guard.b.ty(value)
    }

    pub fn constant(&self, value: Value) -> Option<i128> {
        Some(
            self.ty(value)
                .to_int(self.guard.b.kernel.as_constant(value)?),
        )
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (value, old) in self.history.drain(mark..).rev() {
            match old {
                Some(old) => self.ranges.insert(value, old),
                None => self.ranges.remove(&value),
            };
        }
    }

    pub fn set(&mut self, value: Value, range: Option<Range>) {
        self.history.push((value, self.ranges.insert(value, range)));
    }

    /// `value` as the guard computes it, if it is the same for all that the guard covers.
    pub fn invariant(&mut self, value: Value) -> Option<Value> {
        if (self.reach.outside)(value) || self.constant(value).is_some() {
            return Some(value);
        } else if let Some(&hoisted) = self.hoisted.get(&value) {
            return hoisted;
        }
        let expr = self.definitions.get(value)?;
        let mut movable = match expr {
            Expr::ThreadIdx(_) | Expr::Lane => false,
            Expr::Address(memory) => self.guard.b.kernel.memories[memory].space != Space::Thread,
            _ => expr.is_pure() || self.reach.stable_reads.contains(&value),
        };
        let expr = expr.map(|operand| {
            let hoisted = if movable {
                self.invariant(operand)
            } else {
                None
            };
            movable = hoisted.is_some();
            hoisted.unwrap_or(operand)
        });
        let hoisted = movable.then(|| self.guard.expr(expr));
        self.hoisted.insert(value, hoisted);
        hoisted
    }

    pub fn sources(&mut self, value: Value) -> Sources {
        let inside = self
            .definitions
            .get(value)
            .filter(|_| !(self.reach.outside)(value));
        let Some(expr) = inside else {
            return Sources::default();
        };
        if let Some(&sources) = self.sources.get(&value) {
            return sources;
        }
        let mut sources = Sources {
            thread: matches!(expr, Expr::ThreadIdx(_) | Expr::Lane),
            block: matches!(expr, Expr::BlockIdx(_)),
            trip: matches!(expr, Expr::Get(_)),
            shrinks: matches!(expr, Expr::Binary(BinaryOp::Sub, _, taken) if self.sources(taken).moves()),
        };
        expr.for_each_operand(|operand| sources = sources.and(self.sources(operand)));
        self.sources.insert(value, sources);
        sources
    }

    pub fn range(&mut self, value: Value) -> Option<Range> {
        if let Some(&range) = self.ranges.get(&value) {
            return range;
        }
        let range = self
            .compute(value)
            .filter(|range| self.guard.truth(range.valid) != Some(false));
        self.set(value, range);
        range
    }

    pub fn fixed(&mut self, low: i128, high: i128) -> Range {
        let valid = self.guard.b.bool(true);
        let (limits, sources) = ((low, high), Sources::default());
        Range {
            low: self.guard.int(low),
            high: self.guard.int(high),
            valid,
            limits,
            sources,
        }
    }

    /// The range of the operand of an `Add`, where a large constant stands for a subtraction.
    pub fn addend(&mut self, value: Value) -> Option<Range> {
        match self.guard.b.kernel.as_constant(value) {
            Some(bits) => {
                let step = i128::from(signed_stride(self.ty(value), bits));
                (step.abs() <= LARGEST).then(|| self.fixed(step, step))
            }
            None => self.range(value),
        }
    }

    fn compute(&mut self, value: Value) -> Option<Range> {
        let ty = Some(self.ty(value)).filter(|ty| ty.is_int())?;
        if let Some(constant) = self.constant(value) {
            return (constant.abs() <= LARGEST).then(|| self.fixed(constant, constant));
        }
        let expr = self.definitions.get(value);
        // A 64-bit value that was made from 32-bit ones needs no test of its size.
        let is_built = matches!(
            expr,
            Some(Expr::Cast(..) | Expr::Binary(BinaryOp::Add | BinaryOp::Shl, ..))
        );
        if let Some(point) = self.invariant(value) {
            let built = if is_built && ty.bits() == 64 {
                self.of_expr(expr?, ty)
            } else {
                None
            };
            return built.or_else(|| Some(self.point(point, value)));
        }
        self.of_expr(expr?, ty).or_else(|| {
            let most = match expr? {
                Expr::Binary(BinaryOp::Shr, _, by) => {
                    ty.range().1 >> (self.constant(by)? & i128::from(ty.bits() - 1))
                }
                _ => ty.range().1,
            };
            // Unlike an exact range, this one does not vouch for the arithmetic under it.
            let is_leaf = !matches!(
                expr?,
                Expr::Binary(
                    BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl,
                    ..
                )
            );
            (is_leaf && !ty.is_signed() && most < LARGEST_TABLE).then(|| self.fixed(0, most))
        })
    }

    fn point(&mut self, point: Value, value: Value) -> Range {
        let wide = self.guard.cast(Ty::I64, point);
        let (valid, sources) = (self.guard.b.bool(true), self.sources(value));
        let ty = self.ty(value);
        // A `U64` above `i64::MAX` shows as negative, and so fails the lower test.
        let limits = if ty == Ty::U64 {
            Ty::I64.range()
        } else {
            ty.range()
        };
        self.within(
            Range {
                low: wide,
                high: wide,
                valid,
                limits,
                sources,
            },
            ty.range().0.max(-1 << 48),
            1 << 48,
        )
    }

    /// Adds to `valid` that the range lies in `least..=most`.
    pub fn within(&mut self, mut range: Range, least: i128, most: i128) -> Range {
        let (least, most) = (least.max(-LARGEST), most.min(LARGEST));
        if range.limits.0 < least {
            let least = self.guard.int(least);
            let holds = self.guard.compare(CompareOp::Le, least, range.low);
            range.valid = self.guard.and(range.valid, holds);
        }
        if range.limits.1 > most {
            let most = self.guard.int(most);
            let holds = self.guard.compare(CompareOp::Le, range.high, most);
            range.valid = self.guard.and(range.valid, holds);
        }
        range.limits = (
            range.limits.0.clamp(least, most),
            range.limits.1.clamp(least, most),
        );
        range
    }

    /// `op` on the low ends and on the high ends, or on opposite ends if it falls as `b` rises.
    pub fn combine(&mut self, op: BinaryOp, a: Range, b: Range) -> Range {
        let apply = |x: i128, y: i128| match op {
            BinaryOp::Add => x + y,
            BinaryOp::Sub => x - y,
            BinaryOp::Mul => x * y,
            BinaryOp::Div => x / y,
            BinaryOp::Shr => x >> y,
            BinaryOp::Min => x.min(y),
            _ => x.max(y),
        };
        let (ends, limits) = match op {
            BinaryOp::Sub | BinaryOp::Div | BinaryOp::Shr => {
                ((b.high, b.low), (b.limits.1, b.limits.0))
            }
            _ => ((b.low, b.high), b.limits),
        };
        Range {
            low: self.guard.binary(op, a.low, ends.0),
            high: self.guard.binary(op, a.high, ends.1),
            valid: self.guard.and(a.valid, b.valid),
            limits: (apply(a.limits.0, limits.0), apply(a.limits.1, limits.1)),
            sources: a.sources.and(b.sources),
        }
    }

    fn product(&mut self, a: Range, b: Range) -> Option<Range> {
        if [a, b].iter().any(|factor| factor.limits.0 >= HASH_FACTOR) {
            return None;
        }
        let most = if a.limits.1 * b.limits.1 > LARGEST {
            i32::MAX.into()
        } else {
            LARGEST
        };
        let [a, b] = [a, b].map(|factor| self.within(factor, 0, most));
        Some(self.combine(BinaryOp::Mul, a, b))
    }

    /// From zero to the top of `range`, plus `slack`.
    fn up_to(&mut self, range: Range, slack: i128) -> Range {
        let range = self.within(range, -slack, LARGEST);
        let slack = self.fixed(slack, slack);
        let top = self.combine(BinaryOp::Add, range, slack);
        Range {
            low: self.guard.int(0),
            limits: (0, top.limits.1),
            ..top
        }
    }

    fn of_expr(&mut self, expr: Expr, ty: Ty) -> Option<Range> {
        use BinaryOp::*;
        let amount = |this: &Self, by| {
            Some(this.constant(by)? & i128::from(ty.bits() - 1)).filter(|&by| by < 60)
        };
        let range = match expr {
            Expr::ThreadIdx(_) | Expr::Lane => {
                let extent = match expr {
                    Expr::ThreadIdx(axis) => self.range(self.shape?[usize::from(axis)])?,
                    // A warp may span rows, so the block's width is no bound.
                    _ => self.fixed(self.warp_size.into(), self.warp_size.into()),
                };
                let range = self.up_to(extent, -1);
                Range {
                    sources: Sources {
                        thread: true,
                        ..Sources::default()
                    },
                    ..range
                }
            }
            Expr::Cast(_, source) | Expr::Bitcast(_, source) => self.range(source)?,
            Expr::Binary(Add, a, b) => {
                let (a, b) = (self.range(a)?, self.addend(b)?);
                self.combine(Add, a, b)
            }
            Expr::Binary(Sub, a, b) => {
                let (a, b) = (self.range(a)?, self.range(b)?);
                // The difference of two values that move together would come out far too wide.
                (a.low == a.high || b.low == b.high).then(|| self.combine(Sub, a, b))?
            }
            Expr::Binary(Mul, a, b) => {
                let (a, b) = (self.range(a)?, self.range(b)?);
                self.product(a, b)?
            }
            Expr::Binary(Shl, a, by) => {
                let factor = 1 << amount(self, by)?;
                let (a, factor) = (self.range(a)?, self.fixed(factor, factor));
                self.product(a, factor)?
            }
            Expr::Binary(Shr, a, by) => {
                let by = amount(self, by)?;
                let (a, by) = (self.range(a)?, self.fixed(by, by));
                self.combine(Shr, a, by)
            }
            Expr::Binary(Div, a, b) => {
                let (a, b) = (self.range(a)?, self.range(b)?);
                let (a, b) = (self.within(a, 0, LARGEST), self.within(b, 1, LARGEST));
                self.combine(Div, a, b)
            }
            Expr::Binary(op @ (Min | Max), a, b)
                if let (Some(a), Some(b)) = (self.range(a), self.range(b)) =>
            {
                self.combine(op, a, b)
            }
            Expr::Binary(op @ (Rem | And | Min), a, b) if op == And || !ty.is_signed() => {
                let bound = self
                    .range(b)
                    .filter(|b| b.low == b.high && b.limits.0 < HASH_FACTOR)?;
                let mut range = self.up_to(bound, if op == Rem { -1 } else { 0 });
                range.sources.thread = self.sources(a).thread;
                range
            }
            Expr::Binary(Xor | Or, a, b) => {
                let (a, b) = (self.range(a)?, self.range(b)?);
                let both = self.combine(Max, a, b);
                let is_small = a.limits.0 >= 0 && b.limits.0 >= 0 && both.limits.1 < LARGEST_TABLE;
                let most = is_small.then(|| (both.limits.1 as u32 + 1).next_power_of_two() - 1)?;
                Range {
                    valid: both.valid,
                    sources: both.sources,
                    ..self.fixed(0, most.into())
                }
            }
            _ => return None,
        };
        Some(self.within(range, ty.range().0, ty.range().1))
    }
}
