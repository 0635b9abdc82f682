//! Builds a [`Program`], placing each instruction where it runs least often.
//!
//! A pure instruction is computed once, outside every loop that it does not depend on. Work on
//! different registers of a wide gang goes into *strands*, which are laid out one after another, so
//! that a chain of operations stays in registers however many lanes there are.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Plain,
    Loop,
    /// Seldom run, so nothing is moved out of it.
    Cold,
}

struct Scope {
    id: u32,
    kind: ScopeKind,
    insts: Vec<Inst>,
    /// How many writes to variables there had been when it was opened.
    writes_before: u32,
    /// How many values have been moved past its start.
    hoisted: usize,
}

#[derive(Clone, Default)]
struct Origin {
    depth: u32,
    scope: u32,
    /// The strand that holds its definition, and the flush that will lay that out.
    queued: Option<(usize, u32)>,
    calc: Option<Calc>,
}

pub struct Builder {
    pub program: Program,
    /// The strand for the instructions that follow.
    pub strand: Option<usize>,
    /// The most values that may leave one loop.
    pub most_hoisted: usize,
    /// See [`Options::shortcuts`](crate::Options::shortcuts).
    pub takes_shortcuts: bool,
    optimize: bool,
    scopes: Vec<Scope>,
    scopes_opened: u32,
    origins: SecondaryMap<Reg, Origin>,
    known: FxHashMap<(Type, Calc), Reg>,
    constants: FxHashMap<(Type, Constant), Reg>,
    /// What variables are known to hold.
    variable_values: FxHashMap<Variable, Reg>,
    writes: u32,
    strands: Vec<Vec<Inst>>,
    store_is_queued: bool,
    flushes: u32,
}

impl Builder {
    pub fn new(features: Features, optimize: bool) -> Self {
        let (regs, variables, labels) = (PrimaryMap::new(), PrimaryMap::new(), PrimaryMap::new());
        Builder {
            program: Program {
                features,
                regs,
                variables,
                labels,
                body: Vec::new(),
                may_reorder: optimize,
            },
            strand: None,
            most_hoisted: usize::MAX,
            takes_shortcuts: false,
            optimize,
            scopes: vec![Scope {
                id: 0,
                kind: ScopeKind::Plain,
                insts: Vec::new(),
                writes_before: 0,
                hoisted: 0,
            }],
            scopes_opened: 0,
            origins: SecondaryMap::new(),
            known: FxHashMap::default(),
            constants: FxHashMap::default(),
            variable_values: FxHashMap::default(),
            writes: 0,
            strands: Vec::new(),
            store_is_queued: false,
            flushes: 0,
        }
    }

    pub fn finish(mut self) -> Program {
        self.program.body = self.close();
        super::prune::remove_dead_code(&mut self.program);
        self.program
    }

    pub fn features(&self) -> Features {
        self.program.features
    }

    pub fn ty(&self, reg: Reg) -> Type {
        self.program.ty(reg)
    }

    /// The pure calculation that gave `reg`.
    pub fn calc_of(&self, reg: Reg) -> Option<&Calc> {
        self.origins[reg].calc.as_ref()
    }

    /// How many constructs enclose the definition of `reg`.
    pub fn depth_of(&self, reg: Reg) -> u32 {
        self.origins[reg].depth
    }

    pub fn is_visible(&self, reg: Reg) -> bool {
        let origin = &self.origins[reg];
        self.scopes
            .get(origin.depth as usize)
            .is_some_and(|scope| scope.id == origin.scope)
    }

    pub fn intern(&mut self, ty: Type, constant: Constant) -> Reg {
        let regs = &mut self.program.regs;
        *self
            .constants
            .entry((ty, constant))
            .or_insert_with_key(|(_, constant)| {
                regs.push(RegInfo {
                    ty,
                    constant: Some(constant.clone()),
                })
            })
    }

    pub fn def(&mut self, ty: Type, calc: Calc) -> Reg {
        if !calc.is_pure() {
            return self.define_here(ty, calc, None);
        }
        if let Some(folded) = self.fold(ty, &calc) {
            return folded;
        }
        let either_order = match calc {
            Calc::Binary(op @ (Binary::Add | Binary::Mul | Binary::And | Binary::Or), a, b) => {
                Calc::Binary(op, a.min(b), a.max(b))
            }
            _ => calc.clone(),
        };
        let key = (ty, either_order);
        if let Some(&reg) = self.known.get(&key).filter(|&&reg| self.is_visible(reg)) {
            return reg;
        }

        let reg = match self.invariant_depth(&calc) {
            Some(depth) => {
                self.scopes[depth + 1..]
                    .iter_mut()
                    .for_each(|scope| scope.hoisted += 1);
                let reg = self.new_reg(ty, depth, Some(calc.clone()));
                self.scopes[depth].insts.push(Inst::Def(reg, calc));
                reg
            }
            None => self.define_here(ty, calc.clone(), Some(calc)),
        };
        if self.optimize {
            self.known.insert(key, reg);
        }
        reg
    }

