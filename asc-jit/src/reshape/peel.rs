//! Gives the threads at the edges of a row of constant width regions of their own.
//!
//! ```text
//! threads(70) { x[(t - 3).abs()] }    =>    threads(8) { x[(t - 3).abs()] }; threads(62) { x[t + 5] }
//! ```
//!
//! An edge is one gang whose positions are constants, so a clamp there is a shuffle. Between the edges,
//! ranges alone settle each test.

use asc_ir::{
    BinaryOp, Builder, Expr, Kernel, Label, Op, Threads, UnaryOp, Value, eval, statement_count,
    walk,
};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{count_threads_from, rewrite_regions};
use crate::analysis::{Definitions, Effects};
use crate::simplify::duplicate_region;

/// The most statements in a region that is copied, and the most threads at one edge.
const LARGEST_REGION: usize = 1000;
const WIDEST_EDGE: u32 = 16;
/// A test that changes more often along a row is no edge's.
const MOST_CHANGES: usize = 2;

/// Gives the kernel, and the exits of the regions at the edges.
pub fn peel_edges(kernel: Kernel, lanes: u32) -> (Kernel, EntitySet<Label>) {
    let (definitions, mut edges) = (Definitions::of(&kernel), EntitySet::new());
    let kernel = rewrite_regions(kernel, |b, region| {
        let width = b
            .kernel
            .as_constant(region.shape[0])
            .filter(|_| statement_count(&region.body) <= LARGEST_REGION);
        let Some(width) = width.map(|width| width as u32) else {
            return b.push(Op::Threads(Box::new(region)));
        };
        let changes = changes(&b.kernel, &region, width);
        let head = changes
            .iter()
            .filter(|&&at| at <= WIDEST_EDGE.min(width / 2))
            .max();
        let head = head
            .map_or(0, |at| at.next_multiple_of(lanes))
            .min(width / lanes * lanes);
        let tail = changes
            .iter()
            .filter(|&&at| at > head && at + WIDEST_EDGE >= width)
            .min();
        let tail = tail.map_or(width, |at| at / lanes * lanes);
        let may_overlap = Effects::of(&definitions, &region.body).is_repeatable() && width >= lanes;
        let mut edge = |b: &mut Builder, start: u32| {
            let start = if may_overlap {
                start.min(width - lanes)
            } else {
                start
            };
            edges.insert(part(b, &region, start, lanes.min(width - start)));
        };
        (0..head)
            .step_by(lanes as usize)
            .for_each(|start| edge(b, start));
        if head < tail {
            part(b, &region, head, tail - head);
        }
        (tail..width)
            .step_by(lanes as usize)
            .for_each(|start| edge(b, start));
    });
    (kernel, edges)
}

/// Appends a copy of `region` for `count` threads of each row from `start` on, and gives its exit.
fn part(b: &mut Builder, region: &Threads, start: u32, count: u32) -> Label {
    let mut part = duplicate_region(&mut b.kernel, region);
    part.shape[0] = b.u32(count);
    let start = b.u32(start);
    count_threads_from(b, &mut part, 0, start);
    let exit = part.exit;
    b.push(Op::Threads(Box::new(part)));
    exit
}

/// The positions at which a comparison, a clamp, a reflection or a wrap of the position takes its other side.
fn changes(kernel: &Kernel, region: &Threads, width: u32) -> Vec<u32> {
    let (mut columns, mut changes) = (FxHashMap::<Value, Vec<u64>>::default(), Vec::new());
    walk(&region.body, &mut |stmt| {
        let Op::Let(value, expr) = stmt.op else {
            return;
        };
        let bits = |value, x: u32| {
            kernel
                .as_constant(value)
                .or_else(|| Some(columns.get(&value)?[x as usize]))
        };
        let own = (0..width).map(|x| match expr {
            Expr::ThreadIdx(0) => Some(x.into()),
            _ if kernel.ty(value).is_float() => None,
            _ => eval::expr(kernel, expr, |operand| bits(operand, x)),
        });
        let Some(own) = own.collect::<Option<Vec<u64>>>() else {
            return;
        };
        let side = |x: u32| match expr {
            Expr::Compare(..) => own[x as usize] == 1,
            Expr::Binary(BinaryOp::Min | BinaryOp::Max, a, _) | Expr::Unary(UnaryOp::Abs, a) => {
                bits(a, x) == Some(own[x as usize])
            }
            Expr::Binary(BinaryOp::Rem, a, by) => bits(a, x)
                .zip(bits(by, x))
                .is_some_and(|(a, by)| a.checked_div(by).unwrap_or(0) % 2 == 1),
            _ => false,
        };
        let turns = Vec::from_iter((1..width).filter(|&x| side(x) != side(x - 1)));
        if turns.len() <= MOST_CHANGES {
            changes.extend(turns);
        }
        columns.insert(value, own);
    });
    changes
}
