//! Random statements and control flow.

use asc_ir::*;

use super::{Generator, Spread};

const MAX_DEPTH: u32 = 4;
const MAX_LOOPS: u32 = 2;

impl Generator {
    /// Up to `most` statements, and stores that show what they computed.
    pub(super) fn statements(&mut self, most: u32) {
        let (values, vars) = (self.scope.values.len(), self.scope.vars.len());
        for _ in 0..self.rng.u32(most / 3 + 1..=most) {
            self.fuel -= 1;
            self.statement();
            if self.fuel < 0 {
                break;
            }
        }
        for (var, _) in self.scope.vars.split_off(vars) {
            let value = self.b.get(var);
            self.observe(value);
        }
        if let Some(&(value, _)) = self.scope.values[values..].last()
            && self.one_in(3)
        {
            self.observe(value);
        }
    }

    fn statement(&mut self) {
        let can_nest = self.scope.depth < MAX_DEPTH && self.fuel > 0;
        let can_loop = can_nest && self.scope.loops < MAX_LOOPS;
        let is_simt = self.scope.mode == Some(Mode::Simt);
        let can_wait = is_simt && (self.scope.converged || self.one_in(8));
        if self.scope.mode.is_none() && self.one_in(4) {
            let mode = self.pick(&[Mode::Simt, Mode::Simt, Mode::Lockstep]);
            self.fuel += 3;
            return self.region(mode);
        }
        match self.rng.u32(..37) {
            0..4 if can_nest => self.branch(),
            4..7 if can_loop => self.counted_loop(),
            7 if can_loop && self.scope.loops == 0 => self.grid_stride_loop(),
            8 | 9 if can_nest => self.labelled_block(),
            10..13 => self.conditional_break(),
            13 | 14 if can_wait => self.exchange(),
            15 if can_wait => self.barrier(),
            16 => self.declare_array(),
            17 | 18 => self.update_array(),
            19 => self.atomic(),
            20 => self.rarity(),
            21..24 => self.store(),
            24 | 25 => self.small_branch(),
            26 | 27 => self.declare_variable(),
            28 => self.print(),
            29 => self.choose_slice(),
            30 => self.reassign_slice(),
            31 if can_loop => self.walk_buffer(),
            32 if self.scope.loops == 0 => self.idiom(),
            _ => self.assign(),
        }
    }

    fn declare_variable(&mut self) {
        let (ty, spread) = (self.any_type(), self.spread());
        let var = self.b.new_var(ty);
        let set = |g: &mut Self| {
            let value = g.value(ty, spread);
            g.b.set(var, value);
        };
        match self.rng.u32(..5) {
            0 => {
                let cond = self.condition(spread);
                self.if_else(cond, set, set);
            }
            // A callee with early returns.
            1 => {
                let label = self.b.new_label();
                let give = |g: &mut Self| {
                    set(g);
                    g.b.push(Op::Break(label));
                };
                let body = self.nested(|g| {
                    for _ in 0..g.rng.u32(..3) {
                        let cond = g.condition(spread);
                        g.if_else(cond, give, |_| {});
                    }
                    give(g);
                });
                self.b.push(Op::Block(label, body));
            }
            _ => set(self),
        }
        self.scope.vars.push((var, spread));
    }

    fn assign(&mut self) {
        let converged = self.scope.converged;
        let vars = self.scope.vars.clone().into_iter();
        let vars = vars.filter(|&(_, spread)| converged || spread == Spread::Varying);
        let Some((var, spread)) = self.choose(vars) else {
            return self.declare_variable();
        };
        let ty = self.b.kernel.vars[var];
        let mut value = self.value(ty, spread);
        if ty != Ty::Bool && self.rng.bool() {
            let old = self.b.get(var);
            value = self.b.add(old, value);
        }
        self.b.set(var, value);
    }

    pub(super) fn if_else(
        &mut self,
        cond: Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let op = Op::If {
            cond,
            then: self.nested(then),
            otherwise: self.nested(otherwise),
            cold: self.one_in(10),
        };
        self.b.push(op);
    }

