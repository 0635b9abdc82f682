//! Address registers.

use asc_vf::ErrorKind::{OutOfBounds, Unsupported};
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};

/// Each element is its own index, so a load shows where it started.
fn ramp() -> Vec<u32> {
    (0..4000).collect()
}

#[test]
fn strides_pair_with_the_innermost_loops() {
    #[simd_vf]
    fn visit(mut out: &mut [u32], x: &[u32], strides: [u32; 4], first: i32) {
        for _ in 0..2 {
            for _ in first..3 {
                for j in (1..=7u8).rev().step_by(3) {
                    // In some trips the innermost loop has none.
                    for _ in (2..j as usize).step_by(first as usize + 1) {
                        let four = asc_create_addr_reg_b32(strides);
                        let three = asc_create_addr_reg_b32([strides[0] + 1, 10, 1]);
                        let varying = asc_create_addr_reg_b32([j as u32, out.len() as u32]);
                        let one = asc_create_addr_reg_b32(7);
                        out[0] = asc_load(&x[four..]).lane(0);
                        out[1] = asc_load(&x[three..]).lane(0);
                        out[2] = asc_load(&x[varying..]).lane(0);
                        out[3] = asc_load(&x[one..100]).lane(0);
                        out = &mut out[4..];
                    }
                }
            }
        }
    }

    let mut expected = Vec::new();
    for (h, i) in [(0, 1), (0, 2), (1, 1), (1, 2)] {
        for (j, k) in [(7, 2), (7, 4), (7, 6), (4, 2)] {
            let left = 64 - expected.len() as u32;
            let four = h * 1000 + i * 200 + j * 30 + k * 4;
            expected.extend([four, i * 1001 + j * 10 + k, j * j + k * left, k * 7]);
        }
    }
    assert_output(&expected, |out, engine| {
        visit(out, &ramp(), [1000, 200, 30, 4], 1)
            .on(engine)
            .launch()
    });
}

#[test]
fn a_trip_that_ends_early_still_counts() {
    #[simd_vf]
    fn odd_rows(out: &mut [u32], x: &[u32], stride: u32) {
        for row in 0..2 * out.len() {
            let 1 = row % 2 else { continue };
            out[row / 2] = asc_load(&x[asc_create_addr_reg_b32(stride)..]).lane(0);
        }
    }

    assert_output(&[9, 27, 45], |out, engine| {
        odd_rows(out, &ramp(), 9).on(engine).launch()
    });
}

#[test]
#[allow(deprecated, reason = "the aliases are under test")]
fn the_older_names_do_the_same() {
    #[simd_vf]
    fn firsts(out: &mut [[u32; 4]], bytes: &[i8], halves: &[u16], words: &[u32]) {
        for row in 0..out.len() {
            let (a, b) = (asc_create_iter_reg_b8(3), asc_create_iter_reg_b16([5]));
            let (c, d) = (asc_create_iter_reg_b32(7), asc_create_addr_reg_b8(2));
            out[row] = [
                asc_load(&bytes[a..]).lane(0) as u32,
                asc_load(&halves[b..]).lane(0) as u32,
                asc_load(&words[c..]).lane(0),
                asc_load(&bytes[d..]).lane(0) as u32,
            ];
        }
    }

    let (bytes, halves) = (Vec::from_iter(0..99), Vec::from_iter(0..99));
    assert_output(&[[0; 4], [3, 5, 7, 2], [6, 10, 14, 4]], |out, engine| {
        firsts(out, &bytes, &halves, &ramp()).on(engine).launch()
    });
}

#[simd_vf]
fn copy_rows<T: Lane>(out: &mut [T], x: &[T], first: u32, stride: u32) {
    for _ in first..first + 2 {
        let a = asc_create_addr_reg_b32(stride);
        asc_store_1st(out, asc_load(&x[a..]));
    }
}

#[test]
fn an_offset_does_not_wrap_at_32_bits() {
    assert_fault(OutOfBounds, &["range start index 4294967296"], |engine| {
        copy_rows(&mut [0], &ramp(), 1 << 16, 1 << 16)
            .on(engine)
            .launch()
    });
}

#[test]
fn the_width_of_a_generic_slice_is_checked_at_launch() {
    assert_fault(
        Unsupported,
        &["`_b32` address register", "`u8`"],
        |engine| copy_rows(&mut [0u8], &[0; 9], 0, 1).on(engine).launch(),
    );
}

#[test]
fn a_branch_in_a_callee_is_refused_at_launch() {
    #[callee]
    fn sign(x: u32) -> u32 {
        if x > 0 { 1 } else { 0 }
    }
    let line = format!("address.rs:{}", line!() - 2);

    #[simd_vf]
    fn branches(out: &mut [u32]) {
        for row in 0..2 {
            let v = Vector::splat(sign(row));
            for _ in 0..2 {
                let a = asc_create_addr_reg_b32([2, 1]);
                asc_store_1st(&mut out[a..], v);
            }
        }
    }

    #[simd_vf]
    fn branches_outside(out: &mut [u32]) {
        for row in 0..2 {
            let v = Vector::splat(sign(row));
            for _ in 0..2 {
                let a = asc_create_addr_reg_b32(1);
                asc_store_1st(&mut out[2 * row..][a..], v);
            }
        }
    }

    assert_fault(Unsupported, &[&line, "`if` or `match`"], |engine| {
        branches(&mut [0; 4]).on(engine).launch()
    });
    assert_output(&[0, 0, 1, 1], |out, engine| {
        branches_outside(out).on(engine).launch()
    });
}

#[path = "../common/address_cases.rs"]
mod cases;

/// Under another name, the macros do not see the function, and lowering alone decides.
#[test]
fn each_breach_of_the_rules_is_refused_at_launch() {
    use asc_create_addr_reg_b32 as create;

    macro_rules! refused {
        ($out:ident $bytes:ident; $($reason:literal $body:block)*) => {$({
            #[simd_vf]
            fn kernel($out: &mut [u32], #[allow(unused_variables)] $bytes: &[u8]) $body

            assert_fault(Unsupported, &[$reason], |e| kernel(&mut [0; 4], &[]).on(e).launch());
        })*};
    }
    cases::address_cases!(refused);
}
