//! The verifier, the printer and the interpreter, on kernels that are built by hand.

mod collectives;
mod control;
mod faults;
mod memory;
mod print;
mod random_flow;
mod random_races;
mod verify;

use std::sync::atomic::AtomicBool;

use asc_ir::interp::{self, Checks};
use asc_ir::launch::{Fault, Launch};
use asc_ir::*;

fn line(line: u32) -> Location {
    let file = "kernel.rs";
    Location { file, line }
}

fn builder() -> Builder {
    Builder::new(Kernel::new("test", KernelKind::Simt, line(1)))
}

/// A kernel whose one buffer, of `u64`s, is given to `body`.
fn kernel(body: impl FnOnce(&mut Builder, Value)) -> Kernel {
    let mut b = builder();
    let out = b.param(Param::Buffer {
        element_size: 8,
        writable: true,
    });
    b.param(Param::Scalar(Ty::U64));
    body(&mut b, out);
    b.finish()
}

/// What the body of a [`region`] is given.
#[derive(Clone, Copy)]
struct Thread {
    index: Value,
    out: Value,
    exit: Label,
}

impl Thread {
    /// `out[index] = value as u64`
    fn give(self, b: &mut Builder, value: Value) {
        let (slot, value) = (b.element(self.out, self.index, 8), b.cast(Ty::U64, value));
        b.store(slot, value);
    }

    fn below(self, b: &mut Builder, limit: u32) -> Value {
        let limit = b.u32(limit);
        b.lt(self.index, limit)
    }
}

fn region(mode: Mode, threads: u32, body: impl FnOnce(&mut Builder, Thread)) -> Kernel {
    kernel(|b, out| {
        b.threads(mode, [threads, 1, 1], |b, exit| {
            let index = b.expr(Expr::ThreadIdx(0));
            body(b, Thread { index, out, exit });
        });
    })
}

fn simt(threads: u32, body: impl FnOnce(&mut Builder, Thread)) -> Kernel {
    region(Mode::Simt, threads, body)
}

/// Runs a [`kernel`] with 64 bytes of dynamic shared memory.
fn launch(
    kernel: &Kernel,
    out: &mut [u64],
    grid: [u32; 3],
    checks: Checks,
    stop: &AtomicBool,
) -> Result<(), Fault> {
    verify(kernel).unwrap();
    let launch = Launch {
        args: &[out.as_mut_ptr() as u64, out.len() as u64],
        grid,
        dynamic_shared_bytes: 64,
        stop,
    };
    // SAFETY: the one buffer is `out`, which is borrowed exclusively.
    unsafe { interp::run(kernel, &launch, checks) }
}

/// What one block leaves in a buffer of `len` zeros.
fn run(kernel: &Kernel, len: usize) -> Result<Vec<u64>, Fault> {
    let mut out = vec![0; len];
    launch(kernel, &mut out, [1; 3], Checks::None, &false.into()).map(|()| out)
}

fn each(threads: u64, expected: impl Fn(u64) -> u64) -> Result<Vec<u64>, Fault> {
    Ok((0..threads).map(expected).collect())
}
