//! Chooses what to assume of a stretch of code, and rewrites it to suit.

use asc_ir::{
    BinaryOp, Builder, CompareOp, Expr, LOCKSTEP_LANES, Mode, Op, Stmt, Threads, Ty, UnaryOp,
    Value, WARP_SIZE, final_break, walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::Guard;
use super::induction::{Counter, find_counter};
use super::ranges::{Ranges, Reach};
use crate::analysis::Definitions;

/// `i >= k` with a constant up to here is taken for a stencil's edge, and a larger one for an end.
const WIDEST_HALO: i128 = 32;

pub struct Assumptions<'a> {
    pub(super) ranges: Ranges<'a>,
    /// Whether to assume what may be false.
    guess: bool,
    guards_a_trip: bool,
    mode: Option<Mode>,
    /// What the guard knows to be true wherever the current statement runs.
    pub(super) path: Value,
    /// The conditions that a check demands.
    checked: FxHashSet<Value>,
    /// The integers that go into an address.
    indices: FxHashSet<Value>,
    pub(super) counters: Vec<Counter>,
    decided: FxHashMap<Value, bool>,
}

impl<'a> Assumptions<'a> {
    pub fn new(
        b: &'a mut Builder,
        definitions: &'a Definitions,
        reach: Reach<'a>,
        guess: bool,
    ) -> Self {
        let path = b.bool(true);
        let (checked, indices, counters, decided) = Default::default();
        let ranges = Ranges::new(Guard::new(b), definitions, reach);
        Assumptions {
            ranges,
            guess,
            guards_a_trip: false,
            mode: None,
            path,
            checked,
            indices,
            counters,
            decided,
        }
    }

    /// Assumptions for one trip of a loop in `region`.
    pub fn for_trip(
        b: &'a mut Builder,
        definitions: &'a Definitions,
        reach: Reach<'a>,
        region: &Threads,
    ) -> Self {
        let mut assumptions = Assumptions {
            guards_a_trip: true,
            ..Assumptions::new(b, definitions, reach, true)
        };
        assumptions.enter(region.mode, region.shape);
        assumptions
    }

    fn enter(&mut self, mode: Mode, shape: [Value; 3]) {
        (self.mode, self.ranges.shape) = (Some(mode), Some(shape));
        let threads = shape
            .iter()
            .map(|&extent| self.ranges.constant(extent))
            .product::<Option<i128>>();
        let most = if mode == Mode::Lockstep {
            LOCKSTEP_LANES
        } else {
            WARP_SIZE
        };
        self.ranges.warp_size = threads.map_or(most, |threads| most.min(threads as u32));
    }

    pub fn apply(&mut self, body: &mut Vec<Stmt>) {
        walk(body, &mut |stmt| match stmt.op {
            Op::Check { ok, .. } => self.note_checked(ok),
            Op::Let(_, Expr::Offset(_, bytes)) => self.note_index(bytes),
            _ => {}
        });
        self.statements(body, None);
    }

    /// What `cond` is now known to be.
    pub fn truth(&self, cond: Value) -> Option<bool> {
        self.decided.get(&cond).copied()
    }

