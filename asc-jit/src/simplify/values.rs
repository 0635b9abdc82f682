//! Emits expressions in their simplest form, and remembers what is known of each value in scope.

use std::mem::{replace, take};

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::Switches;
use super::memory::History;
use crate::analysis::{Extents, Facts};
use asc_ir::*;

/// How far a known condition is followed into the conditions that it is made of.
const MAX_CONDITION_DEPTH: u32 = 8;

/// The bytes in the largest tile of sums that a thread is likely to keep in registers.
const LARGEST_TILE: u32 = 512;

#[derive(Clone, Copy)]
struct Info {
    /// What its uses are rewritten to.
    replacement: Value,
    definition: Option<Expr>,
    facts: Facts,
    visible: bool,
    /// When it was defined, in the [`History`].
    time: u32,
}

/// A point to which [`Values::close`] goes back.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub first_statement: usize,
    assumptions: usize,
}

/// The statements emitted so far, and what they have established.
pub(super) struct Values<'a> {
    pub kernel: &'a mut Kernel,
    pub switches: Switches,
    /// The statements of all open lists, outermost first.
    pub out: Vec<Stmt>,
    /// The source line of the statements that follow.
    pub site: Site,
    /// Those of the enclosing region.
    pub extents: Extents,
    /// Whether a division was left that [`Switches::divide`] would replace.
    pub has_division: bool,
    info: Vec<Info>,
    /// The latest value of each expression, which may have gone out of scope.
    computed: FxHashMap<Expr, Value>,
    /// The facts that assumptions have replaced.
    assumptions: Vec<(Value, Facts)>,
    pub history: History,
}

/// The comparison of integers that holds exactly when this one does not.
pub(super) fn opposite(op: CompareOp, a: Value, b: Value) -> (CompareOp, Value, Value) {
    match op {
        CompareOp::Eq => (CompareOp::Ne, a, b),
        CompareOp::Ne => (CompareOp::Eq, a, b),
        CompareOp::Lt => (CompareOp::Le, b, a),
        CompareOp::Le => (CompareOp::Lt, b, a),
    }
}

/// One form for both orders of operands that commute.
fn key(expr: Expr) -> Expr {
    match expr {
        Expr::Binary(op, a, b) if op.commutes() && b < a => Expr::Binary(op, b, a),
        Expr::Compare(op @ (CompareOp::Eq | CompareOp::Ne), a, b) if b < a => {
            Expr::Compare(op, b, a)
        }
        _ => expr,
    }
}

impl<'a> Values<'a> {
    pub fn new(kernel: &'a mut Kernel, switches: Switches) -> Self {
        let expected = kernel.value_count().min(256);
        let mut values = Values {
            switches,
            out: Vec::with_capacity(expected),
            site: kernel.site,
            extents: Extents::default(),
            has_division: false,
            info: Vec::with_capacity(kernel.value_count() + expected),
            computed: FxHashMap::with_capacity_and_hasher(expected, Default::default()),
            assumptions: Vec::new(),
            history: History::default(),
            kernel,
        };
        values.adopt_new_values();
        values
    }

    /// Extends the tables to values that were added to the kernel.
    pub fn adopt_new_values(&mut self) {
        let kernel = &*self.kernel;
        let new = (self.info.len()..kernel.value_count()).map(Value::new);
        self.info.extend(new.map(|value| {
            let constant = kernel.as_constant(value);
            Info {
                replacement: value,
                definition: None,
                facts: constant.map_or(Facts::any(kernel.ty(value)), Facts::exactly),
                visible: constant.is_some(),
                time: 0,
            }
        }));
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.kernel.ty(value)
    }

    pub fn bits(&self, value: Value) -> Option<u64> {
        self.kernel.as_constant(value)
    }

    pub fn facts(&self, value: Value) -> Facts {
        self.info[value.index()].facts
    }

    /// The expression that gave `value`. Its operands are visible wherever `value` is.
    pub fn definition(&self, value: Value) -> Option<Expr> {
        self.info[value.index()].definition
    }

    /// Whether `pointer` is the address of a thread's array that could be kept in variables.
    pub fn is_small_local(&self, pointer: Value) -> bool {
        matches!(self.definition(pointer), Some(Expr::Address(memory))
            if self.kernel.memories[memory].space == Space::Thread && self.kernel.memories[memory].size <= LARGEST_TILE)
    }

    pub fn is_visible(&self, value: Value) -> bool {
        self.info[value.index()].visible
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        let value = self.kernel.constant(ty, bits);
        self.adopt_new_values();
        value
    }

    /// What stands for `value` here.
    pub fn resolve(&mut self, value: Value) -> Value {
        let value = self.info[value.index()].replacement;
        match self.facts(value).constant() {
            Some(bits) if self.switches.fold && self.bits(value).is_none() => {
                self.constant(self.ty(value), bits)
            }
            _ => value,
        }
    }

    pub fn replace(&mut self, value: Value, replacement: Value) {
        self.info[value.index()].replacement = replacement;
    }

    pub fn push(&mut self, op: Op) {
        let site = self.site;
        self.out.push(Stmt { op, site });
    }

    pub fn open(&self) -> Scope {
        Scope {
            first_statement: self.out.len(),
            assumptions: self.assumptions.len(),
        }
    }

    /// Takes the statements since `scope` was opened, and forgets what they established.
    pub fn close(&mut self, scope: Scope) -> Vec<Stmt> {
        for (value, facts) in self.assumptions.drain(scope.assumptions..).rev() {
            self.info[value.index()].facts = facts;
        }
        let body: Vec<Stmt> = self.out.drain(scope.first_statement..).collect();
        for stmt in &body {
            if let Op::Let(value, _) = stmt.op {
                self.info[value.index()].visible = false;
            }
        }
        body
    }

