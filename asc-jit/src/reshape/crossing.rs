//! Carries each thread's values and variables from one region of a split to the next.
//!
//! Index arithmetic is computed again, which keeps accesses contiguous. The rest goes through an
//! array in block memory, with an element for each thread.

use asc_ir::{
    Allocation, Builder, CompareOp, Expr, Memory, Op, Space, Stmt, Threads, Ty, Value, Var, walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Layout, rewrite_statements};

/// The most operations that are repeated to bring back one value.
const MOST_REPEATED: u32 = 32;

pub fn connect(b: &mut Builder, layout: &Layout, body: &mut [Stmt]) {
    let mut crossing = Crossing {
        layout,
        defined: FxHashMap::default(),
        saved: FxHashMap::default(),
    };
    let (mut users, mut assigned) = (FxHashMap::<Var, u32>::default(), FxHashSet::default());
    for_each_region(body, &mut |region| {
        let mut used = FxHashSet::default();
        walk(&region.body, &mut |stmt| match stmt.op {
            Op::Set(var, _) => {
                used.insert(var);
                assigned.insert(var);
            }
            Op::Let(value, expr) => {
                crossing.define(b, value, expr, region);
                if let Expr::Get(var) = expr {
                    used.insert(var);
                }
            }
            _ => {}
        });
        used.into_iter()
            .for_each(|var| *users.entry(var).or_default() += 1);
    });
    for_each_region(body, &mut |region| crossing.import_values(b, region));
    let shared = assigned.into_iter().filter(|var| users[var] > 1);
    let cells = shared
        .map(|var| (var, crossing.allocate(b, b.kernel.vars[var])))
        .collect();
    for_each_region(body, &mut |region| crossing.save(b, region, &cells));
}

fn for_each_region(body: &mut [Stmt], visit: &mut impl FnMut(&mut Threads)) {
    for stmt in body {
        match &mut stmt.op {
            Op::Threads(region) => visit(region),
            op => op
                .bodies_mut()
                .for_each(|body| for_each_region(body, visit)),
        }
    }
}

struct Definition {
    expr: Expr,
    /// The exit of the region that holds it.
    home: asc_ir::Label,
    /// The operations that computing it again takes, counting a saved operand as many.
    cost: u32,
}

struct Crossing<'a> {
    layout: &'a Layout,
    defined: FxHashMap<Value, Definition>,
    saved: FxHashMap<Value, Memory>,
}

fn stored_ty(ty: Ty) -> Ty {
    if ty == Ty::Bool { Ty::U32 } else { ty }
}

