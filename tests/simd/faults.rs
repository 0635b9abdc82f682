//! Faults name their line and their lane.

use asc_vf::ErrorKind::{DivideByZero, Misaligned, OutOfBounds};
use asc_vf::prelude::*;

use crate::common::{On, assert_fault};

/// The line of the first case.
const FIRST: u32 = line!() + 7;

#[simd_vf]
fn attempt(case: u32, out: &mut [i16], x: &[i16], n: u32) {
    let (mut v, mask) = (asc_load(x), asc_update_mask_b16(&mut { n }));
    let indices = asc_arange(0u16);
    match case {
        0 => asc_store(out, v, mask),
        1 => asc_store_convert(reinterpret_mut::<u8>(out), asc_arange(0.0f32), Mask::ALL),
        2 => asc_store_1st(&mut out[n..], v),
        3 => v = asc_gather(x, indices, mask),
        4 => asc_scatter(out, v, indices, mask),
        5 => asc_loadalign(&mut v, &x[n..]),
        6 => asc_storealign(&mut out[n..], v, !Mask::ALL),
        7 => v = asc_load(&x[n..]),
        8 => out[0] = v.lane(n),
        9 => v = asc_div(v, v, mask),
        10 => v = asc_div(Vector::splat(i16::MIN), v, mask),
        _ => v %= v,
    }
    assert!(v.lane(0) != 77);
}

#[test]
fn a_fault_names_its_line_and_lane() {
    // Lane 30 is the only -1, and the lanes from 41 on are zero.
    let x: Vec<i16> = (0..41).map(|at| if at == 30 { -1 } else { 5 }).collect();
    let faults = [
        (
            32,
            OutOfBounds,
            "lane 31 is stored past the end of a slice of length 31",
        ),
        (
            0,
            OutOfBounds,
            "is stored past the end of a slice of length 62",
        ),
        (
            31,
            OutOfBounds,
            "lane 0 is stored past the end of a slice of length 0",
        ),
        (
            42,
            OutOfBounds,
            "lane 41 is gathered from index 41 of a slice of length 41",
        ),
        (
            32,
            OutOfBounds,
            "lane 31 is scattered to index 31 of a slice of length 31",
        ),
        (
            8,
            Misaligned,
            "lane 0 is 16 bytes from the start of its buffer",
        ),
        (
            17,
            Misaligned,
            "lane 0 is 34 bytes from the start of its buffer",
        ),
        (
            42,
            OutOfBounds,
            "range start index 42 out of range for slice of length 41",
        ),
        (
            128,
            OutOfBounds,
            "lane 128 is out of bounds: a `Vector<i16>` has 128 lanes",
        ),
        (42, DivideByZero, "divide by zero in lane 41: 0 / 0"),
        (
            31,
            DivideByZero,
            "divide with overflow in lane 30: -32768 / -1",
        ),
        (0, DivideByZero, "divide by zero in lane"),
    ];
    for (case, (n, kind, text)) in (0..).zip(faults) {
        let line = format!("faults.rs:{}", FIRST + case);
        assert_fault(kind, &[&line, text], |engine| {
            attempt(case, &mut [0; 31], &x, n).on(engine).launch()
        });
    }

    // One lane fewer, or an aligned start, is no fault.
    for (case, n) in [
        (0, 31),
        (2, 30),
        (3, 41),
        (4, 31),
        (5, 16),
        (6, 16),
        (7, 41),
        (8, 127),
        (9, 41),
        (10, 30),
    ] {
        for engine in crate::common::ENGINES {
            attempt(case, &mut [0; 31], &x, n)
                .on(engine)
                .launch()
                .unwrap();
        }
    }
}
