//! Leaves out the threads of a region that a test of their position sends away.
//!
//! ```text
//! threads(width) {                          threads(min(width, w - left) - skip) {
//!     x = left + t                  =>          x = left + skip + t
//!     if x >= 1 && x < w { .. }                 ..
//! }                                         }
//! ```

use asc_ir::{
    BinaryOp, Builder, CompareOp, Expr, Kernel, Mode, Op, Threads, Ty, UnaryOp, Value, walk,
    walk_mut,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assume::copy_of;
use super::atoms::Range;
use super::guard::{Claim, Guard, Level};
use super::ranges::{Ranges, Reach};
use super::spans::alignment;
use super::sum::Atom;
use crate::analysis::Definitions;
use crate::reshape::{count_threads_from, has_collectives, rewrite_regions};

/// Gives the kernel, and whether it has changed.
///
/// The rows of a fused region may start and end anywhere. Any other's stay whole, so that its gangs are
/// laid out with constant positions, unless one thread is left of each.
pub fn trim_regions(kernel: Kernel, lanes: u32, is_fused: bool) -> (Kernel, bool) {
    let definitions = Definitions::of(&kernel);
    let values = kernel.value_count();
    let kernel = rewrite_regions(kernel, |b, region| {
        trim(b, &definitions, region, lanes, is_fused)
    });
    let has_changed = kernel.value_count() > values;
    (kernel, has_changed)
}

/// `less + gap <= more`, in every thread that has anything to do.
pub struct Demand {
    pub less: Value,
    pub more: Value,
    pub gap: i128,
    /// Whether the two sides are equal.
    is_equality: bool,
    /// The comparison that says this, and what it then is.
    test: (Value, bool),
}

/// What the branches at the top of a region ask.
pub fn demands(kernel: &Kernel, definitions: &Definitions, region: &Threads) -> Vec<Demand> {
    let mut conditions = Vec::new();
    for (at, stmt) in region.body.iter().enumerate() {
        match &stmt.op {
            Op::Let(_, expr)
                if !expr.has_effect() && !matches!(expr, Expr::Ballot(_) | Expr::Shuffle(..)) => {}
            Op::Set(..) => {}
            Op::If {
                cond,
                then,
                otherwise,
                ..
            } if otherwise.is_empty() => match &then[..] {
                [only] if only.op == Op::Break(region.exit) => conditions.push((*cond, false)),
                _ => {
                    conditions.extend((at + 1 == region.body.len()).then_some((*cond, true)));
                    break;
                }
            },
            _ => break,
        }
    }
    let (mut demands, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some((cond, truth)) = conditions.pop() {
        let mut demand = |less, more, gap, is_equality| {
            demands.push(Demand {
                less,
                more,
                gap,
                is_equality,
                test: (cond, truth),
            })
        };
        match definitions.get(cond).filter(|_| seen.insert(cond)) {
            Some(Expr::Unary(UnaryOp::Not, a)) => conditions.push((a, !truth)),
            Some(Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b))
                if truth == (op == BinaryOp::And) =>
            {
                conditions.extend([(a, truth), (b, truth)])
            }
            Some(Expr::Compare(op, a, b)) if kernel.ty(a).is_int() => match (op, truth) {
                (CompareOp::Lt | CompareOp::Le, true) => {
                    demand(a, b, (op == CompareOp::Lt).into(), false)
                }
                (CompareOp::Lt | CompareOp::Le, false) => {
                    demand(b, a, (op == CompareOp::Le).into(), false)
                }
                _ if truth == (op == CompareOp::Eq) => demand(a, b, 0, true),
                _ if kernel.as_constant(b) == Some(0)
                    && definitions.facts(kernel, a).is_natural(kernel.ty(a)) =>
                {
                    demand(b, a, 1, false)
                }
                _ => {}
            },
            _ => {}
        }
    }
    demands
}

/// The threads that are left along one axis.
struct Axis {
    position: Option<Atom>,
    /// The guard's `I64`s.
    start: Value,
    end: Value,
    /// What `start` is rounded down to a multiple of, or `None` if only an equality may shorten it.
    alignment: Option<u32>,
    /// Whether one thread at most is left.
    is_pinned: bool,
}

fn trim(
    b: &mut Builder,
    definitions: &Definitions,
    mut region: Threads,
    lanes: u32,
    is_fused: bool,
) {
    let demands = demands(&b.kernel, definitions, &region);
    let is_row = region.shape[1..]
        .iter()
        .all(|&extent| b.kernel.as_constant(extent) == Some(1));
    let may_pin = !has_collectives(&region.body);
    let has_work =
        is_fused || !is_row || may_pin && demands.iter().any(|demand| demand.is_equality);
    if demands.is_empty() || !has_work || region.mode != Mode::Simt {
        return b.push(Op::Threads(Box::new(region)));
    }
    let along_x = is_fused.then(|| alignment(&b.kernel, definitions, &region.body, lanes));
    let (mut inside, mut positions) = (FxHashSet::default(), [None; 3]);
    walk(&region.body, &mut |stmt| {
        if let Op::Let(value, expr) = stmt.op {
            inside.insert(value);
            if let Expr::ThreadIdx(axis) = expr {
                positions[usize::from(axis)].get_or_insert(value);
            }
        }
    });
    let reach = Reach {
        outside: &|value| !inside.contains(&value),
        stable_reads: FxHashSet::default(),
    };
    let mut ranges = Ranges::new(Guard::new(b, Level::Outer), definitions, reach);
    ranges.shape = Some(region.shape);
    let mut axes = [0, 1, 2].map(|axis| Axis {
        alignment: if axis == 0 { along_x } else { Some(1) },
        is_pinned: false,
        position: positions[axis]
            .filter(|_| axis > 0 || may_pin)
            .and_then(|value| Some(ranges.exact(value).sum.terms.first()?.0)),
        start: ranges.guard().int(0),
        end: ranges.guard().cast(Ty::I64, region.shape[axis]),
    });
    let whole = axes.each_ref().map(|axis| [axis.start, axis.end]);
    let is_settled = |demand: &Demand| meet(&mut ranges, &mut axes, demand) == Some(true);
    let settled = FxHashMap::from_iter(
        demands
            .into_iter()
            .filter(is_settled)
            .map(|demand| demand.test),
    );
    let bounds = axes
        .each_ref()
        .map(|axis| [axis.start, axis.end].map(|bound| ranges.guard().export(bound)));
    ranges.atoms.guard.finish().early(b, None, |_, _| {});

    let (mut any, mut starts) = (b.bool(true), [b.u32(0); 3]);
    for (axis, bounds) in bounds
        .into_iter()
        .enumerate()
        .filter(|&(axis, bounds)| bounds != whole[axis])
    {
        let (extent, zero) = (b.cast(Ty::I64, region.shape[axis]), b.constant(Ty::I64, 0));
        let [start, end] = bounds.map(|bound| {
            let bound = b.binary(BinaryOp::Max, bound, zero);
            let bound = b.binary(BinaryOp::Min, bound, extent);
            b.cast(Ty::U32, bound)
        });
        let step = axes[axis]
            .alignment
            .filter(|_| !axes[axis].is_pinned)
            .unwrap_or(1);
        starts[axis] = b.binary_imm(BinaryOp::And, start, step.wrapping_neg().into());
        let (is_left, count) = (b.lt(start, end), b.sub(end, starts[axis]));
        any = b.and(any, is_left);
        region.shape[axis] = match axes[axis].is_pinned {
            true => b.u32(1),
            false => b.binary(BinaryOp::Min, count, region.shape[axis]),
        };
    }
    walk_mut(&mut region.body, &mut |stmt| {
        if let Op::Let(value, expr) = &mut stmt.op
            && let Some(&truth) = settled.get(value)
        {
            *expr = copy_of(b.bool(truth));
        }
    });
    for (axis, start) in (0..).zip(starts) {
        count_threads_from(b, &mut region, axis, start);
    }
    b.if_then(any, |b| b.push(Op::Threads(Box::new(region))));
}

/// Shortens an axis to suit a demand, and tells whether each thread that is left is sure to meet it.
fn meet(ranges: &mut Ranges, axes: &mut [Axis; 3], demand: &Demand) -> Option<bool> {
    let (less, more) = (ranges.exact(demand.less), ranges.exact(demand.more));
    let Range { sum, valid } = ranges.atoms.combine(&more, -1, &less)?.offset(-demand.gap);
    let (moving, slack) = sum.split(|atom| !ranges.atoms.is_point(atom));
    let [(position, slope @ (-1 | 1))] = moving.terms[..] else {
        return None;
    };
    let axis = axes
        .iter_mut()
        .find(|axis| axis.position == Some(position))?;
    let pins = demand.is_equality && valid == Claim::TRUE;
    (pins || axis.alignment.is_some()).then_some(())?;
    let is_valid = ranges.guard().evaluate(valid)?;
    // The position at which no slack is left.
    let edge = slack.times(-slope);
    let bounds = [
        (1, &mut axis.start, BinaryOp::Max, edge.clone()),
        (-1, &mut axis.end, BinaryOp::Min, edge.offset(1)),
    ];
    for (_, bound, op, limit) in bounds
        .into_iter()
        .filter(|bound| bound.0 == slope || demand.is_equality)
    {
        let (limit, guard) = (ranges.atoms.value(&limit), &mut ranges.atoms.guard);
        let tighter = guard.binary(op, *bound, limit);
        *bound = guard.expr(Expr::Select(is_valid, tighter, *bound));
    }
    axis.is_pinned |= pins;
    Some(valid == Claim::TRUE && (pins || slope < 0 || axis.alignment == Some(1)))
}
