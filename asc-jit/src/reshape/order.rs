//! Finds the barriers that only keep a write from overtaking a neighbour's read.
//!
//! ```text
//! left = s[t - 4];  barrier;  s[t] += left
//! ```
//!
//! If the gangs run from the last to the first, each reads before those below it write. So no
//! barrier is needed, and `left` stays in a register.

use asc_ir::{Expr, Kernel, Op, Stmt, Value, walk};

use crate::analysis::{Definitions, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// The place and size of each access.
type Accesses = Vec<(Place, u32)>;

/// The order of gangs in which `before` and `after` need no barrier between them, if there is one.
pub fn without_barrier(
    kernel: &Kernel,
    definitions: &Definitions,
    before: &[Stmt],
    after: &[&Stmt],
) -> Option<Order> {
    let (reads, writes) = accesses(kernel, definitions, before.iter())?;
    (writes.is_empty() && !reads.is_empty()).then_some(())?;
    let writes = accesses(kernel, definitions, after.iter().copied())?.1;
    let mut order = None;
    for ((read, read_bytes), (write, bytes)) in reads
        .iter()
        .flat_map(|read| writes.iter().map(move |write| (read, write)))
    {
        if !read.root.may_alias(write.root) {
            continue;
        }
        let (distance, &[(position, pitch)]) = (read.distance_from(write)?, &write.terms[..])
        else {
            return None;
        };
        let is_own_element =
            is_position(definitions, position) && read_bytes == bytes && pitch == u64::from(*bytes);
        // A distance within one thread says nothing of another whose base may differ.
        let is_common = matches!(
            definitions.get(write.base),
            Some(Expr::Address(_) | Expr::Param(_))
        );
        (is_common && is_own_element && distance % i64::from(*bytes) == 0).then_some(())?;
        let needed = if distance < 0 {
            Order::Descending
        } else {
            Order::Ascending
        };
        (distance == 0 || *order.get_or_insert(needed) == needed).then_some(())?;
    }
    order
}

fn is_position(definitions: &Definitions, value: Value) -> bool {
    matches!(definitions.get(value), Some(Expr::Cast(_, x)) if definitions.get(x) == Some(Expr::ThreadIdx(0)))
}

/// The loads and the stores, if nothing else in `body` cares about the order of threads.
fn accesses<'a>(
    kernel: &Kernel,
    definitions: &Definitions,
    body: impl Iterator<Item = &'a Stmt>,
) -> Option<(Accesses, Accesses)> {
    let (mut reads, mut writes, mut is_plain) = (Vec::new(), Vec::new(), true);
    let place = |pointer| Place::of(kernel, definitions, pointer);
    for stmt in body {
        walk(std::slice::from_ref(stmt), &mut |stmt| match stmt.op {
            Op::Let(_, Expr::Load(ty, pointer)) => reads.push((place(pointer), ty.bytes())),
            Op::Store(pointer, value) => writes.push((place(pointer), kernel.ty(value).bytes())),
            Op::Let(_, expr) => is_plain &= !expr.has_effect(),
            Op::Set(..) | Op::If { .. } | Op::Check { .. } => {}
            _ => is_plain = false,
        });
    }
    is_plain.then_some((reads, writes))
}