    /// A branch whose arms are made by `then` and `otherwise`, on a random condition.
    pub(super) fn fork(
        &mut self,
        spread: Spread,
        then: impl Fn(&mut Self),
        otherwise: impl Fn(&mut Self),
    ) {
        let cond = self.condition(spread);
        let converged = self.scope.converged;
        self.scope.converged &= spread == Spread::Uniform || self.scope.mode.is_none();
        self.if_else(cond, then, otherwise);
        self.scope.converged = converged;
    }

    fn branch(&mut self) {
        let arm = |g: &mut Self| {
            g.statements(3);
            if g.one_in(5) {
                g.leave();
            }
        };
        match (self.spread(), self.rng.bool()) {
            (spread, true) => self.fork(spread, arm, arm),
            (spread, false) => self.fork(spread, arm, |_| {}),
        }
    }

    fn small_branch(&mut self) {
        match (self.spread(), self.rng.bool()) {
            (spread, true) => self.fork(spread, Self::assign, Self::assign),
            (spread, false) => self.fork(spread, Self::assign, |_| {}),
        }
    }

    fn conditional_break(&mut self) {
        match (self.spread(), self.rng.u32(..4)) {
            (spread, 0) => self.fork(spread, Self::assign, Self::leave),
            (spread, _) => self.fork(spread, Self::leave, |_| {}),
        }
    }

    /// Breaks, most often out of the innermost construct that allows it.
    fn leave(&mut self) {
        let converged = self.scope.converged;
        let mut targets = self.scope.targets.clone();
        targets.retain(|&(_, spread)| converged || spread == Spread::Varying);
        targets.extend(targets.last().copied());
        if let Some((label, _)) = self.choose(targets) {
            self.b.push(Op::Break(label));
        }
    }

    fn allow_breaks(&mut self, label: Label, spread: Spread) {
        self.scope.targets.push((label, spread));
        self.scope.converged &= spread == Spread::Uniform;
    }

    fn labelled_block(&mut self) {
        let (label, spread) = (self.b.new_label(), self.spread());
        let body = self.nested(|g| {
            g.allow_breaks(label, spread);
            g.statements(4);
            if g.one_in(4) {
                g.b.push(Op::Break(label));
            }
        });
        self.b.push(Op::Block(label, body));
    }

    /// `i = start; while holds(i) { body; i = i op step }`, written in one of several ways.
    pub(super) fn stepping_loop(
        &mut self,
        start: Value,
        holds: impl Fn(Value) -> Expr,
        (op, step): (BinaryOp, Value),
        body: impl FnOnce(&mut Self, Label, Value),
    ) {
        let (counter, label) = (self.b.var(start), self.b.new_label());
        let statements = self.nested(|g| {
            g.scope.loops += 1;
            let index = g.b.get(counter);
            let goes_on = g.b.expr(holds(index));
            let trip = g.nested(|g| {
                let advance = |g: &mut Self| {
                    let next = g.b.binary(op, index, step);
                    g.b.set(counter, next);
                };
                // Stepping first lets any construct be the last statement of a loop.
                if g.one_in(3) {
                    g.essential(advance);
                    body(g, label, index);
                } else {
                    body(g, label, index);
                    g.essential(advance);
                }
            });
            let is_inside = g.one_in(3);
            g.essential(|g| {
                let leave = g.b.nested(|b| b.push(Op::Break(label)));
                let (cond, then, otherwise, rest) = match is_inside {
                    true => (goes_on, trip, leave, Vec::new()),
                    false => (g.b.not(goes_on), leave, Vec::new(), trip),
                };
                g.b.push(Op::If {
                    cond,
                    then,
                    otherwise,
                    cold: false,
                });
                for Stmt { op, site } in rest {
                    g.b.site = site;
                    g.b.push(op);
                }
            });
        });
        self.b.push(Op::Loop(label, statements));
    }

    fn loop_body(&mut self, label: Label, index: Value, spread: Spread) {
        let breaks = if self.one_in(3) {
            Spread::Varying
        } else {
            spread
        };
        self.allow_breaks(label, breaks);
        self.scope.values.push((index, spread));
        match self.one_in(3) {
            true => self.labelled_block(),
            false => self.statements(4),
        }
    }

