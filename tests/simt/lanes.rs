//! Faults that come from running threads as the lanes of a vector.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

use crate::common::{ENGINES, On, assert_fault, assert_output};
use crate::on_four_workers;

#[test]
fn an_inactive_lane_does_not_trap() {
    #[simt_vf]
    fn kernel(out: &mut [i32], d: &[i32]) {
        let t = thread_idx().x;
        out[t] = if d[t] != 0 { 60 / d[t] } else { 0 };
    }
    let d = [0, 1, 0, -2, 3, 0, 0, 60, 7];
    assert_output(&[0, 60, 0, -30, 20, 0, 0, 1, 8], |out, engine| {
        kernel(out, &d).on(engine).launch(1, 9)
    });
}

#[cfg(unix)]
#[test]
fn nothing_is_read_past_the_end() {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32]) {
        let t = thread_idx().x;
        if t < 5 {
            out[t] = x[t] + x[4].abs();
        }
    }
    // A multiple of every page size.
    const HALF: usize = 1 << 16;
    let mut pages = memmap2::MmapMut::map_anon(2 * HALF).unwrap();
    let (open, closed) = pages.split_at_mut(HALF);
    // SAFETY: the pages are this test's own, and it does not touch them again.
    let status = unsafe { libc::mprotect(closed.as_mut_ptr().cast(), HALF, libc::PROT_NONE) };
    assert_eq!(status, 0);
    let x: &mut [f32] = bytemuck::cast_slice_mut(&mut open[HALF - 20..]);
    x.copy_from_slice(&[1.0, 2.0, 3.0, 4.0, -5.0]);
    assert_output(&[6.0, 7.0, 8.0, 9.0, 0.0], |out, engine| {
        kernel(out, x).on(engine).launch(1, 64)
    });
}

#[test]
fn code_does_not_run_with_no_lane_on() {
    #[simt_vf]
    fn kernel(out: &mut [u32], limit: u32) {
        for _ in 0..limit {
            if thread_idx().x < limit {
                break;
            }
            out[0] = 1;
        }
    }
    assert_output(&[0], |out, engine| kernel(out, 40).on(engine).launch(1, 40));
}

#[test]
fn a_uniform_value_set_under_divergence_stays_with_its_thread() {
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let (t, mut found) = (thread_idx().x, 0);
        for k in 0..5 {
            if k == 2 && t == 5 {
                found = k;
            }
        }
        out[t] = found;
    }
    assert_output(&[0, 0, 0, 0, 0, 2, 0, 0], |out, engine| {
        kernel(out).on(engine).launch(1, 8)
    });
}

#[test]
fn conditional_barriers_in_loops() {
    #[simt_vf]
    fn kernel(out: &mut [u32], first: bool, second: bool) {
        for _ in 0..2 {
            for _ in 0..3 {
                if first {
                    asc_syncthreads();
                }
                if second {
                    asc_syncthreads();
                }
                asc_atomic_add(&mut out[thread_idx().x], 1);
            }
        }
    }
    for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
        assert_output(&[6; 40], |out, engine| {
            kernel(out, first, second).on(engine).launch(1, 40)
        });
    }
}

#[test]
fn a_barrier_in_a_loop_of_varying_length() {
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let t = thread_idx().x;
        for trip in 0..2 + t {
            if trip < 2 {
                asc_syncthreads();
            }
            out[t] += 1;
        }
    }
    assert_output(&Vec::from_iter(2..42), |out, engine| {
        kernel(out).on(engine).launch(1, 40)
    });
}

#[test]
fn a_return_ahead_of_a_barrier() {
    #[simt_vf]
    fn kernel(out: &mut [u32], n: u32) {
        let t = thread_idx().x;
        if t >= n {
            return;
        }
        asc_syncthreads();
        out[t] = t + 1;
    }
    for n in [0, 1, 33, 64] {
        let expected = Vec::from_iter((0..64).map(|t| if t < n { t + 1 } else { 0 }));
        assert_output(&expected, |out, engine| {
            kernel(out, n).on(engine).launch(1, 64)
        });
    }
}

