//! Finds the loops that are worth unrolling, by running them on constants and ranges.

use rustc_hash::FxHashMap;

use asc_ir::{BinaryOp, Expr, Kernel, Op, Stmt, Value, Var, any_stmt, eval, statement_count, walk};

use super::values::Values;
use super::variables::{Content, Variables};
use crate::analysis::Facts;

const MAX_TRIPS: usize = 32;
/// The most statements that may be left of one unrolled loop.
const MAX_STATEMENTS: usize = 400;
/// The same where each copy gets a constant for its counter, which decides lanes and pairs products.
const MAX_ALIKE_STATEMENTS: usize = 1000;
/// The same for a loop around another, whose own overhead is slight.
const MAX_OUTER_STATEMENTS: usize = 160;
/// The same where that keeps a local array in variables, or shows the lanes of a butterfly's stages.
const MAX_REVEALING_STATEMENTS: usize = 1500;
/// Copying this many statements that then fold away costs as much as keeping one.
const COPIES_PER_STATEMENT: usize = 8;

/// How to unroll a loop.
pub(super) struct Unrolling {
    /// How often its body starts. The last copy always breaks.
    pub copies: usize,
    /// About how many statements that makes, and at least one.
    pub cost: usize,
}

/// Plans the unrolling of a loop, from what `values` and `variables` know where it starts.
/// `has_local` tells that it uses a local array.
pub(super) fn count(
    values: &Values,
    variables: &Variables,
    body: &[Stmt],
    has_local: bool,
) -> Option<Unrolling> {
    let (kernel, size) = (&*values.kernel, statement_count(body));
    // Two copies of a region would share its variables.
    if any_stmt(body, &|op| matches!(op, Op::Threads(_))) {
        return None;
    }
    let most = if has_local || has_stages(kernel, body) {
        MAX_REVEALING_STATEMENTS
    } else if any_stmt(body, &|op| matches!(op, Op::Loop(..))) {
        MAX_OUTER_STATEMENTS
    } else if counts_alike(values, variables, body) {
        MAX_ALIKE_STATEMENTS
    } else {
        MAX_STATEMENTS
    };
    let mut run = Run {
        outside: values,
        on_entry: variables,
        values: FxHashMap::default(),
        variables: FxHashMap::default(),
        kept: 0,
        decided: false,
    };
    let mut undecided = 0;
    for copies in 1..=MAX_TRIPS + 1 {
        run.decided = false;
        let repeats = run.list(body);
        if copies == 1 && !repeats && run.kept <= 2 {
            // It is never entered, however large.
            return Some(Unrolling { copies, cost: 1 });
        }
        let cost = run.kept.max((size * copies).div_ceil(COPIES_PER_STATEMENT));
        // The last trip of a strided loop is only some threads'.
        undecided += usize::from(repeats && !run.decided);
        if cost > most || undecided > 1 {
            break;
        }
        if !repeats {
            return Some(Unrolling { copies, cost });
        }
    }
    None
}

/// Whether a loop has no barrier, and first compares a constant with a variable that starts as one.
fn counts_alike(values: &Values, variables: &Variables, body: &[Stmt]) -> bool {
    let starts_constant = |value| match values.definition(value) {
        Some(Expr::Get(var)) => {
            matches!(variables.get(var), Content::Known(start) if values.bits(start).is_some())
        }
        _ => values.bits(value).is_some(),
    };
    let is_constant = |value| match values.definition(value) {
        Some(Expr::Binary(_, a, b)) => starts_constant(a) && starts_constant(b),
        _ => starts_constant(value),
    };
    let test = body.iter().find_map(|stmt| match stmt.op {
        Op::Let(_, Expr::Compare(_, a, b)) => Some([a, b]),
        _ => None,
    });
    // A guard would read each copy's index ahead, which costs more than checking it.
    let may_load_index =
        |op: &Op| matches!(op, Op::Let(_, Expr::Load(ty, _)) if ty.is_int() && ty.bits() >= 32);
    test.is_some_and(|operands| operands.into_iter().all(is_constant))
        && !any_stmt(body, &|op| op.is_barrier() || may_load_index(op))
}

/// Whether a loop waits at a barrier, and doubles or halves a variable.
fn has_stages(kernel: &Kernel, body: &[Stmt]) -> bool {
    let scales = |var: Var, next: Value| {
        let is_read = |value| {
            body.iter()
                .any(|stmt| stmt.op == Op::Let(value, Expr::Get(var)))
        };
        body.iter().any(|stmt| match stmt.op {
            Op::Let(
                value,
                Expr::Binary(BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Div, old, by),
            ) => value == next && kernel.as_constant(by).is_some() && is_read(old),
            _ => false,
        })
    };
    body.last()
        .is_some_and(|last| matches!(last.op, Op::Set(var, next) if scales(var, next)))
        && any_stmt(body, &Op::is_barrier)
}

struct Run<'a> {
    outside: &'a Values<'a>,
    on_entry: &'a Variables,
    values: FxHashMap<Value, Facts>,
    variables: FxHashMap<Var, Facts>,
    /// The statements so far that will not fold away.
    kept: usize,
    /// Whether this trip met a branch on a constant, as an exit would be.
    decided: bool,
}

impl Run<'_> {
    fn facts(&self, value: Value) -> Facts {
        self.values
            .get(&value)
            .copied()
            .unwrap_or_else(|| self.outside.facts(value))
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.facts(value).constant()
    }

    /// Tells whether control may reach the end of `body`.
    fn list(&mut self, body: &[Stmt]) -> bool {
        body.iter().all(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> bool {
        let kernel = &*self.outside.kernel;
        match &stmt.op {
            Op::Let(value, Expr::Get(var)) => {
                let facts = match (self.variables.get(var), self.on_entry.get(*var)) {
                    (Some(&facts), _) => facts,
                    (None, Content::Known(first)) if self.outside.is_visible(first) => {
                        self.outside.facts(first)
                    }
                    _ => Facts::any(kernel.vars[*var]),
                };
                self.values.insert(*value, facts);
            }
            Op::Let(value, expr) => {
                let facts = match eval::expr(kernel, *expr, |operand| self.bits(operand)) {
                    Some(bits) => Facts::exactly(bits),
                    None if !self.outside.switches.ranges => Facts::any(kernel.ty(*value)),
                    None => Facts::of(kernel, *expr, self.outside.extents, |operand| {
                        self.facts(operand)
                    }),
                };
                self.kept += usize::from(facts.constant().is_none());
                self.values.insert(*value, facts);
            }
            Op::Set(var, value) => _ = self.variables.insert(*var, self.facts(*value)),
            Op::Check { ok, .. } if self.bits(*ok) == Some(1) => {}
            Op::Break(_) => return false,
            Op::If {
                cond,
                then,
                otherwise,
                ..
            } if let Some(bit) = self.bits(*cond) => {
                self.decided = true;
                return self.list(if bit == 1 { then } else { otherwise });
            }
            _ => walk(std::slice::from_ref(stmt), &mut |stmt| {
                self.kept += 1;
                if let Op::Set(var, _) = stmt.op {
                    self.variables.insert(var, Facts::any(kernel.vars[var]));
                }
            }),
        }
        true
    }
}
