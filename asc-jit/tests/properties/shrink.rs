//! Makes a failing kernel small, by deleting statements.

use asc_ir::lower::settle_exits;
use asc_ir::{FaultKind, Op, Stmt, any_stmt, statement_count, verify};

use crate::case::{Case, Outcome};
use crate::engines::{Engine, difference, interpret};
use crate::generate::{CHECK_TEXT, ESSENTIAL_LINE};

/// Whether the interpreter met nothing that compiled code need not notice.
pub fn is_defined(outcome: &Outcome) -> bool {
    outcome.as_ref().err().is_none_or(|fault| {
        fault.kind == FaultKind::DivergentBarrier || fault.message.starts_with(CHECK_TEXT)
    })
}

/// Deletes statements for as long as `engine` still differs, and tells how it differed last.
pub fn shrink(mut case: Case, engine: Engine, seed: u64) -> (Case, Option<String>) {
    let mut last = None;
    loop {
        let mut shrank = false;
        for index in (0..statement_count(&case.kernel.body)).rev() {
            if let Some((smaller, expected)) = without(&case, index)
                && let Some(text) = difference(&smaller, &expected, engine, seed)
            {
                (case, last, shrank) = (smaller, Some(text), true);
            }
        }
        if !shrank {
            return (case, last);
        }
    }
}

/// The case without one statement, and its outcome, if it is still well defined.
fn without(case: &Case, mut index: usize) -> Option<(Case, Outcome)> {
    let mut case = case.clone();
    let removed = remove(&mut case.kernel.body, &mut index)?;
    if case.kernel.sites[removed.site].line == ESSENTIAL_LINE {
        return None;
    }
    verify(&case.kernel).ok()?;
    // Only the statements that an engine's own settling would leave alone can be compared.
    let mut settled = case.kernel.clone();
    settle_exits(&mut settled);
    let outcome = interpret(&case.kernel, &case.inputs);
    if settled.body != case.kernel.body && outcome.is_err() {
        return None;
    }
    // A fault stops the interpreter before it could show that the check was needless.
    let unproven = outcome.is_err() && any_stmt(&[removed], &|op| matches!(op, Op::Check { .. }));
    (is_defined(&outcome) && !unproven).then_some((case, outcome))
}

/// Takes out the statement that [`asc_ir::walk`] would visit after `index` others.
fn remove(body: &mut Vec<Stmt>, index: &mut usize) -> Option<Stmt> {
    for position in 0..body.len() {
        if *index == 0 {
            return Some(body.remove(position));
        }
        *index -= 1;
        let mut nested = body[position].op.bodies_mut();
        if let Some(removed) = nested.find_map(|body| remove(body, index)) {
            return Some(removed);
        }
    }
    None
}

#[test]
fn a_failure_shrinks_to_its_cause() {
    let has_ballot = |op: &Op| matches!(op, Op::Let(_, asc_ir::Expr::Ballot(_)));
    let engine: Engine = |case, _| {
        let mut kernel = case.kernel.clone();
        asc_ir::walk_mut(&mut kernel.body, &mut |stmt| {
            if let Op::Let(_, expr @ asc_ir::Expr::Ballot(_)) = &mut stmt.op {
                *expr = asc_ir::Expr::DynamicSharedBytes;
            }
        });
        interpret(&kernel, &case.inputs)
    };
    let fails = |case: &Case| {
        let expected = interpret(&case.kernel, &case.inputs);
        expected.is_ok() && difference(case, &expected, engine, 0).is_some()
    };
    let mut cases = (0..200).map(crate::generate::generate);
    let case = cases.find(fails).expect("some ballot is observed");
    let (small, text) = shrink(case.clone(), engine, 0);
    assert!(text.is_some() && any_stmt(&small.kernel.body, &has_ballot));
    let lines = |case: &Case| case.kernel.to_string().lines().count();
    assert!(lines(&small) < lines(&case) / 2, "{}", small.kernel);
}