    /// Records that `calc` would give `reg`.
    pub fn assume(&mut self, calc: Calc, reg: Reg) {
        self.known.insert((self.ty(reg), calc), reg);
    }

    /// The scope just outside the outermost loop in which `calc` does not change.
    fn invariant_depth(&self, calc: &Calc) -> Option<usize> {
        let mut needed = 0;
        calc.for_each_operand(|reg| needed = needed.max(self.depth_of(reg) as usize));
        let warm = (needed + 1..self.scopes.len()).rev().take_while(|&depth| {
            let scope = &self.scopes[depth];
            self.optimize && scope.kind != ScopeKind::Cold && scope.hoisted < self.most_hoisted
        });
        let outermost = warm
            .filter(|&depth| self.scopes[depth].kind == ScopeKind::Loop)
            .last();
        outermost.map(|depth| depth - 1)
    }

    fn new_reg(&mut self, ty: Type, depth: usize, calc: Option<Calc>) -> Reg {
        let reg = self.program.regs.push(RegInfo { ty, constant: None });
        let scope = self.scopes[depth].id;
        self.origins[reg] = Origin {
            depth: depth as u32,
            scope,
            queued: None,
            calc,
        };
        reg
    }

    fn define_here(&mut self, ty: Type, calc: Calc, pure: Option<Calc>) -> Reg {
        let reg = self.new_reg(ty, self.scopes.len() - 1, pure);
        self.push(Inst::Def(reg, calc));
        self.origins[reg].queued = self.strand.map(|strand| (strand, self.flushes));
        reg
    }

    pub fn push(&mut self, inst: Inst) {
        let mut last_strand_read = None;
        inst.for_each_operand(|reg| {
            let queued = self.origins[reg]
                .queued
                .filter(|&(_, flush)| flush == self.flushes);
            last_strand_read = last_strand_read.max(queued.map(|(strand, _)| strand));
        });
        if last_strand_read > self.strand || !self.can_overtake_strands(&inst) {
            self.flush();
        }
        let Some(strand) = self.strand else {
            if !self.has_ended() {
                self.innermost().push(inst);
            }
            return;
        };
        self.store_is_queued |= matches!(
            inst,
            Inst::Store(..) | Inst::StorePart(..) | Inst::MaskedStore(..)
        );
        if self.strands.len() <= strand {
            self.strands.resize_with(strand + 1, Vec::new);
        }
        self.strands[strand].push(inst);
    }

    fn can_overtake_strands(&self, inst: &Inst) -> bool {
        match inst {
            _ if self.strand.is_some() => true,
            Inst::Def(_, Calc::Get(variable)) | Inst::Set(variable, _) => {
                !self.program.variables[*variable].vector
            }
            Inst::Def(_, calc) => calc.is_pure() || !(calc.has_effect() || self.store_is_queued),
            _ => false,
        }
    }

    /// Lays out the strands, so that all that follows comes after them.
    pub fn flush(&mut self) {
        let ended = self.has_ended();
        let insts = &mut self.scopes.last_mut().expect("a scope is open").insts;
        for strand in &mut self.strands {
            insts.extend(strand.drain(..).filter(|_| !ended));
        }
        self.store_is_queued = false;
        self.flushes += 1;
    }

    /// Changes whenever the strands are laid out.
    pub fn flushes(&self) -> u32 {
        self.flushes
    }

    fn innermost(&mut self) -> &mut Vec<Inst> {
        &mut self.scopes.last_mut().expect("a scope is open").insts
    }

    /// Whether the list that is being filled seldom runs.
    pub fn is_cold(&self) -> bool {
        self.scopes
            .iter()
            .any(|scope| scope.kind == ScopeKind::Cold)
    }

    /// Whether the list that is being filled ends in a jump.
    pub fn has_ended(&self) -> bool {
        let last = self.scopes.last().and_then(|scope| scope.insts.last());
        matches!(last, Some(Inst::Break(_) | Inst::Return(_)))
    }

