//! Finds the counters of loops.

use asc_ir::{BinaryOp, CompareOp, Expr, Op, Stmt, Value, Var, any_stmt, final_break, walk};

use crate::analysis::Definitions;

/// A variable that goes `start`, `start + step`, .. while it is below `end`.
#[derive(Clone, Copy)]
pub struct Counter {
    pub var: Var,
    /// Its value on this trip.
    pub current: Value,
    pub start: Value,
    pub step: Value,
    pub end: Value,
    /// The condition on which the loop is left.
    pub done: Value,
    pub steps_every_trip: bool,
}

/// How far back from a loop its counter's first value is looked for.
const NEARBY: usize = 64;

/// The counter of the loop with this `body`, which comes after the statements `before`.
pub fn find_counter(definitions: &Definitions, before: &[Stmt], body: &[Stmt]) -> Option<Counter> {
    let test = body
        .iter()
        .position(|stmt| !matches!(stmt.op, Op::Let(..)))?;
    let Op::If {
        cond: done,
        ref then,
        ref otherwise,
        ..
    } = body[test].op
    else {
        return None;
    };
    let Expr::Compare(CompareOp::Le, end, current) = definitions.get(done)? else {
        return None;
    };
    let Expr::Get(var) = definitions.get(current)? else {
        return None;
    };
    let leaves = final_break(then).is_some() && otherwise.is_empty();
    let is_read_here = body[..test]
        .iter()
        .any(|stmt| matches!(stmt.op, Op::Let(value, _) if value == current));

    let mut updates = Vec::new();
    walk(body, &mut |stmt| match stmt.op {
        Op::Set(set, value) if set == var => updates.push(value),
        _ => {}
    });
    let ([update], true) = (&updates[..], leaves && is_read_here) else {
        return None;
    };
    let step = match definitions.get(*update)? {
        Expr::Binary(BinaryOp::Add, a, step) | Expr::Binary(BinaryOp::Add, step, a)
            if a == current =>
        {
            step
        }
        _ => return None,
    };

    let sets_it = |op: &Op| matches!(op, Op::Set(set, _) if *set == var);
    let first = before
        .iter()
        .rev()
        .take(NEARBY)
        .find(|stmt| any_stmt(std::slice::from_ref(stmt), &sets_it))?;
    let Op::Set(_, start) = first.op else {
        return None;
    };
    Some(Counter {
        var,
        current,
        start,
        step,
        end,
        done,
        steps_every_trip: body.iter().any(|stmt| sets_it(&stmt.op)),
    })
}
