//! Index arithmetic that the JIT rewrites: divisions and small tables.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};

#[test]
fn small_values_divide_exactly_on_both_sides_of_each_multiple() {
    #[simt_vf]
    fn kernel(out: &mut [[u32; 3]], x: &[u32], divisor: u32) {
        let small = x[global_id()] & 0xf_ffff;
        out[global_id()] = [small / divisor, small % divisor, small / 255];
    }
    for divisor in [1, 3, 255, 1001, 65_537, (1 << 20) - 1, 1 << 21, u32::MAX] {
        let last = 0xf_ffff / divisor;
        let multiples = (0..32).flat_map(|step| [step, last.saturating_sub(step)]);
        let near = |k: u32| {
            [0, 1, 254, u32::MAX].map(|by| k.wrapping_mul(divisor).wrapping_add(by) & 0xf_ffff)
        };
        let x = Vec::from_iter(multiples.flat_map(near));
        let expected = Vec::from_iter(x.iter().map(|x| [x / divisor, x % divisor, x / 255]));
        assert_output(&expected, |out, engine| {
            kernel(out, &x, divisor).on(engine).launch(1, 256)
        });
    }
}

#[test]
fn a_signed_column_is_halved_towards_zero_in_rows_of_any_width() {
    #[simt_vf]
    fn kernel(out: &mut [i64], table: &[i64], w: i64, shift: i64) {
        let i = global_id() as i64;
        let x = i % w + shift;
        out[i] = table[x / 2 + 8] * 1000 + table[x % 4 + 3] + i / w;
    }
    let table = Vec::from_iter(0..200);
    for (w, shift) in [(64, 0), (80, 1), (75, 0), (80, -6), (33, -7), (3, 2)] {
        let value = |i: i64| ((i % w + shift) / 2 + 8) * 1000 + (i % w + shift) % 4 + 3 + i / w;
        assert_output(&Vec::from_iter((0..512).map(value)), |out, engine| {
            kernel(out, &table, w, shift).on(engine).launch(4, 128)
        });
    }
}

#[simt_vf]
fn look_up(out: &mut [u32], codes: &[u8], table: &[u32]) {
    out[global_id()] = table[codes[global_id()] & 15];
}

#[test]
fn a_table_may_be_shorter_than_its_index_could_reach() {
    for length in [1, 7, 8, 9, 15, 16, 40] {
        let table = Vec::from_iter((0..length).map(|at| at * at + 1));
        let codes = Vec::from_iter((0..128).map(|i| (i * 7 % length.min(16)) as u8));
        let expected = Vec::from_iter(codes.iter().map(|&code| table[usize::from(code)]));
        assert_output(&expected, |out, engine| {
            look_up(out, &codes, &table).on(engine).launch(1, 128)
        });
    }
}

#[test]
fn an_index_past_a_short_table_is_a_fault() {
    let mut codes = [3; 128];
    codes[77] = 9;
    assert_fault(ErrorKind::OutOfBounds, &["9"], |engine| {
        look_up(&mut [0; 128], &codes, &[0; 9])
            .on(engine)
            .launch(1, 128)
    });
}
