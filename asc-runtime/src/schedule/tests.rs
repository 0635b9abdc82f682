use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::Duration;

use asc_ir::{FaultKind, Location};

use super::*;

pub fn in_pool<T: Send>(workers: usize, task: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers);
    pool.build().unwrap().install(task)
}

fn pace(nanos: Option<f64>) -> Pace {
    Pace(Cell::new(nanos))
}

fn fault() -> Fault {
    let location = Location { file: "", line: 1 };
    Fault::before_launch(FaultKind::Panic, "a block failed", location)
}

/// The ranges that a launch of empty blocks is cut into, in order.
fn chunks(workers: usize, blocks: u64, nanos: Option<f64>) -> Vec<Range<u64>> {
    let chunks = Mutex::new(Vec::new());
    let record = |chunk| {
        chunks.lock().unwrap().push(chunk);
        Ok(())
    };
    in_pool(workers, || {
        run(blocks, &pace(nanos), &false.into(), &record)
    })
    .unwrap();
    let mut chunks = chunks.into_inner().unwrap();
    chunks.sort_by_key(|chunk| chunk.start);
    chunks
}

#[test]
fn every_block_runs_once() {
    for workers in [1, 2, 5] {
        for blocks in [2, 3, 17, 18, 19, 1000, 1 << 63] {
            for nanos in [None, Some(0.0), Some(1e9)] {
                let end = chunks(workers, blocks, nanos)
                    .iter()
                    .fold(0, |next, chunk| {
                        assert!(chunk.start == next && chunk.end > next, "{chunk:?}");
                        chunk.end
                    });
                assert_eq!(end, blocks);
            }
        }
    }
}

#[test]
fn one_worker_takes_all_the_blocks_at_once() {
    for nanos in [None, Some(0.0), Some(1e9)] {
        assert_eq!(chunks(1, 1000, nanos).len(), 1);
    }
}

#[test]
fn a_launch_that_was_short_starts_with_a_share_that_leaves_room_for_help() {
    assert_eq!(chunks(2, 64, Some(0.0))[0], 0..8);
    assert_eq!(chunks(5, 19, Some(0.0))[0], 0..1);
}

#[test]
fn chunks_leave_work_for_the_other_workers() {
    let blocks = 1 << 20;
    for chunk in chunks(4, blocks, None) {
        assert!(chunk.end - chunk.start <= ((blocks - chunk.start) / 8).max(1));
    }
}

#[test]
fn a_first_launch_of_two_blocks_uses_two_threads() {
    let both = Barrier::new(2);
    let leaders = AtomicU64::new(0);
    let meet = |_| {
        leaders.fetch_add(both.wait().is_leader().into(), Relaxed);
        Ok(())
    };
    in_pool(2, || run(2, &Pace::default(), &false.into(), &meet)).unwrap();
    assert_eq!(leaders.into_inner(), 1);
}

#[test]
fn a_launch_that_was_short_stays_on_the_calling_thread() {
    in_pool(4, || {
        let caller = thread::current().id();
        let check = |_| {
            assert_eq!(thread::current().id(), caller);
            Ok(())
        };
        run(2, &pace(Some(10.0)), &false.into(), &check).unwrap();
    });
}

#[test]
fn a_launch_that_turns_out_long_is_shared_and_remembered() {
    let others = Barrier::new(2);
    let blocks = |chunk: Range<u64>| {
        match chunk.start {
            0 => thread::sleep(Duration::from_millis(1)),
            _ => _ = others.wait(),
        }
        Ok(())
    };
    in_pool(2, || {
        let pace = pace(Some(10.0));
        run(3, &pace, &false.into(), &blocks).unwrap();
        assert!(!pace.is_short(3));
    });
}

#[test]
fn a_long_launch_is_forgotten_gradually() {
    let pace = Pace::default();
    pace.record(2, 1e7);
    pace.record(2, 100.0);
    assert!(!pace.is_short(2));
    (0..10).for_each(|_| pace.record(2, 100.0));
    assert!(pace.is_short(2) && !pace.is_short(1 << 20));
}

#[test]
fn a_fault_stops_spinning_blocks_and_starts_no_more() {
    let (stop, started) = (AtomicBool::new(false), AtomicU64::new(0));
    let blocks = |_| {
        if started.fetch_add(1, Relaxed) == 2 {
            return Err(fault());
        }
        while !stop.load(Relaxed) {
            thread::yield_now();
        }
        Ok(())
    };
    let outcome = in_pool(3, || run(1 << 40, &Pace::default(), &stop, &blocks));
    assert_eq!((outcome, started.into_inner()), (Err(fault()), 3));
}
