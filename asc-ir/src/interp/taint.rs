//! What each statement does with values from unwritten shared memory, once a block has read some.

use std::mem;

use super::checker::Taint;
use super::layout::Register;
use super::machine::Machine;
use crate::launch::Fault;
use crate::{BinaryOp, Expr, FaultKind, Op, Value};

pub(super) const BRANCH: &str = "decides a branch";
const INDEX: &str = "decides an index";
const MESSAGE: &str = "reaches a message";

impl Machine<'_> {
    #[inline]
    pub fn has_taints(&self) -> bool {
        self.checker
            .as_ref()
            .is_some_and(|checker| checker.unwritten.has_taints())
    }

    /// [`Self::execute`], having passed the operands' taints on, or reported them.
    pub fn execute_with_taints(&mut self, op: &Op) -> Result<(), Fault> {
        match *op {
            // What the checker alone looks for means nothing in a value that may never be used.
            Op::CheckOverflow(_, a, b) => return self.execute_where_clean(op, &[a, b]),
            Op::Check {
                ok,
                kind: FaultKind::NotANumber,
                ..
            } => return self.execute_where_clean(op, &[ok]),
            Op::Check {
                ok, kind, ref args, ..
            } => {
                self.refuse_taint(
                    &[ok],
                    if kind == FaultKind::OutOfBounds {
                        INDEX
                    } else {
                        BRANCH
                    },
                )?;
                let failed = self.registers.first_false(self.register(ok), &self.active);
                failed.map_or(Ok(()), |thread| self.refuse_taint_in(thread, args, MESSAGE))?;
            }
            Op::Print { ref args, .. } => self.refuse_taint(args, MESSAGE)?,
            Op::Store(pointer, _)
            | Op::Let(_, Expr::Load(_, pointer) | Expr::AtomicLoad(_, pointer)) => {
                self.refuse_taint(&[pointer], INDEX)?;
            }
            Op::Let(result, Expr::Atomic(_, pointer, value)) => {
                self.follow_atomic(result, pointer, &[value])?
            }
            Op::Let(result, Expr::CompareExchange(pointer, expected, new)) => {
                self.follow_atomic(result, pointer, &[expected, new])?
            }
            Op::Let(result, expr) => self.spread(self.register(result), |this, thread| {
                this.taint_of(expr, thread)
            }),
            Op::Set(var, value) => self.spread(self.program.layout.vars[var], |this, thread| {
                this.taint(value, thread)
            }),
            _ => {}
        }
        self.execute(op)
    }

    /// Fails if an active thread has a taint in any of these values, which are to have this effect.
    pub fn refuse_taint(&self, values: &[Value], effect: &str) -> Result<(), Fault> {
        let mut threads = self.active.iter().take_while(|_| self.has_taints());
        threads.try_for_each(|thread| self.refuse_taint_in(thread, values, effect))
    }

    fn refuse_taint_in(&self, thread: usize, values: &[Value], effect: &str) -> Result<(), Fault> {
        let taint = values.iter().find_map(|&value| self.taint(value, thread));
        let Some((checker, taint)) = self.checker.as_ref().zip(taint) else {
            return Ok(());
        };
        let (kind, message) = checker.unwritten.report(taint, effect);
        Err(self.fault(thread, kind, message))
    }

    fn follow_atomic(
        &mut self,
        result: Value,
        pointer: Value,
        operands: &[Value],
    ) -> Result<(), Fault> {
        self.spread(self.register(result), |_, _| None);
        self.refuse_taint(&[pointer], INDEX)?;
        self.refuse_taint(operands, "reaches an atomic")
    }

    fn execute_where_clean(&mut self, op: &Op, values: &[Value]) -> Result<(), Fault> {
        let is_clean = |thread| {
            values
                .iter()
                .all(|&value| self.taint(value, thread).is_none())
        };
        let clean = self.active.filter(is_clean);
        let active = mem::replace(&mut self.active, clean);
        let outcome = self.execute(op);
        self.active = active;
        outcome
    }

    fn spread(&mut self, to: Register, taint: impl Fn(&Self, usize) -> Option<Taint>) {
        for thread in self.active.iter() {
            let taint = taint(self, thread);
            if let Some(checker) = &mut self.checker {
                checker.unwritten.set_taint(to, thread, taint);
            }
        }
    }

    fn taint(&self, value: Value, thread: usize) -> Option<Taint> {
        self.checker
            .as_ref()?
            .unwritten
            .taint(self.register(value), thread)
    }

    /// The taint of the first operand that has one and that the result depends on.
    fn taint_of(&self, expr: Expr, thread: usize) -> Option<Taint> {
        let own = |value| self.taint(value, thread);
        let is_surely = |value, bits| {
            own(value).is_none()
                && self.read(value, thread) == self.program.types[value].truncate(bits)
        };
        match expr {
            Expr::Get(var) => self
                .checker
                .as_ref()?
                .unwritten
                .taint(self.program.layout.vars[var], thread),
            Expr::Select(cond, a, b) => {
                own(cond).or(own(if self.read(cond, thread) != 0 { a } else { b }))
            }
            Expr::Binary(BinaryOp::And, a, b) if is_surely(a, 0) || is_surely(b, 0) => None,
            Expr::Binary(BinaryOp::Or, a, b)
                if is_surely(a, u64::MAX) || is_surely(b, u64::MAX) =>
            {
                None
            }
            Expr::Shuffle(value, lane) => {
                own(lane).or(self.taint(value, self.shuffle_source(lane, thread)))
            }
            Expr::Ballot(vote) => {
                let first = thread & !(self.warp_size() - 1);
                let voters = self.active.iter().skip_while(|&other| other < first);
                voters
                    .take_while(|&other| other < first + self.warp_size())
                    .find_map(|other| self.taint(vote, other))
            }
            Expr::BarrierCount(vote) => {
                self.active.iter().find_map(|other| self.taint(vote, other))
            }
            _ => {
                let mut found = None;
                expr.for_each_operand(|value| found = found.or(own(value)));
                found
            }
        }
    }
}
