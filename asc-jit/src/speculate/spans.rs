//! Cuts each row of a region into *spans*, in which the threads take the same branches, pass their
//! checks and have affine indices.
//!
//! ```text
//! threads(width) { body }    =>    while first < width {
//!                                      if let Some(count) = guard(first) { threads(count) { fast } }
//!                                      else { threads(one gang) { body } }
//!                                  }
//! ```
//!
//! The guard follows the first thread, and works out how many after it behave alike.

use asc_ir::{
    BinaryOp, Builder, Expr, Kernel, Label, MAX_THREADS, Mode, Op, Stmt, Threads, Ty, Value, Var,
    WARP_SIZE, any_stmt, statement_count, walk,
};
use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashSet;

use super::assume::{Assumptions, Cover, copy_of};
use super::guard::Tests;
use super::ranges::{Reach, Sources};
use super::straighten::LONGEST_ALIGNED_PERIOD;
use crate::Options;
use crate::analysis::Definitions;
use crate::reshape::{extend, has_collectives, rewrite_regions, rewrite_statements};
use crate::simplify::duplicate_region;
use crate::vectorize::has_single_edges;

/// The most statements in a region that is copied.
const LARGEST_REGION: usize = 4000;
/// Each store of a masked copy is a branch, and register allocation slows faster than those grow.
const MOST_STORES: usize = 64;
/// In a shorter row, a test for each gang costs no more than a guard does.
const SHORTEST_ROW: u32 = 64;
/// With more tests than this, a guard pays even there.
const FEWEST_TESTS: usize = 3;
/// The threads at an edge that may run one at a time, before it is taken for a wide one.
const WIDEST_EDGE: u32 = 4;

/// Gives the kernel, and the exits of the regions for the threads that fail a guard. A fused region
/// always becomes rows, as it may be too large for a region.
pub fn cut_into_spans(
    kernel: Kernel,
    options: &Options,
    is_fused: bool,
    skipped: &EntitySet<Label>,
) -> (Kernel, EntitySet<Label>) {
    let mut definitions = Definitions::of(&kernel);
    let mut rare = EntitySet::new();
    let kernel = rewrite_regions(kernel, |b, region| {
        if region.mode == Mode::Lockstep || skipped.contains(region.exit) {
            return b.push(Op::Threads(Box::new(region)));
        }
        let row = Row::new(b, &definitions, &region, options.backend.features().lanes);
        match row.speculate(b, &mut definitions, &region, is_fused) {
            Some((fast, mut tests)) if tests.is_empty() => row.for_each(b, |b| {
                row.whole(b, fast, |b| {
                    row.end_span(b, row.shape[0]);
                    tests.early(b, None, |_, _| {});
                })
            }),
            Some((fast, tests)) => {
                let general = row.copy(b, &region).0;
                rare.insert(general.exit);
                let is_single = row.alignment == 1
                    && has_single_edges(&b.kernel, &definitions, &region, options);
                row.for_each(b, |b| row.spans(b, tests, fast, general, is_single));
            }
            None if is_fused => {
                let whole = row.copy(b, &region).0;
                row.for_each(b, |b| row.whole(b, whole, |_| {}));
            }
            None => b.push(Op::Threads(Box::new(region))),
        }
    });
    (kernel, rare)
}

/// The values with which scalar code goes along the rows of a region.
struct Row {
    shape: [Value; 3],
    /// The `U32` positions of the span's first thread.
    first: Value,
    y: Value,
    z: Value,
    /// The `I64` place of its last thread.
    last: Value,
    /// What `first` is a multiple of.
    alignment: u32,
    /// The threads that run without assumptions when the guard fails.
    step: u32,
    widest: u32,
}

impl Row {
    fn new(b: &mut Builder, definitions: &Definitions, region: &Threads, lanes: u32) -> Row {
        let alignment = alignment(&b.kernel, definitions, &region.body, lanes);
        let widest = definitions
            .facts(&b.kernel, region.shape[0])
            .max
            .min(MAX_THREADS.into());
        let [first, y, z] = [(); 3].map(|()| b.kernel.new_value(Ty::U32));
        let (shape, last) = (region.shape, b.kernel.new_value(Ty::I64));
        Row {
            shape,
            first,
            y,
            z,
            last,
            alignment,
            step: alignment.max(lanes),
            widest: (widest as u32).max(1),
        }
    }

