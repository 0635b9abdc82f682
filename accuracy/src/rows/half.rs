//! The functions of `f16` and `bf16`.

use std::ops::{Add, Div, Mul, Sub};

use asc_vf::prelude::*;
use core_math::{exp, exp2, exp10, log, log2, log10, rsqrt, tanh};

use super::{ROUNDED_FLUSH, ROUNDED_KEEP, fused};
use crate::Plan::{All, Samples};
use crate::Row;

macro_rules! unary {
    ($element:ty, $rule:expr; $($name:ident $exact:expr),*) => {
        vec![$(row!(stringify!($name), $rule, All, $element, |x| $name(x), $exact)),*]
    };
}

macro_rules! binary {
    ($element:ty, $rule:expr, $plan:expr; $($name:ident $exact:expr),*) => {
        vec![$(quick_row!(stringify!($name), $rule, $plan, $element, |x, y| $name(x, y), $exact)),*]
    };
}

// An `f64` has over twice the bits of either type, so its sum or quotient rounds as the exact one.
macro_rules! rows {
    ($one:ty, $pair:ty, hexp $hexp_rule:expr) => {{
        let groups = [
            unary!($one, $hexp_rule; hexp exp),
            unary!($one, ROUNDED_FLUSH; hexp2 exp2, hexp10 exp10, hlog log, hlog2 log2,
                hlog10 log10, hsqrt f64::sqrt, hrsqrt rsqrt, htanh tanh),
            unary!($pair, ROUNDED_FLUSH; h2exp exp, h2exp2 exp2, h2exp10 exp10, h2log log,
                h2log2 log2, h2log10 log10, h2sqrt f64::sqrt, h2rsqrt rsqrt, h2tanh tanh),
            unary!($one, ROUNDED_KEEP; __habs f64::abs),
            binary!($one, ROUNDED_KEEP, All; __hadd f64::add, __hmul f64::mul),
            binary!($one, ROUNDED_FLUSH, All; __hdiv f64::div),
            binary!($one, ROUNDED_KEEP, Samples(8); __hsub f64::sub),
            binary!($pair, ROUNDED_KEEP, Samples(8); __haddx2 f64::add, __hmulx2 f64::mul),
            binary!($pair, ROUNDED_FLUSH, Samples(8); __hdivx2 f64::div),
            vec![quick_row!(
                "__hfma", ROUNDED_KEEP, Samples(8), $one, |x, y, z| __hfma(x, y, z), fused
            )],
        ];
        groups.into_iter().flatten().collect()
    }};
}

/// The functions of `f16` and `f16x2`.
pub fn f16_rows() -> Vec<Row<f16>> {
    rows!(f16, f16x2, hexp ROUNDED_KEEP)
}

/// The functions of `bf16` and `bf16x2`.
pub fn bf16_rows() -> Vec<Row<bf16>> {
    rows!(bf16, bf16x2, hexp ROUNDED_FLUSH)
}
