//! A traversal that uses no recursion, so that any depth of nesting fits on any stack.

use std::slice;

use crate::{Op, Stmt};

/// One event of a traversal in source order.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    /// A statement, ahead of those nested in it.
    Begin(&'a Stmt),
    /// The point between the arms of an [`Op::If`].
    Else(&'a Stmt),
    /// The end of an `If`, `Loop`, `Block` or `Threads`.
    End(&'a Stmt),
}

/// Every [`Step`] of `body`.
pub(crate) fn steps(body: &[Stmt]) -> impl Iterator<Item = Step<'_>> {
    // Each open list, and the step that follows it.
    let mut open: Vec<(slice::Iter<Stmt>, Option<Step>)> = vec![(body.iter(), None)];
    std::iter::from_fn(move || {
        let Some(stmt) = open.last_mut()?.0.next() else {
            return open.pop()?.1;
        };
        let mut bodies = stmt.op.bodies();
        let (first, second) = (bodies.next(), bodies.next());
        open.extend(second.map(|body| (body.iter(), Some(Step::End(stmt)))));
        let after_first = match stmt.op {
            Op::If { .. } => Step::Else(stmt),
            _ => Step::End(stmt),
        };
        open.extend(first.map(|body| (body.iter(), Some(after_first))));
        Some(Step::Begin(stmt))
    })
}
