//! Rebuilds a kernel in the order in which it runs, using all that is known at each statement.

use std::mem::take;

use cranelift_entity::SecondaryMap;

use super::trips::{self, Unrolling};
use super::values::Values;
use super::variables::{Changes, Content, Variables};
use super::{Switches, duplicate};
use crate::analysis::Extents;
use asc_ir::*;

/// Takes what unrolling adds from `growth`. Tells whether [`Switches::divide`] has work to do.
pub(super) fn run(kernel: &mut Kernel, switches: Switches, growth: &mut usize) -> bool {
    let body = take(&mut kernel.body);
    let mut pass = Forward {
        values: Values::new(kernel, switches),
        variables: Variables::default(),
        breaks: SecondaryMap::new(),
        switches,
        growth,
        is_lockstep: false,
    };
    pass.list(body);
    pass.values.finish();
    pass.values.has_division
}

/// Whether what other threads have written may show after this statement.
fn meets_others(op: &Op) -> bool {
    op.changes_memory() && !matches!(op, Op::Store(..))
}

pub(super) struct Forward<'a> {
    pub values: Values<'a>,
    pub variables: Variables,
    /// At least the number of breaks to each label that have been kept.
    breaks: SecondaryMap<Label, u32>,
    switches: Switches,
    growth: &'a mut usize,
    is_lockstep: bool,
}

/// A list that has been rebuilt in a scope of its own.
struct Nested {
    body: Vec<Stmt>,
    /// Whether control can reach its end.
    continues: bool,
    changes: Changes,
}

