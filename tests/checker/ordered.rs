//! Correct kernels, on which the checker must stay quiet.

use asc_vf::prelude::*;

use crate::common::{On, assert_output};

const SLOTS: u32 = 5;

#[simt_callee]
fn add_under_lock(lock: &mut u32, sum: &mut u32, amount: u32) {
    loop {
        if asc_atomic_cas(lock, 0, 1) == 0 {
            *sum += amount;
            asc_atomic_store(lock, 0);
            break;
        }
    }
}

/// Sums the thread numbers by slot, first in the block and then in the grid.
#[simt_vf]
fn locked_tables(table: &mut [u32], locks: &mut [u32]) {
    let (t, id) = (thread_idx().x, global_id() as u32);
    let (sums, guards) = (shared::<[u32; 5]>(), shared::<[u32; 5]>());
    if t < SLOTS {
        sums[t] = 0;
        asc_atomic_store(&mut guards[t], 0);
    }
    asc_syncthreads();
    add_under_lock(&mut guards[id % SLOTS], &mut sums[id % SLOTS], id);
    asc_syncthreads();
    if t < SLOTS {
        add_under_lock(&mut locks[0], &mut table[t], sums[t]);
    }
}

#[test]
fn tables_under_locks() {
    let sum = |slot| (slot..7 * 70).step_by(SLOTS as usize).sum();
    let expected: Vec<u32> = (0..SLOTS).map(sum).collect();
    assert_output(&expected, |table, engine| {
        locked_tables(table, &mut [0]).on(engine).launch(7, 70)
    });
}

/// The last block to finish sums what the others wrote, and resets the counter.
#[simt_vf]
fn last_block(total: &mut [u32], parts: &mut [u32], done: &mut [u32], writers: u32) {
    let (t, is_last) = (thread_idx().x, shared::<u32>());
    if t < writers {
        parts[block_idx().x * writers + t] = block_idx().x + t;
    }
    asc_threadfence();
    if writers > 1 {
        asc_syncthreads();
    }
    if t == 0 {
        *is_last = (asc_atomic_add(&mut done[0], 1) == grid_dim().x - 1) as u32;
    }
    asc_syncthreads();
    if *is_last == 1 {
        for at in (t..grid_dim().x * writers).step_by(block_dim().x as usize) {
            asc_atomic_add(&mut total[0], parts[at]);
            parts[at] = 0;
        }
        if t == 1 {
            done[0] = 0;
        }
    }
}

#[test]
fn the_last_block_reads_everything() {
    for writers in [1, 40] {
        let expected = (0..50).flat_map(|b| b..b + writers).sum();
        assert_output(&[expected], |total, engine| {
            let (mut parts, mut done) = ([0; 2000], [0]);
            let kernel = last_block(total, &mut parts, &mut done, writers);
            kernel.on(engine).launch(50, 40)
        });
    }
}

/// Blocks take tickets. Each waits for the one before, and then reads what the first one wrote.
#[simt_vf]
fn relay(out: &mut [u32], flags: &mut [u32], tickets: &mut [u32]) {
    let warp = this_warp();
    let mut ticket = 0;
    if warp.thread_rank() == 0 {
        ticket = asc_atomic_add(&mut tickets[0], 1);
        while ticket > 0 && asc_atomic_load(&flags[ticket - 1]) == 0 {}
    }
    ticket = warp.shfl(ticket, 0);
    warp.sync();
    if warp.thread_rank() == 7 {
        out[ticket] = if ticket == 0 { 100 } else { out[0] + ticket };
    }
    warp.sync();
    if warp.thread_rank() == 3 {
        asc_atomic_store(&mut flags[ticket], 1);
    }
}

#[test]
fn flags_and_tile_syncs_pass_order_on() {
    let expected: Vec<u32> = (100..120).collect();
    assert_output(&expected, |out, engine| {
        relay(out, &mut [0; 20], &mut [0]).on(engine).launch(20, 32)
    });
}

#[simt_vf]
fn warp_sums(out: &mut [u32]) {
    let (t, stage, warp) = (thread_idx().x, shared::<[u32; 64]>(), this_warp());
    stage[t] = t;
    let mut distance = 16;
    while distance > 0 {
        warp.sync();
        if lane_id() < distance {
            stage[t] += stage[t + distance];
        }
        distance /= 2;
    }
    warp.sync();
    out[t] = stage[t - lane_id()];
}

#[test]
fn warp_synchronous_code() {
    let expected = [[(0..32).sum::<u32>(); 32], [(32..64).sum(); 32]].concat();
    assert_output(&expected, |out, engine| {
        warp_sums(out).on(engine).launch(1, 64)
    });
}

#[simt_vf]
fn write_and_leave(out: &mut [u32], count: &mut [u32]) {
    let (t, stage) = (thread_idx().x, shared::<[u32; 8]>());
    stage[t] = t;
    // A plain read may meet an atomic write.
    asc_atomic_max(&mut count[0], 0);
    let zero = count[0];
    if t >= 4 {
        return;
    }
    asc_syncthreads();
    out[t] = stage[t + 4] + zero;
}

#[test]
fn a_barrier_orders_threads_that_have_returned() {
    assert_output(&[4, 5, 6, 7], |out, engine| {
        write_and_leave(out, &mut [0]).on(engine).launch(1, 8)
    });
}

#[simt_vf]
fn add_rank(cells: &mut [u32]) {
    cells[63 - thread_idx().x] += thread_idx().x;
}

#[simd_vf]
fn copy_register(to: &mut [u32], from: &[u32]) {
    let mut register = Vector::<u32>::zero();
    asc_loadalign(&mut register, from);
    asc_storealign(to, register, Mask::ALL);
}

#[global_vector]
fn stages(out: &mut [u32]) {
    let (stage, start) = (shared::<[u32; 64]>(), 64 * block_idx().x);
    stage.fill(1);
    asc_vf_call!(add_rank, dim3(64), stage);
    asc_vf_call!(copy_register, &mut out[start..], stage);
    asc_vf_call!(add_rank, dim3(64), &mut out[start..]);
    out[start + 5] = 0;
}

#[test]
fn regions_and_scalar_code_follow_one_another() {
    let value = |at: u32| if at == 5 { 0 } else { 1 + 2 * (63 - at) };
    let expected: Vec<u32> = (0..128).map(|at| value(at % 64)).collect();
    assert_output(&expected, |out, engine| stages(out).on(engine).launch(2));
}
