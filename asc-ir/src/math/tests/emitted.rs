//! What is emitted, run by the interpreter, against what the host computes.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;

use super::sample;
use crate::interp::{self, Checks};
use crate::launch::Launch;
use crate::math::arith::{Emit, Host, Machine, U32, repeat_while};
use crate::math::{FUNCTIONS, Function};
use crate::*;

const THREADS: usize = 2048;

/// A kernel in which each thread reads its arguments from a row of words, and writes the result over
/// the first.
fn kernel_for(function: &Function) -> Kernel {
    let (file, line) = (file!(), line!());
    let mut b = Builder::new(Kernel::new(
        function.name,
        KernelKind::Simt,
        Location { file, line },
    ));
    let rows = b.param(Param::Buffer {
        element_size: 8,
        writable: true,
    });
    b.param(Param::Scalar(Ty::U64));
    b.threads(Mode::Simt, [THREADS as u32, 1, 1], |b, _| {
        let thread = b.expr(Expr::ThreadIdx(0));
        let row = b.element(rows, thread, 8 * function.params.len() as u64);
        let load = |(&ty, column)| {
            let column = b.u32(column);
            let cell = b.element(row, column, 8);
            b.load(ty, cell)
        };
        let args: Vec<Value> = function.params.iter().zip(0..).map(load).collect();
        let result = (function.emit)(b, &args);
        assert_eq!(b.ty(result), function.result);
        let bits = b.bitcast(function.result.unsigned(), result);
        let word = b.cast(Ty::U64, bits);
        b.store(row, word);
    });
    b.finish()
}

fn assert_agrees(function: &Function) {
    let kernel = kernel_for(function);
    verify(&kernel).unwrap();
    let arity = function.params.len();
    let mut rng = Rng::with_seed(7);
    let types = function.params.iter().cycle().take(THREADS * arity);
    let inputs: Vec<u64> = types.map(|&ty| sample(&mut rng, ty)).collect();
    let mut rows = inputs.clone();
    let launch = Launch {
        args: &[rows.as_mut_ptr() as u64, rows.len() as u64],
        grid: [1; 3],
        dynamic_shared_bytes: 0,
        stop: &AtomicBool::new(false),
    };
    // SAFETY: the arguments are the address and length of `rows`, which nothing else uses meanwhile.
    unsafe { interp::run(&kernel, &launch, Checks::All) }.unwrap();

    let is_nan = |bits| eval::compare(CompareOp::Ne, function.result, bits, bits);
    for (args, row) in inputs.chunks(arity).zip(rows.chunks(arity)) {
        let (emitted, host) = (row[0], (function.host)(args));
        let agree = emitted == host || (is_nan(emitted) && is_nan(host));
        assert!(
            agree,
            "{}({args:#x?}): {emitted:#x} against {host:#x}",
            function.name
        );
    }
}

#[test]
fn every_function_gives_the_bits_of_its_host_form() {
    FUNCTIONS.iter().for_each(assert_agrees);
}

const PRIMES: [u32; 5] = [2, 3, 5, 7, 11];

/// Loops with two variables, in a cold branch, and reads one table in two places.
fn control_flow<M: Machine>(x: U32<M>) -> U32<M> {
    (x & 7).lookup(&PRIMES).unless((x & 8).ne(0), || {
        let [_, sum] = repeat_while(
            [x, x.constant(0)],
            |[rest, _]| rest.ne(0),
            |[rest, sum]| [rest >> 4, sum + (rest & 15).lookup(&PRIMES)],
        );
        sum
    })
}

#[test]
fn cold_branches_loops_and_tables_agree() {
    let function = Function {
        name: "control_flow",
        params: &[Ty::U32],
        result: Ty::U32,
        emit: |b, args| control_flow(Emit(&RefCell::new(b)).input(args[0])).raw(),
        host: |args| control_flow(Host.number(args[0] as u32)).raw(),
    };
    for (x, expected) in [(0x32, 5), (0x7, 11), (0x318, 7 + 3 + 11)] {
        assert_eq!((function.host)(&[x]), expected);
    }
    assert_agrees(&function);
    assert_eq!(kernel_for(&function).memories.len(), 1);
}

#[test]
fn expm1f_is_short_and_straight() {
    let (file, line) = (file!(), line!());
    let mut b = Builder::new(Kernel::new(
        "expm1f",
        KernelKind::Simt,
        Location { file, line },
    ));
    let x = b.f32(1.0);
    math::emit::expm1f(&mut b, x);
    let body = b.finish().body;
    assert!(body.iter().all(|stmt| matches!(stmt.op, Op::Let(..))));
    let is_free = |stmt: &&Stmt| matches!(stmt.op, Op::Let(_, Expr::Bitcast(..)));
    // Each of the two clamps is a compare and a select here, and one instruction when compiled.
    assert!(body.iter().filter(|stmt| !is_free(stmt)).count() <= 26);
}
