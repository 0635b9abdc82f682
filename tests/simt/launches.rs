//! Launches from many host threads at once.

use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use asc_runtime::{Settings, Source};
use asc_vf::prelude::*;
use rayon::prelude::*;

use crate::common::{On, assert_output};
use crate::on_four_workers;

/// Mixing up the shared memory or the arguments of two launches would change the sums.
#[simt_vf]
fn mirror_sums(sums: &mut [u32], seed: u32) {
    let (cells, t) = (shared::<[u32; 64]>(), thread_idx().x);
    cells[t] = seed + block_idx().x;
    asc_syncthreads();
    asc_atomic_add(&mut sums[block_idx().x % 4], cells[block_dim().x - 1 - t]);
}

fn launch_and_check(seed: u32, threads: u32) {
    let sum = |first| {
        (first..24)
            .step_by(4)
            .map(|block| (seed + block) * threads)
            .sum()
    };
    assert_output(&[0, 1, 2, 3].map(sum), |out, engine| {
        mirror_sums(out, seed).on(engine).launch(24, threads)
    });
}

/// Runs `work` on six threads that start together.
fn all_at_once(work: impl Fn(u32) + Sync) {
    let (start, work) = (&Barrier::new(6), &work);
    std::thread::scope(|scope| {
        for thread in 0..6 {
            scope.spawn(move || {
                start.wait();
                work(thread);
            });
        }
    });
}

#[test]
fn from_host_threads_at_once() {
    all_at_once(|thread| (0..5).for_each(|trip| launch_and_check(thread * 100 + trip, 64)));
}

#[test]
fn from_rayon_tasks() {
    // Two shapes, so that some tasks compile while others run.
    let task = |seed| launch_and_check(seed, 33 + seed % 2);
    on_four_workers(|| (0..32).into_par_iter().for_each(task));
}

#[test]
fn a_kernel_compiles_once_for_each_engine() {
    static LOWERED: AtomicU32 = AtomicU32::new(0);
    #[simt_vf]
    fn kernel(count: &mut [u32]) {
        asc_atomic_add(&mut count[0], 1);
    }
    for (checked, times) in [(true, 1), (false, 2)] {
        all_at_once(|thread| {
            let mut count = [0];
            let mut bound = kernel(&mut count);
            let source = Source {
                lower: |block, traps| {
                    LOWERED.fetch_add(1, Relaxed);
                    (kernel(&mut []).source().lower)(block, traps)
                },
                ..bound.source()
            };
            let (words, mut settings) = (bound.words(), Settings::default());
            settings.checked = checked;
            for blocks in [1, 2 + thread] {
                // SAFETY: this is the kernel's own IR, with its own arguments, which are still live.
                unsafe { asc_runtime::launch(&source, &words, blocks, 8, settings) }.unwrap();
            }
            assert_eq!(count, [8 * (3 + thread)]);
        });
        let is_all_checked = std::env::var("ASC_CHECK").is_ok_and(|value| value == "1");
        assert_eq!(
            LOWERED.load(Relaxed),
            if is_all_checked { 1 } else { times }
        );
    }
}