    /// A copy of `region` for some of a row's threads from `first` on, and a thread's place among those.
    fn copy(&self, b: &mut Builder, region: &Threads) -> (Threads, Value) {
        let mut copy = duplicate_region(&mut b.kernel, region);
        let place = b.kernel.new_value(Ty::U32);
        let body = rewrite_statements(b, copy.body, &mut |b, op| {
            b.push(match op {
                Op::Let(value, Expr::ThreadIdx(0)) => {
                    Op::Let(value, Expr::Binary(BinaryOp::Add, self.first, place))
                }
                Op::Let(value, Expr::ThreadIdx(axis)) => {
                    Op::Let(value, copy_of([self.y, self.z][usize::from(axis - 1)]))
                }
                op => op,
            });
        });
        copy.body = b.nested(|b| {
            b.push(Op::Let(place, Expr::ThreadIdx(0)));
            extend(b, body);
        });
        (copy.shape, copy.max_threads) = ([b.u32(self.widest), b.u32(1), b.u32(1)], self.widest);
        (copy, place)
    }

    /// The region for a span and its guard, if that is worth having.
    fn speculate(
        &self,
        b: &mut Builder,
        definitions: &mut Definitions,
        region: &Threads,
        is_fused: bool,
    ) -> Option<(Threads, Tests)> {
        // A row of one gang would spend more on its guard than on its tests.
        (is_fused || self.widest > WARP_SIZE).then_some(())?;
        let mut stores = 0;
        walk(&region.body, &mut |stmt| {
            stores += usize::from(matches!(stmt.op, Op::Store(..)))
        });
        (statement_count(&region.body) <= LARGEST_REGION && stores <= MOST_STORES).then_some(())?;
        let positions = b.nested(|b| {
            let most_of = |extent| {
                definitions
                    .facts(&b.kernel, extent)
                    .max
                    .min(MAX_THREADS.into())
                    .next_power_of_two() as u32
                    - 1
            };
            for (position, most) in [
                (self.first, 2 * MAX_THREADS - self.alignment),
                (self.y, most_of(self.shape[1])),
                (self.z, most_of(self.shape[2])),
            ] {
                // Only their bounds are wanted, so these statements are dropped.
                let (any, mask) = (b.kernel.new_value(Ty::U32), b.u32(most));
                b.push(Op::Let(position, Expr::Binary(BinaryOp::And, any, mask)));
            }
        });
        definitions.add(&b.kernel, &positions, None);
        let first_copied = b.kernel.value_count();
        let (mut fast, place) = self.copy(b, region);
        definitions.add(&b.kernel, &fast.body, Some(&fast));

        let outside = |value: Value| value.index() < first_copied;
        let reach = Reach {
            outside: &outside,
            stable_reads: FxHashSet::default(),
        };
        let mut assumptions = Assumptions::new(b, definitions, reach, Cover::Span, true);
        assumptions.enter(region);
        let ranges = &mut assumptions.ranges;
        ranges.follow(self.first);
        let atom = ranges
            .atoms
            .open_span(place, self.last, (self.widest - 1).into());
        ranges.set(place, atom.into());
        ranges.sources.insert(
            place,
            Sources {
                thread: true,
                ..Sources::default()
            },
        );
        assumptions.apply(&mut fast.body);

        let is_long =
            self.widest >= SHORTEST_ROW || any_stmt(&fast.body, &|op| matches!(op, Op::Loop(..)));
        let pays = is_fused
            || assumptions.gains.bends > 0
            || assumptions.gains.tests > if is_long { 0 } else { FEWEST_TESTS };
        pays.then(|| (fast, assumptions.into_guard().finish()))
    }