    pub fn into_guard(self) -> Guard<'a> {
        self.ranges.guard
    }

    fn note_checked(&mut self, ok: Value) {
        if self.checked.insert(ok)
            && let Some(expr @ Expr::Binary(BinaryOp::And, ..)) = self.ranges.definitions.get(ok)
        {
            expr.for_each_operand(|part| self.note_checked(part));
        }
    }

    fn note_index(&mut self, index: Value) {
        if self.ranges.ty(index).bits() == 64
            && self.indices.insert(index)
            && let Some(expr @ (Expr::Binary(..) | Expr::Cast(..))) =
                self.ranges.definitions.get(index)
        {
            expr.for_each_operand(|part| self.note_index(part));
        }
    }

    fn statements(&mut self, body: &mut Vec<Stmt>, entered_on: Option<(Value, bool)>) {
        let (mark, path) = (self.ranges.mark(), self.path);
        entered_on
            .into_iter()
            .for_each(|(cond, truth)| self.learn(cond, truth));
        for mut stmt in std::mem::take(body) {
            self.ranges.guard.b.site = stmt.site;
            match &mut stmt.op {
                Op::Let(value, expr) => {
                    self.ranges.guard.b.open();
                    *expr = self.rewrite(*value, *expr).unwrap_or(*expr);
                    body.extend(self.ranges.guard.b.close());
                }
                Op::Check { ok, .. } if self.insist(*ok, true) => continue,
                Op::If {
                    cond,
                    then,
                    otherwise,
                    cold,
                } => {
                    // In a SIMD loop these are the tails of loads and stores.
                    if *cold && self.mode == Some(Mode::Lockstep) && self.insist(*cond, false) {
                        *cond = self.ranges.guard.b.bool(false);
                        self.decided.insert(*cond, false);
                    }
                    self.branch(*cond, then, otherwise);
                }
                Op::Loop(_, inner) => {
                    let depth = self.counters.len();
                    self.counters
                        .extend(find_counter(self.ranges.definitions, body, inner));
                    self.statements(inner, None);
                    self.counters.truncate(depth);
                }
                Op::Block(_, inner) => self.statements(inner, None),
                Op::Threads(region) => self.region(region),
                _ => {}
            }
            body.push(stmt);
        }
        self.ranges.undo(mark);
        self.path = path;
    }

    fn region(&mut self, region: &mut Threads) {
        // One register that is not full would spoil a guess for a whole SIMD function.
        let guess = self.guess;
        self.guess &= region.mode == Mode::Simt;
        self.enter(region.mode, region.shape);
        self.statements(&mut region.body, None);
        (self.guess, self.mode) = (guess, None);
    }

    fn branch(&mut self, cond: Value, then: &mut Vec<Stmt>, otherwise: &mut Vec<Stmt>) {
        let mut goes_on = [true; 2];
        for (truth, arm) in [(true, then), (false, otherwise)] {
            if self.truth(cond) != Some(!truth) {
                self.statements(arm, Some((cond, truth)));
            }
            goes_on[usize::from(truth)] = final_break(arm).is_none();
        }
        if goes_on[0] != goes_on[1] {
            let path = self.path;
            self.learn(cond, goes_on[1]);
            if self.guards_a_trip {
                // It costs nothing to fail the guard on the trip that leaves the loop.
                self.path = path;
            }
        }
    }

    /// Requires `cond`, unless that is hopeless or would be a guess where none is wanted.
    fn assume(&mut self, cond: Value) -> bool {
        let assumed = self.ranges.guard.truth(cond).unwrap_or(self.guess);
        if assumed {
            self.ranges.guard.require(self.path, cond);
        }
        assumed
    }

    /// Requires `cond` to be `truth`, if the guard can see to that.
    fn insist(&mut self, cond: Value, truth: bool) -> bool {
        if let Some(known) = self.truth(cond) {
            return known == truth;
        } else if let Some(cond) = self.ranges.invariant(cond) {
            let holds = if truth {
                cond
            } else {
                self.ranges.guard.not(cond)
            };
            return self.assume(holds);
        }
        match self.ranges.definitions.get(cond) {
            Some(Expr::Unary(UnaryOp::Not, a)) => self.insist(a, !truth),
            Some(Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b))
                if truth == (op == BinaryOp::And) =>
            {
                self.insist(a, truth) && self.insist(b, truth)
            }
            _ => false,
        }
    }

    fn rewrite(&mut self, value: Value, expr: Expr) -> Option<Expr> {
        let truth = match expr {
            Expr::Cast(ty, narrow) if self.indices.contains(&value) => {
                return self.widen_index(ty, narrow);
            }
            Expr::Compare(op, a, b) if self.ranges.invariant(value).is_none() => {
                self.decide(value, op, a, b)?
            }
            Expr::Unary(UnaryOp::Not, a) => !self.truth(a)?,
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                match (self.truth(a), self.truth(b)) {
                    (Some(a), Some(b)) if a == b => a,
                    (Some(one), _) | (_, Some(one)) if one == (op == BinaryOp::Or) => one,
                    (Some(_), Some(_)) => op == BinaryOp::Or,
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.decided.insert(value, truth);
        let constant = self.ranges.guard.b.bool(truth);
        Some(Expr::Binary(BinaryOp::And, constant, constant))
    }

    /// Settles a comparison for all threads, in the way that it comes out in most blocks.
    fn decide(&mut self, value: Value, op: CompareOp, a: Value, b: Value) -> Option<bool> {
        let (bound, index, bound_is_first) =
            match (self.ranges.invariant(a), self.ranges.invariant(b)) {
                (Some(_), _) => (a, b, true),
                (_, Some(_)) => (b, a, false),
                _ => return None,
            };
        let range = self.ranges.range(index)?;
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        let limit = self.ranges.sources(bound);
        let (likely, index_is_below) = if self.checked.contains(&value) && op != CompareOp::Eq {
            (
                true,
                if is_equality {
                    self.ranges.constant(bound) != Some(0)
                } else {
                    !bound_is_first
                },
            )
        } else if self
            .ranges
            .constant(bound)
            .is_some_and(|bound| bound <= WIDEST_HALO)
        {
            (range.sources.thread && range.sources.block, false)
        } else {
            let is_tail = match self.mode? {
                Mode::Simt => limit.shrinks || range.sources.moves() && !limit.moves(),
                Mode::Lockstep => self.ranges.constant(bound).is_none() || range.sources.moves(),
            };
            (range.sources.thread && is_tail, true)
        };
        let truth = if is_equality {
            op == CompareOp::Ne
        } else {
            index_is_below != bound_is_first
        };
        let strict = is_equality || (op == CompareOp::Lt) == truth;

        let (ty, bound) = (self.ranges.ty(index), self.ranges.invariant(bound)?);
        let guard = &mut self.ranges.guard;
        let ty = if ty == Ty::U64 { ty } else { Ty::I64 };
        let [low, high, bound] = [range.low, range.high, bound].map(|value| guard.cast(ty, value));
        let (less, more) = if index_is_below {
            (high, bound)
        } else {
            (bound, low)
        };
        let holds = guard.compare(
            if strict { CompareOp::Lt } else { CompareOp::Le },
            less,
            more,
        );
        let holds = guard.and(range.valid, holds);
        ((likely || guard.truth(holds).is_some()) && self.assume(holds)).then_some(truth)
    }

    /// Does an index's arithmetic in 64 bits, where its parts can be told apart and hoisted.
    fn widen_index(&mut self, ty: Ty, narrow: Value) -> Option<Expr> {
        let from = self.ranges.ty(narrow);
        if !from.is_int() || from.bits() == 64 || self.linear(narrow).is_none() {
            return None;
        }
        let range = self.ranges.range(narrow)?;
        self.assume(range.valid).then(|| {
            let wide = self.widen(ty, narrow, &mut 16);
            Expr::Binary(BinaryOp::Add, wide, self.ranges.guard.b.constant(ty, 0))
        })
    }

    /// The operation that gave `value`, if a range of it vouches that it did not wrap.
    fn linear(&mut self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        use BinaryOp::*;
        let Expr::Binary(op @ (Add | Sub | Mul | Shl), a, b) =
            self.ranges.definitions.get(value)?
        else {
            return None;
        };
        self.ranges.invariant(value).is_none().then_some((op, a, b))
    }

    fn widen(&mut self, ty: Ty, value: Value, budget: &mut u32) -> Value {
        *budget = budget.saturating_sub(1);
        let Some((op, a, b)) = self.linear(value).filter(|_| *budget > 0) else {
            return self.ranges.guard.b.cast(ty, value);
        };
        let a = self.widen(ty, a, budget);
        let b = match self.ranges.constant(b) {
            Some(by) if op == BinaryOp::Shl => {
                let bits = self.ranges.ty(b).bits();
                self.ranges
                    .guard
                    .b
                    .constant(ty, by as u64 % u64::from(bits))
            }
            Some(_)
                if op == BinaryOp::Add
                    && let Some(step) = self.ranges.addend(b) =>
            {
                self.ranges.guard.b.constant(ty, step.limits.0 as u64)
            }
            _ => self.widen(ty, b, budget),
        };
        self.ranges.guard.b.binary(op, a, b)
    }
}