    pub fn finish(&mut self) {
        self.kernel.body = take(&mut self.out);
    }

    /// A value that equals `expr`.
    pub fn make(&mut self, expr: Expr) -> Value {
        self.define(expr, None)
    }

    /// A value that equals `expr`. If that takes a `Let` of `expr` itself, it defines `name`.
    pub fn define(&mut self, expr: Expr, name: Option<Value>) -> Value {
        let ty = self.kernel.result_ty(&expr);
        let mut facts = Facts::any(ty);
        if self.switches.fold {
            if let Some(bits) = eval::expr(self.kernel, expr, |value| self.bits(value)) {
                return self.constant(ty, bits);
            }
            if self.switches.ranges {
                facts = Facts::of(self.kernel, expr, self.extents, |value| self.facts(value));
            }
            if let Some(bits) = facts.constant().or_else(|| self.refuted(expr)) {
                return self.constant(ty, bits);
            }
            if let Some(value) = self.rewrite(expr, ty) {
                // What it became no longer shows a remainder's range, which the next division can use.
                if matches!(expr, Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..)) && ty.is_int() {
                    self.narrow(value, facts);
                }
                return value;
            }
        }
        let (reusable, pointer) = match expr {
            Expr::Load(_, pointer) => (self.switches.reuse_loads, Some(pointer)),
            _ => (self.switches.share && expr.is_pure(), None),
        };
        if reusable && let Some(value) = pointer.and_then(|pointer| self.stored(ty, pointer)) {
            return value;
        }
        if reusable
            && let Some(value) = self.lookup(expr)
            && pointer
                .is_none_or(|pointer| self.is_unchanged(pointer, self.info[value.index()].time))
        {
            return value;
        }
        let value = name.unwrap_or_else(|| self.kernel.new_value(ty));
        self.adopt_new_values();
        self.info[value.index()] = Info {
            replacement: value,
            definition: Some(expr),
            facts,
            visible: true,
            time: self.history.now,
        };
        if reusable {
            self.computed.insert(key(expr), value);
        }
        self.push(Op::Let(value, expr));
        value
    }

    fn lookup(&self, expr: Expr) -> Option<Value> {
        let value = *self.computed.get(&key(expr))?;
        // A branch that became a select defines its values again, perhaps differently.
        let current = self.definition(value).map(key) == Some(key(expr));
        (current && self.is_visible(value)).then_some(value)
    }

    /// The result of a comparison whose opposite is known.
    fn refuted(&self, expr: Expr) -> Option<u64> {
        match expr {
            Expr::Compare(op, a, b) if !self.ty(a).is_float() => {
                let (op, a, b) = opposite(op, a, b);
                let other = self.lookup(Expr::Compare(op, a, b))?;
                self.facts(other).constant().map(|bit| bit ^ 1)
            }
            _ => None,
        }
    }

    /// Records that `cond` is `truth` until the innermost scope closes.
    pub fn assume(&mut self, cond: Value, truth: bool) {
        if self.switches.conditions {
            self.assume_parts(cond, truth, MAX_CONDITION_DEPTH);
        }
    }

    fn assume_parts(&mut self, cond: Value, truth: bool, depth: u32) {
        self.narrow(cond, Facts::exactly(truth.into()));
        match (self.definition(cond), truth) {
            _ if depth == 0 => {}
            (Some(Expr::Unary(UnaryOp::Not, a)), _) => self.assume_parts(a, !truth, depth - 1),
            (Some(Expr::Binary(BinaryOp::And, a, b)), true)
            | (Some(Expr::Binary(BinaryOp::Or, a, b)), false) => {
                self.assume_parts(a, truth, depth - 1);
                self.assume_parts(b, truth, depth - 1);
            }
            (Some(Expr::Compare(op, a, b)), _) if self.switches.ranges && self.ty(a).is_int() => {
                let (op, a, b) = if truth {
                    (op, a, b)
                } else {
                    opposite(op, a, b)
                };
                self.assume_comparison(op, a, b);
            }
            _ => {}
        }
    }

    fn assume_comparison(&mut self, op: CompareOp, a: Value, b: Value) {
        let (ty, left, right) = (self.ty(a), self.facts(a), self.facts(b));
        match op {
            CompareOp::Eq => self.narrow(a, right),
            CompareOp::Ne if right.max == 0 => self.narrow(a, Facts::between(1, u64::MAX)),
            CompareOp::Lt | CompareOp::Le if ty.is_signed() => {
                let (gap, (least, most)) = (i128::from(op == CompareOp::Lt), ty.range());
                self.narrow(a, left.with_signed(ty, (least, right.limits(ty).1 - gap)));
                self.narrow(b, right.with_signed(ty, (left.limits(ty).0 + gap, most)));
            }
            CompareOp::Lt | CompareOp::Le => {
                let gap = u64::from(op == CompareOp::Lt);
                let greatest = right.max;
                self.narrow(a, Facts::between(0, greatest.saturating_sub(gap)));
                self.narrow(b, Facts::between(left.min.saturating_add(gap), greatest));
            }
            _ => {}
        }
    }

    fn narrow(&mut self, value: Value, facts: Facts) {
        let known = &mut self.info[value.index()].facts;
        let before = replace(known, known.and(facts));
        self.assumptions.push((value, before));
    }
}
