//! Small integers at the ends of their ranges, and results that are stored on several paths.

use asc_vf::prelude::*;

use crate::common::{On, assert_output};
use crate::random;

/// Checks an expression of `a` and `b` against plain Rust, on every pair of bytes.
macro_rules! on_all_pairs {
    ($input:ty => $output:ty, |$a:ident, $b:ident| $body:expr) => {{
        #[simt_vf]
        fn kernel(out: &mut [$output], x: &[$input], y: &[$input]) {
            let ($a, $b) = (x[global_id()], y[global_id()]);
            out[global_id()] = $body;
        }
        let [x, y] =
            [0, 8].map(|shift| Vec::from_iter((0..1u32 << 16).map(|i| (i >> shift) as $input)));
        let expected = Vec::from_iter(x.iter().zip(&y).map(|(&$a, &$b)| $body));
        assert_output(&expected, |out, engine| {
            kernel(out, &x, &y).on(engine).launch(256, 256)
        });
    }};
}

#[test]
fn arithmetic_on_bytes_is_exact_up_to_16_bits_and_past_them() {
    on_all_pairs!(u8 => u8, |a, b| ((a as u32 * b as u32 + 510) >> 8) as u8);
    on_all_pairs!(u8 => u16, |a, b| ((a as u32 * b as u32 + 511) >> 1) as u16);
    on_all_pairs!(u8 => u8, |a, b| ((128 * (a as i32 - b as i32) - 128) >> 7).clamp(0, 255) as u8);
    on_all_pairs!(u8 => i16, |a, b| ((129 * (a as i32 - b as i32)) >> 2).abs() as i16);
    on_all_pairs!(u8 => u8, |a, b| (a as u32 * 200 > b as u32 * 250) as u8 + (a.abs_diff(b) >> 1));
    on_all_pairs!(i8 => i8, |a, b| a.wrapping_mul(b).wrapping_abs().max(b.wrapping_neg()) >> 1);
    on_all_pairs!(i8 => i32, |a, b| (a as i32 * b as i32 * 2 + a as i32).min(b as i32 * 100));
}

#[test]
fn the_last_store_of_each_thread_stays_and_the_others_leave_no_mark() {
    #[simt_vf]
    fn kernel(out: &mut [u8], x: &[u8]) {
        let i = global_id();
        if x[i] < 40 {
            out[i] = 1;
            return;
        }
        if x[i] > 200 {
            out[i] = 2;
        } else if x[i] % 2 == 0 {
            return;
        }
        for step in 0..x[i] % 4 {
            if step == 2 {
                out[i] = x[i];
                break;
            }
        }
    }
    let x = random(1000, |rng| rng.u8(..));
    let expected = x.iter().map(|&x| match x {
        ..40 => 1,
        _ if x % 4 == 3 => x,
        201.. => 2,
        _ => 77,
    });
    assert_output(&Vec::from_iter(expected), |out, engine| {
        out.fill(77);
        kernel(out, &x).on(engine).launch(10, 100)
    });
}

#[test]
fn a_load_sees_a_store_through_another_index() {
    #[simt_vf]
    fn kernel(out: &mut [u32], places: &[u32]) {
        let (first, other) = (
            2 * global_id(),
            2 * global_id() + places[global_id()] as usize,
        );
        out[first] = 5;
        out[other] = 7;
        out[first + 1] += 10 * out[first];
    }
    let places = random(256, |rng| rng.u32(..2));
    let expected = places
        .iter()
        .flat_map(|&place| if place == 0 { [7, 70] } else { [5, 57] });
    assert_output(&Vec::from_iter(expected), |out, engine| {
        kernel(out, &places).on(engine).launch(4, 64)
    });
}
