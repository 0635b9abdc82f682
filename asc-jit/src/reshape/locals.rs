//! Moves each thread's local arrays into block memory.
//!
//! Where it can, it interleaves the threads' elements, so that `a[k]` is a contiguous access.

use asc_ir::{BinaryOp, Builder, Expr, Memory, Op, Space, Threads, Value, WARP_SIZE, walk};
use rustc_hash::FxHashMap;

use super::{Layout, rewrite_statements};
use crate::analysis::{Definitions, Root};

/// How a local is used.
#[derive(Default)]
struct Usage {
    /// A bit for each size of access.
    sizes: u32,
    /// A bit for the alignment of each offset.
    alignments: u64,
    escapes: bool,
}

impl Usage {
    /// The size of its elements, if every access takes exactly one of them.
    fn element_size(&self) -> Option<u32> {
        let aligned = self.alignments.trailing_zeros() >= self.sizes.trailing_zeros();
        (!self.escapes && self.sizes.is_power_of_two() && aligned).then_some(self.sizes)
    }
}

fn survey(b: &Builder, definitions: &Definitions, region: &Threads) -> FxHashMap<Memory, Usage> {
    let mut locals: FxHashMap<Memory, Usage> = FxHashMap::default();
    let mut note = |pointer: Value, note: &dyn Fn(&mut Usage)| {
        if let Root::Memory(memory) = definitions.root(pointer)
            && b.kernel.memories[memory].space == Space::Thread
        {
            note(locals.entry(memory).or_default());
        }
    };
    walk(&region.body, &mut |stmt| match stmt.op {
        Op::Let(_, Expr::Offset(pointer, bytes)) => {
            let zeros = definitions.low_zeros(&b.kernel, bytes).min(63);
            note(pointer, &|usage| usage.alignments |= 1 << zeros);
        }
        Op::Let(_, Expr::Load(ty, pointer)) => note(pointer, &|usage| usage.sizes |= ty.bytes()),
        Op::Store(pointer, value) => {
            note(pointer, &|usage| usage.sizes |= b.ty(value).bytes());
            note(value, &|usage| usage.escapes = true);
        }
        _ => stmt
            .op
            .for_each_operand(|value| note(value, &|usage| usage.escapes = true)),
    });
    locals
}

/// Without a barrier, one gang finishes before the next starts, so a warp's worth of copies serves.
pub fn place(
    b: &mut Builder,
    definitions: &Definitions,
    layout: &Layout,
    region: &mut Threads,
    has_barrier: bool,
) {
    let locals = survey(b, definitions, region);
    if locals.is_empty() {
        return;
    }
    // The spare copies keep a thread's elements out of one cache set.
    let copies = if has_barrier {
        layout.max_threads.next_multiple_of(16) | 16
    } else {
        WARP_SIZE
    };
    let element_size = |pointer| match definitions.root(pointer) {
        Root::Memory(memory) => locals.get(&memory)?.element_size(),
        _ => None,
    };
    region.body = rewrite_statements(b, std::mem::take(&mut region.body), &mut |b, op| {
        let op = match op {
            Op::Let(value, Expr::Address(local)) if locals.contains_key(&local) => {
                let copy = if has_barrier {
                    layout.rank(b)
                } else {
                    b.expr(Expr::Lane)
                };
                let base = b.expr(Expr::Address(local));
                let own = b.element(
                    base,
                    copy,
                    element_size(value)
                        .unwrap_or_else(|| padded_size(b, local))
                        .into(),
                );
                Op::Let(value, Expr::Offset(own, b.u64(0)))
            }
            Op::Let(value, Expr::Offset(pointer, bytes)) if element_size(pointer).is_some() => {
                Op::Let(
                    value,
                    Expr::Offset(pointer, b.binary_imm(BinaryOp::Mul, bytes, copies.into())),
                )
            }
            op => op,
        };
        b.push(op);
    });
    for &local in locals.keys() {
        let size = padded_size(b, local).saturating_mul(copies);
        let all = &mut b.kernel.memories[local];
        (all.space, all.size) = (Space::Block, size);
    }
}

fn padded_size(b: &Builder, local: Memory) -> u32 {
    let local = &b.kernel.memories[local];
    local.size.next_multiple_of(local.align)
}
