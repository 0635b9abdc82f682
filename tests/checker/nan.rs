//! `.trap_nan()`.

use asc_vf::ErrorKind::{NotANumber, Race};
use asc_vf::prelude::*;

use crate::{assert_report, at};

const INF: f32 = f32::INFINITY;

#[simt_vf]
fn apply(out: &mut [f32], which: u32, a: f32, b: f32) {
    let (half_a, half_b) = (f16::from_f32(a), f16::from_f32(b));
    let mut sum = a;
    out[0] = match which {
        0 => a - b, // subtract
        1 => a * b,
        2 => a / b,
        3 => a % b,
        4 => a.sqrt(),
        5 => a.ln(),
        6 => a.powf(b),
        7 => a.mul_add(b, a),
        8 => a.sin_cos().1,
        9 => (a as f64 + b as f64) as f32,
        10 => logf(a),
        11 => acosf(a),
        12 => tanhf(a) + expm1f(b),
        13 => remquof(a, b).0,
        14 => (half_a + half_b).to_f32(),
        15 => hlog(half_a).to_f32(),
        16 => __hfma(half_a, half_b, half_a).to_f32(),
        17 => __hdivx2(f16x2::new(f16::ONE, half_a), f16x2::new(f16::ONE, half_b))
            .y
            .to_f32(),
        18 => fp8_e8m0::from_f32(a).to_f32(),
        19 => a.fract(),
        _ => {
            sum += b;
            sum
        }
    };
}

/// The unchecked launch is the oracle: the trap must fire exactly where that gives a new NaN.
#[test]
fn an_operation_is_reported_if_and_only_if_it_makes_a_nan() {
    let values = [0.0, -1.5, 2.0, INF, -INF];
    for which in 0..21 {
        let mut reports = 0;
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let (mut plain, mut trapped) = ([0.0], [0.0]);
            apply(&mut plain, which, a, b).launch(1, 1).unwrap();
            let outcome = apply(&mut trapped, which, a, b).trap_nan().launch(1, 1);
            let expected = if plain[0].is_nan() {
                Err(NotANumber)
            } else {
                Ok(plain)
            };
            assert_eq!(
                outcome.map(|()| trapped).map_err(|error| error.kind()),
                expected,
                "{which} of {a} and {b}"
            );
            reports += usize::from(plain[0].is_nan());
        }
        assert_eq!(reports == 0, which == 12, "{which}");
    }
}

#[test]
fn a_nan_that_was_given_is_passed_on() {
    for which in 0..21 {
        let kernel = apply(&mut [0.0], which, f32::NAN, 2.0)
            .trap_nan()
            .launch(1, 1);
        assert_eq!(kernel, Ok(()), "{which}");
    }
}

#[test]
fn the_report_has_the_line_and_the_operands() {
    let run = |which, a, b| apply(&mut [0.0], which, a, b).trap_nan().launch(1, 1);
    assert_report(
        run(0, INF, INF),
        NotANumber,
        &["`-` makes a NaN of inf and inf", &at!("subtract")],
    );
    assert_report(
        run(10, -2.5, 0.0),
        NotANumber,
        &["`logf` makes a NaN of -2.5"],
    );
    assert_report(
        run(6, -2.0, 0.5),
        NotANumber,
        &["`powf` makes a NaN of -2.0 and 0.5"],
    );
    apply(&mut [0.0], 0, INF, INF)
        .checked()
        .launch(1, 1)
        .unwrap();
    assert_report(
        apply(&mut [0.0], 0, 1.0, 1.0).trap_nan().launch(1, 2),
        Race,
        &[],
    );
}

#[simt_vf]
fn total(out: &mut [f32], x: &[f32], which: u32) {
    let (t, tile) = (thread_idx().x, tiled_partition::<4>(this_thread_block()));
    match which {
        0 => out[t] = tile.reduce_add(x[t]),
        1 => out[t] = tile.inclusive_scan_add(x[t]),
        _ => _ = asc_atomic_add(&mut out[t / 4], x[t]),
    }
}

#[test]
fn sums_across_threads_are_watched_too() {
    for (which, threads) in (0..3).flat_map(|which| [(which, 32), (which, 7)]) {
        let run = |first: usize, second: usize| {
            let mut x = [1.0; 32];
            (x[first], x[second]) = (INF, -INF);
            total(&mut [0.0; 32], &x, which)
                .trap_nan()
                .launch(1, threads)
        };
        assert_report(run(4, 6), NotANumber, &["a sum makes a NaN of"]);
        // These are in different tiles.
        run(3, 4).unwrap();
    }
}

#[simd_vf]
fn in_lanes(out: &mut [bf16], x: &[bf16], which: u32, mut lanes: u32) {
    let (v, mask) = (asc_load(x), asc_update_mask_b16(&mut lanes));
    let infinite = Vector::splat(bf16::INFINITY);
    let result = match which {
        0 => asc_sqrt(v, mask),
        1 => asc_add(v, infinite, mask),
        2 => asc_mula(infinite, v, Vector::splat(bf16::ONE), mask),
        _ => asc_reduce_sum(v, mask),
    };
    asc_store(out, result, Mask::ALL);
}

#[test]
fn only_lanes_that_are_on_count() {
    let mut x = [bf16::ONE; 128];
    (x[2], x[77]) = (bf16::INFINITY, bf16::NEG_INFINITY);
    for which in 0..4 {
        let run = |lanes| {
            in_lanes(&mut [bf16::ZERO; 128], &x, which, lanes)
                .trap_nan()
                .launch()
        };
        run(77).unwrap();
        let part = if which < 3 {
            "in lane 77"
        } else {
            "a sum makes a NaN of"
        };
        assert_report(run(78), NotANumber, &[part, "-inf"]);
    }
}