#[test]
fn a_partial_last_warp() {
    #[simt_vf]
    fn kernel(out: &mut [[u32; 2]]) {
        out[thread_idx().x] = [asc_ballot(true), this_warp().reduce_add(1)];
    }
    let expected = [&[[u32::MAX, 32]; 32][..], &[[0xFF, 8]; 8]].concat();
    assert_output(&expected, |out, engine| {
        kernel(out).on(engine).launch(1, 40)
    });
}

#[test]
fn a_lane_can_be_past_the_width_of_its_block() {
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        out[lane_id()] = if lane_id() < 4 { 1 } else { 2 };
    }
    assert_output(&[1, 1, 1, 1, 2, 2, 2, 2], |out, engine| {
        kernel(out).on(engine).launch(1, (4, 2))
    });
    let parts = ["the len is 7 but the index is 7"];
    assert_fault(ErrorKind::OutOfBounds, &parts, |engine| {
        kernel(&mut [0; 8][..7]).on(engine).launch(1, (4, 2))
    });
}

#[test]
fn a_shuffle_stays_in_its_tile() {
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let tile = tiled_partition::<8>(this_thread_block());
        out[lane_id()] = tile.shfl_down(lane_id(), 4);
    }
    let expected = [4, 5, 6, 7, 4, 5, 6, 7, 12, 13, 14, 15, 12, 13, 14, 15];
    assert_output(&expected, |out, engine| {
        kernel(out).on(engine).launch(1, 16)
    });
}

#[test]
fn blocks_do_not_share_memory() {
    #[simt_vf]
    fn kernel(out: &mut [[u32; 2]]) {
        let (fixed, dynamic) = (shared::<[u32; 256]>(), dynamic_shared::<u32>());
        let (t, next) = (thread_idx().x, (thread_idx().x + 37) % 256);
        (fixed[t], dynamic[t]) = (block_idx().x, block_idx().x);
        asc_syncthreads();
        out[global_id()] = [fixed[next], dynamic[next]];
    }
    let expected = Vec::from_iter((0..200 * 256).map(|at| [at / 256; 2]));
    assert_output(&expected, |out, engine| {
        on_four_workers(|| kernel(out).shared_bytes(1024).on(engine).launch(200, 256))
    });
}

#[test]
fn saved_state_is_not_on_the_stack() {
    #[simt_vf]
    fn kernel(out: &mut [f32]) {
        let t = thread_idx().x;
        let mut kept = [t as f32; 1024];
        kept[t] = 0.5;
        asc_syncthreads();
        out[t] = kept[t] + kept[1023 - t];
    }
    let expected = Vec::from_iter((0..1024).map(|t| t as f32 + 0.5));
    let test = move || {
        assert_output(&expected, |out, engine| {
            kernel(out).on(engine).launch(1, 1024)
        })
    };
    let small_stack = std::thread::Builder::new().stack_size(128 << 10);
    small_stack.spawn(test).unwrap().join().unwrap();
}

#[test]
fn atomics_count_each_thread_and_end_on_a_nan() {
    #[simt_vf]
    fn kernel(old: &mut [u32], count: &mut [u32], single: &mut [f32], half: &mut [f16]) {
        old[thread_idx().x] = asc_atomic_add(&mut count[0], 1);
        asc_atomic_add(&mut single[0], 1.0);
        asc_atomic_add(&mut half[0], f16::ONE);
    }
    for engine in ENGINES {
        let (mut old, mut count, mut single, mut half) = ([0; 64], [0], [f32::NAN], [f16::NAN]);
        let bound = kernel(&mut old, &mut count, &mut single, &mut half);
        bound.on(engine).launch(1, 64).unwrap();
        old.sort();
        assert_eq!((old, count), (std::array::from_fn(|at| at as u32), [64]));
        assert!(single[0].is_nan() && half[0].is_nan());
    }
}
