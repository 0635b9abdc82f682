//! Lends a closure to whichever workers of the current pool come for it in time.
//!
//! A rayon scope would not do. It ends only once each of its jobs has started, so a launch would wait
//! for a pool that is busy, or that is waiting for the launch. And a worker that waits for a scope
//! runs other tasks meanwhile, which may want a lock that it holds around the launch.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::{mem, thread};

use crate::lock;

/// How often to yield before sleeping. The last chunks are short, and waking takes longer.
const YIELDS: usize = 64;

type Work<'a> = dyn Fn() + Sync + 'a;

/// Where one thread offers work. A helper that is too late for one launch may serve the next, so a
/// busy pool does not fill up with jobs.
#[derive(Default)]
struct Desk {
    state: Mutex<State>,
    left: Condvar,
}

#[derive(Default)]
struct State {
    offer: Option<*const Work<'static>>,
    /// The jobs that have been spawned, and have not started.
    invited: usize,
    /// The helpers that took the offer, and have not finished.
    working: usize,
    panic: Option<Box<dyn Any + Send>>,
}

// SAFETY: the pointer stands for a shared reference to a closure that is `Sync`.
unsafe impl Send for State {}

thread_local! {
    static DESK: Cell<Option<Arc<Desk>>> = const { Cell::new(None) };
}

/// Runs `work` here, and on those of `helpers` other workers that are free before it returns here.
/// Waits for the ones that started, and passes on a panic of any.
pub(super) fn run_with(helpers: usize, work: &Work) {
    // A thread that is ending has nowhere to keep a desk.
    let desk = DESK.try_with(Cell::take).ok().flatten().unwrap_or_default();
    // SAFETY: only the lifetime changes, and of a raw pointer.
    let offer = unsafe { mem::transmute::<*const Work<'_>, *const Work<'static>>(work) };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        for _ in 0..desk.open(offer, helpers) {
            let desk = desk.clone();
            rayon::spawn(move || desk.help());
        }
        work();
    }));
    let panic = desk.close();
    _ = DESK.try_with(|kept| kept.set(Some(desk)));
    if let Some(panic) = outcome.err().or(panic) {
        panic::resume_unwind(panic);
    }
}

impl Desk {
    /// Gives the number of jobs to spawn.
    fn open(&self, offer: *const Work<'static>, helpers: usize) -> usize {
        let mut state = lock(&self.state);
        let missing = helpers.saturating_sub(state.invited);
        state.offer = Some(offer);
        state.invited += missing;
        missing
    }

    fn help(&self) {
        let mut state = lock(&self.state);
        state.invited -= 1;
        let Some(offer) = state.offer else {
            return;
        };
        state.working += 1;
        drop(state);
        // SAFETY: `run_with` borrows the closure, and neither returns nor unwinds until `close` has
        // withdrawn the offer and seen that no helper is working.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| unsafe { (*offer)() }));
        let mut state = lock(&self.state);
        state.working -= 1;
        if state.panic.is_none() {
            state.panic = outcome.err();
        }
        drop(state);
        self.left.notify_one();
    }

    /// Withdraws the offer, waits for those who took it, and gives the first of their panics.
    fn close(&self) -> Option<Box<dyn Any + Send>> {
        let mut state = lock(&self.state);
        state.offer = None;
        for _ in 0..YIELDS {
            if state.working == 0 {
                break;
            }
            drop(state);
            thread::yield_now();
            state = lock(&self.state);
        }
        let idle = self.left.wait_while(state, |state| state.working > 0);
        idle.unwrap_or_else(PoisonError::into_inner).panic.take()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::time::Duration;

    use super::*;
    use crate::schedule::tests::in_pool;

    #[test]
    fn a_busy_pool_is_not_waited_for_or_flooded() {
        let (both, invited) = (Barrier::new(2), Mutex::new(None));
        in_pool(2, || {
            rayon::broadcast(|worker| {
                both.wait();
                if worker.index() == 0 {
                    (0..100).for_each(|_| run_with(1, &|| {}));
                    *lock(&invited) = DESK.take().map(|desk| lock(&desk.state).invited);
                }
                both.wait();
            })
        });
        assert_eq!(*lock(&invited), Some(1));
    }

    #[test]
    fn a_waiting_worker_runs_no_other_task() {
        thread_local!(static IS_WAITING: Cell<bool> = const { Cell::new(false) });
        let (both, intruded) = (Barrier::new(2), AtomicBool::new(false));
        in_pool(2, || {
            rayon::scope(|scope| {
                IS_WAITING.set(true);
                run_with(1, &|| {
                    both.wait();
                    if !IS_WAITING.get() {
                        scope.spawn(|_| intruded.store(IS_WAITING.get(), Relaxed));
                        thread::sleep(Duration::from_millis(20));
                    }
                });
                IS_WAITING.set(false);
            })
        });
        assert!(!intruded.into_inner());
    }

    #[test]
    fn a_panic_on_either_side_reaches_the_caller_once_the_other_is_done() {
        for caller_panics in [false, true] {
            let (both, finished) = (Barrier::new(2), AtomicBool::new(false));
            in_pool(2, || {
                let caller = thread::current().id();
                let work = || {
                    both.wait();
                    if (thread::current().id() == caller) == caller_panics {
                        panic::resume_unwind(Box::new(7));
                    }
                    thread::sleep(Duration::from_millis(5));
                    finished.store(true, Relaxed);
                };
                let panic = panic::catch_unwind(|| run_with(1, &work)).unwrap_err();
                assert_eq!(panic.downcast_ref(), Some(&7));
                assert!(finished.load(Relaxed));
            });
        }
    }
}
