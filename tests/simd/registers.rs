//! Patterns, the edges of reductions, and registers as values.

use asc_vf::prelude::*;

use crate::common::{ENGINES, On, assert_output};
use crate::model::*;

#[simd_callee]
fn show_patterns(out: &mut [u8], pattern: Pattern) {
    let masks = [
        asc_create_mask_b8(pattern),
        asc_create_mask_b16(pattern),
        asc_create_mask_b32(pattern),
    ];
    for at in 0..3 {
        asc_store(
            &mut out[at * 256..],
            asc_duplicate_scalar(1, masks[at]),
            Mask::ALL,
        );
    }
}

#[test]
fn a_pattern_is_the_first_so_many_lanes() {
    #[simd_vf]
    fn given(out: &mut [u8], pattern: Pattern) {
        show_patterns(out, pattern);
    }

    #[simd_vf]
    fn constant(out: &mut [u8]) {
        show_patterns(out, Pattern::All);
        show_patterns(&mut out[768..], Pattern::Quarter);
        show_patterns(&mut out[1536..], Pattern::None);
    }

    let first = |[a, b, c]: [usize; 3]| {
        [
            mask_where::<u8>(|i| i < a),
            mask_where::<u16>(|i| i < b),
            mask_where::<u32>(|i| i < c),
        ]
        .concat()
    };
    use Pattern::*;
    let shares = [
        (All, [256, 128, 64]),
        (Quarter, [64, 32, 16]),
        (None, [0; 3]),
        (Half, [128, 64, 32]),
    ];
    let counts = [Vl1, Vl2, Vl4, Vl8, Vl16, Vl32, Vl64, Vl128]
        .into_iter()
        .zip((0..).map(|n| [1 << n; 3]));
    for (pattern, counts) in shares.into_iter().chain(counts) {
        assert_output(&first(counts), |out, engine| {
            given(out, pattern).on(engine).launch()
        });
    }
    let expected: Vec<_> = shares[..3]
        .iter()
        .flat_map(|share| first(share.1))
        .collect();
    assert_output(&expected, |out, engine| constant(out).on(engine).launch());
}

#[test]
fn updating_a_mask_takes_its_lanes_from_the_count() {
    #[simd_vf]
    fn take(out: &mut [[u32; 4]], mut count: u32) {
        for at in 0..out.len() {
            let mask = match at {
                0 => asc_update_mask_b8(&mut count),
                1 => asc_update_mask_b32(&mut count),
                _ => asc_update_mask_b16(&mut count),
            };
            out[at] = [
                mask.count::<u8>(),
                mask.count::<f16>(),
                mask.count::<f32>(),
                count,
            ];
        }
    }

    let expected = [
        [256, 128, 64, 195],
        [64, 64, 64, 131],
        [128, 128, 64, 3],
        [3, 3, 2, 0],
        [0; 4],
    ];
    assert_output(&expected, |out, engine| take(out, 451).on(engine).launch());
}

#[simd_vf]
fn reduce<T: Lane + Float>(out: &mut [T], x: &[T], bits: &[u8]) {
    let (v, mask) = (asc_load(x), mask_of(bits));
    out[0] = asc_reduce_sum(v, mask).lane(0);
    out[1] = asc_reduce_min(v, mask).lane(0);
    out[2] = asc_reduce_max(v, mask).lane(0);
}

fn lanes_that_are_off_disturb_nothing<T: Sample + Float>() {
    let mask = mask_where::<T>(|lane| lane % 7 == 3);
    for active in [-0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(T::put) {
        for idle in [f64::NAN, f64::INFINITY, -3.0].map(T::put) {
            let x = register(|lane| {
                if is_on::<T>(&mask, lane) {
                    active
                } else {
                    idle
                }
            });
            for engine in ENGINES {
                let mut out = [T::ONE; 3];
                reduce(&mut out, &x, &mask).on(engine).launch().unwrap();
                assert_lanes(&out, &[active; 3], Nan::Any, format_args!("beside {idle}"));
            }
        }
    }
}

for_types!(reductions: lanes_that_are_off_disturb_nothing for f16 bf16 f32);

#[test]
fn registers_go_round_loops_in_arrays_and_structs() {
    #[derive(Clone, Copy, KernelType)]
    struct Running {
        sums: [Vector<i32>; 20],
        seen: Mask,
    }

    #[simd_callee]
    impl Running {
        fn add(&mut self, row: usize, v: Vector<i32>) {
            self.sums[row % 20] += v;
            self.seen |= asc_eq_scalar(v, 1000, Mask::ALL);
        }
    }

    #[simd_vf]
    fn sum_rows(out: &mut [i32], x: &[i32]) {
        let mut running = Running {
            sums: [Vector::zero(); 20],
            seen: !Mask::ALL,
        };
        for row in 0..x.len() / 64 {
            running.add(row, asc_load(&x[row * 64..]));
        }
        for at in 0..20 {
            asc_store(&mut out[at * 64..], running.sums[at], !running.seen);
        }
    }

    let x: Vec<i32> = (0..64 * 45).collect();
    let sum = |at: usize| {
        if at % 64 == 1000 % 64 {
            0
        } else {
            x[at..].iter().step_by(1280).sum()
        }
    };
    let expected: Vec<i32> = (0..1280).map(sum).collect();
    assert_output(&expected, |out, engine| {
        sum_rows(out, &x).on(engine).launch()
    });
}

#[test]
fn scalar_code_that_depends_on_a_register_runs_once() {
    #[simd_vf]
    fn halve(out: &mut [u32], start: u32) {
        let mut v = asc_arange(start);
        while v.lane(5) > 0 {
            out[0] += 1;
            out[1] += asc_gt_scalar(v, 0, Mask::ALL).count::<u32>();
            v >>= Vector::splat(1);
        }
    }

    // Lane 5 starts as 8. Each trip turns off the lanes below the next power of two.
    assert_output(&[4, 64 + 64 + 63 + 59], |out, engine| {
        halve(out, 3).on(engine).launch()
    });
}
