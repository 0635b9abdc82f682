//! Gives each thread the work of a few rows, where those load the same vectors.
//!
//! ```text
//! threads(w, h) {                              threads(w, h / 2) {
//!     for k { s += a[y][k] * b[k][x] }    =>       for k { v = b[k][x]; s0 += a[2 * y][k] * v; s1 += a[2 * y + 1][k] * v }
//! }                                            }
//! ```
//!
//! That is the register tile which the kernel's author did not write.

use asc_ir::{
    BinaryOp, Builder, Expr, Kernel, Mode, Op, Stmt, Threads, Value, Var, any_stmt,
    statement_count, walk, walk_mut,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{count_threads_from, rewrite_regions, rewrite_statements};
use crate::analysis::{Definitions, Effects, registers_for};
use crate::simplify::duplicate_region;

/// The most statements in a region that is jammed, and the most sums for each thread afterwards.
pub(super) const LARGEST_REGION: usize = 600;
const MOST_SUMS: u32 = 4;
/// The trips that a loop is taken to make, and the fewest loads that are worth sharing.
const TRIPS: u32 = 8;
/// Each sweep carries a difference once more around the loops.
const MOST_SWEEPS: usize = 8;

/// Gives the kernel, and whether it has changed.
pub fn jam_rows(kernel: Kernel) -> (Kernel, bool) {
    let (definitions, mut has_changed) = (Definitions::of(&kernel), false);
    let kernel = rewrite_regions(kernel, |b, region| {
        let Some((by_row, copies)) = plan(&b.kernel, &definitions, &region) else {
            return b.push(Op::Threads(Box::new(region)));
        };
        has_changed = true;
        jam(b, region, (1, copies), &by_row, &|_, _, _| None);
    });
    (kernel, has_changed)
}

/// What takes the place of an expression, as it was written, in one of a thread's copies.
pub(super) type Shortcut<'a> = &'a dyn Fn(&mut Builder, Expr, u32) -> Option<Value>;

/// Appends `region`, with a power of two of neighbours along an axis in each thread, and then the threads left over.
pub(super) fn jam(
    b: &mut Builder,
    mut region: Threads,
    (axis, copies): (u8, u32),
    differences: &Differences,
    shortcut: Shortcut,
) {
    let at = usize::from(axis);
    let (extent, zero) = (region.shape[at], b.u32(0));
    let mut rest = duplicate_region(&mut b.kernel, &region);
    rest.shape[at] = b.binary_imm(BinaryOp::And, extent, (copies - 1).into());
    let done = b.sub(extent, rest.shape[at]);
    count_threads_from(b, &mut rest, axis, done);

    region.shape[at] = b.binary_imm(BinaryOp::Shr, extent, copies.ilog2().into());
    let names = (0..copies).map(|_| Names::default()).collect();
    let body = std::mem::take(&mut region.body);
    region.body = b.nested(|b| {
        Jammer {
            axis,
            differences,
            shortcut,
            names,
        }
        .statements(b, body)
    });
    for region in [region, rest] {
        let has_threads = b.ne(region.shape[at], zero);
        b.if_then(has_threads, |b| b.push(Op::Threads(Box::new(region))));
    }
}

/// What differs along one axis.
#[derive(Default)]
pub(super) struct Differences {
    values: FxHashSet<Value>,
    vars: FxHashSet<Var>,
}

impl Differences {
    pub(super) fn along(
        axis: u8,
        definitions: &Definitions,
        effects: &Effects,
        body: &[Stmt],
    ) -> Option<Self> {
        let mut found = Differences::default();
        for _ in 0..MOST_SWEEPS {
            let known = found.vars.len();
            let is_source = |expr| match expr {
                Expr::Load(_, pointer) => effects.writes(definitions.root(pointer)),
                _ => expr == Expr::ThreadIdx(axis),
            };
            found.sweep(body, false, &is_source);
            if found.vars.len() == known {
                return Some(found);
            }
        }
        None
    }

    fn sweep(&mut self, body: &[Stmt], is_partial: bool, is_source: &impl Fn(Expr) -> bool) {
        for Stmt { op, .. } in body {
            let differs = is_partial || self.reads(op);
            match *op {
                Op::Let(value, expr) => self
                    .values
                    .extend((differs || is_source(expr)).then_some(value)),
                Op::Set(var, _) => self.vars.extend(differs.then_some(var)),
                _ => op
                    .bodies()
                    .for_each(|body| self.sweep(body, differs, is_source)),
            }
        }
    }

    /// Whether neighbours along the axis take the same jumps, and have no local arrays, which go by lane.
    pub(super) fn may_share_a_thread(&self, body: &[Stmt]) -> bool {
        let is_jump = |op: &Op| matches!(op, Op::Break(_) | Op::Loop(..) | Op::Block(..));
        let parts = |op: &Op| self.reads(op) && op.bodies().any(|arm| any_stmt(arm, &is_jump));
        !any_stmt(body, &|op| {
            parts(op) || matches!(op, Op::Let(_, Expr::Lane))
        })
    }

    fn reads(&self, op: &Op) -> bool {
        matches!(op, Op::Let(_, Expr::Get(var)) if self.vars.contains(var))
            || op.any_operand(|operand| self.values.contains(&operand))
    }
}

/// What each row has of its own, and how many rows to take, if that pays.
fn plan(
    kernel: &Kernel,
    definitions: &Definitions,
    region: &Threads,
) -> Option<(Differences, u32)> {
    let rows = definitions.facts(kernel, region.shape[1]).max;
    (region.mode == Mode::Simt && rows > 1 && statement_count(&region.body) <= LARGEST_REGION)
        .then_some(())?;
    let effects =
        Some(Effects::of(definitions, &region.body)).filter(|effects| !effects.is_social)?;
    let [by_column, by_row] =
        [0, 1].map(|axis| Differences::along(axis, definitions, &effects, &region.body));
    let (by_column, by_row) = (by_column?, by_row?);
    by_row.may_share_a_thread(&region.body).then_some(())?;

    let (mut loads, mut stores) = ([0; 2], 0);
    let mut count = |stmt: &Stmt, weight| match stmt.op {
        Op::Let(value, Expr::Load(..)) if by_column.values.contains(&value) => {
            loads[usize::from(by_row.values.contains(&value))] += weight
        }
        _ => {}
    };
    walk(&region.body, &mut |stmt| {
        count(stmt, 1);
        if let Op::Store(_, value) = stmt.op {
            stores += registers_for(kernel.ty(value));
        }
        if let Op::Loop(_, trip) = &stmt.op {
            walk(trip, &mut |stmt| count(stmt, TRIPS));
        }
    });
    let [shared, own] = loads;
    let carried = by_row
        .vars
        .iter()
        .map(|&var| registers_for(kernel.vars[var]))
        .sum();
    let copies = (MOST_SUMS / stores.max(carried).max(1)).min(rows as u32);
    (shared >= TRIPS && shared > own && copies > 1).then(|| (by_row, 1 << copies.ilog2()))
}

/// One copy's own values and variables.
#[derive(Default)]
struct Names {
    values: FxHashMap<Value, Value>,
    vars: FxHashMap<Var, Var>,
}

struct Jammer<'a> {
    axis: u8,
    differences: &'a Differences,
    shortcut: Shortcut<'a>,
    names: Vec<Names>,
}

