//! Places where a kernel could easily mean something else than its Rust does.

use asc_vf::prelude::*;

use crate::common::{On, assert_output};

#[derive(Clone, Copy, KernelType)]
#[repr(u8)]
enum Small {
    Low = 1,
    High = 200,
}

#[derive(Clone, Copy, KernelType)]
#[repr(u64)]
enum Big {
    One = 1,
    Top = 1 << 63,
}

same_as_rust! {
    fn a_copy_does_not_see_a_later_write(t) -> [u32; 2] {
        let (mut a, i) = ([3, 4], t as usize % 2);
        let keep = a[i];
        a[i] = 7;
        a[1 - i] = keep;
        a
    }

    fn a_large_copy_does_not_see_a_later_write(t) -> [u32; 3] {
        let mut a = [t; 100];
        let before = a;
        a[t as usize] = 77;
        let mut after = a;
        after[99] += 1;
        [before[t as usize], after[t as usize], a[99]]
    }

    fn loop_carried_variables(t) -> u32 {
        let (mut a, mut b) = (0, 1);
        for _ in 0..t {
            let old = a;
            a = b;
            b += old;
        }
        a
    }

    fn logic_short_circuits(t) -> [u8; 2] {
        let (v, t) = ([5, 3, 8, 9], t as usize);
        [(t == 0 || t > 3 || v[t - 1] < v[t]) as u8, (t < 4 && v[t] > 4) as u8]
    }

    fn literal_arms(t) -> [u32; 2] {
        [if t & 1 == 0 { 5 } else { 8 }, match t % 2 { 0 => 5, _ => 8 }]
    }

    fn a_constant_initialiser_does_not_freeze(t) -> u32 {
        let (mut s, mut trips) = (64 / 4, t);
        while s > 0 {
            s /= 2;
            trips += 1;
        }
        trips
    }

    #[allow(unused_assignments, clippy::assign_op_pattern)]
    fn evaluation_order(t) -> [u32; 2] {
        let (mut x, mut y) = (t, t);
        x += { x = 20; 3 };
        y = y + { y = 20; 3 };
        [x, y]
    }

    fn order_of_place_and_value(t) -> [u32; 3] {
        let (mut log, mut a, mut h) = (t, [0; 2], [f16::ZERO; 2]);
        a[{ log = log * 10 + 1; 0 }] += { log = log * 10 + 2; 5 };
        a[{ log = log * 10 + 3; 1 }] = { log = log * 10 + 4; 6 };
        h[{ log = log * 10 + 5; 1 }] += { log = log * 10 + 6; f16::ONE };
        [log, a[0] + a[1], h[1].to_f32() as u32]
    }

    fn a_literal_does_not_pass_through_f32(t) -> f64 {
        let c = 0.1;
        if t < 40 { c } else { 0.0 }
    }

    #[allow(clippy::unnecessary_cast)]
    fn casts(t) -> [u64; 8] {
        let x = [-3.0, f32::NAN, 1e20, 7.9][t as usize % 4];
        [
            x as u32 as u64,
            x as i8 as u64,
            (t * 30) as u8 as u64,
            0xFFFF_FFFF as u32 as u64,
            5_000_000_000 as u64,
            -128 as i8 as u64,
            !0 as u16 as u64,
            t as _,
        ]
    }

    #[allow(clippy::eq_op)]
    fn nan(t) -> [f32; 3] {
        let x = if t < 20 { f32::NAN } else { 1.0 };
        [f32::from(x != x), x.min(2.0), 2f32.min(x)]
    }

    fn an_index_defaults_to_usize(t) -> u64 {
        let (a, i) = ([t, 1], 1);
        let wide = !i;
        u64::from(a[i]) + (wide >> 40) as u64
    }

    fn an_index_may_read_its_own_array(t) -> [u32; 3] {
        let mut a = [t % 3, 1, 2];
        a[a[0] as usize] += 10;
        a[a.len() - 1] = a[0];
        a
    }

    fn shadowing_and_deferred_initialisation(t) -> u32 {
        let x = t;
        let (y, slice): (u32, &[u32]);
        let pair = [1, 2];
        if x > 3 {
            let x = x * 2;
            (y, slice) = (x, &pair[1..]);
        } else {
            y = 1;
            slice = &pair;
        }
        let x = x + y;
        x + slice[0]
    }

    fn destructuring_assignment(t) -> [u32; 4] {
        let (mut a, mut b, mut c) = (t, 1, [0; 2]);
        (a, b) = (b, a);
        [c[1], .., c[0]] = [a, 8, 9, b];
        (_, (a, _)) = (0, (a + 5, 0));
        [a, b, c[0], c[1]]
    }

    fn casts_of_enums_and_truth_values(t) -> [u64; 5] {
        let (small, big) = ([Small::Low, Small::High][t as usize % 2], [Big::One, Big::Top][t as usize % 2]);
        [small as u64, small as i8 as u64, big as i64 as u64 + (big as u8) as u64, (t > 3) as i8 as u64, (-((t & 1 == 1) as i16)) as u64]
    }

    #[allow(clippy::op_ref)]
    fn a_shift_takes_an_amount_of_any_type(t) -> [i64; 4] {
        let (mut x, n) = (-77i8, t % 8);
        x >>= u64::from(n);
        [x.into(), (1u8 << n as i64).into(), -5i64 << (t as u8), (&0x8000u16 >> &(n as i8)).into()]
    }

    fn operands_are_read_in_turn(t) -> [u32; 4] {
        let (mut x, mut a) = (t, [t; 70]);
        let parts = (x, { x += 1; x }, a, { a[0] += 5; a[0] });
        let sum = x.wrapping_add({ x *= 2; x });
        a[1] = { a[1] = 9; a[1] + 1 };
        (a[2], x) = (x, a[1]);
        [parts.0 * 100 + parts.1, parts.2[0] * 100 + parts.3, sum, a[2] * 100 + x]
    }

    #[allow(clippy::never_loop, clippy::diverging_sub_expression, unreachable_code)]
    fn a_jump_may_stand_in_any_operand(t) -> [u32; 3] {
        let mut a = [0; 3];
        'outer: for i in 0..4 {
            a[if i == t % 5 { continue } else { 0 }] += if i == t % 7 { break } else { i + 1 };
            for j in 0..if t == 3 { break } else { 2 } {
                a[1] += [j, if j + i == t % 6 { continue 'outer } else { 1 }][1];
            }
            while if a[2] > t { break 'outer } else { a[2] < 2 * i } {
                a[2] += 3;
            }
        }
        let _ = t > 30 && return [a[2], a[1], a[0]];
        a
    }

    fn items_in_the_body(t) -> u32 {
        const N: usize = 3;
        let a = [t; N];
        let inner = {
            const N: usize = 5;
            use std::f32::consts::PI;
            N as u32 + PI as u32
        };
        a[N - 1] + inner + size_of::<u16>() as u32 + const { 2 * 3 }
    }
}

#[callee]
fn count(calls: &mut u32, by: u32) -> u32 {
    *calls = *calls * 10 + by;
    1
}

#[callee]
fn update<T: Int>(a: &mut [T], calls: &mut u32) {
    a[count(calls, 1)] += count(calls, 2).cast::<T>();
}

#[test]
fn compound_assignment_runs_each_side_once() {
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let mut calls = 0;
        out[count(&mut calls, 1)] += count(&mut calls, 2);
        out[0] = calls;
        calls = 0;
        update(&mut out[2..], &mut calls);
        out[2] = calls;
    }
    // On a type parameter `+=` is a method call, which evaluates its place first.
    assert_output(&[21, 1, 12, 1], |out, engine| {
        kernel(out).on(engine).launch(1, 1)
    });
}
