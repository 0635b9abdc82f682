//! The measuring itself: it must find a wrong result, and its short cuts must miss nothing.

use accuracy::{Arguments, BATCH, Bound, Engine, Format, Judge, Oracle, Plan, Row, Rule};
use asc_vf::half::{bf16, f16};

use crate::{F16, F32, find};

const WRONG: f64 = f64::INFINITY;

fn rule(bound: Bound, flush: bool) -> Rule {
    Rule { bound, flush }
}

#[test]
fn errors_are_in_last_places_of_the_exact_result() {
    let [keep, flush] = [false, true].map(|flush| rule(Bound::OneUlp, flush));
    let (place, least) = (f32::EPSILON.widen(), f32::from_bits(1));
    let cases = [
        (flush, 1.0, 1.0 + place / 4.0, 0.25),
        (flush, 1.0, 1.0 - place / 4.0, 0.5),
        (keep, least, least.widen() * 1.75, 0.75),
        (keep, -0.0, least.widen() / 4.0, WRONG),
        (flush, least, least.widen(), WRONG),
        (flush, -0.0, -1e-39, 0.0),
        (flush, 0.0, -1e-39, WRONG),
        (flush, 0.0, f32::MIN_POSITIVE.widen(), WRONG),
        (flush, f32::INFINITY, 1e39, 0.0),
        (flush, f32::INFINITY, f32::MAX.widen(), WRONG),
        (flush, f32::NAN, 1.0, WRONG),
        (flush, 1.0, f64::NAN, WRONG),
    ];
    for (rule, result, exact, error) in cases {
        assert_eq!(rule.error(result, exact), error, "{result:e} for {exact:e}");
    }
}

#[test]
fn widening_and_rounding_agree_with_the_half_crate() {
    fn check<T: Format>(to_f32: fn(T) -> f32, from_f32: fn(f32) -> T) {
        let rule = rule(Bound::Rounded, false);
        for x in (0..1 << 16)
            .map(T::from_code)
            .filter(|&x| !to_f32(x).is_nan())
        {
            assert_eq!(x.widen().to_bits(), f64::from(to_f32(x)).to_bits());
        }
        let ties = (0..=u32::MAX).step_by(1 << 12).map(f32::from_bits);
        let near_ties = ties.flat_map(|x| [x.next_down(), x, x.next_up()]);
        for x in near_ties.filter(|x| !x.is_nan()) {
            assert_eq!(rule.ideal::<T>(x.into()), from_f32(x).widen(), "{x:e}");
        }
    }
    check(f16::to_f32, f16::from_f32);
    check(bf16::to_f32, bf16::from_f32);
}

/// Expects `screen` to find the worst error that judging each result finds, and any planted one.
fn assert_screens<T: Format>(row: &Row<T>, first: u32, screen: impl Fn(&mut Judge<T>, &[T])) {
    let (mut arguments, mut results) = (Arguments::zeros(BATCH), vec![T::ZERO; BATCH]);
    arguments.count_from(first, row.arity);
    row.run(Engine::Jit, &arguments, &mut results);
    let (mut quick, mut slow) = (Judge::new(row), Judge::new(row));
    screen(&mut quick, &results);
    (0..BATCH).for_each(|at| slow.one(arguments.at(at), results[at]));
    let [quick, slow] = [quick, slow].map(|judge| judge.worst.error.max(0.49));
    assert_eq!(quick, slow, "{} from {first:#x}", row.name);

    for at in [0, 5000, BATCH - 1] {
        let (mut spoiled, mut judge) = (results.clone(), Judge::new(row));
        spoiled[at] = match results[at].widen().is_nan() {
            true => T::ONE,
            false => T::from_code(results[at].code() ^ 2),
        };
        screen(&mut judge, &spoiled);
        assert!(judge.worst.is_broken(), "{} at {first:#x} + {at}", row.name);
    }
}

#[test]
fn screening_runs_of_inputs_misses_nothing() {
    let tiny = f32::MIN_POSITIVE;
    let places = [
        0.0,
        tiny,
        1.0,
        -std::f32::consts::FRAC_PI_2,
        -87.336,
        88.722,
        3e3,
        -5e3,
        1e30,
        f32::INFINITY,
    ];
    for name in [
        "expf", "f32::exp", "logf", "sinf", "cosf", "tanf", "tanpif", "asinf",
    ] {
        let row = find(&F32, name);
        let (Plan::Runs(period) | Plan::SubnormalRuns(period)) = row.plan else {
            panic!("{name} is not swept in runs");
        };
        let oracle = Oracle::new(row, period);
        for first in places.map(|x| x.to_bits() & !(BATCH as u32 - 1)) {
            assert_screens(row, first, |judge, results| {
                oracle.judge(judge, first, results)
            });
        }
    }
}

#[test]
fn screening_pairs_misses_nothing() {
    for name in ["__hadd", "__hmul", "__hdiv"] {
        for first in [0x0001_0000, 0x3555_4000, 0xfbff_c000] {
            let mut arguments = Arguments::zeros(BATCH);
            arguments.count_from(first, 2);
            assert_screens(find(&F16, name), first, |judge, results| {
                judge.all(&arguments, results)
            });
        }
    }
}
