//! Blocks, statements and branches.

use super::path::Usage;
use super::value::Join;
use super::{Function, Lowered, Lowering, Place, Val, entry, malformed};
use crate::tree::{Arm, Condition, Mode, Name, Node, Statement, Syntax};
use crate::types::Scalar;
use crate::{Label, Op, Value};

/// A loop, block or function, as a target for `break`, `continue` and `return`.
pub(super) struct Exit {
    pub label: Label,
    /// The block around a loop's body.
    pub next: Option<Label>,
    pub join: Join,
}

impl Exit {
    pub fn new(label: Label, next: Option<Label>) -> Exit {
        let join = Join::default();
        Exit { label, next, join }
    }
}

impl Lowering {
    pub(super) fn control_flow(&mut self, f: &Function, syntax: &Syntax) -> Lowered<Val> {
        if let Syntax::If(..) | Syntax::Match(..) = syntax {
            self.addressing.branch = Some(self.b.site);
        }
        match syntax {
            Syntax::Block(None, statements, tail) => self.block(f, statements, tail.as_deref()),
            Syntax::Block(Some(name), statements, tail) => {
                let label = self.b.new_label();
                self.frame.labels.insert(*name, Exit::new(label, None));
                let (body, _) = self.nested(|cx| {
                    let value = cx.block(f, statements, tail.as_deref())?;
                    cx.give(Some(*name), value)
                })?;
                self.b.push(Op::Block(label, body));
                self.close_label(*name)
            }
            Syntax::Logical(is_and, a, b) => {
                let first = self.condition(f, a)?;
                let result = self.short_circuit(*is_and, first, |cx| cx.condition(f, b));
                result.map(Val::bool)
            }
            Syntax::If(conditions, then, otherwise) => {
                self.if_else(f, conditions, then, otherwise.as_deref())
            }
            Syntax::Match(value, arms) => self.match_arms(f, value, arms),
            Syntax::While(name, conditions, body) => self.while_loop(f, *name, conditions, body),
            Syntax::For(repeat) => self.for_loop(f, repeat),
            Syntax::Each(repeat) => self.each(f, repeat),
            Syntax::Break(name, value) => {
                let value = self.value_or_unit(f, value.as_deref())?;
                let label = self.give(Some(*name), value)?;
                self.leave(label)
            }
            Syntax::Continue(name) => {
                match self.frame.labels.get(name).and_then(|exit| exit.next) {
                    Some(next) => self.leave(next),
                    None => malformed("`continue` outside a loop's body"),
                }
            }
            Syntax::Return(value) => {
                let value = self.value_or_unit(f, value.as_deref())?;
                self.return_value(value)
            }
            _ => malformed("a place where a value belongs"),
        }
    }

    fn value_or_unit(&mut self, f: &Function, node: Option<&Node>) -> Lowered<Val> {
        node.map_or(Ok(Val::unit()), |node| self.value(f, node))
    }

    /// Makes `value` the result of the construct with this name, or of the function.
    pub(super) fn give(&mut self, name: Option<Name>, value: Val) -> Lowered<Label> {
        let exit = match name {
            Some(name) => self.frame.labels.remove(&name),
            None => self.frame.result.take(),
        };
        let Some(mut exit) = exit else {
            return malformed("an unknown label");
        };
        self.arrive(&mut exit.join, value)?;
        let label = exit.label;
        match name {
            Some(name) => self.frame.labels.insert(name, exit),
            None => self.frame.result.replace(exit),
        };
        Ok(label)
    }

    /// The result of the construct with this name, which has just ended.
    pub(super) fn close_label(&mut self, name: Name) -> Lowered<Val> {
        match self.frame.labels.remove(&name) {
            Some(exit) => self.joined(exit.join),
            None => malformed("a label that is used twice"),
        }
    }

    fn block(&mut self, f: &Function, list: &[Statement], tail: Option<&Node>) -> Lowered<Val> {
        for statement in list {
            self.statement(f, statement)?;
        }
        self.value_or_unit(f, tail)
    }

