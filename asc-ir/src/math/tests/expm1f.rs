use fastrand::Rng;

use super::sample;
use crate::Ty;
use crate::math::host::expm1f;

fn assert_within_one_ulp(x: f32) {
    let (result, exact) = (expm1f(x), f64::from(x).exp_m1());
    if (exact as f32).is_infinite() {
        return assert_eq!(result, f32::INFINITY, "expm1f({x:e})");
    }
    let ulp = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()) * f64::from(f32::EPSILON);
    let error = (f64::from(result) - exact).abs() / ulp;
    assert!(error < 1.0, "expm1f({x:e}) is {error} ULP out");
}

#[test]
fn samples_are_within_one_ulp() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200_000 {
        assert_within_one_ulp(rng.f32() * 110.0 - 20.0);
        assert_within_one_ulp(rng.f32() * 2.5 - 1.2);
        let any = f32::from_bits(sample(&mut rng, Ty::F32) as u32);
        if any.is_normal() {
            assert_within_one_ulp(any);
        }
    }
}

#[test]
fn the_ends_of_each_reduced_interval_are_within_one_ulp() {
    for n in -30..=128 {
        let step = 1.5f64.ln() + f64::from(n) * 2f64.ln();
        let middle = (step as f32).to_bits();
        (middle - 3000..middle + 3000).for_each(|bits| assert_within_one_ulp(f32::from_bits(bits)));
    }
}

#[test]
fn published_values() {
    for (x, expected) in [
        (0.25, 0.284025417),
        (0.75, 1.117000017),
        (1.25, 2.490342957),
        (1.75, 4.754602676),
    ] {
        let error = f64::from(expm1f(x)) / expected - 1.0;
        assert!(error.abs() < f32::EPSILON.into(), "expm1f({x})");
    }
}

#[test]
fn special_values() {
    let (least, subnormal) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE.next_down());
    for (x, expected) in [
        (0.0, 0.0),
        (-0.0, -0.0),
        (subnormal, 0.0),
        (-subnormal, -0.0),
        (-f32::from_bits(1), -0.0),
        (least, least),
        (-least.next_up(), -least.next_up()),
        (-18.0, -1.0),
        (f32::MIN, -1.0),
        (f32::NEG_INFINITY, -1.0),
        (88.72284, f32::INFINITY),
        (f32::MAX, f32::INFINITY),
        (f32::INFINITY, f32::INFINITY),
    ] {
        assert_eq!(expm1f(x).to_bits(), expected.to_bits(), "expm1f({x:e})");
    }
    assert_within_one_ulp(88.72284_f32.next_down());
    assert!(expm1f(f32::NAN).is_nan() && expm1f(-f32::NAN).is_nan());
}
