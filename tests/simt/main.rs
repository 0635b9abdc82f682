//! Threads that cooperate: shared memory, barriers, atomics and tiles.

mod algorithms;
mod atomics;
mod barriers;
#[path = "../common/mod.rs"]
mod common;
mod folds;
mod grid;
mod indices;
mod lanes;
mod launches;
mod matrices;
mod pixels;
mod races;
mod shared_memory;
mod tiles;
mod warps;

use rayon::ThreadPoolBuilder;

/// `count` values that `make` draws from a generator with a fixed seed.
fn random<T>(count: usize, mut make: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| make(&mut rng)).collect()
}

/// Runs `launch` with four workers, however many cores there are.
fn on_four_workers<T: Send>(launch: impl FnOnce() -> T + Send) -> T {
    let pool = ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(launch)
}