impl Crossing<'_> {
    fn define(&mut self, b: &Builder, value: Value, expr: Expr, region: &Threads) {
        let mut cost = if expr.is_pure() && !b.ty(value).is_float() {
            1
        } else {
            u32::MAX
        };
        expr.for_each_operand(|operand| {
            cost =
                cost.saturating_add(self.defined.get(&operand).map_or(0, |operand| operand.cost));
        });
        self.defined.insert(
            value,
            Definition {
                expr,
                home: region.exit,
                cost,
            },
        );
    }

    fn import_values(&mut self, b: &mut Builder, region: &mut Threads) {
        let mut imported = FxHashMap::default();
        region.body = b.nested(|b| {
            for mut stmt in std::mem::take(&mut region.body) {
                b.site = stmt.site;
                asc_ir::walk_mut(std::slice::from_mut(&mut stmt), &mut |inner| {
                    inner
                        .op
                        .map_operands(|value| match self.defined.get(&value) {
                            Some(definition) if definition.home != region.exit => {
                                self.import(b, value, &mut imported)
                            }
                            _ => value,
                        });
                });
                b.push(stmt.op);
            }
        });
    }

    fn import(
        &mut self,
        b: &mut Builder,
        value: Value,
        imported: &mut FxHashMap<Value, Value>,
    ) -> Value {
        let Some(&Definition { expr, cost, .. }) = self.defined.get(&value) else {
            return value;
        };
        if let Some(&copy) = imported.get(&value) {
            return copy;
        }
        // A saved pointer would no longer say what it points into.
        let copy = if cost <= MOST_REPEATED || matches!(expr, Expr::Offset(..)) {
            let expr = expr.map(|operand| self.import(b, operand, imported));
            b.expr(expr)
        } else {
            let cells = self
                .saved
                .get(&value)
                .copied()
                .unwrap_or_else(|| self.allocate(b, b.ty(value)));
            self.saved.insert(value, cells);
            let expr = self.read(b, cells, b.ty(value));
            b.expr(expr)
        };
        imported.insert(value, copy);
        copy
    }

    fn save(&self, b: &mut Builder, region: &mut Threads, cells: &FxHashMap<Var, Memory>) {
        // A variable that an inner loop updates stays one for the length of the region.
        let mut kept = Vec::new();
        walk(&region.body, &mut |stmt| {
            if let Op::Loop(_, body) = &stmt.op {
                walk(body, &mut |stmt| match stmt.op {
                    Op::Set(var, _) if cells.contains_key(&var) => kept.push(var),
                    _ => {}
                });
            }
        });
        kept.sort_unstable();
        kept.dedup();
        let copies: FxHashMap<Var, Var> = kept
            .iter()
            .map(|&var| (var, b.new_var(b.kernel.vars[var])))
            .collect();
        region.body =
            rewrite_statements(b, std::mem::take(&mut region.body), &mut |b, op| match op {
                Op::Set(var, value) if let Some(&copy) = copies.get(&var) => b.set(copy, value),
                Op::Set(var, value) if let Some(&cells) = cells.get(&var) => {
                    self.write(b, cells, value)
                }
                Op::Let(value, mut expr) => {
                    if let Expr::Get(var) = expr {
                        if let Some(&copy) = copies.get(&var) {
                            expr = Expr::Get(copy);
                        } else if let Some(&cells) = cells.get(&var) {
                            expr = self.read(b, cells, b.ty(value));
                        }
                    }
                    b.push(Op::Let(value, expr));
                    if let Some(&cells) = self.saved.get(&value) {
                        self.write(b, cells, value);
                    }
                }
                op => b.push(op),
            });
        if kept.is_empty() {
            return;
        }
        let inner = Op::Block(region.exit, std::mem::take(&mut region.body));
        region.exit = b.new_label();
        region.body = b.nested(|b| {
            for var in &kept {
                let expr = self.read(b, cells[var], b.kernel.vars[*var]);
                let value = b.expr(expr);
                b.set(copies[var], value);
            }
            b.push(inner);
            for var in &kept {
                let value = b.get(copies[var]);
                self.write(b, cells[var], value);
            }
        });
    }

    fn allocate(&self, b: &mut Builder, ty: Ty) -> Memory {
        let align = stored_ty(ty).bytes();
        let size = align * self.layout.max_threads;
        b.kernel.memories.push(Allocation {
            space: Space::Block,
            size,
            align,
            site: b.site,
        })
    }

    fn own_cell(&self, b: &mut Builder, cells: Memory, ty: Ty) -> Value {
        let (base, rank) = (b.expr(Expr::Address(cells)), self.layout.rank(b));
        b.element(base, rank, stored_ty(ty).bytes().into())
    }

    fn read(&self, b: &mut Builder, cells: Memory, ty: Ty) -> Expr {
        let cell = self.own_cell(b, cells, ty);
        match ty {
            Ty::Bool => Expr::Compare(CompareOp::Ne, b.load(Ty::U32, cell), b.u32(0)),
            _ => Expr::Load(ty, cell),
        }
    }

    fn write(&self, b: &mut Builder, cells: Memory, value: Value) {
        let cell = self.own_cell(b, cells, b.ty(value));
        let value = b.cast(stored_ty(b.ty(value)), value);
        b.store(cell, value);
    }
}
