//! Which threads a barrier waits for.

use asc_ir::lower::settle_exits;
use asc_ir::*;

use crate::case::{Case, Inputs, builder};
use crate::engines::{ENGINES, difference, interpret};

const THREADS: u32 = 8;

/// What a test's kernel is written with.
#[derive(Clone, Copy)]
struct Names {
    thread: Value,
    /// Whether the thread is one of the first five.
    is_early: Value,
    /// The thread's element of the output, which starts as zero.
    output: Value,
    exit: Label,
}

impl Names {
    /// Waits at a barrier, and stores how many threads came.
    fn count(self, b: &mut Builder) {
        let yes = b.bool(true);
        let count = b.expr(Expr::BarrierCount(yes));
        b.store(self.output, count);
    }

    fn mark(self, b: &mut Builder) {
        let mark = b.u32(99);
        b.store(self.output, mark);
    }
}

/// The output, on which all engines agree.
fn run(body: impl FnOnce(&mut Builder, Names)) -> Result<Vec<u64>, FaultKind> {
    let (mut b, mut inputs) = (builder(KernelKind::Simt), Inputs::new([1; 3]));
    let buffer = inputs.buffer(&mut b, Ty::U32, vec![0; THREADS as usize], true);
    b.threads(Mode::Simt, [THREADS, 1, 1], |b, exit| {
        let (thread, five) = (b.expr(Expr::ThreadIdx(0)), b.u32(5));
        let names = Names {
            thread,
            is_early: b.lt(thread, five),
            output: buffer.element(b, thread),
            exit,
        };
        body(b, names);
    });
    let mut kernel = b.finish();
    settle_exits(&mut kernel);
    verify(&kernel).unwrap();
    let outcome = interpret(&kernel, &inputs);
    let case = Case { kernel, inputs };
    for &(name, engine) in ENGINES {
        assert_eq!(difference(&case, &outcome, engine, 0), None, "on {name}");
    }
    Ok(outcome.map_err(|fault| fault.kind)?.buffers.remove(0).1)
}

#[test]
fn threads_with_nothing_left_are_not_waited_for() {
    let output = run(|b, n| {
        b.block(|b, _| b.if_then(n.is_early, |b| n.count(b)));
        b.add(n.thread, n.thread);
    });
    assert_eq!(output, Ok(vec![5, 5, 5, 5, 5, 0, 0, 0]));
}

#[test]
fn an_arm_that_ends_the_kernel_runs_before_one_that_waits() {
    let output = run(|b, n| b.if_else(n.is_early, |b| n.count(b), |b| n.mark(b)));
    assert_eq!(output, Ok(vec![5, 5, 5, 5, 5, 99, 99, 99]));
}

#[test]
fn an_arm_that_returns_runs_before_one_that_waits() {
    let output = run(|b, n| {
        b.if_else(n.is_early, |b| n.count(b), |b| b.push(Op::Break(n.exit)));
        n.mark(b);
    });
    assert_eq!(output, Ok(vec![99, 99, 99, 99, 99, 0, 0, 0]));
}

#[test]
fn threads_that_leave_the_last_loop_are_not_waited_for() {
    let output = run(|b, n| {
        let zero = b.u32(0);
        b.for_range(zero, n.thread, |b, _| n.count(b));
    });
    assert_eq!(output, Ok(vec![0, 7, 6, 5, 4, 3, 2, 1]));
}

#[test]
fn threads_with_more_to_do_make_the_barrier_divergent() {
    let output = run(|b, n| {
        b.if_then(n.is_early, |b| n.count(b));
        n.mark(b);
    });
    assert_eq!(output, Err(FaultKind::DivergentBarrier));
    let output = run(|b, n| b.if_else(n.is_early, |b| n.count(b), |b| n.count(b)));
    assert_eq!(output, Err(FaultKind::DivergentBarrier));
}
