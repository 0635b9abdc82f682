//! Launches with many threads.

use asc_vf::ErrorKind::Race;
use asc_vf::prelude::*;

use crate::assert_report;

const THREADS: usize = 1 << 16;

#[simt_vf]
fn tally(bins: &mut [u32], mark: &mut [u32], marks: bool) {
    let id = global_id();
    asc_atomic_add(&mut bins[id % bins.len()], 1);
    if marks && (id == 0 || id == THREADS - 1) {
        mark[0] = 1;
    }
}

#[test]
fn long_chains_of_atomics_neither_invent_nor_hide_a_race() {
    let mut bins = [0; 64];
    let kernel = tally(&mut bins, &mut [], false).checked();
    kernel.launch(THREADS / 256, 256).unwrap();
    assert_eq!(bins, [THREADS as u32 / 64; 64]);

    let (mut cell, mut mark) = ([0], [0]);
    let kernel = tally(&mut cell, &mut mark, true).checked();
    assert_report(kernel.launch(THREADS / 256, 256), Race, &["argument 2"]);
}
