//! Turns `if thread_idx().x < d { .. }` around a whole region into the bound of its loop.

use asc_ir::{BinaryOp, CompareOp, Expr, Kernel, Mode, Op, Stmt, Threads, Ty, Value, final_break};

use super::rewrite_regions;
use crate::analysis::Definitions;

pub fn narrow_regions(kernel: Kernel) -> Kernel {
    let definitions = Definitions::of(&kernel);
    rewrite_regions(kernel, |b, mut region| {
        let Some(bound) = take_bound(&mut b.kernel, &definitions, &mut region) else {
            return b.push(Op::Threads(Box::new(region)));
        };
        let width = b.cast(b.ty(bound), region.shape[0]);
        let width = b.binary(BinaryOp::Min, width, bound);
        region.shape[0] = b.cast(Ty::U32, width);
        let zero = b.u32(0);
        let any = b.ne(region.shape[0], zero);
        b.if_then(any, |b| b.push(Op::Threads(Box::new(region))));
    })
}

/// Removes a test that only the threads below a bound get past, and gives the bound.
fn take_bound(
    kernel: &mut Kernel,
    definitions: &Definitions,
    region: &mut Threads,
) -> Option<Value> {
    let is_quiet = |stmt: &Stmt| matches!(stmt.op, Op::Let(_, expr) if !expr.has_effect() && !matches!(expr, Expr::Ballot(_) | Expr::Shuffle(..)));
    let at = region
        .body
        .iter()
        .position(|stmt| !is_quiet(stmt))
        .filter(|_| region.mode == Mode::Simt)?;
    let Op::If {
        cond,
        then,
        otherwise,
        ..
    } = &region.body[at].op
    else {
        return None;
    };
    let is_x = |value| {
        let narrow = match definitions.get(value) {
            Some(Expr::Cast(Ty::U64, narrow)) => narrow,
            _ => value,
        };
        definitions.get(narrow) == Some(Expr::ThreadIdx(0))
    };
    let (bound, below, above) = match definitions.get(*cond)? {
        Expr::Compare(CompareOp::Lt, x, bound) if is_x(x) => (bound, then, otherwise),
        Expr::Compare(CompareOp::Le, bound, x) if is_x(x) => (bound, otherwise, then),
        Expr::Compare(op @ (CompareOp::Eq | CompareOp::Ne), x, zero)
            if is_x(x) && kernel.as_constant(zero) == Some(0) =>
        {
            let one = kernel.constant(Ty::U32, 1);
            if op == CompareOp::Eq {
                (one, then, otherwise)
            } else {
                (one, otherwise, then)
            }
        }
        _ => return None,
    };
    let others_are_done = match &above[..] {
        [] => at + 1 == region.body.len(),
        [only] => only.op == Op::Break(region.exit),
        _ => false,
    };
    let defined_inside = region.body[..at]
        .iter()
        .any(|stmt| matches!(stmt.op, Op::Let(value, _) if value == bound));
    if !others_are_done || defined_inside {
        return None;
    }
    let below = below.clone();
    let end = if final_break(&below).is_some() {
        region.body.len()
    } else {
        at + 1
    };
    region.body.splice(at..end, below);
    Some(bound)
}
