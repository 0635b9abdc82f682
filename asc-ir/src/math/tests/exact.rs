//! `fmod` and `round`, against Rust's own.

use fastrand::Rng;

use super::sample;
use crate::math::arith::Scalar;
use crate::math::host;

macro_rules! tests {
    ($float:ident, $fmod:ident, $round:ident) => {
        mod $float {
            use super::*;

            fn specials() -> Vec<$float> {
                let (least, whole) = ($float::MIN_POSITIVE, 1.0 / $float::EPSILON);
                [
                    0.0,
                    0.5,
                    1.0,
                    1.5,
                    2.5,
                    3.0,
                    least,
                    whole,
                    2.0 * whole,
                    $float::INFINITY,
                    $float::NAN,
                ]
                .into_iter()
                .flat_map(|x| [x.next_down(), x, x.next_up()])
                .flat_map(|x| [x, -x])
                .collect()
            }

            fn same(a: $float, b: $float) -> bool {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }

            #[test]
            fn fmod_is_the_remainder_operator() {
                let check = |x, y| assert!(same(host::$fmod(x, y), x % y), "{x:e} % {y:e}");
                for x in specials() {
                    specials().into_iter().for_each(|y| check(x, y));
                }
                let mut rng = Rng::with_seed(2);
                for _ in 0..50_000 {
                    let [x, y] =
                        [(); 2].map(|()| $float::from_word(sample(&mut rng, <$float>::TY)));
                    let multiple = y * rng.u32(..) as $float;
                    for x in [x, multiple, multiple.next_down()] {
                        check(x, y);
                    }
                }
            }

            #[test]
            fn round_takes_ties_away_from_zero() {
                let check = |x| assert!(same(host::$round(x), x.round()), "{x:e}");
                specials().into_iter().for_each(check);
                let mut rng = Rng::with_seed(3);
                for _ in 0..50_000 {
                    let tie = (rng.i64(..) >> rng.u32(..64)) as $float + 0.5;
                    [tie.next_down(), tie, tie.next_up()]
                        .into_iter()
                        .for_each(check);
                    check($float::from_word(sample(&mut rng, <$float>::TY)));
                }
            }
        }
    };
}

tests!(f32, fmodf, roundf);
tests!(f64, fmod, round);
