//! Makes threads that have nothing left to run leave their region, so that no barrier waits for them.
//!
//! ```text
//! if t < 5 { barrier; store }     =>     if !(t < 5) { break exit } else { barrier; store; break exit }
//! ```

use std::mem::{swap, take};

use cranelift_entity::EntitySet;

use crate::{Kernel, Label, Mode, Op, Stmt, any_stmt, final_break, walk_mut};

/// In each SIMT region with a barrier, makes threads leave as soon as nothing with an effect is
/// ahead of them, and lets an arm that leaves run before an arm that waits. Lowering ends with
/// this, and IR that is built by hand needs it too.
pub fn settle_exits(kernel: &mut Kernel) {
    let mut body = take(&mut kernel.body);
    walk_mut(&mut body, &mut |stmt| {
        if let Op::Threads(threads) = &mut stmt.op
            && threads.mode == Mode::Simt
            && any_stmt(&threads.body, &Op::is_barrier)
        {
            let mut region = Region {
                kernel,
                exit: threads.exit,
                idle_after: EntitySet::new(),
            };
            region.idle_after.insert(threads.exit);
            region.list(&mut threads.body, true);
        }
    });
    kernel.body = body;
}

struct Region<'a> {
    kernel: &'a mut Kernel,
    exit: Label,
    /// The labels after which nothing has an effect.
    idle_after: EntitySet<Label>,
}

/// What lies ahead of a thread at some point of a list.
#[derive(Clone, Copy)]
struct Ahead {
    /// Nothing up to the end of the region has an effect.
    idle: bool,
    /// The rest of the list holds a barrier.
    waits: bool,
    /// The rest of the list holds a break out of the region.
    leaves: bool,
}

impl Region<'_> {
    /// Settles `body` from its end, where threads may be `idle`, to its start.
    fn list(&mut self, body: &mut Vec<Stmt>, idle: bool) -> Ahead {
        let mut ahead = Ahead {
            idle,
            waits: false,
            leaves: false,
        };
        for mut stmt in take(body).into_iter().rev() {
            let mut negated = None;
            let here = self.statement(&mut stmt, ahead.idle, &mut negated);
            ahead.idle = here.idle;
            ahead.waits |= here.waits;
            ahead.leaves |= here.leaves;
            body.push(stmt);
            body.extend(negated);
        }
        body.reverse();
        ahead
    }

    fn statement(&mut self, stmt: &mut Stmt, idle: bool, negated: &mut Option<Stmt>) -> Ahead {
        let site = stmt.site;
        if let (Op::Block(label, _) | Op::Loop(label, _), true) = (&stmt.op, idle) {
            self.idle_after.insert(*label);
        }
        match &mut stmt.op {
            Op::Break(label) => {
                let idle = self.idle_after.contains(*label);
                if idle {
                    *label = self.exit;
                }
                Ahead {
                    idle,
                    waits: false,
                    leaves: idle,
                }
            }
            Op::Block(_, body) => self.list(body, idle),
            Op::Loop(_, body) => self.list(body, false),
            Op::If {
                cond,
                then,
                otherwise,
                cold,
            } => {
                let (first, second) = (self.list(then, idle), self.list(otherwise, idle));
                let waits = first.waits || second.waits;
                let ends_here = idle && waits;
                for arm in [&mut *then, &mut *otherwise] {
                    if ends_here && final_break(arm).is_none() {
                        let op = Op::Break(self.exit);
                        arm.push(Stmt { op, site });
                    }
                }
                if first.waits && !second.waits && (ends_here || second.leaves) {
                    let (definition, opposite) = self.kernel.negation(*cond, site);
                    (*negated, *cond, *cold) = (Some(definition), opposite, false);
                    swap(then, otherwise);
                }
                Ahead {
                    idle: first.idle && second.idle,
                    waits,
                    leaves: ends_here || first.leaves || second.leaves,
                }
            }
            op => {
                let reports = matches!(
                    op,
                    Op::Check { .. } | Op::CheckOverflow(..) | Op::Print { .. }
                );
                Ahead {
                    idle: idle && !reports && !op.changes_memory(),
                    waits: op.is_barrier(),
                    leaves: false,
                }
            }
        }
    }
}