    fn counted_loop(&mut self) {
        let ty = self.pick(&[Ty::U32, Ty::U32, Ty::I32, Ty::U64, Ty::U8]);
        let spread = self.pick(&[Spread::Uniform, Spread::Uniform, Spread::Varying]);
        let count = match (spread, self.rng.u32(..12)) {
            (Spread::Uniform, 0) if self.scope.loops == 0 => self.b.u32(self.rng.u32(30..36)),
            (Spread::Uniform, 0..8) => self.b.u32(self.rng.u32(..6)),
            _ => self.below(7, spread),
        };
        let count = self.b.cast(ty, count);
        let [zero, one] = [0, 1].map(|bits| self.b.constant(ty, bits));
        let body = |g: &mut Self, label, index| g.loop_body(label, index, spread);
        if self.one_in(4) {
            let op = self.pick(&[BinaryOp::Shr, BinaryOp::Sub]);
            let holds = |index| Expr::Compare(CompareOp::Lt, zero, index);
            self.stepping_loop(count, holds, (op, one), body);
        } else {
            self.count_up(count, body);
        }
    }

    /// `for i in 0..count { body }`
    pub(super) fn count_up(&mut self, count: Value, body: impl FnOnce(&mut Self, Label, Value)) {
        let [zero, one] = [0, 1].map(|bits| self.b.constant(self.b.ty(count), bits));
        let holds = |index| Expr::Compare(CompareOp::Lt, index, count);
        self.stepping_loop(zero, holds, (BinaryOp::Add, one), body);
    }

    fn grid_stride_loop(&mut self) {
        let ty = self.pick(&[Ty::U32, Ty::U64]);
        let stride = self.scope.threads * self.blocks;
        let items = self.rng.u32(1..=3 * stride + 5);
        let [step, end] = [stride, items].map(|count| self.known_or_not(ty, count.into()));
        let start = self.b.cast(ty, self.scope.item);
        let holds = |index| Expr::Compare(CompareOp::Lt, index, end);
        self.stepping_loop(start, holds, (BinaryOp::Add, step), |g, label, index| {
            (g.scope.item, g.scope.items) = (g.b.cast(Ty::U32, index), items);
            (g.scope.typed_item, g.scope.cell) = (index, None);
            g.scope.outputs.clear();
            g.store();
            g.loop_body(label, index, Spread::Varying);
        });
    }

    fn barrier(&mut self) {
        match self.rng.u32(..4) {
            0 => self.b.push(Op::Barrier),
            // Fine as the last thing that a region does, and a fault elsewhere.
            1 if self.one_in(3) => self.fork(Spread::Varying, |g| g.b.push(Op::Barrier), |_| {}),
            1 => {
                let exit = self.scope.targets[0].0;
                let leave = |g: &mut Self| g.b.push(Op::Break(exit));
                self.fork(Spread::Varying, |g| g.b.push(Op::Barrier), leave);
            }
            _ => {
                let cond = self.condition(Spread::Varying);
                let count = self.b.expr(Expr::BarrierCount(cond));
                self.scope.values.push((count, Spread::Uniform));
                self.observe(count);
            }
        }
    }

    fn rarity(&mut self) {
        match self.rng.u32(..5) {
            0 => self.b.push(Op::Fence),
            1 if self.scope.mode == Some(Mode::Simt) => {
                self.b.push(Op::TileSync(1 << self.rng.u32(..6)));
            }
            2 => {
                let [a, b] = [(); 2].map(|()| self.value(Ty::I32, Spread::Varying));
                self.b.push(Op::CheckOverflow(BinaryOp::Add, a, b));
            }
            _ => {
                let (ty, spread) = (self.number_type(), self.spread());
                let (value, forbidden) = (self.value(ty, spread), self.constant(ty));
                let ok = self.b.ne(value, forbidden);
                self.check(ok, FaultKind::Panic, &[value]);
            }
        }
    }
}
