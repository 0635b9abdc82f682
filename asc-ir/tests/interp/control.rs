use crate::*;

#[test]
fn blocks_and_threads_are_numbered_x_first() {
    let kernel = kernel(|b, out| {
        b.threads(Mode::Simt, [3, 2, 2], |b, _| {
            let mut digits = b.u32(0);
            for axis in [Expr::BlockIdx, Expr::ThreadIdx] {
                for axis in [2, 1, 0].map(axis) {
                    let (high, digit) = (b.binary_imm(BinaryOp::Mul, digits, 10), b.expr(axis));
                    digits = b.add(high, digit);
                }
            }
            let one = b.u64(1);
            let rank = b.expr(Expr::Atomic(AtomicOp::Add, out, one));
            let (rank, digits) = (b.add(rank, one), b.cast(Ty::U64, digits));
            let slot = b.element(out, rank, 8);
            b.store(slot, digits);
        });
    });
    let mut out = [0; 1 + 8 * 12];
    launch(&kernel, &mut out, [2; 3], Checks::None, &false.into()).unwrap();
    let threads = [0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112];
    let expected = [0, 1, 10, 11, 100, 101, 110, 111].map(|b| threads.map(|t| b * 1000 + t));
    assert_eq!(out[1..], *expected.as_flattened());
}

#[test]
fn each_thread_leaves_a_loop_on_its_own_trip() {
    let kernel = simt(300, |b, t| {
        let zero = b.u32(0);
        let sum = b.var(zero);
        b.for_range(zero, t.index, |b, i| {
            let old = b.get(sum);
            let new = b.add(old, i);
            b.set(sum, new);
        });
        let sum = b.get(sum);
        t.give(b, sum);
    });
    assert_eq!(run(&kernel, 300), each(300, |t| (0..t).sum()));
}

#[test]
fn nothing_runs_once_every_thread_has_left() {
    let kernel = simt(8, |b, t| {
        b.block(|b, label| {
            let all = t.below(b, 8);
            b.break_if(all, label);
            let one = b.u64(1);
            b.store(t.out, one);
        });
    });
    assert_eq!(run(&kernel, 1), Ok(vec![0]));
}

#[test]
fn scalar_code_opens_regions_of_run_time_shapes() {
    let build = |bound| {
        kernel(|b, out| {
            let (one, end) = (b.u32(1), b.u32(5));
            b.for_range(one, end, |b, threads| {
                let exit = b.new_label();
                let body = b.nested(|b| {
                    let index = b.expr(Expr::ThreadIdx(0));
                    let (slot, amount) = (b.element(out, index, 8), b.cast(Ty::U64, threads));
                    b.expr(Expr::Atomic(AtomicOp::Add, slot, amount));
                });
                b.push(Op::Threads(Box::new(Threads {
                    mode: Mode::Simt,
                    shape: [threads, one, one],
                    max_threads: bound,
                    exit,
                    body,
                })));
            });
        })
    };
    assert_eq!(run(&build(4), 5), Ok(vec![10, 9, 7, 4, 0]));
    let fault = run(&build(3), 5).unwrap_err();
    assert_eq!((fault.kind, fault.thread), (FaultKind::InvalidLaunch, None));
}

#[test]
fn an_endless_loop_gives_up_when_the_launch_stops() {
    let (started, running) = std::sync::mpsc::channel();
    let kernel = simt(4, |b, _| {
        let message = b.kernel.messages.push(Message::new(move |_| {
            let _ = started.send(());
            String::new()
        }));
        let args = Vec::new();
        b.push(Op::Print { message, args });
        b.repeat(|_, _| {});
    });
    let stop = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| launch(&kernel, &mut [], [9, 1, 1], Checks::None, &stop));
        running.recv().unwrap();
        stop.store(true, std::sync::atomic::Ordering::Relaxed);
        assert_eq!(worker.join().unwrap(), Ok(()));
    });
    assert_eq!(running.try_iter().count(), 3, "only one block starts");
}

#[test]
fn deep_nesting_fits_on_a_small_stack() {
    let kernel = simt(4, |b, t| {
        let cond = t.below(b, 3);
        (0..1500).for_each(|_| b.open());
        t.give(b, t.index);
        for _ in 0..1500 {
            let then = b.close();
            b.push(Op::If {
                cond,
                then,
                otherwise: Vec::new(),
                cold: false,
            });
        }
    });
    let small = std::thread::Builder::new().stack_size(64 << 10);
    let (out, text) = std::thread::scope(|scope| {
        let worker = small.spawn_scoped(scope, || (run(&kernel, 4), kernel.to_string()));
        worker.unwrap().join().unwrap()
    });
    assert_eq!(out, Ok(vec![0, 1, 2, 0]));
    assert_eq!(text.matches("if v").count(), 1500);
}