impl Forward<'_> {
    /// Emits `body` into the open list, and tells whether control can reach its end.
    fn list(&mut self, body: Vec<Stmt>) -> bool {
        body.into_iter().all(|stmt| self.statement(stmt))
    }

    fn nested(&mut self, body: Vec<Stmt>, prepare: impl FnOnce(&mut Self, &[Stmt])) -> Nested {
        let (scope, mark, site) = (self.values.open(), self.variables.mark(), self.values.site);
        prepare(self, &body);
        let continues = self.list(body);
        self.values.site = site;
        Nested {
            body: self.values.close(scope),
            continues,
            changes: self.variables.undo(mark),
        }
    }

    pub fn statement(&mut self, Stmt { mut op, site }: Stmt) -> bool {
        self.values.site = site;
        op.map_operands(|value| self.values.resolve(value));
        if meets_others(&op) {
            self.values.forget_memory();
        }
        match op {
            Op::Let(name, expr) => {
                let value = match expr {
                    Expr::Get(var) => self.get(var, Some(name)),
                    _ => self.values.define(expr, Some(name)),
                };
                self.values.replace(name, value);
            }
            Op::Set(var, value) => self.set(var, value),
            Op::Store(pointer, value) => self.values.store(pointer, value, self.is_lockstep),
            Op::CheckOverflow(..) => {}
            Op::Check { ok, .. } if self.known(ok) == Some(true) => {}
            Op::Check { ok, .. } => {
                self.values.push(op);
                self.values.assume(ok, true);
            }
            Op::If {
                cond,
                then,
                otherwise,
                cold,
            } => return self.branch(cond, then, otherwise, cold),
            Op::Block(label, body) => return self.block(label, body),
            Op::Loop(label, body) => return self.repeat(label, body),
            Op::Break(label) => {
                self.breaks[label] += 1;
                self.values.push(op);
                return false;
            }
            Op::Threads(threads) => self.region(threads),
            _ => self.values.push(op),
        }
        true
    }

    fn known(&self, cond: Value) -> Option<bool> {
        let bit = self.values.bits(cond).filter(|_| self.switches.fold)?;
        Some(bit == 1)
    }

    pub fn get(&mut self, var: Var, name: Option<Value>) -> Value {
        match self.variables.get(var) {
            Content::Known(value) if self.switches.forward && self.values.is_visible(value) => {
                value
            }
            _ => {
                let value = self.values.define(Expr::Get(var), name);
                self.variables.set(var, Content::Known(value));
                value
            }
        }
    }

    pub fn set(&mut self, var: Var, value: Value) {
        if !self.switches.forward || self.variables.get(var) != Content::Known(value) {
            self.variables.set(var, Content::Known(value));
            self.values.push(Op::Set(var, value));
        }
    }

    fn branch(&mut self, cond: Value, then: Vec<Stmt>, otherwise: Vec<Stmt>, cold: bool) -> bool {
        if let Some(truth) = self.known(cond) {
            return self.list(if truth { then } else { otherwise });
        }
        let first = self.nested(then, |pass, _| pass.values.assume(cond, true));
        let (otherwise, rest) = match !first.continues && self.switches.flatten {
            true => (Vec::new(), otherwise),
            false => (otherwise, Vec::new()),
        };
        let second = self.nested(otherwise, |pass, _| pass.values.assume(cond, false));
        let arms = [first.body, second.body];
        if self.switches.select && !cold && self.can_select(&arms) {
            self.select(cond, arms);
            return true;
        }
        let [then, otherwise] = arms;
        self.values.push(Op::If {
            cond,
            then,
            otherwise,
            cold,
        });
        match (first.continues, second.continues) {
            (true, true) => self.variables.join(&first.changes, &second.changes),
            (false, false) => return false,
            (truth, _) => {
                self.values.assume(cond, truth);
                for (var, content) in if truth { first.changes } else { second.changes } {
                    self.variables.set(var, content);
                }
            }
        }
        self.list(rest)
    }

    /// A block that turns out to need no label leaves its values and knowledge in the open list.
    fn block(&mut self, label: Label, body: Vec<Stmt>) -> bool {
        let (scope, mark, site) = (self.values.open(), self.variables.mark(), self.values.site);
        self.breaks[label] = 0;
        let continues = self.list(body);
        let ends_in_break = final_break(&self.values.out[scope.first_statement..]) == Some(label);
        if self.switches.flatten && self.breaks[label] == u32::from(ends_in_break) {
            self.values.out.pop_if(|_| ends_in_break);
            return continues || ends_in_break;
        }
        let body = self.values.close(scope);
        self.variables.undo(mark);
        self.variables.forget_set_in(&body);
        self.values.site = site;
        self.values.push(Op::Block(label, body));
        continues || self.breaks[label] > 0
    }

    fn repeat(&mut self, label: Label, body: Vec<Stmt>) -> bool {
        if any_stmt(&body, &meets_others) {
            self.values.forget_memory();
        } else if any_stmt(&body, &Op::changes_memory) {
            self.values.forget_writable();
        }
        self.breaks[label] = 0;
        let body = self.nested(body, |pass, body| pass.variables.forget_set_in(body));
        if let Some(Unrolling { copies, cost }) = self.unrolling(&body.body) {
            *self.growth -= cost;
            let copies = (0..copies).flat_map(|_| duplicate(self.values.kernel, &body.body));
            let copies = copies.collect();
            self.values.adopt_new_values();
            return self.block(label, copies);
        }
        self.variables.forget_set_in(&body.body);
        self.values.push(Op::Loop(label, body.body));
        self.breaks[label] > 0
    }

    fn unrolling(&self, body: &[Stmt]) -> Option<Unrolling> {
        if !(self.switches.unroll && self.switches.forward && self.switches.fold) {
            return None;
        }
        let is_local = |op: &Op| match *op {
            Op::Let(_, Expr::Offset(pointer, bytes)) => {
                self.values.bits(bytes).is_none() && self.values.is_small_local(pointer)
            }
            _ => false,
        };
        trips::count(
            &self.values,
            &self.variables,
            body,
            any_stmt(body, &is_local),
        )
        .filter(|plan| plan.cost <= *self.growth)
    }

    fn region(&mut self, mut threads: Box<Threads>) {
        let most = u64::from(threads.max_threads);
        let constants = threads.shape.iter().filter_map(|&e| self.values.bits(e));
        // A shape that folds to an impossible one stands behind a check that always fails.
        if !(1..=most.into()).contains(&constants.map(u128::from).product::<u128>()) {
            return;
        }
        self.values.extents = Extents::of(&threads, |extent| self.values.facts(extent));
        self.is_lockstep = threads.mode == Mode::Lockstep;
        threads.body = self.nested(take(&mut threads.body), |_, _| {}).body;
        self.is_lockstep = false;
        self.values.push(Op::Threads(threads));
    }
}
