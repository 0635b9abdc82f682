//! Closures: what they capture, and where they can be called.
#![allow(clippy::all, reason = "the bodies are odd on purpose")]

use asc_vf::ErrorKind::{OutOfBounds, Unsupported};
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};

with_callees! {
    calls {}
    marked {
        pub fn twice<T, F: FnMut(T) -> T>(mut f: F, x: T) -> T {
            let once = f(x);
            f(once)
        }

        pub fn later(is_wanted: bool, f: impl FnOnce() -> u32) -> u32 {
            if is_wanted { f() } else { 0 }
        }

        pub fn each(count: u32, f: &mut impl FnMut(u32)) {
            for i in 0..count {
                f(i);
            }
        }
    }

    fn a_closure_borrows_what_it_changes(t) -> [u32; 3] {
        let (mut calls, mut cells) = (0, [0; 4]);
        let doubled = twice(|x| { calls += 1; x * 2 }, t);
        each(t % 5, &mut |i| cells[i as usize] += i + t);
        later(t % 2 == 0, || { calls += 10; calls });
        [doubled, calls, cells[1] + cells[3]]
    }

    fn move_copies_when_the_closure_is_made(t) -> [u32; 4] {
        let (mut x, mut table) = (t, [1, 2]);
        let read = move |i: usize| x + table[i];
        (x, table[1]) = (100, 200);
        let mut bump = move || { x += 1; table[0] += x; table[0] };
        [read(1), bump() + bump(), x, table[0]]
    }

    fn a_copy_of_a_closure_has_its_own_state(t) -> [u32; 4] {
        let mut total = t;
        let mut add = move |x: u32| { total += x; total };
        let by_copy = twice(add, 1);
        let by_reference = twice(&mut add, 1);
        let mut other = add;
        if t % 3 == 0 { other(50); }
        [by_copy, by_reference, add(0), other(0)]
    }

    fn a_captured_reference_can_move_on(t) -> [u32; 2] {
        let (a, b) = ([t], [7]);
        let mut cursor = &a[..];
        let first = || cursor[0];
        cursor = &b;
        [first(), cursor[0]]
    }

    fn closures_nest_and_return_early(t) -> [u32; 2] {
        let root = |x: u32| -> u32 {
            for r in 0.. {
                if r * r > x { return r - 1 }
            }
            0
        };
        let mut log = 0;
        let deep = twice(|x| twice(|y| { log = log * 3 + 1; root(y) + x }, x + t), t);
        [deep, log + (|(a, _): (u32, u8), b| a * b)((t, 0), 2)]
    }
}

#[test]
fn a_closure_may_call_what_its_function_may() {
    #[callee]
    fn apply(f: impl Fn(u32) -> u32, x: u32) -> u32 {
        f(x)
    }
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let mirrored = |x| {
            let stage = shared::<[u32; 4]>();
            stage[thread_idx().x] = x;
            asc_syncthreads();
            stage[3 - thread_idx().x] + this_warp().reduce_add(x)
        };
        out[global_id()] = apply(mirrored, thread_idx().x);
    }
    assert_output(&[9, 8, 7, 6], |out, engine| {
        kernel(out).on(engine).launch(1, 4)
    });
}

#[test]
fn a_fault_in_a_closure_names_its_line() {
    #[simt_vf]
    fn kernel(x: &[u32]) {
        let at = |i: usize| x[i];
        _ = (0..3).map(|i| at(i)).skip(5).count();
    }
    let line = format!("closures.rs:{}", line!() - 3);
    assert_fault(OutOfBounds, &[&line, "index is 2"], |engine| {
        kernel(&[1, 2]).on(engine).launch(1, 1)
    });
}

#[test]
fn an_iterator_is_not_chosen_at_run_time_or_used_in_part() {
    #[simt_vf]
    fn chosen(x: &[u32]) {
        for _ in if x[0] > 0 { x.iter() } else { x[1..].iter() } {}
    }
    #[simt_vf]
    fn in_part(x: &[u32]) {
        let mut all = x.iter();
        _ = all.any(|&x| x > 0) && all.any(|&x| x > 0);
    }
    assert_fault(Unsupported, &["chosen at run time"], |e| {
        chosen(&[1]).on(e).launch(1, 1)
    });
    assert_fault(Unsupported, &["partly used"], |e| {
        in_part(&[1]).on(e).launch(1, 1)
    });
}
