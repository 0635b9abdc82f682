//! Copies statements.

use rustc_hash::FxHashMap;

use asc_ir::{Expr, Kernel, Op, Stmt, Threads, retarget, walk_mut};

/// A copy of `body` in which the values and labels that it defines are fresh.
///
/// Variables and memory are shared with the original.
pub fn duplicate(kernel: &mut Kernel, body: &[Stmt]) -> Vec<Stmt> {
    let mut copy = body.to_vec();
    let mut values = FxHashMap::default();
    let mut labels = FxHashMap::default();
    walk_mut(&mut copy, &mut |stmt| {
        stmt.op
            .map_operands(|value| *values.get(&value).unwrap_or(&value));
        let mut renew = |label| {
            *labels
                .entry(label)
                .insert_entry(kernel.labels.push(()))
                .get()
        };
        match &mut stmt.op {
            Op::Loop(label, _) | Op::Block(label, _) => *label = renew(*label),
            Op::Threads(threads) => threads.exit = renew(threads.exit),
            Op::Break(label) => *label = *labels.get(label).unwrap_or(label),
            Op::Let(value, _) => {
                let fresh = kernel.new_value(kernel.ty(*value));
                values.insert(std::mem::replace(value, fresh), fresh);
            }
            _ => {}
        }
    });
    copy
}

/// A copy of `region` that has variables of its own too, so that a kernel can hold both.
pub fn duplicate_region(kernel: &mut Kernel, region: &Threads) -> Threads {
    let (mut body, exit) = (duplicate(kernel, &region.body), kernel.labels.push(()));
    retarget(&mut body, region.exit, exit);
    let mut vars = FxHashMap::default();
    walk_mut(&mut body, &mut |stmt| {
        if let Op::Set(var, _) = &mut stmt.op {
            let ty = kernel.vars[*var];
            *var = *vars.entry(*var).or_insert_with(|| kernel.vars.push(ty));
        }
    });
    walk_mut(&mut body, &mut |stmt| {
        if let Op::Let(_, Expr::Get(var)) = &mut stmt.op {
            *var = *vars.get(var).unwrap_or(var);
        }
    });
    Threads {
        body,
        exit,
        ..*region
    }
}
