//! Branches, loops and breaks, as jumps where the gang agrees and as masks where it does not.

use std::collections::BTreeSet;

use asc_ir::{Expr, Label, Op, Stmt, Value, any_stmt, walk};

use super::{Note, Pieces, Variables, Vectorizer, elem_of};
use crate::lanes::{self, Binary, Cold, Flow, Inst, Reg, Unary};

/// An arm of up to this many statements that touch no memory is cheaper to run than to skip.
const SHORT_ARM: usize = 24;

/// A construct that is being lowered.
pub struct Frame {
    label: Option<Label>,
    /// Where to jump when no lane is left in it; `None` for an arm that cannot need to.
    end: Option<lanes::Label>,
    /// Whether lanes may wait at its end.
    parted: bool,
    /// For a label at which lanes wait: the lanes that do not.
    staying: Variables,
    pub is_loop: bool,
}

impl Vectorizer<'_> {
    pub(super) fn conditional(
        &mut self,
        cond: Value,
        then: &[Stmt],
        otherwise: &[Stmt],
        cold: bool,
    ) {
        let (entry, mark) = (self.mask.clone(), self.departures.len());
        let cold = if cold { Cold::Then } else { Cold::Neither };
        if self.is_uniform(cond) {
            let cond = self.scalar(cond);
            let second_arm = |this: &mut Self| {
                this.mask = entry.clone();
                this.statements(otherwise);
            };
            self.branch(cond, cold, |this| this.statements(then), second_arm);
            self.rejoin(entry, mark);
            return;
        }
        self.note(Note::Branch {
            cond,
            cold: cold == Cold::Then,
        });
        let cond = self.vector(cond);
        let (taken, others) = (
            self.zip(Binary::And, &entry, &cond),
            self.zip(Binary::AndNot, &entry, &cond),
        );
        if let (
            [
                Stmt {
                    op: Op::Break(label),
                    ..
                },
            ],
            [],
        ) = (then, otherwise)
        {
            let target = self.frame_of(*label);
            if self.frames[target + 1..].iter().any(|frame| frame.parted) {
                self.depart(target, &taken);
            } else {
                self.set_variables(&self.frames[target].staying.clone(), &others);
                self.departures.push(target);
            }
            self.mask = others;
            return self.skip_if_none_active();
        }
        self.clear_results(then);
        self.arm(taken, then, cold);
        self.arm(others, otherwise, Cold::Neither);
        if self.rejoin(entry, mark) {
            self.skip_if_none_active();
        }
    }

    /// Zeroes what both arms will set. Otherwise its old value would stay alive, to be blended with.
    fn clear_results(&mut self, then: &[Stmt]) {
        for var in self.gang().divergence.results(then).to_vec() {
            if self.options.shortcuts && self.var_is_varying(var) {
                let zeros = self.constant_pieces(elem_of(self.kernel.vars[var]), |_| 0);
                let variables = self
                    .vars
                    .get(&var)
                    .cloned()
                    .unwrap_or_else(|| self.new_variables(&zeros));
                self.set_variables(&variables, &zeros);
                self.vars.insert(var, variables);
            }
        }
    }

    fn arm(&mut self, mask: Pieces, body: &[Stmt], cold: Cold) {
        let is_harmless = |stmt: &Stmt| match stmt.op {
            Op::Let(_, expr) => expr.is_pure() || matches!(expr, Expr::Get(_)),
            _ => matches!(stmt.op, Op::Set(..) | Op::Break(_)),
        };
        let run = |this: &mut Self, end| {
            this.mask = mask.clone();
            this.frames.push(Frame {
                label: None,
                end,
                parted: true,
                staying: Variables::new(),
                is_loop: false,
            });
            this.statements(body);
            this.frames.pop();
        };
        if body.is_empty()
            || body.len() <= SHORT_ARM && cold == Cold::Neither && body.iter().all(is_harmless)
        {
            return run(self, None);
        }
        let any = self.any(&mask);
        self.when(any, cold, |this| {
            this.block(|this, end| run(this, Some(end)))
        });
    }

    pub(super) fn run_block(&mut self, label: Label, body: &[Stmt]) {
        self.construct(label, false, |this| {
            this.block(|this, end| {
                this.frames.last_mut().expect("its frame is open").end = Some(end);
                this.statements(body);
            });
        });
    }

    pub(super) fn run_loop(&mut self, label: Label, before: &[Stmt], body: &[Stmt]) {
        let (entry, must_look) = (self.mask.clone(), self.must_look_for_a_stop(before, body));
        self.detach_sums(body);
        self.construct(label, true, |this| {
            this.repeat(|this, end| {
                this.note(Note::Loop(end));
                let frame = this.frames.last_mut().expect("its frame is open");
                frame.end = Some(end);
                let staying = frame.staying.clone();
                this.mask = if staying.is_empty() {
                    entry
                } else {
                    this.get_variables(&staying)
                };
                let escapes = this
                    .gang
                    .as_ref()
                    .map_or(Vec::new(), |gang| gang.divergence.escapes(label).to_vec());
                for outer in escapes {
                    this.exclude_waiting(this.frame_of(outer));
                }
                if must_look {
                    this.return_if_stopped();
                }
                this.statements(body);
            });
        });
        self.detach_sums(body);
    }

    /// Copies the vectors that an innermost loop carries. Otherwise one that must be spilled before or
    /// after the loop would live in memory throughout.
    fn detach_sums(&mut self, trip: &[Stmt]) {
        if self.is_marginal
            || self.b.has_ended()
            || any_stmt(trip, &|op| matches!(op, Op::Loop(..)))
        {
            return;
        }
        let mut carried = BTreeSet::new();
        walk(trip, &mut |stmt| match stmt.op {
            Op::Set(var, _) if self.var_is_varying(var) => _ = carried.insert(var),
            _ => {}
        });
        for var in carried {
            let Some(variables) = self.vars.get(&var).cloned() else {
                continue;
            };
            let pieces = self.get_variables(&variables);
            let copies = self.map(&pieces, |b, piece| match b.constant_lane(piece, 0) {
                Some(_) => piece,
                None => b.unary(Unary::Move, piece),
            });
            self.set_variables(&variables, &copies);
        }
    }

    fn construct(&mut self, label: Label, is_loop: bool, body: impl FnOnce(&mut Self)) {
        let (entry, mark) = (self.mask.clone(), self.departures.len());
        let parted = self
            .gang
            .as_ref()
            .is_some_and(|gang| gang.divergence.is_divergent(label));
        let staying = if parted {
            self.new_variables(&entry)
        } else {
            Variables::new()
        };
        self.set_variables(&staying, &entry);
        self.frames.push(Frame {
            label: Some(label),
            end: None,
            parted,
            staying,
            is_loop,
        });
        body(self);
        self.frames.pop();
        if self.rejoin(entry, mark) && parted {
            self.skip_if_none_active();
        }
    }

    pub(super) fn leave(&mut self, label: Label) {
        let target = self.frame_of(label);
        let passed = self.frames[target + 1..].iter().rfind(|frame| frame.parted);
        let end = passed.unwrap_or(&self.frames[target]).end;
        if passed.is_some() {
            self.depart(target, &self.mask.clone());
        }
        if let Some(end) = end {
            self.b.push(Inst::Break(end));
        }
    }

    fn frame_of(&self, label: Label) -> usize {
        self.frames
            .iter()
            .rposition(|frame| frame.label == Some(label))
            .expect("a break is inside its label")
    }

    /// Makes these lanes wait at the end of a frame.
    fn depart(&mut self, target: usize, lanes: &[Reg]) {
        let variables = self.frames[target].staying.clone();
        let staying = self.get_variables(&variables);
        let staying = self.zip(Binary::AndNot, &staying, lanes);
        self.set_variables(&variables, &staying);
        self.departures.push(target);
    }

    fn exclude_waiting(&mut self, frame: usize) {
        let staying = self.get_variables(&self.frames[frame].staying.clone());
        self.mask = self.zip(Binary::And, &self.mask.clone(), &staying);
    }

    /// Goes on after a construct, and says whether any lanes may have left it for an outer one.
    fn rejoin(&mut self, entry: Pieces, mark: usize) -> bool {
        let mut outer = self.departures.split_off(mark);
        outer.retain(|&frame| frame < self.frames.len());
        outer.sort_unstable();
        outer.dedup();
        self.mask = entry;
        outer.iter().for_each(|&frame| self.exclude_waiting(frame));
        self.departures.extend(&outer);
        !outer.is_empty()
    }

    fn skip_if_none_active(&mut self) {
        let end = self
            .frames
            .iter()
            .rfind(|frame| frame.parted)
            .and_then(|frame| frame.end);
        let any = self.any(&self.mask.clone());
        self.break_unless(any, end.expect("lanes that left wait at a label"));
    }
}
