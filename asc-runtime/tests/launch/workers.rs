use std::sync::Mutex;
use std::thread;

use rayon::prelude::*;

use crate::*;

/// A grid that is long enough to be shared out.
const GRID: (u32, u32) = (4, 2000);

#[test]
fn a_launch_ends_while_the_whole_pool_waits_for_it() {
    let launch_elsewhere = || thread::spawn(|| launch(&counter(), GRID, 2)).join();
    for outcome in rayon::broadcast(|_| launch_elsewhere()) {
        assert_eq!(outcome.unwrap(), Ok([4000; 4]));
    }
}

#[test]
fn rayon_tasks_may_hold_a_lock_around_their_launches() {
    let counts = Mutex::new([0; 4]);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build();
    pool.unwrap().install(|| {
        (0..32).into_par_iter().for_each(|_| {
            let mut counts = counts.lock().unwrap();
            launch_with(&counter(), &mut *counts, GRID, 2, Settings::default()).unwrap();
        });
    });
    assert_eq!(counts.into_inner().unwrap(), [32 * 4000; 4]);
}
