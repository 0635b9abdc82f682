//! What a body needs to run as plain Rust: the prelude's names, written from the manual.
//!
//! Each thread is a future, which waits at barriers and tile methods. The threads that wait on the
//! earliest line go on first. That brings them together as a kernel does, so long as no such call is
//! both in a loop and under a condition that varies.

mod memory;
mod tile;

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, Location};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use asc_ir::launch::position;
use asc_vf::prelude::Dim3;
pub use asc_vf::prelude::{bf16, f16};
pub(crate) use memory::Trace;
pub use memory::{Array, Buffers, View, shared};
pub use tile::{Number, Tile, tiled_partition};

use crate::launch::Launch;

/// One thread's run of a body.
pub type Thread = Pin<Box<dyn Future<Output = ()>>>;

/// Why a launch has no results.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Fault,
    Race,
}

/// Which thread is running, and when.
#[derive(Clone, Copy, Default)]
struct Now {
    grid: [u32; 3],
    shape: [u32; 3],
    block: u32,
    thread: u32,
    barriers: u32,
}

/// A thread's wait.
#[derive(Clone, Copy)]
struct Arrival {
    line: u32,
    is_barrier: bool,
    bits: u64,
}

thread_local! {
    static NOW: Cell<Option<Now>> = const { Cell::new(None) };
    static ARRIVAL: Cell<Option<Arrival>> = const { Cell::new(None) };
    /// What each thread brought to the last meeting, if it was there.
    static BROUGHT: RefCell<Vec<Option<u64>>> = const { RefCell::new(Vec::new()) };
}

fn now() -> Now {
    NOW.get().expect("a plain twin is running")
}

/// Keeps the panics of plain twins, which are expected, out of the output.
pub(crate) fn silence_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if NOW.get().is_none() {
            print(info);
        }
    }));
}

pub(crate) fn run(launch: &Launch, start: impl Fn() -> Thread) -> Result<(), Stop> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        for block in 0..launch.grid.iter().product() {
            memory::forget_shared();
            run_block(
                Now {
                    grid: launch.grid,
                    shape: launch.block,
                    block,
                    ..Now::default()
                },
                &start,
            );
        }
    }));
    NOW.set(None);
    outcome.map_err(|panic| *panic.downcast_ref().unwrap_or(&Stop::Fault))
}

fn run_block(mut now: Now, start: &impl Fn() -> Thread) {
    let mut threads = Vec::from_iter((0..now.shape.iter().product()).map(|_: u32| start()));
    let mut arrivals = vec![None::<Arrival>; threads.len()];
    let mut ready = vec![true; threads.len()];
    loop {
        for at in (0..threads.len()).filter(|&at| ready[at]) {
            NOW.set(Some(Now {
                thread: at as u32,
                ..now
            }));
            _ = threads[at]
                .as_mut()
                .poll(&mut Context::from_waker(Waker::noop()));
            arrivals[at] = ARRIVAL.take();
        }
        let Some(first) = arrivals.iter().flatten().min_by_key(|arrival| arrival.line) else {
            return;
        };
        now.barriers += u32::from(first.is_barrier);
        let brought =
            |arrival: &Option<Arrival>| Some(arrival.filter(|a| a.line == first.line)?.bits);
        let brought = Vec::from_iter(arrivals.iter().map(brought));
        ready = brought.iter().map(Option::is_some).collect();
        BROUGHT.set(brought);
    }
}

/// Waits for the other threads that come to the caller's line.
#[track_caller]
fn meet(is_barrier: bool, bits: u64) -> impl Future<Output = ()> {
    let line = Location::caller().line();
    let mut arrival = Some(Arrival {
        line,
        is_barrier,
        bits,
    });
    std::future::poll_fn(move |_| {
        ARRIVAL.set(arrival);
        arrival.take().map_or(Poll::Ready(()), |_| Poll::Pending)
    })
}

fn dim([x, y, z]: [u32; 3]) -> Dim3 {
    Dim3 { x, y, z }
}

/// As in a kernel, but to be awaited.
#[track_caller]
pub fn asc_syncthreads() -> impl Future<Output = ()> {
    meet(true, 0)
}

/// As in a kernel.
pub fn thread_idx() -> Dim3 {
    dim(position(now().thread.into(), now().shape))
}

/// As in a kernel.
pub fn block_idx() -> Dim3 {
    dim(position(now().block.into(), now().grid))
}

/// As in a kernel.
pub fn block_dim() -> Dim3 {
    dim(now().shape)
}

/// As in a kernel.
pub fn global_id() -> usize {
    (block_idx().x * block_dim().x + thread_idx().x) as usize
}

/// As in a kernel.
pub fn global_size() -> usize {
    (now().grid[0] * block_dim().x) as usize
}

/// Only for [`tiled_partition`] to take.
pub fn this_thread_block() {}
