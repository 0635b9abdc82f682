//! `.check_blocks(..)`.

use std::ops::Range;

use asc_vf::ErrorKind::{NotANumber, OutOfBounds, Overflow, Race};
use asc_vf::prelude::*;

use crate::assert_report;

/// Counts each block's run. The block `bad` overflows, which only the checker minds.
#[simt_vf]
fn count(runs: &mut [u32], bad: u32) {
    let block = block_idx().y * grid_dim().x + block_idx().x;
    runs[block] += 1;
    _ = u32::MAX + (block == bad) as u32;
}

#[test]
fn every_block_runs_once_and_just_those_in_the_range_are_checked() {
    let backwards = Range { start: 9, end: 2 };
    for range in [
        0..12,
        0..1,
        3..7,
        11..12,
        5..5,
        8..u64::MAX,
        12..20,
        30..40,
        backwards,
    ] {
        for bad in 0..12 {
            let mut runs = [0; 12];
            let outcome = count(&mut runs, bad)
                .check_blocks(range.clone())
                .launch((4, 3), 1);
            if range.contains(&bad.into()) {
                assert_report(
                    outcome,
                    Overflow,
                    &[&format!("block ({}, {}, 0)", bad % 4, bad / 4)],
                );
            } else {
                assert_eq!((outcome, runs), (Ok(()), [1; 12]), "{range:?}");
            }
        }
    }
}

#[test]
fn a_fault_outside_the_range_is_still_reported() {
    let outcome = count(&mut [0; 11], 99)
        .checked()
        .check_blocks(0..2)
        .launch(12, 1);
    assert_report(outcome, OutOfBounds, &["block (11, 0, 0)"]);
}

#[simt_vf]
fn pair_up(out: &mut [f32]) {
    out[block_idx().x / 2] = (3.0 - block_idx().x as f32).sqrt();
}

#[test]
fn races_and_nans_are_found_among_the_checked_blocks() {
    let run = |range| {
        pair_up(&mut [0.0; 3])
            .check_blocks(range)
            .trap_nan()
            .launch(6, 1)
    };
    run(1..3).unwrap();
    assert_report(run(2..4), Race, &["block (3, 0, 0)", "in block (2, 0, 0)"]);
    assert_report(run(4..5), NotANumber, &["`sqrt` makes a NaN of -1.0"]);
}
