//! Turns the products in an address register into sums that are carried round their loops.
//!
//! ```text
//! for i in first.. { a = i * stride }   =>   t = first * stride; for .. { a = t; t += stride }
//! ```
//!
//! A stride that may change within its loop keeps its multiplication.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Builder, Expr, Label, Op, Stmt, Ty, UnaryOp, Value, Var, walk, walk_mut};

/// The deepest expression that is computed again ahead of a loop.
const MAX_DEPTH: u32 = 32;

/// The values of a loop's variable.
#[derive(Clone, Copy)]
pub struct Steps {
    first: Value,
    step: Value,
    descending: bool,
}

impl Steps {
    /// The values from `first`, a `U64` `step` apart.
    pub fn new(first: Value, step: Value, descending: bool) -> Steps {
        Steps {
            first,
            step,
            descending,
        }
    }
}

/// A loop's variable times a stride. All are `U64`.
pub struct Product {
    pub value: Value,
    pub stride: Value,
}

/// Rewrites `code`, which holds the loop with this label, and appends what must run ahead of it.
pub fn carry_products(
    b: &mut Builder,
    frozen: &FxHashMap<Value, u64>,
    code: &mut [Stmt],
    label: Label,
    steps: Steps,
    products: &[Product],
) {
    let mut invariants = Invariants::of(code, frozen);
    let first = b.cast(Ty::U64, steps.first);
    let step = match steps.descending {
        true => b.unary(UnaryOp::Neg, steps.step),
        false => steps.step,
    };
    let (mut carried, mut updates) = (FxHashMap::default(), Vec::new());
    for product in products {
        let Some(stride) = invariants.hoist(b, product.stride, MAX_DEPTH) else {
            continue;
        };
        let (start, distance) = (b.mul(first, stride), b.mul(step, stride));
        let term = b.var(start);
        carried.insert(product.value, term);
        updates.extend(b.nested(|b| {
            let old = b.get(term);
            let new = b.add(old, distance);
            b.set(term, new);
        }));
    }
    walk_mut(code, &mut |stmt| match &mut stmt.op {
        Op::Let(value, expr) if let Some(&term) = carried.get(value) => *expr = Expr::Get(term),
        Op::Loop(this, body) if *this == label => body.append(&mut updates),
        _ => {}
    });
}

/// Finds the values of a loop that are the same on every trip.
struct Invariants<'a> {
    definitions: FxHashMap<Value, Expr>,
    changed: FxHashSet<Var>,
    /// The address and size of each piece of memory that nothing changes.
    frozen: &'a FxHashMap<Value, u64>,
    hoisted: FxHashMap<Value, Option<Value>>,
}

impl<'a> Invariants<'a> {
    fn of(code: &[Stmt], frozen: &'a FxHashMap<Value, u64>) -> Self {
        let (mut definitions, mut changed) = (FxHashMap::default(), FxHashSet::default());
        walk(code, &mut |stmt| match stmt.op {
            Op::Let(value, expr) => drop(definitions.insert(value, expr)),
            Op::Set(var, _) => drop(changed.insert(var)),
            _ => {}
        });
        Invariants {
            definitions,
            changed,
            frozen,
            hoisted: FxHashMap::default(),
        }
    }

    /// `value` as code ahead of the loop sees it, if it is invariant.
    fn hoist(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        let Some(&expr) = self.definitions.get(&value) else {
            return Some(value);
        };
        if let Some(&known) = self.hoisted.get(&value) {
            return known;
        }
        let depth = depth.checked_sub(1)?;
        let mut can_move = match expr {
            Expr::Get(var) => !self.changed.contains(&var),
            Expr::Load(ty, pointer) => self.frozen_bytes(b, pointer) >= Some(ty.bytes().into()),
            _ => expr.is_pure(),
        };
        let copy = expr.map(|operand| {
            let moved = can_move.then(|| self.hoist(b, operand, depth)).flatten();
            can_move = moved.is_some();
            moved.unwrap_or(operand)
        });
        let hoisted = can_move.then(|| b.expr(copy));
        self.hoisted.insert(value, hoisted);
        hoisted
    }

    /// How many bytes from `pointer` on are known to be there, and never to change.
    fn frozen_bytes(&self, b: &Builder, mut pointer: Value) -> Option<u64> {
        let mut offset = 0u64;
        while let Some(&Expr::Offset(base, bytes)) = self.definitions.get(&pointer) {
            (pointer, offset) = (base, offset.checked_add(b.kernel.as_constant(bytes)?)?);
        }
        self.frozen.get(&pointer)?.checked_sub(offset)
    }
}
