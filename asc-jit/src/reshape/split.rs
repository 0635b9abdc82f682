//! Splits a region at its barriers.
//!
//! ```text
//! threads {                      loop {
//!     loop {                         threads { a }
//!         a; barrier; b;     =>      threads { b }
//!         if uniform { break }       if uniform { break }
//!     }                          }
//! }
//! ```
//!
//! A construct that holds a barrier runs once for the block, and the stretches between become
//! regions. Where threads part in such a construct, each records in a variable the label at which it
//! waits, sits out the stretches until then, and the block goes on while any thread is running.

use asc_ir::{
    AtomicOp, BinaryOp, Builder, Expr, FaultKind, Label, Message, Op, Space, Stmt, Threads, Ty,
    Value, Var, WARP_SIZE, any_stmt, retarget, walk, walk_mut,
};
use rustc_hash::FxHashSet;

use super::order::{Order, without_barrier};
use super::{Layout, crossing, extend, rewrite_statements};
use crate::Options;
use crate::analysis::{Definitions, Divergence, Pack, Scope, Seam};

pub fn split(
    b: &mut Builder,
    definitions: &Definitions,
    layout: &Layout,
    region: &Threads,
    bundles: &[Pack<Var>],
    options: &Options,
) {
    let divergence = Divergence::of(&b.kernel, definitions, region, Scope::Split);
    b.open();
    let waits_at = b.new_var(Ty::U32);
    let any_running = b.allocate(Space::Block, 4, 4);
    let may_order_gangs = options.order_gangs && layout.is_row_of_warps(&b.kernel);
    let mut splitter = Splitter {
        b,
        layout,
        divergence: &divergence,
        definitions,
        may_order_gangs,
        is_descending: false,
        descending: FxHashSet::default(),
        stretch: Vec::new(),
        stretch_reads: FxHashSet::default(),
        frames: vec![(region.exit, divergence.is_divergent(region.exit))],
        waited_at: FxHashSet::default(),
        waits_at,
        any_running,
    };
    splitter.add(|b| {
        let running = b.u32(RUNNING);
        b.set(waits_at, running);
    });
    splitter.statements(&region.body);
    // Nobody needs to know who returns from the last stretch.
    let (mut last, exit) = splitter.take_stretch();
    retarget(&mut last, region.exit, exit);
    splitter.run_unless_waiting(exit, last);
    let descending = splitter.descending;
    let mut body = b.close();
    let in_block = options
        .spare_copies
        .then(|| Divergence::of(&b.kernel, definitions, region, Scope::Block));
    let params = b.kernel.params.clone();
    let is_steady = |pointer| {
        in_block
            .as_ref()
            .is_some_and(|in_block| in_block.is_uniform(pointer))
            && definitions.root(pointer).is_read_only(&params)
    };
    crossing::connect(
        b,
        layout,
        &mut body,
        bundles,
        &is_steady,
        options.spare_copies,
    );
    layout.settle(b, &mut body);
    walk_mut(&mut body, &mut |stmt| match &mut stmt.op {
        Op::Threads(region) if descending.contains(&region.exit) => reverse_warps(b, region),
        _ => {}
    });
    b.push(Op::Block(region.exit, body));
}

/// Makes a row of whole warps run from the last to the first.
fn reverse_warps(b: &mut Builder, region: &mut Threads) {
    let last = b
        .kernel
        .as_constant(region.shape[0])
        .map_or(0, |width| width as u32 - WARP_SIZE);
    region.body = rewrite_statements(b, std::mem::take(&mut region.body), &mut |b, op| match op {
        Op::Let(value, Expr::ThreadIdx(0)) => {
            let (x, last) = (b.expr(Expr::ThreadIdx(0)), b.u32(last));
            let [lane, warp] = [WARP_SIZE - 1, !(WARP_SIZE - 1)]
                .map(|bits| b.binary_imm(BinaryOp::And, x, bits.into()));
            let first = b.sub(last, warp);
            b.push(Op::Let(value, Expr::Binary(BinaryOp::Add, first, lane)));
        }
        op => b.push(op),
    });
}

/// What a thread that waits at no label has in place of one.
pub const RUNNING: u32 = u32::MAX;

struct Splitter<'a> {
    b: &'a mut Builder,
    layout: &'a Layout,
    divergence: &'a Divergence,
    definitions: &'a Definitions,
    may_order_gangs: bool,
    /// Whether the stretch must run from its last warp to its first, and the exits of those that do.
    is_descending: bool,
    descending: FxHashSet<Label>,
    /// The statements for the next region.
    stretch: Vec<Stmt>,
    stretch_reads: FxHashSet<Var>,
    /// The enclosing constructs, from the region inwards, and whether threads part in each.
    frames: Vec<(Label, bool)>,
    /// The labels at which some thread may be waiting by now.
    waited_at: FxHashSet<Label>,
    /// Each thread's label, or [`RUNNING`].
    waits_at: Var,
    any_running: Value,
}

