//! Threads that cooperate: shared memory, barriers, atomics and tiles.

#[path = "../common/mod.rs"]
mod common;
mod lanes;

use rayon::ThreadPoolBuilder;

/// Runs `launch` with four workers, however many cores there are.
fn on_four_workers<T: Send>(launch: impl FnOnce() -> T + Send) -> T {
    let pool = ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(launch)
}
