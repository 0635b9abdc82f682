//! The code of a guard, folded as it is written so that a hopeless guess shows at once.

use asc_ir::{BinaryOp, Builder, CompareOp, Expr, Op, Stmt, Ty, UnaryOp, Value, eval};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Guard<'a> {
    pub b: &'a mut Builder,
    known: FxHashMap<Expr, Value>,
    conjunctions: FxHashMap<Value, [Value; 2]>,
    /// Each condition, after the one under which it is needed.
    required: Vec<(Value, Value)>,
    seen: FxHashSet<(Value, Value)>,
}

impl<'a> Guard<'a> {
    pub fn new(b: &'a mut Builder) -> Self {
        let (known, conjunctions, seen) = Default::default();
        Guard {
            b,
            known,
            conjunctions,
            required: Vec::new(),
            seen,
        }
    }

    pub fn expr(&mut self, expr: Expr) -> Value {
        let kernel = &mut self.b.kernel;
        let ty = kernel.result_ty(&expr);
        if let Some(bits) = eval::expr(kernel, expr, |value| kernel.as_constant(value)) {
            return kernel.constant(ty, bits);
        }
        *self
            .known
            .entry(expr)
            .or_insert_with(|| kernel.new_value(ty))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.expr(Expr::Binary(op, a, b))
    }

    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        self.expr(Expr::Compare(op, a, b))
    }

    pub fn cast(&mut self, ty: Ty, a: Value) -> Value {
        if self.b.ty(a) == ty {
            a
        } else {
            self.expr(Expr::Cast(ty, a))
        }
    }

    pub fn int(&mut self, value: i128) -> Value {
        self.b.constant(Ty::I64, value as u64)
    }

    pub fn truth(&self, cond: Value) -> Option<bool> {
        self.b.kernel.as_constant(cond).map(|bits| bits != 0)
    }

    pub fn not(&mut self, cond: Value) -> Value {
        self.expr(Expr::Unary(UnaryOp::Not, cond))
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (self.truth(a), self.truth(b)) {
            (Some(true), _) | (_, Some(false)) => b,
            (Some(false), _) | (_, Some(true)) => a,
            _ => {
                let both = self.binary(BinaryOp::And, a, b);
                self.conjunctions.insert(both, [a, b]);
                both
            }
        }
    }

    /// Makes the guard fail unless `cond` holds or `path` does not.
    pub fn require(&mut self, path: Value, cond: Value) {
        let always = self.b.bool(true);
        if cond == always || self.seen.contains(&(always, cond)) || !self.seen.insert((path, cond))
        {
            return;
        }
        match self.conjunctions.get(&cond) {
            Some(&parts) => parts.into_iter().for_each(|part| self.require(path, part)),
            None => self.required.push((path, cond)),
        }
    }

    /// The guard, in which `demand` tests each condition; nothing if there are none.
    pub fn finish(self, mut demand: impl FnMut(&mut Builder, Value)) -> Vec<Stmt> {
        let mut waiting: FxHashMap<Value, Expr> = self
            .known
            .into_iter()
            .map(|(expr, value)| (value, expr))
            .collect();
        self.b.nested(|b| {
            b.site = b.kernel.site;
            for (path, cond) in self.required {
                // Each comparison comes just ahead of its branch, and nothing is computed in vain.
                [path, cond]
                    .into_iter()
                    .for_each(|value| define(b, &mut waiting, value));
                match b.kernel.as_constant(path) {
                    Some(1) => demand(b, cond),
                    _ => b.if_then(path, |b| demand(b, cond)),
                }
            }
        })
    }
}

fn define(b: &mut Builder, waiting: &mut FxHashMap<Value, Expr>, value: Value) {
    if let Some(expr) = waiting.remove(&value) {
        expr.for_each_operand(|operand| define(b, waiting, operand));
        b.push(Op::Let(value, expr));
    }
}
