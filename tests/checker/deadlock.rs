//! Loops that never end, and long ones that do.

use asc_vf::ErrorKind::Deadlock;
use asc_vf::prelude::*;

use crate::{assert_report, at};

#[simt_vf]
fn wait_for(flag: &mut [u32], setter: usize) {
    if global_id() == 0 {
        while asc_atomic_load(&flag[0]) == 0 {} // wait
    }
    let is_setter = global_id() == setter; // after
    if is_setter {
        asc_atomic_store(&mut flag[0], 1);
    }
}

#[test]
fn waiting_for_a_thread_or_block_that_cannot_run() {
    let parts = [
        &format!("--> {}", at!("wait")),
        "spinning: thread (0, 0, 0)\n",
        &format!(
            "waiting to run {}: thread (1, 0, 0) and 6 more",
            at!("after")
        ),
    ];
    assert_report(
        wait_for(&mut [0], 5).checked().launch(1, 8),
        Deadlock,
        &parts,
    );
    let outcome = wait_for(&mut [0], 1).checked().launch(2, 1);
    assert_report(outcome, Deadlock, &["later blocks have not started"]);
}

#[simt_vf]
fn lock_then_work(lock: &mut [u32], sum: &mut [u32]) {
    while asc_atomic_cas(&mut lock[0], 0, 1) != 0 {} // lock
    sum[0] += 1; // work
    asc_atomic_store(&mut lock[0], 0);
}

#[test]
fn a_lock_whose_holder_waits_for_the_others() {
    let outcome = lock_then_work(&mut [0], &mut [0]).checked().launch(1, 3);
    let holder = format!("waiting to run {}: thread (0, 0, 0)", at!("work"));
    let parts = [&at!("lock"), "thread (1, 0, 0) and 1 more", &holder];
    assert_report(outcome, Deadlock, &parts);
}

#[rustfmt::skip]
#[simt_vf]
fn go_round(cells: &mut [u32], period: u32) {
    let mut phase = 0;
    while cells[0] == 0 { // outer
        phase = (phase + 1) % period;
        for _ in 0..3 {
            cells[1] = (cells[1] + 1) % 7;
        }
    }
}

#[test]
fn a_long_cycle_of_variables_and_memory_names_the_outer_loop() {
    for period in [1, 2, 100] {
        let outcome = go_round(&mut [0; 2], period).checked().launch(1, 1);
        assert_report(outcome, Deadlock, &[&format!("--> {}", at!("outer"))]);
    }
}

#[simt_vf]
fn count_in_memory(count: &mut [u32], zero: &mut [f32]) {
    while count[0] < 2000 {
        count[0] += 1;
        // This reuses every register that held the count.
        zero[0] = expm1f(expm1f(zero[0]));
    }
    for _ in 0..5000 {}
}

#[test]
fn progress_in_memory_or_a_counter_alone_is_no_deadlock() {
    let (mut count, mut zero) = ([0], [0.0]);
    let kernel = count_in_memory(&mut count, &mut zero);
    kernel.checked().launch(1, 1).unwrap();
    assert_eq!(count, [2000]);
}
