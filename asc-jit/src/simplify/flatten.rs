//! Gives control flow its plainest shape, without moving any point where threads rejoin.
//!
//! ```text
//! block b { A; if c { B; break b }; C }     =>     A; if c { B } else { C }
//! if c { A } else { B; break outer }        =>     if !c { B; break outer }; A
//! ```

use std::mem::{swap, take};

use cranelift_entity::SecondaryMap;

use asc_ir::{
    Expr, Kernel, Label, Mode, Op, Site, Stmt, Value, any_stmt, final_break, retarget, walk,
};

/// Each break that is removed nests the rest of its block one level deeper.
const MAX_REMOVED_BREAKS: u32 = 16;

pub(super) fn run(kernel: &mut Kernel) {
    let body = take(&mut kernel.body);
    let mut pass = Flatten {
        kernel,
        breaks: SecondaryMap::new(),
        region: None,
    };
    kernel.body = pass.nested(body).0;
}

struct Flatten<'a> {
    kernel: &'a mut Kernel,
    /// How many breaks to each label have been kept.
    breaks: SecondaryMap<Label, u32>,
    /// The mode and exit of the enclosing region.
    region: Option<(Mode, Label)>,
}

impl Flatten<'_> {
    fn nested(&mut self, body: Vec<Stmt>) -> (Vec<Stmt>, bool) {
        let mut out = Vec::with_capacity(body.len());
        let continues = self.list(body, &mut out);
        (out, continues)
    }

    /// Appends `body` to `out`, and tells whether control can reach its end.
    fn list(&mut self, body: Vec<Stmt>, out: &mut Vec<Stmt>) -> bool {
        body.into_iter().all(|stmt| self.statement(stmt, out))
    }

    fn statement(&mut self, Stmt { mut op, site }: Stmt, out: &mut Vec<Stmt>) -> bool {
        let continues = match op {
            Op::If {
                cond,
                then,
                otherwise,
                cold,
            } => {
                let (then, otherwise) = (self.nested(then), self.nested(otherwise));
                self.branch(cond, [then.0, otherwise.0], cold, site, out);
                return then.1 || otherwise.1;
            }
            Op::Block(label, body) => {
                let start = out.len();
                let continues = self.list(body, out);
                return self.close_block(label, start, site, out) || continues;
            }
            Op::Loop(label, ref mut body) => {
                let (mut flat, repeats) = self.nested(take(body));
                if !repeats {
                    let start = out.len();
                    out.append(&mut flat);
                    return self.close_block(label, start, site, out);
                }
                *body = flat;
                self.breaks[label] > 0
            }
            Op::Threads(ref mut threads) => {
                self.region = Some((threads.mode, threads.exit));
                threads.body = self.nested(take(&mut threads.body)).0;
                self.region = None;
                true
            }
            Op::Break(label) => {
                self.breaks[label] += 1;
                false
            }
            _ => true,
        };
        out.push(Stmt { op, site });
        continues
    }

    /// Appends a branch whose arms are flat already.
    fn branch(
        &mut self,
        mut cond: Value,
        [mut then, mut otherwise]: [Vec<Stmt>; 2],
        mut cold: bool,
        site: Site,
        out: &mut Vec<Stmt>,
    ) {
        if then.is_empty() && otherwise.is_empty() {
            return;
        }
        let only_second_breaks = final_break(&then).is_none() && final_break(&otherwise).is_some();
        if then.is_empty() || only_second_breaks && self.can_swap(&then, &otherwise) {
            let (definition, opposite) = self.kernel.negation(cond, site);
            out.push(definition);
            (cond, cold) = (opposite, false);
            swap(&mut then, &mut otherwise);
        }
        let mut rest = match final_break(&then) {
            Some(_) => take(&mut otherwise),
            None => Vec::new(),
        };
        let op = Op::If {
            cond,
            then,
            otherwise,
            cold,
        };
        out.push(Stmt { op, site });
        out.append(&mut rest);
    }

    /// Whether no thread can tell which of two arms ran first.
    fn can_swap(&self, first: &[Stmt], second: &[Stmt]) -> bool {
        let conflicts = |acts: &dyn Fn(&Op) -> bool, notices: &dyn Fn(&Op) -> bool| {
            any_stmt(second, &acts) && any_stmt(first, &notices)
                || any_stmt(second, &notices) && any_stmt(first, &acts)
        };
        match self.region {
            None => true,
            Some((Mode::Simt, exit)) => !conflicts(&|op| *op == Op::Break(exit), &Op::is_barrier),
            Some((Mode::Lockstep, _)) => !conflicts(&Op::changes_memory, &|op| {
                op.changes_memory() || matches!(op, Op::Let(_, Expr::Load(..)))
            }),
        }
    }

    /// Makes `out[start..]` a block if it needs to be one, and tells whether anything broke to it.
    fn close_block(&mut self, label: Label, start: usize, site: Site, out: &mut Vec<Stmt>) -> bool {
        let breaks = self.breaks[label];
        if breaks == 1 && final_break(&out[start..]) == Some(label) {
            out.pop();
        } else if breaks > 0 {
            let body = out.split_off(start);
            if breaks <= MAX_REMOVED_BREAKS && removable_breaks(&body, label) == breaks {
                out.append(&mut self.remove_breaks(body, label));
            } else {
                let op = Op::Block(label, body);
                out.push(Stmt { op, site });
            }
        }
        breaks > 0
    }

    /// Removes the breaks that [`removable_breaks`] counts.
    fn remove_breaks(&mut self, mut body: Vec<Stmt>, label: Label) -> Vec<Stmt> {
        let rest = match body.iter().position(|stmt| guard(stmt, label).is_some()) {
            Some(index) => body.split_off(index + 1),
            None => Vec::new(),
        };
        let Some(Stmt { mut op, site }) = body.pop() else {
            return body;
        };
        match op {
            Op::Break(target) if target == label => return body,
            Op::If {
                cond,
                then,
                mut otherwise,
                cold,
            } => {
                otherwise.extend(rest);
                let arms = [then, otherwise].map(|arm| self.remove_breaks(arm, label));
                self.branch(cond, arms, cold, site, &mut body);
                return body;
            }
            Op::Loop(inner, ref mut nested) | Op::Block(inner, ref mut nested) => {
                retarget(nested, label, inner);
            }
            _ => {}
        }
        body.push(Stmt { op, site });
        body
    }
}

/// The arm of `if c { ..; break label }`.
fn guard(stmt: &Stmt, label: Label) -> Option<&[Stmt]> {
    match &stmt.op {
        Op::If {
            then, otherwise, ..
        } if otherwise.is_empty() && final_break(then) == Some(label) => Some(then),
        _ => None,
    }
}

/// How many breaks to `label` are needless once each guard has the rest of its list as its `else`.
/// The end of `body` is the end of the block.
fn removable_breaks(body: &[Stmt], label: Label) -> u32 {
    let Some((last, others)) = body.split_last() else {
        return 0;
    };
    let guards = others.iter().filter_map(|stmt| guard(stmt, label));
    let mut count = guards.map(|arm| removable_breaks(arm, label)).sum();
    match &last.op {
        Op::If {
            then, otherwise, ..
        } => count += removable_breaks(then, label) + removable_breaks(otherwise, label),
        // A loop or block that comes last ends where this block does, so its label serves as well.
        _ => walk(std::slice::from_ref(last), &mut |stmt| {
            count += u32::from(stmt.op == Op::Break(label));
        }),
    }
    count
}
