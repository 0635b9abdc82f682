//! `Overflow` against the standard library's `checked_*`, which fail where a debug build panics.

use asc_vf::ErrorKind::Overflow;
use asc_vf::prelude::*;

use crate::assert_report;

/// A test that each `kernel expression => checked expression` agree, on pairs of edge values.
macro_rules! agree {
    ($test:ident, $ty:ty, |$a:ident, $b:ident| $($case:literal: $code:expr => $checked:expr,)*) => {
        #[test]
        fn $test() {
            #[simt_vf]
            fn compute(out: &mut [$ty], case: u32, $a: $ty, $b: $ty) {
                out[0] = match case {
                    $($case => $code,)*
                    _ => unreachable!(),
                };
            }
            let (bits, least, most) = (<$ty>::BITS as $ty, <$ty>::MIN, <$ty>::MAX);
            let edges = [least, !1, !0, 0, 1, 2, 3, bits - 1, bits, most / 2 + 1, most];
            for ($a, $b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {$(
                let mut out = [0];
                let outcome = compute(&mut out, $case, $a, $b).checked().launch(1, 1);
                let found = outcome.map(|()| out[0]).map_err(|error| error.kind());
                let expected: Option<$ty> = $checked;
                assert_eq!(found, expected.ok_or(Overflow), "case {} of {} and {}", $case, $a, $b);
            )*}
        }
    };
}

macro_rules! signed {
    ($($test:ident $ty:ty)*) => {$(agree! { $test, $ty, |a, b|
        0: a + b => a.checked_add(b),
        1: a - b => a.checked_sub(b),
        2: a * b => a.checked_mul(b),
        3: a << b => u32::try_from(b).ok().and_then(|b| a.checked_shl(b)),
        4: a >> b => u32::try_from(b).ok().and_then(|b| a.checked_shr(b)),
        5: a.pow(b as u32) => a.checked_pow(b as u32),
        6: -a => a.checked_neg(),
        7: a.abs() => a.checked_abs(),
        8: { let mut x = a; x *= b; x -= 1; x } => a.checked_mul(b).and_then(|x| x.checked_sub(1)),
        9: a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b).wrapping_neg().wrapping_abs()
            => Some(a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b).wrapping_neg().wrapping_abs()),
        10: a.wrapping_shl(b as u32) ^ a.wrapping_pow(b as u32) ^ a.saturating_mul(b)
            => Some(a.wrapping_shl(b as u32) ^ a.wrapping_pow(b as u32) ^ a.saturating_mul(b)),
    })*};
}

macro_rules! unsigned {
    ($($test:ident $ty:ty)*) => {$(agree! { $test, $ty, |a, b|
        0: a + b => a.checked_add(b),
        1: a - b => a.checked_sub(b),
        2: a * b => a.checked_mul(b),
        3: a << b => a.checked_shl(b.min(99) as u32),
        4: a.pow(b as u32) => a.checked_pow(b as u32),
        5: a.next_power_of_two() => a.checked_next_power_of_two(),
        6: a.next_multiple_of(b | 1) => a.checked_next_multiple_of(b | 1),
        7: a.div_ceil(b | 1) ^ a.abs_diff(b) => Some(a.div_ceil(b | 1) ^ a.abs_diff(b)),
        8: { let mut x = 0; for i in a.saturating_sub(2)..=a { x = i; } x } => Some(a),
    })*};
}

signed!(on_i8 i8 on_i64 i64);
unsigned!(on_u16 u16 on_u64 u64);

#[simt_vf]
fn before<T: Int>(out: &mut [T], skips_first: bool) {
    let t = thread_idx().x;
    if t > 0 || !skips_first {
        out[t] = t.cast::<T>() - T::ONE;
    }
}

#[test]
fn only_active_threads_overflow() {
    before(&mut [0_u32; 4], true)
        .checked()
        .launch(1, 4)
        .unwrap();
    let outcome = before(&mut [0_u32; 4], false).checked().launch(1, 4);
    assert_report(outcome, Overflow, &["0 - 1 in u32", "thread (0, 0, 0)"]);
}