impl Splitter<'_> {
    fn statements(&mut self, body: &[Stmt]) {
        for (at, stmt) in body.iter().enumerate() {
            self.b.site = stmt.site;
            match self.divergence.seam(stmt) {
                Seam::Boundary
                    if stmt.op == Op::Barrier
                        && let Some(order) = self.order_without_barrier(&body[at + 1..]) =>
                {
                    self.is_descending = order == Order::Descending;
                    self.add(|b| b.push(Op::TileSync(WARP_SIZE)));
                }
                Seam::Hoisted => self.hoist(stmt.op.clone()),
                Seam::Boundary => self.boundary(&stmt.op),
                Seam::Stretch => self.add(|b| b.push(stmt.op.clone())),
            }
        }
    }

    fn order_without_barrier(&self, rest: &[Stmt]) -> Option<Order> {
        (self.may_order_gangs && self.waited_at.is_empty()).then_some(())?;
        let after = rest
            .iter()
            .take_while(|stmt| self.divergence.seam(stmt) != Seam::Boundary);
        without_barrier(
            &self.b.kernel,
            self.definitions,
            &self.stretch,
            &Vec::from_iter(after),
        )
    }

    fn nested(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        self.end_stretch();
        self.b.open();
        body(self);
        self.end_stretch();
        self.b.close()
    }

    fn add(&mut self, build: impl FnOnce(&mut Builder)) {
        let added = self.b.nested(build);
        walk(&added, &mut |stmt| {
            if let Op::Let(_, Expr::Get(var)) = stmt.op {
                self.stretch_reads.insert(var);
            }
        });
        self.stretch.extend(added);
    }

    fn hoist(&mut self, op: Op) {
        match op {
            Op::Check { ok, .. } => {
                // The threads repeat a check that fails, so that the fault names one of them.
                let failed = self.b.not(ok);
                self.b.open();
                let (exit, site) = (self.b.new_label(), self.b.site);
                self.run_unless_waiting(exit, vec![Stmt { op, site }]);
                let report = self.b.close();
                self.b.if_cold(failed, |b| extend(b, report));
            }
            op => {
                let is_awaited =
                    |op: &Op| matches!(op, Op::Set(var, _) if self.stretch_reads.contains(var));
                if is_awaited(&op) || op.bodies().any(|arm| any_stmt(arm, &is_awaited)) {
                    self.end_stretch();
                }
                self.b.push(op);
            }
        }
    }

    fn boundary(&mut self, op: &Op) {
        match *op {
            Op::Barrier => self.barrier(),
            Op::GridBarrier(number) => {
                let site = self.b.site;
                self.barrier();
                self.b.site = site;
                self.b.push(Op::GridBarrier(number));
            }
            Op::Let(count, Expr::BarrierCount(vote)) => {
                let (cell, zero) = (self.b.allocate(Space::Block, 4, 4), self.b.u32(0));
                self.b.store(cell, zero);
                self.add(|b| {
                    let vote = b.cast(Ty::U32, vote);
                    b.expr(Expr::Atomic(AtomicOp::Add, cell, vote));
                });
                self.barrier();
                self.b.push(Op::Let(count, Expr::Load(Ty::U32, cell)));
            }
            Op::Break(label) => self.leave(label),
            Op::If {
                cond,
                ref then,
                ref otherwise,
                cold,
            } if self.divergence.is_uniform(cond) => {
                let then = self.nested(|this| this.statements(then));
                let otherwise = self.nested(|this| this.statements(otherwise));
                self.b.push(Op::If {
                    cond,
                    then,
                    otherwise,
                    cold,
                });
            }
            Op::If {
                cond,
                ref then,
                ref otherwise,
                ..
            } => {
                let [end, second_arm] = [(); 2].map(|()| self.b.new_label());
                self.construct(Op::Block, end, true, |this| {
                    this.construct(Op::Block, second_arm, true, |this| {
                        this.add(|b| b.if_else(cond, |_| {}, |b| b.push(Op::Break(second_arm))));
                        this.end_stretch();
                        this.statements(then);
                        this.leave(end);
                    });
                    this.statements(otherwise);
                });
            }
            Op::Block(label, ref body) => {
                self.construct(
                    Op::Block,
                    label,
                    self.divergence.is_divergent(label),
                    |this| this.statements(body),
                );
            }
            Op::Loop(label, ref body) => {
                let parts = self.divergence.is_divergent(label);
                self.construct(Op::Loop, label, parts, |this| {
                    this.waited_at.extend(this.divergence.escapes(label));
                    this.waited_at.extend(parts.then_some(label));
                    this.statements(body);
                });
            }
            _ => unreachable!("only barriers and control flow end a stretch"),
        }
    }

    fn construct(
        &mut self,
        make: fn(Label, Vec<Stmt>) -> Op,
        label: Label,
        parts: bool,
        body: impl FnOnce(&mut Self),
    ) {
        let body = self.nested(|this| {
            this.frames.push((label, parts));
            body(this);
            this.end_stretch();
            this.frames.pop();
        });
        self.b.push(make(label, body));
        if !parts {
            return;
        }
        let waits_at = self.waits_at;
        let rejoin = self.b.nested(|b| {
            let (state, here, running) = (b.get(waits_at), b.u32(label.as_u32()), b.u32(RUNNING));
            let is_here = b.eq(state, here);
            let state = b.select(is_here, running, state);
            b.set(waits_at, state);
        });
        let exit = self.b.new_label();
        let rejoin = self.layout.region(self.b, exit, rejoin);
        self.b.push(rejoin);
        self.waited_at.remove(&label);
        if !self.waited_at.is_empty() {
            let exit = self.b.new_label();
            self.run_and_skip_if_all_wait(exit, Vec::new());
        }
    }

    fn leave(&mut self, label: Label) {
        let mut passed = self
            .frames
            .iter()
            .rev()
            .take_while(|frame| frame.0 != label);
        if passed.any(|(_, parts)| *parts) {
            self.add(|b| b.push(Op::Break(label)));
            self.end_stretch();
        } else {
            self.end_stretch();
            self.b.push(Op::Break(label));
        }
    }

    fn barrier(&mut self) {
        let site = self.b.site;
        self.end_stretch();
        let exit = self.frames[0].0;
        if self.waited_at.iter().all(|&label| label == exit) {
            return;
        }
        self.b.site = site;
        let check = self.b.nested(|b| {
            let (state, returned, running) =
                (b.get(self.waits_at), b.u32(exit.as_u32()), b.u32(RUNNING));
            let (has_returned, is_running) = (b.eq(state, returned), b.eq(state, running));
            let ok = b.or(has_returned, is_running);
            let message = Message::new(|_| {
                "this thread does not reach a barrier that others of its block wait at".into()
            });
            b.check(ok, FaultKind::DivergentBarrier, message, &[]);
        });
        let exit = self.b.new_label();
        let check = self.layout.region(self.b, exit, check);
        self.b.push(check);
    }

    /// The stretch so far, and the exit of the region that is to run it.
    fn take_stretch(&mut self) -> (Vec<Stmt>, Label) {
        self.stretch_reads.clear();
        let exit = self.b.new_label();
        if std::mem::take(&mut self.is_descending) {
            self.descending.insert(exit);
        }
        (std::mem::take(&mut self.stretch), exit)
    }

    /// Runs the stretch so far. A break out of it makes the thread wait.
    fn end_stretch(&mut self) {
        let ((stretch, exit), mut targets) = (self.take_stretch(), Vec::new());
        let body = rewrite_statements(self.b, stretch, &mut |b, op| match op {
            Op::Break(label) if self.frames.iter().any(|frame| frame.0 == label) => {
                targets.push(label);
                let state = b.u32(label.as_u32());
                b.set(self.waits_at, state);
                b.push(Op::Break(exit));
            }
            op => b.push(op),
        });
        if targets.is_empty() {
            self.run_unless_waiting(exit, body);
        } else {
            self.run_and_skip_if_all_wait(exit, body);
            self.waited_at.extend(targets);
        }
    }

    fn run_unless_waiting(&mut self, exit: Label, body: Vec<Stmt>) {
        if body.is_empty() {
            return;
        }
        let body = self.b.nested(|b| {
            if !self.waited_at.is_empty() {
                let (state, running) = (b.get(self.waits_at), b.u32(RUNNING));
                let waits = b.ne(state, running);
                b.break_if(waits, exit);
            }
            extend(b, body);
        });

        let region = self.layout.region(self.b, exit, body);
        self.b.push(region);
    }

    fn run_and_skip_if_all_wait(&mut self, exit: Label, body: Vec<Stmt>) {
        let (no, yes, cell) = (self.b.u32(0), self.b.u32(1), self.any_running);
        self.b.store(cell, no);
        let body = self.b.nested(|b| {
            extend(b, body);
            b.store(cell, yes);
        });
        self.run_unless_waiting(exit, body);
        let any_running = self.b.load(Ty::U32, cell);
        let all_wait = self.b.eq(any_running, no);
        let innermost = self
            .frames
            .iter()
            .rfind(|(_, parts)| *parts)
            .expect("threads wait somewhere");
        self.b.break_if(all_wait, innermost.0);
    }
}
