//! Decides once, for a block, a trip of a loop or a span of a row, what every thread would otherwise test.
//!
//! ```text
//! i = base + thread_idx().x        if base + 255 >= min(n, len, 2^32) { run the general code }
//! if i >= n { return }         =>  y[base as u64 + thread_idx().x as u64] = ..
//! check i < len;  y[i] = ..
//! ```
//!
//! A *guard* ahead of the code computes the range of each index, in 64 bits. Where it holds, bounds
//! checks and edge tests are constants and index arithmetic cannot wrap. A wrong guess only costs
//! time, as the code without the assumptions runs instead.

mod assume;
mod atoms;
mod counters;
mod decide;
mod ends;
mod guard;
mod induction;
mod learn;
mod loops;
mod ranges;

mod spans;
mod straighten;
mod sum;
mod trim;

use asc_ir::{Builder, Expr, FaultKind, Kernel, Message, MessageId, Op, Value};
use rustc_hash::FxHashSet;

pub use assume::copy_of;
pub use counters::{
    count_from_start, count_from_zero, derive_steppers, rewrite_counted, share_counter,
};
pub use ends::fix_ends;
pub use induction::{Counter, find_counter};
pub use loops::{strides_across_block, version_loops};

pub use spans::{alignment, cut_into_spans};
pub use trim::{demands, trim_regions};

use crate::analysis::Definitions;
use crate::reshape::extend;
use assume::{Assumptions, Cover};
use ranges::Reach;

/// Applies what holds for every block. With `guess`, also what holds for most of them, and gives the
/// message of the checks that the other blocks fail, before they have done anything.
pub fn assume_for_block(mut kernel: Kernel, guess: bool) -> (Kernel, MessageId) {
    let definitions = Definitions::of(&kernel);
    let mut body = std::mem::take(&mut kernel.body);
    let mut b = Builder::new(kernel);
    let is_prologue = |op: &Op| matches!(op, Op::Let(_, expr) if expr.is_pure() || matches!(expr, Expr::Load(..)));
    let prologue = body.iter().take_while(|stmt| is_prologue(&stmt.op)).count();
    let mut rest = body.split_off(prologue);
    let loads = body.iter().filter_map(|stmt| match stmt.op {
        Op::Let(value, Expr::Load(..)) => Some(value),
        _ => None,
    });
    let loads: FxHashSet<Value> = loads.collect();
    let reach = Reach {
        outside: &|value| loads.contains(&value),
        stable_reads: FxHashSet::default(),
    };
    extend(&mut b, body);
    let declined = b
        .kernel
        .messages
        .push(Message::new(|_| "the block does not meet its guard".into()));
    let mut assumptions = Assumptions::new(&mut b, &definitions, reach, Cover::Block, guess);
    assumptions.apply(&mut rest);
    let mut tests = assumptions.into_guard().finish();
    b.site = b.kernel.site;
    tests.early(&mut b, None, |b, ok| {
        b.push(Op::Check {
            ok,
            kind: FaultKind::Unsupported,
            message: declined,
            args: Vec::new(),
        });
    });
    extend(&mut b, rest);
    (b.finish(), declined)
}
