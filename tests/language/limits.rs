//! The limits on local arrays and on inlining.

use asc_vf::ErrorKind::InvalidLaunch;
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};

#[test]
fn local_arrays_may_take_32_kib() {
    #[simt_vf]
    fn kernel<const N: usize>(out: &mut [u32]) {
        let (mut a, mut b) = ([1; 4096], [2; N]);
        a[global_id()] += 1;
        b[global_id()] += 1;
        out[global_id()] = a[0] + b[N - 1];
    }
    assert_output(&[4, 3], |out, engine| {
        kernel::<4096>(out).on(engine).launch(1, 2)
    });
    assert_fault(InvalidLaunch, &["32 KiB", "[u32; 4097]"], |engine| {
        kernel::<4097>(&mut []).on(engine).launch(1, 1)
    });
    assert_fault(InvalidLaunch, &["KiB a thread"], |engine| {
        kernel::<{ 1 << 40 }>(&mut []).on(engine).launch(1, 1)
    });
}

#[test]
fn a_callees_arrays_count_only_during_its_call() {
    #[callee]
    fn spread(x: u32) -> u32 {
        let mut a = [1; 5000];
        a[x] += x;
        a[x] + a[0]
    }
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        out[0] = spread(spread(1));
    }
    #[callee]
    fn thrice(x: u32) -> u32 {
        spread(spread(spread(x)))
    }
    #[simt_vf]
    fn too_many_calls(out: &mut [u32]) {
        out[0] = thrice(thrice(thrice(thrice(thrice(thrice(thrice(thrice(
            thrice(1),
        ))))))));
    }
    assert_output(&[5], |out, engine| kernel(out).on(engine).launch(1, 1));
    assert_fault(InvalidLaunch, &["512 KiB", "[u32; 5000]"], |engine| {
        too_many_calls(&mut [0]).on(engine).launch(1, 1)
    });
}

/// Defines each function to call the next one in the way given, and the last to add one.
macro_rules! chain {
    ($step:ident: $name:ident $next:ident $($rest:ident)*) => {
        $step!($name, $next);
        chain!($step: $next $($rest)*);
    };
    ($step:ident: $name:ident) => {
        #[callee]
        fn $name(x: u32) -> u32 {
            x + 1
        }
    };
}

#[test]
fn inlining_stops_at_a_million_instructions() {
    macro_rules! four_times {
        ($name:ident, $next:ident) => {
            #[callee]
            fn $name(x: u32) -> u32 {
                $next($next($next($next(x))))
            }
        };
    }
    chain!(four_times: a b c d e f g h i j k l m n o p q r s t);
    #[simt_vf]
    fn small(out: &mut [u32]) {
        out[0] = p(out[0]);
    }
    #[simt_vf]
    fn huge(out: &mut [u32]) {
        out[0] = a(out[0]);
    }
    assert_output(&[256], |out, engine| small(out).on(engine).launch(1, 1));
    assert_fault(InvalidLaunch, &["1,000,000"], |engine| {
        huge(&mut [0]).on(engine).launch(1, 1)
    });
}

#[test]
fn few_expressions_can_make_too_many_instructions() {
    macro_rules! with_math {
        ($name:ident, $next:ident) => {
            #[callee]
            fn $name(x: u32) -> u32 {
                let sum = ($next(x) + $next(x + 1) + $next(x + 2)) as f32;
                sum.powf(sum).sin().powf(sum).tan() as u32
            }
        };
    }
    chain!(with_math: a b c d e f g h i j);
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        out[0] = a(out[0]);
    }
    let error = kernel(&mut [0]).launch(1, 1).unwrap_err();
    assert!(error.to_string().contains("1,000,000"), "{error}");
}

#[test]
fn calls_may_be_128_deep() {
    /// Defines `down` in nested modules, each of which calls the next: one more than there are marks.
    macro_rules! nest {
        () => {
            #[asc_vf::prelude::callee]
            pub fn down(x: u32) -> u32 {
                x + 1
            }
        };
        ($_mark:tt $($rest:tt)*) => {
            #[asc_vf::prelude::callee]
            pub fn down(x: u32) -> u32 {
                inner::down(x) + 1
            }
            pub mod inner {
                nest!($($rest)*);
            }
        };
    }
    macro_rules! nest_128 {
        ($($mark:tt)*) => {
            nest!($($mark $mark $mark $mark $mark $mark $mark $mark)*);
        };
    }
    nest_128!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    #[simt_vf]
    fn at_the_limit(out: &mut [u32]) {
        out[0] = inner::down(0);
    }
    #[simt_vf]
    fn too_deep(out: &mut [u32]) {
        out[0] = down(0);
    }
    assert_output(&[128], |out, engine| {
        at_the_limit(out).on(engine).launch(1, 1)
    });
    assert_fault(InvalidLaunch, &["128 nested calls"], |engine| {
        too_deep(&mut [0]).on(engine).launch(1, 1)
    });
}