    fn for_each(&self, b: &mut Builder, row: impl FnOnce(&mut Builder)) {
        let along =
            |b: &mut Builder, position, extent, inner: Box<dyn FnOnce(&mut Builder) + '_>| {
                let zero = b.u32(0);
                let start = |b: &mut Builder, at| {
                    b.push(Op::Let(position, copy_of(at)));
                    inner(b);
                };
                match b.kernel.as_constant(extent) {
                    Some(1) => start(b, zero),
                    _ => b.for_range(zero, extent, start),
                }
            };
        along(
            b,
            self.z,
            self.shape[2],
            Box::new(|b| along(b, self.y, self.shape[1], Box::new(row))),
        );
    }

    /// Runs a row as one span.
    fn whole(&self, b: &mut Builder, mut region: Threads, prepare: impl FnOnce(&mut Builder)) {
        let zero = b.u32(0);
        b.push(Op::Let(self.first, copy_of(zero)));
        prepare(b);
        region.shape[0] = self.shape[0];
        b.push(Op::Threads(Box::new(region)));
    }

    /// Defines the place of a span's last thread.
    fn end_span(&self, b: &mut Builder, count: Value) {
        let (wide, minus_one) = (b.cast(Ty::I64, count), b.constant(Ty::I64, u64::MAX));
        b.push(Op::Let(
            self.last,
            Expr::Binary(BinaryOp::Add, wide, minus_one),
        ));
    }

    /// The loop over the spans of one row. With `is_single`, a narrow edge runs a thread at a time.
    fn spans(
        &self,
        b: &mut Builder,
        mut tests: Tests,
        fast: Threads,
        general: Threads,
        is_single: bool,
    ) {
        let (zero, no_limit, width) = (b.u32(0), b.u32(MAX_THREADS), self.shape[0]);
        let (next, limit, last) = (b.var(zero), b.var(no_limit), b.new_var(Ty::U64));
        let edge = b.var(zero);
        let run = |b: &mut Builder, mut region: Threads, count| {
            region.shape[0] = count;
            b.push(Op::Threads(Box::new(region)));
            let end = b.add(self.first, count);
            b.set(next, end);
        };

        b.repeat(|b, row_done| {
            let (first, mask) = (b.get(next), b.u32(2 * MAX_THREADS - self.alignment));
            b.push(Op::Let(
                self.first,
                Expr::Binary(BinaryOp::And, first, mask),
            ));
            let left = b.sub(width, self.first);
            let may_pass = tests.is_possible(b);
            b.block(|b, span_done| {
                b.block(|b, failed| {
                    let count = self.measure(b, &mut tests, left, [limit, last], failed);
                    let shorter = |b: &mut Builder| {
                        let step = b.u32(self.step);
                        let is_shortest = b.le(count, step);
                        b.break_if(is_shortest, failed);
                        let half = b.binary_imm(BinaryOp::Shr, count, 1);
                        b.set(limit, half);
                        b.push(Op::Break(span_done));
                    };
                    tests.late(b, |b, cond| {
                        let fails = b.not(cond);
                        b.if_cold(fails, shorter);
                    });
                    run(b, fast, count);
                    b.set(limit, no_limit);
                    let end = b.get(next);
                    b.set(edge, end);
                    b.push(Op::Break(span_done));
                });
                let mut gang = b.binary_imm(BinaryOp::Min, left, self.step.into());
                if is_single {
                    let (start, widest, one) = (b.get(edge), b.u32(WIDEST_EDGE), b.u32(1));
                    let so_far = b.sub(self.first, start);
                    let is_narrow = b.lt(so_far, widest);
                    gang = b.select(is_narrow, one, gang);
                }
                let count = b.select(may_pass, gang, left);
                run(b, general, count);
            });
            let end = b.get(next);
            let is_done = b.le(width, end);
            b.break_if(is_done, row_done);
        });
    }

    /// Runs the early tests, and gives the `U32` count of the `left` threads that they let through.
    fn measure(
        &self,
        b: &mut Builder,
        tests: &mut Tests,
        left: Value,
        [limit, last]: [Var; 2],
        failed: Label,
    ) -> Value {
        let limit = b.get(limit);
        let most = b.binary(BinaryOp::Min, left, limit);
        let most = b.cast(Ty::U64, most);
        let most = b.binary_imm(BinaryOp::Sub, most, 1);
        b.set(last, most);
        tests.early(b, Some(last), |b, cond| {
            let fails = b.not(cond);
            b.break_if(fails, failed);
        });
        let last = b.get(last);
        let last = b.cast(Ty::U32, last);
        let mut count = b.binary_imm(BinaryOp::Add, last, 1);
        if self.alignment > 1 {
            let (ends_row, zero) = (b.eq(count, left), b.u32(0));
            let whole = b.binary_imm(BinaryOp::And, count, (!(self.alignment - 1)).into());
            count = b.select(ends_row, count, whole);
            let is_empty = b.eq(count, zero);
            b.break_if(is_empty, failed);
        }
        self.end_span(b, count);
        count
    }
}

/// What a span must start at a multiple of, for warps to stay whole and the low bits of a thread's
/// position to be known in each lane.
pub fn alignment(kernel: &Kernel, definitions: &Definitions, body: &[Stmt], lanes: u32) -> u32 {
    use BinaryOp::*;
    if has_collectives(body) {
        return WARP_SIZE;
    }
    let (mut positions, mut alignment) = (FxHashSet::default(), 1);
    walk(body, &mut |stmt| {
        let Op::Let(value, expr) = stmt.op else {
            return;
        };
        let is_position =
            expr == Expr::ThreadIdx(0) || expr.any_operand(|operand| positions.contains(&operand));
        if !is_position || !expr.is_pure() || !kernel.ty(value).is_int() {
            return;
        }
        positions.insert(value);
        let Expr::Binary(op, _, b) = expr else { return };
        let facts = definitions.facts(kernel, b);
        let period = match (op, facts.constant()) {
            (Shr, Some(by)) => 1 << by.min(63),
            (Div | Rem, Some(by)) => by,
            (And, Some(mask)) if mask & 1 == 1 => mask.wrapping_add(1) & !mask,
            (And | Xor | Or, Some(bits)) => bits & bits.wrapping_neg(),
            _ => return,
        };
        if period.is_power_of_two() && period <= LONGEST_ALIGNED_PERIOD {
            alignment = alignment.max(lanes).max(period as u32);
        }
    });
    alignment
}
