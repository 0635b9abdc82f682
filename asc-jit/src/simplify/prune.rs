//! Removes the values, assignments and empty constructs that nothing needs.

use std::mem::take;

use cranelift_entity::{EntityRef, SecondaryMap};

use asc_ir::{Expr, Kernel, Label, Op, Stmt, Value, Var, any_stmt, walk};

pub(super) fn run(kernel: &mut Kernel) {
    let mut body = take(&mut kernel.body);
    let mut sweep = Sweep {
        useful: useful_variables(kernel, &body),
        used: vec![false; kernel.value_count()],
        live: vec![false; kernel.vars.len()],
        overwrites: Vec::new(),
        ends: SecondaryMap::with_default(usize::MAX),
        clock: 0,
    };
    sweep.list(&mut body);
    kernel.body = body;
}

/// Which variables something other than themselves depends on. Only a loop can hide that from the
/// sweep.
fn useful_variables(kernel: &Kernel, body: &[Stmt]) -> Vec<bool> {
    if !any_stmt(body, &|op| matches!(op, Op::Loop(..))) {
        return vec![true; kernel.vars.len()];
    }
    let mut definitions = vec![None; kernel.value_count()];
    // Each assignment links to the one before it of the same variable.
    let mut assignments: Vec<(Value, Option<usize>)> = Vec::new();
    let mut latest = vec![None; kernel.vars.len()];
    let mut pending = Vec::new();
    walk(body, &mut |stmt| match stmt.op {
        Op::Let(value, expr) if !expr.has_effect() => definitions[value.index()] = Some(expr),
        Op::Set(var, value) => {
            let previous = latest[var.index()].replace(assignments.len());
            assignments.push((value, previous));
        }
        _ => stmt.op.for_each_operand(|value| pending.push(value)),
    });
    let mut useful = vec![false; kernel.vars.len()];
    while let Some(value) = pending.pop() {
        match definitions[value.index()].take() {
            Some(Expr::Get(var)) => {
                useful[var.index()] = true;
                let mut next = latest[var.index()].take();
                while let Some((value, previous)) = next.map(|index| assignments[index]) {
                    pending.push(value);
                    next = previous;
                }
            }
            Some(expr) => expr.for_each_operand(|operand| pending.push(operand)),
            None => {}
        }
    }
    useful
}

/// Goes through the statements from last to first.
struct Sweep {
    useful: Vec<bool>,
    used: Vec<bool>,
    /// Whether each variable may be read before it is next set.
    live: Vec<bool>,
    /// The assignments that ended a variable's life, with the time at which the sweep met them.
    overwrites: Vec<(usize, Var)>,
    /// When the sweep met the end of each label's construct.
    ends: SecondaryMap<Label, usize>,
    clock: usize,
}

impl Sweep {
    fn list(&mut self, body: &mut Vec<Stmt>) {
        body.reverse();
        body.retain_mut(|stmt| {
            let needed = self.is_needed(&mut stmt.op);
            if needed {
                stmt.op
                    .for_each_operand(|value| self.used[value.index()] = true);
            }
            needed
        });
        body.reverse();
    }

    /// Some path skips the assignments that were met after `time`.
    fn skip_back_to(&mut self, time: usize) {
        while let Some((_, var)) = self.overwrites.pop_if(|(met, _)| *met > time) {
            self.live[var.index()] = true;
        }
    }

    /// Accounts for a read of a variable, or a break.
    fn note(&mut self, op: &Op) {
        match *op {
            Op::Let(_, Expr::Get(var)) => self.live[var.index()] = true,
            Op::Break(label) => self.skip_back_to(self.ends[label]),
            _ => {}
        }
    }

    fn is_needed(&mut self, op: &mut Op) -> bool {
        self.clock += 1;
        let now = self.clock;
        match op {
            Op::Let(value, expr) if !self.used[value.index()] && !expr.has_effect() => {
                return false;
            }
            Op::Set(var, _) => {
                if !self.useful[var.index()] || !take(&mut self.live[var.index()]) {
                    return false;
                }
                self.overwrites.push((now, *var));
            }
            Op::If {
                then, otherwise, ..
            } => {
                for arm in [&mut *otherwise, &mut *then] {
                    self.list(arm);
                    self.skip_back_to(now);
                }
                return !then.is_empty() || !otherwise.is_empty();
            }
            Op::Block(label, body) => {
                self.ends[*label] = now;
                self.list(body);
                return !body.is_empty();
            }
            Op::Loop(label, body) => {
                self.ends[*label] = now;
                // Any statement of the body may come after its end.
                walk(body, &mut |stmt| self.note(&stmt.op));
                self.list(body);
            }
            Op::Threads(threads) => {
                self.ends[threads.exit] = now;
                self.list(&mut threads.body);
            }
            _ => self.note(op),
        }
        true
    }
}
