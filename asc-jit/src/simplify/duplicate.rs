//! Copies statements.

use rustc_hash::FxHashMap;

use asc_ir::{Kernel, Op, Stmt, walk_mut};

/// A copy of `body` in which the values and labels that it defines are fresh.
///
/// Variables and memory are shared with the original. A variable belongs to one region, so a kernel
/// cannot hold two copies of a whole region that sets any.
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