impl Jammer<'_> {
    fn statements(&mut self, b: &mut Builder, body: Vec<Stmt>) {
        for mut stmt in body {
            let is_own = match stmt.op {
                Op::Let(value, _) => self.differences.values.contains(&value),
                Op::Set(var, _) => self.differences.vars.contains(&var),
                ref op => self.differences.reads(op),
            };
            if is_own {
                (0..self.names.len()).for_each(|row| self.copy(b, row, stmt.clone()));
                continue;
            }
            for inner in stmt.op.bodies_mut() {
                *inner = b.nested(|b| self.statements(b, std::mem::take(inner)));
            }
            super::extend(b, [stmt]);
        }
    }

    fn copy(&mut self, b: &mut Builder, number: usize, stmt: Stmt) {
        let (copies, names) = (self.names.len() as u64, &mut self.names[number]);
        let mut copy = rewrite_statements(b, vec![stmt], &mut |b, op| match op {
            Op::Let(value, position) if position == Expr::ThreadIdx(self.axis) => {
                let position = b.expr(position);
                let (first, own) = (
                    b.binary_imm(BinaryOp::Mul, position, copies),
                    b.u32(number as u32),
                );
                b.push(Op::Let(value, Expr::Binary(BinaryOp::Add, first, own)));
            }
            Op::Let(value, expr) if let Some(same) = (self.shortcut)(b, expr, number as u32) => {
                let ty = b.ty(value);
                b.push(Op::Let(value, Expr::Cast(ty, same)))
            }
            op => b.push(op),
        });
        walk_mut(&mut copy, &mut |Stmt { op, .. }| {
            op.map_operands(|value| names.values.get(&value).copied().unwrap_or(value));
            if let Op::Set(var, _) | Op::Let(_, Expr::Get(var)) = op
                && self.differences.vars.contains(var)
            {
                *var = *names
                    .vars
                    .entry(*var)
                    .or_insert_with(|| b.new_var(b.kernel.vars[*var]));
            }
            if let Op::Let(value, _) = op {
                let own = b.kernel.new_value(b.ty(*value));
                names.values.insert(std::mem::replace(value, own), own);
            }
        });
        super::extend(b, copy);
    }
}