    pub fn open(&mut self, kind: ScopeKind) {
        debug_assert!(self.strand.is_none(), "a strand holds straight-line code");
        self.flush();
        self.scopes_opened += 1;
        self.scopes.push(Scope {
            id: self.scopes_opened,
            kind,
            insts: Vec::new(),
            writes_before: self.writes,
            hoisted: 0,
        });
        if kind == ScopeKind::Loop {
            self.variable_values = FxHashMap::default();
        }
    }

    pub fn close(&mut self) -> Vec<Inst> {
        self.flush();
        let scope = self.scopes.pop().expect("a scope is open");
        if scope.writes_before != self.writes {
            self.variable_values = FxHashMap::default();
        }
        scope.insts
    }

    pub fn label(&mut self) -> Label {
        self.program.labels.push(())
    }

    pub fn variable(&mut self, ty: Type) -> Variable {
        self.program.variables.push(ty)
    }

    /// A variable that starts as `value`.
    pub fn variable_of(&mut self, value: Reg) -> Variable {
        let variable = self.variable(self.ty(value));
        self.set(variable, value);
        variable
    }

    pub fn get(&mut self, variable: Variable) -> Reg {
        let known = self
            .variable_values
            .get(&variable)
            .copied()
            .filter(|&reg| self.optimize && self.is_visible(reg));
        let value = known
            .unwrap_or_else(|| self.def(self.program.variables[variable], Calc::Get(variable)));
        self.variable_values.insert(variable, value);
        value
    }

    pub fn set(&mut self, variable: Variable, value: Reg) {
        debug_assert_eq!(self.program.variables[variable], self.ty(value));
        self.push(Inst::Set(variable, value));
        self.variable_values.insert(variable, value);
        self.writes += 1;
    }
}

/// Structured control flow, for whatever owns a [`Builder`].
pub trait Flow: Sized {
    fn builder(&mut self) -> &mut Builder;

    fn nested(&mut self, kind: ScopeKind, body: impl FnOnce(&mut Self)) -> Vec<Inst> {
        self.builder().open(kind);
        body(self);
        self.builder().close()
    }

    fn branch(
        &mut self,
        cond: Reg,
        cold: Cold,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match self.builder().program.splat_constant(cond) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let kind = |arm| {
            if cold == arm {
                ScopeKind::Cold
            } else {
                ScopeKind::Plain
            }
        };
        let then = self.nested(kind(Cold::Then), then);
        let otherwise = self.nested(kind(Cold::Otherwise), otherwise);
        self.builder().push(Inst::If {
            cond,
            then,
            otherwise,
            cold,
        });
    }

    fn when(&mut self, cond: Reg, cold: Cold, then: impl FnOnce(&mut Self)) {
        self.branch(cond, cold, then, |_| {});
    }

    fn break_if(&mut self, cond: Reg, label: Label) {
        self.when(cond, Cold::Neither, |this| {
            this.builder().push(Inst::Break(label))
        });
    }

    fn break_unless(&mut self, cond: Reg, label: Label) {
        self.branch(
            cond,
            Cold::Neither,
            |_| {},
            |this| this.builder().push(Inst::Break(label)),
        );
    }

    fn repeat(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let label = self.builder().label();
        let body = self.nested(ScopeKind::Loop, |this| body(this, label));
        self.builder().push(Inst::Loop(label, body));
    }

    fn block(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let label = self.builder().label();
        let body = self.nested(ScopeKind::Plain, |this| body(this, label));
        self.builder().push(Inst::Block(label, body));
    }

    /// Runs `body` on 0, `step`, .. up to the `I64` multiple `end`, which is above zero.
    fn count(&mut self, end: Reg, step: u64, body: impl FnOnce(&mut Self, Reg)) {
        let zero = self.builder().i64(0);
        if self.builder().program.splat_constant(end) == Some(step) {
            return body(self, zero);
        }
        self.count_from(zero, end, step, body);
    }

    /// Runs `body` on the `I64` `start`, and then in steps while that is below `end`.
    fn count_from(&mut self, start: Reg, end: Reg, step: u64, body: impl FnOnce(&mut Self, Reg)) {
        let counter = self.builder().variable_of(start);
        self.repeat(|this, label| {
            let index = this.builder().get(counter);
            body(this, index);
            let b = this.builder();
            // Read again, or the sum would be shared with the body and outlive `index`.
            let index = b.def(Type::I64, Calc::Get(counter));
            let next = b.binary_imm(Binary::Add, index, step);
            b.set(counter, next);
            let done = b.compare(Compare::BelowOrEq, end, next);
            this.break_if(done, label);
        });
    }
}

impl Flow for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}