    fn statement(&mut self, f: &Function, statement: &Statement) -> Lowered<()> {
        let types = &f.description.types;
        let (value, ty, otherwise, pattern) = match statement {
            Statement::Do(node) => return self.place(f, node).map(drop),
            Statement::Declare(variables) => {
                return variables.iter().try_for_each(|&(name, ty)| {
                    let value = self.placeholder(entry(types, ty)?)?;
                    self.declare_local(value.ty())?;
                    self.define(f, name, Place::of(value), Mode::Mut, true)
                });
            }
            Statement::Let {
                value,
                ty,
                otherwise,
                pattern,
            } => (value, ty, otherwise, pattern),
        };
        let mut place = self.path(f, value, Usage::of_patterns([pattern]))?.end;
        let outer = self.b.site;
        self.b.at(value.location);
        if let Some(ty) = ty {
            place = self.coerce_place(place, entry(types, *ty)?)?;
        }
        if let Some(otherwise) = otherwise {
            let matches = self.test(f, pattern, &place)?;
            let (code, continues) = self.nested(|cx| cx.value(f, otherwise))?;
            if continues.is_some() {
                return malformed("an `else` that does not diverge");
            }
            self.branch(matches, Vec::new(), code);
        }
        let is_fresh = matches!(value.syntax, Syntax::Repeat(..) | Syntax::Array(_));
        self.bind_let(f, pattern, place, is_fresh)?;
        self.b.site = outer;
        Ok(())
    }

    pub(super) fn condition(&mut self, f: &Function, node: &Node) -> Lowered<Value> {
        self.value(f, node)?.as_scalar(Scalar::Bool)
    }

    /// `first && second` or `first || second`, where `second` only runs if it decides.
    pub(super) fn short_circuit(
        &mut self,
        is_and: bool,
        first: Value,
        second: impl FnOnce(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let result = self.b.var(first);
        let (second, _) = self.nested(|cx| second(cx).map(|value| cx.b.set(result, value)))?;
        match is_and {
            true => self.branch(first, second, Vec::new()),
            false => self.branch(first, Vec::new(), second),
        }
        Ok(self.b.get(result))
    }

    /// Leaves `label` unless all the conditions hold, and binds their variables.
    pub(super) fn require(&mut self, f: &Function, all: &[Condition], label: Label) -> Lowered<()> {
        for Condition(value, pattern) in all {
            let place = self.path(f, value, Usage::of_patterns(pattern))?.end;
            let holds = match pattern {
                Some(pattern) => self.test(f, pattern, &place)?,
                None => self.read(&place)?.as_scalar(Scalar::Bool)?,
            };
            let fails = self.b.not(holds);
            self.b.break_if(fails, label);
            if let Some(pattern) = pattern {
                self.bind(f, pattern, place)?;
            }
        }
        Ok(())
    }

    /// Lowers one path to `join`.
    fn take(&mut self, f: &Function, node: Option<&Node>, join: &mut Join) -> Lowered<()> {
        let value = self.value_or_unit(f, node)?;
        self.arrive(join, value)
    }

    fn if_else(
        &mut self,
        f: &Function,
        conditions: &[Condition],
        then: &Node,
        otherwise: Option<&Node>,
    ) -> Lowered<Val> {
        let mut join = Join::default();
        if let [Condition(cond, None)] = conditions {
            let cond = self.condition(f, cond)?;
            let (then, _) = self.nested(|cx| cx.take(f, Some(then), &mut join))?;
            let (otherwise, _) = self.nested(|cx| cx.take(f, otherwise, &mut join))?;
            self.branch(cond, then, otherwise);
            return self.joined(join);
        }
        let (done, failed) = (self.b.new_label(), self.b.new_label());
        let (body, _) = self.nested(|cx| {
            let (attempt, _) = cx.nested(|cx| {
                cx.require(f, conditions, failed)?;
                cx.take(f, Some(then), &mut join)?;
                cx.leave::<()>(done)
            })?;
            cx.b.push(Op::Block(failed, attempt));
            cx.take(f, otherwise, &mut join)
        })?;
        self.b.push(Op::Block(done, body));
        self.joined(join)
    }

    /// The arms are tried in turn, and rustc has seen to it that the last one matches what is left.
    fn match_arms(&mut self, f: &Function, value: &Node, arms: &[Arm]) -> Lowered<Val> {
        let usage = Usage::of_patterns(arms.iter().map(|arm| &arm.pattern));
        let (place, done) = (self.path(f, value, usage)?.end, self.b.new_label());
        let mut join = Join::default();
        let (body, _) = self.nested(|cx| {
            for (at, arm) in arms.iter().enumerate() {
                let mut take = |cx: &mut Self| {
                    cx.take(f, Some(&arm.body), &mut join)?;
                    cx.leave(done)
                };
                if at + 1 == arms.len() && arm.guard.is_none() {
                    cx.bind(f, &arm.pattern, place.clone())?;
                    return take(cx);
                }
                let matches = cx.test(f, &arm.pattern, &place)?;
                cx.when(matches, |cx| {
                    cx.bind(f, &arm.pattern, place.clone())?;
                    let Some(guard) = &arm.guard else {
                        return take(cx);
                    };
                    let holds = cx.condition(f, guard)?;
                    cx.when(holds, take)
                })?;
            }
            cx.leave(cx.region.exit)
        })?;
        self.b.push(Op::Block(done, body));
        self.joined(join)
    }
}
