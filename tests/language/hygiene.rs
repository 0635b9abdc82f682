//! Kernels that `macro_rules!` makes.

use asc_vf::prelude::*;

use crate::common::{On, assert_output};

#[test]
fn two_variables_with_one_spelling_stay_apart() {
    macro_rules! make {
        ($theirs:ident) => {
            #[simt_vf]
            fn kernel(out: &mut [u32]) {
                let $theirs = 1;
                let x = 20;
                out[0] = $theirs + x;
            }
        };
    }
    make!(x);
    assert_output(&[21], |out, engine| kernel(out).on(engine).launch(1, 1));
}

#[test]
fn two_labels_with_one_spelling_stay_apart() {
    macro_rules! make {
        ($theirs:lifetime) => {
            #[simt_vf]
            fn kernel(out: &mut [u32]) {
                $theirs: for _ in 0..3 {
                    'a: for j in 0..3 {
                        out[0] += 1;
                        if j == 0 {
                            continue 'a;
                        }
                        break $theirs;
                    }
                }
            }
        };
    }
    make!('a);
    assert_output(&[2], |out, engine| kernel(out).on(engine).launch(1, 1));
}

#[test]
fn fragments_keep_their_grouping() {
    macro_rules! make {
        ($e:expr, $ty:ty, $callee:path, $pattern:pat, $number:literal, $shape:expr) => {
            #[launch_bounds($e * 2)]
            #[simt_vf]
            fn kernel(out: &mut [$ty]) {
                let a = [$e * 3; $e * 2];
                out[0] = a[5] + $callee(a.len() as $ty);
                out[1] = match 4 {
                    x @ $pattern => x,
                    _ => 0,
                };
                out[2] = $number as $ty;
                assert!($e * 2 == 6);
            }
            #[global_vector]
            fn outer(out: &mut [$ty]) {
                asc_vf_call!(kernel, $shape, out);
            }
        };
    }
    #[callee]
    fn tenfold(x: i32) -> i32 {
        x * 10
    }
    make!(1 + 2, i32, tenfold, 3 | 4, -1.5, dim3(1));
    assert_output(&[69, 4, -1], |out, engine| outer(out).on(engine).launch(1));
}

#[test]
#[allow(non_snake_case)]
fn names_may_be_capitals_or_keywords() {
    #[simt_vf]
    fn kernel(Out: &mut [u32], r#type: u32, arguments: u32) {
        let N = r#type + arguments;
        let function = N;
        Out[0] = u32::max(function, 1);
    }
    assert_output(&[5], |out, engine| {
        kernel(out, 2, 3).on(engine).launch(1, 1)
    });
}

/// Past 128 literals, the macros keep what rustc infers in another way.
#[test]
fn a_long_body_means_the_same() {
    #[derive(Clone, Copy, KernelType)]
    struct View<'a>(&'a [u32]);
    macro_rules! make {
        ($out:ident $last:block $($n:literal)*) => {
            #[simt_vf]
            fn kernel($out: &mut [u32]) {
                $($out[0] += $n + $n + $n + $n + $n + $n + $n + $n;)*
                let (local, i) = ([5, 6], 1);
                let (mut a, mut b) = (&local[i..], &local[..i]);
                std::mem::swap(&mut a, &mut b);
                let view;
                if global_id() == 0 {
                    view = View(a);
                    $out[i] = view.0[i - 1].pow(2) + b[0] + (!i >> 63) as u32;
                }
                $last
            }
        };
    }
    make!(out { out[out.len() - 1] = 3u8.into(); } 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    assert_output(&[8 * 136, 32, 3], |out, engine| {
        kernel(out).on(engine).launch(1, 1)
    });
}

#[test]
fn a_statement_fragment_can_declare_a_variable() {
    macro_rules! kernel {
        ($x:ident, $ended:stmt, $open:stmt) => {
            #[simt_vf]
            fn kernel(out: &mut [u32], $x: u32) {
                $ended;
                $open
                out[0] = $x;
            }
        };
    }
    kernel!(x, let x = x + 1, let x = x * 2);
    assert_output(&[8], |out, engine| kernel(out, 3).on(engine).launch(1, 1));
}
