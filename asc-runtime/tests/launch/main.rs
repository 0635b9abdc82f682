//! Launches of kernels that are built by hand.

mod cache;
mod errors;
mod shapes;
mod workers;

use std::any::TypeId;

use asc_ir::launch::Fault;
use asc_ir::*;
use asc_runtime::{Error, ErrorKind, IntoDim3, Settings, Source};

fn line(line: u32) -> Location {
    let file = "kernel.rs";
    Location { file, line }
}

/// A source that is told from the others by the type `Id`.
fn source<Id: 'static>(lower: fn([u32; 3], lower::Traps) -> Result<Kernel, Fault>) -> Source {
    Source {
        id: TypeId::of::<Id>(),
        name: "count",
        location: line(1),
        max_threads: 2048,
        lower,
    }
}

/// Each thread adds one to `counts[block_idx.x]`, on line 3, and then runs `rest`.
fn counting(block: [u32; 3], rest: impl FnOnce(&mut Builder)) -> Result<Kernel, Fault> {
    let mut b = Builder::new(Kernel::new("count", KernelKind::Simt, line(1)));
    let counts = b.param(Param::Buffer {
        element_size: 4,
        writable: true,
    });
    let len = b.param(Param::Scalar(Ty::U64));
    b.threads(Mode::Simt, block, |b, _| {
        b.at(line(3));
        let index = b.expr(Expr::BlockIdx(0));
        let index = b.cast(Ty::U64, index);
        let ok = b.lt(index, len);
        let message = Message::new(|args| format!("index {} of {}", args[0], args[1]));
        b.check(ok, FaultKind::OutOfBounds, message, &[index, len]);
        let (cell, one) = (b.element(counts, index, 4), b.u32(1));
        b.expr(Expr::Atomic(AtomicOp::Add, cell, one));
        rest(b);
    });
    let mut kernel = b.finish();
    lower::settle_exits(&mut kernel);
    Ok(kernel)
}

fn counter() -> Source {
    struct Counter;
    source::<Counter>(|block, _| counting(block, |_| {}))
}

/// Launches a [`counting`] kernel.
fn launch_with(
    source: &Source,
    counts: &mut [u32],
    grid: impl IntoDim3,
    block: impl IntoDim3,
    settings: Settings,
) -> Result<(), Error> {
    let args = [counts.as_mut_ptr() as u64, counts.len() as u64];
    // SAFETY: the kernel checks its index, and its one buffer is borrowed exclusively.
    unsafe { asc_runtime::launch(source, &args, grid, block, settings) }
}

/// The four counts that a launch leaves.
fn launch(source: &Source, grid: impl IntoDim3, block: impl IntoDim3) -> Result<[u32; 4], Error> {
    let mut counts = [0; 4];
    launch_with(source, &mut counts, grid, block, Settings::default()).map(|()| counts)
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(outcome: Result<T, Error>, kind: ErrorKind, text: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(text), "{error}");
}
