//! A loop that passes a value down a long row of variables, one place a trip.

use asc_ir::*;
use asc_jit::{Backend, Options, explain};

use crate::case::{Case, Inputs, builder};
use crate::engines::{ENGINES, difference, interpret};

/// Each of 8 threads feeds in what `source` gives, and looks up what comes out in a table.
fn delay_line(len: u32, source: Expr) -> Case {
    let (mut b, mut inputs) = (builder(KernelKind::Simt), Inputs::new([1; 3]));
    let table = inputs.buffer(&mut b, Ty::U32, (10..18).collect(), false);
    let output = inputs.buffer(&mut b, Ty::U32, vec![0; 8], true);
    let (zero, trips) = (b.u32(0), inputs.scalar(&mut b, Ty::U32, len.into()));
    b.threads(Mode::Simt, [8, 1, 1], |b, _| {
        let line = Vec::from_iter((0..len).map(|_| b.var(zero)));
        b.for_range(zero, trips, |b, _| {
            for pair in line.windows(2) {
                let next = b.get(pair[1]);
                b.set(pair[0], next);
            }
            let input = b.expr(source);
            b.set(line[line.len() - 1], input);
        });
        let (index, thread) = (b.get(line[0]), b.expr(Expr::ThreadIdx(0)));
        let (from, to) = (table.element(b, index), output.element(b, thread));
        let value = b.load(Ty::U32, from);
        b.store(to, value);
    });
    let kernel = b.finish();
    Case { kernel, inputs }
}

#[test]
fn each_thread_gets_its_own_value_back() {
    let case = delay_line(40, Expr::ThreadIdx(0));
    let expected = interpret(&case.kernel, &case.inputs);
    assert_eq!(
        expected.as_ref().unwrap().buffers[1].1,
        Vec::from_iter(10..18)
    );
    for &(name, engine) in ENGINES {
        assert_eq!(difference(&case, &expected, engine, 0), None, "on {name}");
    }
}

/// With a sweep of the region for each variable, this would take minutes.
#[test]
fn its_end_varies_only_if_its_start_does() {
    for (source, note) in [
        (Expr::ThreadIdx(0), "load: gathered"),
        (Expr::GridDim(0), "load: uniform"),
    ] {
        let text = explain(
            &delay_line(5000, source).kernel,
            &Options::optimized(Backend::Host),
        );
        let text = text.unwrap();
        assert!(text.contains(note), "{text}");
    }
}
