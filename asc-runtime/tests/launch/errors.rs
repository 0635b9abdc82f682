use crate::*;

#[test]
fn a_fault_reads_like_a_compiler_message_and_the_next_launch_works() {
    let error = launch(&counter(), 5, 1).unwrap_err();
    let expected = "\
error[OutOfBounds]: index 4 of 4
  --> kernel.rs:3
   = in kernel `count`, block (4, 0, 0), thread (0, 0, 0)";
    assert_eq!(format!("{error:?}"), expected);
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert_eq!(boxed.to_string(), expected);
    assert_eq!(launch(&counter(), 4, 1), Ok([1; 4]));
}

#[test]
fn a_fault_ends_the_largest_grid() {
    let outcome = launch(&counter(), (i32::MAX, 65_535, 65_535), 1);
    assert_fails(outcome, ErrorKind::OutOfBounds, "of 4");
}

#[test]
fn a_kernel_that_cannot_be_built_fails_on_every_launch() {
    let refused = source::<[(); 0]>(|_, _| {
        let kind = FaultKind::Unsupported;
        Err(Fault::before_launch(kind, "recursion", line(8)))
    });
    let invalid = source::<[(); 1]>(|block, _| counting(block, |b| b.push(Op::TileSync(3))));
    let panics = source::<[(); 2]>(|block, _| panic!("no {block:?}"));
    for (source, text) in [
        (refused, "recursion\n  --> kernel.rs:8"),
        (invalid, "`tile_sync 3`\n  --> kernel.rs:3"),
        (panics, "no [1, 1, 1]\n  --> kernel.rs:1"),
    ] {
        for _ in 0..2 {
            assert_fails(launch(&source, 1, 1), ErrorKind::Unsupported, text);
        }
    }
}

#[test]
fn a_barrier_waits_only_for_threads_with_something_left_to_run() {
    fn barrier_in_five_threads(b: &mut Builder) {
        let (thread, five) = (b.expr(Expr::ThreadIdx(0)), b.u32(5));
        let few = b.lt(thread, five);
        b.if_then(few, |b| b.push(Op::Barrier));
    }
    let last = source::<[(); 3]>(|block, _| counting(block, barrier_in_five_threads));
    assert_eq!(launch(&last, 1, 64), Ok([64, 0, 0, 0]));
    let followed = source::<[(); 4]>(|block, _| {
        counting(block, |b| {
            barrier_in_five_threads(b);
            let (cell, one) = (b.expr(Expr::Param(0)), b.u32(1));
            b.expr(Expr::Atomic(AtomicOp::Add, cell, one));
        })
    });
    let error = launch(&followed, 1, 64).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DivergentBarrier);
}

/// Whether the overflow in a kernel is reported.
fn overflow_is_found(checked: bool) -> bool {
    struct Overflows;
    let source = source::<Overflows>(|block, _| {
        counting(block, |b| {
            let most = b.u32(u32::MAX);
            b.push(Op::CheckOverflow(BinaryOp::Add, most, most));
        })
    });
    let settings = Settings {
        checked,
        ..Settings::default()
    };
    let outcome = launch_with(&source, &mut [0; 2], 2, 1, settings);
    outcome.is_err_and(|error| error.kind() == ErrorKind::Overflow)
}

#[test]
fn the_checker_runs_when_asked() {
    let always = std::env::var("ASC_CHECK").is_ok_and(|value| value == "1");
    assert!(overflow_is_found(true));
    assert_eq!(overflow_is_found(false), always);
}

#[test]
fn the_environment_selects_the_checker_and_the_dump() {
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["the_checker_runs_when_asked", "--nocapture"])
        .envs([("ASC_CHECK", "1"), ("ASC_DUMP", "clif, ir")])
        .output()
        .unwrap();
    let dump = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{dump}");
    assert_eq!(dump.matches("simt kernel count {").count(), 1, "{dump}");
}
