//! Gives each value and variable its place in the interpreter's register file.
//!
//! What scalar code defines takes one word. What a region defines takes a row, with a word for each
//! thread. Rows are reused, or a long kernel with a large block would need gigabytes.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::steps::{Step, steps};
use crate::{Expr, Kernel, Op, Value, Var};

/// Where a value or variable is kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Register {
    /// The index of its first word. The word ahead of that is its own too.
    pub start: usize,
    /// All ones for a row, and zero for a word that every thread reads.
    pub thread_mask: usize,
}

impl Register {
    /// The index of `thread`'s word in the file.
    #[inline(always)]
    pub fn of(self, thread: usize) -> usize {
        self.start + (thread & self.thread_mask)
    }
}

pub(super) struct Layout {
    pub values: SecondaryMap<Value, Register>,
    pub vars: SecondaryMap<Var, Register>,
    /// A row for what a statement works out on its way.
    pub spare: Register,
    /// The words in the file.
    pub size: usize,
}

/// The steps over which a region's value or variable must keep its row.
#[derive(Clone, Copy)]
struct Lifetime {
    first: usize,
    last: usize,
    /// The start of the last loop that mentions it and began after `first`.
    through_loop: Option<usize>,
}

impl Layout {
    /// The layout for regions of at most `width` threads.
    pub fn new(kernel: &Kernel, width: usize) -> Self {
        let names = kernel.value_count() + kernel.vars.len();
        let word = |name: usize| Register {
            start: 2 * name + 1,
            thread_mask: 0,
        };
        let row = |start| Register {
            start,
            thread_mask: usize::MAX,
        };
        let mut registers: Vec<_> = (0..names).map(word).collect();
        let spare = row(2 * names + 1);
        let mut size = spare.start + width;

        let mut spans = spans(kernel);
        spans.sort_unstable();
        let mut busy = std::collections::BinaryHeap::new();
        for (first, last, name) in spans {
            // A result never shares a row with an operand, since a shuffle reads other threads.
            let start = match busy.peek() {
                Some(&std::cmp::Reverse((free_after, start))) if free_after < first => {
                    busy.pop();
                    start
                }
                _ => {
                    size += 1 + width;
                    size - width
                }
            };
            busy.push(std::cmp::Reverse((last, start)));
            registers[name] = row(start);
        }

        let (values, vars) = registers.split_at(kernel.value_count());
        Layout {
            values: by_handle(values),
            vars: by_handle(vars),
            spare,
            size,
        }
    }
}

fn by_handle<K: EntityRef>(registers: &[Register]) -> SecondaryMap<K, Register> {
    let mut map = SecondaryMap::with_capacity(registers.len());
    for (index, &register) in registers.iter().enumerate() {
        map[K::new(index)] = register;
    }
    map
}

/// `(first step, last step, name)` for all that regions define. Names count values, then variables.
///
/// A thread writes only its own word, so each can be thought of as running alone. Nothing is read
/// before it is set, so only what was set ahead of a loop is carried from one trip to the next.
fn spans(kernel: &Kernel) -> Vec<(usize, usize, usize)> {
    let var_name = |var: Var| kernel.value_count() + var.index();
    let mut lifetimes = vec![None::<Lifetime>; kernel.value_count() + kernel.vars.len()];
    let mut open_loops = Vec::new();
    let mut loop_ends = rustc_hash::FxHashMap::default();
    let mut in_region = false;
    for (now, step) in steps(&kernel.body).enumerate() {
        let op = match step {
            Step::Begin(stmt) => &stmt.op,
            Step::Else(_) => continue,
            Step::End(stmt) => {
                match stmt.op {
                    Op::Loop(..) => loop_ends.extend(open_loops.pop().map(|start| (start, now))),
                    Op::Threads(_) => in_region = false,
                    _ => {}
                }
                continue;
            }
        };
        let mut mention = |name: usize, defines: bool| match &mut lifetimes[name] {
            Some(lifetime) => {
                let later = open_loops.partition_point(|&start| start < lifetime.first);
                lifetime.through_loop = lifetime.through_loop.max(open_loops.get(later).copied());
                lifetime.last = now;
            }
            unseen if defines && in_region => {
                *unseen = Some(Lifetime {
                    first: now,
                    last: now,
                    through_loop: None,
                });
            }
            None => {}
        };
        op.for_each_operand(|value| mention(value.index(), false));
        match *op {
            Op::Let(value, expr) => {
                if let Expr::Get(var) = expr {
                    mention(var_name(var), false);
                }
                mention(value.index(), true);
            }
            Op::Set(var, _) => mention(var_name(var), true),
            Op::Loop(..) => open_loops.push(now),
            Op::Threads(_) => in_region = true,
            _ => {}
        }
    }
    let span = |(name, lifetime): (usize, Option<Lifetime>)| {
        let lifetime = lifetime?;
        let loop_end = lifetime.through_loop.map_or(0, |start| loop_ends[&start]);
        Some((lifetime.first, lifetime.last.max(loop_end), name))
    };
    lifetimes.into_iter().enumerate().filter_map(span).collect()
}
