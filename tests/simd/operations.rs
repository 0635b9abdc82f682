//! Every function on registers and masks, by number, each beside its meaning in plain Rust.

use std::ops::Neg;

use asc_ir::math::host;
use asc_vf::prelude::*;

use crate::model::*;

/// Declares a callee that does the operation with a given number, and a model of it. Both see the
/// registers `a`, `b` and `c`, the scalar `x` and the mask `m`.
macro_rules! operations {
    (
        $callee:ident, $model:ident, [$($bound:tt)*], ($op:ident, $a:ident, $b:ident, $c:ident, $x:ident, $m:ident)
        $($number:literal => $kernel:expr, $meaning:expr;)*
        else => $other:expr, $other_meaning:expr;
    ) => {
        #[simd_callee]
        pub fn $callee<T: $($bound)*>($op: u32, [$a, $b, $c]: [Vector<T>; 3], $x: T, $m: Mask) -> Vector<T> {
            match $op {
                $($number => $kernel,)*
                _ => $other,
            }
        }

        pub fn $model<T: Sample + $($bound)*>($op: u32, [$a, $b, $c]: [&[T]; 3], $x: T, $m: &[u8]) -> Vec<T> {
            match $op {
                $($number => $meaning,)*
                _ => $other_meaning,
            }
        }
    };
}

pub const MOVES: u32 = 11;
pub const INT_OPERATIONS: u32 = 54;
pub const SIGNED_OPERATIONS: u32 = 57;
pub const FLOAT_OPERATIONS: u32 = 46;

operations! {
    moves, model_moves, [Lane], (op, a, b, c, x, m)
    0 => asc_select(a, b, m), register(|i| if is_on::<T>(m, i) { a[i] } else { b[i] });
    1 => asc_duplicate_scalar(x, m), masked(m, |_| x);
    2 => asc_duplicate(a, m), masked(m, |_| a[0]);
    3 => {
        let mut merged = a;
        asc_duplicate_scalar_merge(&mut merged, x, m);
        merged
    }, register(|i| if is_on::<T>(m, i) { x } else { a[i] });
    4 => asc_intlv(a, b).0, register(|i| [a, b][i % 2][i / 2]);
    5 => asc_intlv(a, b).1, register(|i| [a, b][i % 2][(T::LANES + i) / 2]);
    6 => asc_deintlv(a, b).0, a.iter().chain(b).copied().step_by(2).collect();
    7 => asc_deintlv(a, b).1, a.iter().chain(b).copied().skip(1).step_by(2).collect();
    8 => asc_squeeze(a, m), padded(&active(a, m).into_iter().flatten().collect::<Vec<_>>());
    9 => Vector::splat(c.lane(m.count::<T>() % Vector::<T>::LANES)),
        register(|_| c[active(a, m).iter().flatten().count() % T::LANES]);
    else => Vector::zero(), register(|_| T::zero());
}

/// Adds what integers and floats share to a table.
macro_rules! arithmetic {
    (
        $callee:ident, $model:ident, [$($bound:tt)*], ($op:ident, $a:ident, $b:ident, $c:ident, $x:ident, $m:ident)
        $($rest:tt)*
    ) => {
        operations! {
            $callee, $model, [$($bound)*], ($op, $a, $b, $c, $x, $m)
            11 => asc_add($a, $b, $m), masked($m, |i| add($a[i], $b[i]));
            12 => asc_add_scalar($a, $x, $m), masked($m, |i| add($a[i], $x));
            13 => asc_sub($a, $b, $m), masked($m, |i| sub($a[i], $b[i]));
            14 => asc_sub_scalar($a, $x, $m), masked($m, |i| sub($a[i], $x));
            15 => asc_mul($a, $b, $m), masked($m, |i| mul($a[i], $b[i]));
            16 => asc_mul_scalar($a, $x, $m), masked($m, |i| mul($a[i], $x));
            17 => asc_min($a, $b, $m), masked($m, |i| min($a[i], $b[i]));
            18 => asc_min_scalar($a, $x, $m), masked($m, |i| min($a[i], $x));
            19 => asc_max($a, $b, $m), masked($m, |i| max($a[i], $b[i]));
            20 => asc_max_scalar($a, $x, $m), masked($m, |i| max($a[i], $x));
            21 => asc_relu($a, $m), masked($m, |i| max($a[i], T::zero()));
            22 => asc_reduce_sum($a, $m), reduce($a, $m, add);
            23 => asc_reduce_min($a, $m), reduce($a, $m, min);
            24 => asc_reduce_max($a, $m), reduce($a, $m, max);
            25 => asc_arange($x), register(|i| add($x, (i as u32).convert()));
            26 => $a + $b, register(|i| add($a[i], $b[i]));
            27 => $a - $b, register(|i| sub($a[i], $b[i]));
            28 => {
                let mut product = $a;
                product *= $b;
                product
            }, register(|i| mul($a[i], $b[i]));
            $($rest)*
            else => moves($op, [$a, $b, $c], $x, $m), model_moves($op, [$a, $b, $c], $x, $m);
        }
    };
}

arithmetic! {
    ints, model_ints, [Lane + Int], (op, a, b, c, x, m)
    29 => asc_mula(c, a, b, m), masked(m, |i| add(c[i], mul(a[i], b[i])));
    30 => asc_div(a, b, asc_gt_scalar(b, T::ZERO, m)),
        masked(m, |i| if b[i] > T::ZERO { a[i] / b[i] } else { T::ZERO });
    31 => asc_div_scalar(a, x.max(T::ONE), m), masked(m, |i| a[i] / x.max(T::ONE));
    32 => a / asc_max_scalar(b, T::ONE, Mask::ALL), register(|i| a[i] / b[i].max(T::ONE));
    33 => a % asc_max_scalar(b, T::ONE, Mask::ALL), register(|i| a[i] % b[i].max(T::ONE));
    34 => asc_and(a, b, m), masked(m, |i| a[i] & b[i]);
    35 => asc_and_scalar(a, x, m), masked(m, |i| a[i] & x);
    36 => asc_or(a, b, m), masked(m, |i| a[i] | b[i]);
    37 => asc_or_scalar(a, x, m), masked(m, |i| a[i] | x);
    38 => asc_xor(a, b, m), masked(m, |i| a[i] ^ b[i]);
    39 => asc_xor_scalar(a, x, m), masked(m, |i| a[i] ^ x);
    40 => asc_shiftleft(a, b, m), masked(m, |i| a[i] << amount(b[i]));
    41 => asc_shiftleft_scalar(a, x, m), masked(m, |i| a[i] << amount(x));
    42 => asc_shiftright(a, b, m), masked(m, |i| a[i] >> amount(b[i]));
    43 => asc_shiftright_scalar(a, x, m), masked(m, |i| a[i] >> amount(x));
    44 => asc_not(a, m), masked(m, |i| !a[i]);
    45 => a & b, register(|i| a[i] & b[i]);
    46 => a | b, register(|i| a[i] | b[i]);
    47 => a ^ b, register(|i| a[i] ^ b[i]);
    48 => a << b, register(|i| a[i] << amount(b[i]));
    49 => a >> b, register(|i| a[i] >> amount(b[i]));
    50 => !a, register(|i| !a[i]);
    51 => asc_not(a.reinterpret::<u8>(), m).reinterpret(), through::<T, u8>(a, m);
    52 => asc_not(a.reinterpret::<i16>(), m).reinterpret(), through::<T, i16>(a, m);
    53 => asc_not(a.reinterpret::<u32>(), m).reinterpret(), through::<T, u32>(a, m);
}

operations! {
    signed, model_signed, [Lane + Int + Neg<Output = T>], (op, a, b, c, x, m)
    54 => asc_abs(a, m), masked(m, |i| T::wrap(a[i].get().abs() as i64));
    55 => asc_neg(a, m), masked(m, |i| sub(T::ZERO, a[i]));
    56 => -a, register(|i| sub(T::ZERO, a[i]));
    else => ints(op, [a, b, c], x, m), model_ints(op, [a, b, c], x, m);
}

arithmetic! {
    floats, model_floats, [Lane + Float], (op, a, b, c, x, m)
    29 => asc_mula(c, a, b, m), masked(m, |i| a[i].mul_add(b[i], c[i]));
    30 => asc_div(a, b, m), masked(m, |i| a[i] / b[i]);
    31 => asc_div_scalar(a, x, m), masked(m, |i| a[i] / x);
    32 => a / b, register(|i| a[i] / b[i]);
    33 => a % b, register(|i| a[i] % b[i]);
    34 => asc_abs(a, m), masked(m, |i| T::put(a[i].get().abs()));
    35 => asc_neg(a, m), masked(m, |i| -a[i]);
    36 => -a, register(|i| -a[i]);
    37 => asc_exp(a, m), math(a, m, host::expf);
    38 => asc_ln(a, m), math(a, m, host::logf);
    39 => asc_sqrt(a, m), math(a, m, host::sqrtf);
    40 => asc_rsqrt(a, m), math(a, m, host::rsqrtf);
    41 => asc_tanh(a, m), math(a, m, host::tanhf);
    42 => asc_erf(a, m), math(a, m, host::erff);
    43 => asc_sin(a, m), math(a, m, host::sinf);
    44 => asc_cos(a, m), math(a, m, host::cosf);
    45 => asc_mula(a, a, a, Mask::ALL), register(|i| a[i].mul_add(a[i], a[i]));
}

fn active<T: Copy>(lanes: &[T], mask: &[u8]) -> Vec<Option<T>> {
    let lanes = lanes.iter().enumerate();
    lanes
        .map(|(at, &x)| is_on::<T>(mask, at).then_some(x))
        .collect()
}

fn exactly<T: Sample>(a: T, b: T, int: fn(i64, i64) -> i64, float: fn(f64, f64) -> f64) -> T {
    match T::IS_INT {
        true => T::wrap(int(a.get() as i64, b.get() as i64)),
        false => T::put(float(a.get(), b.get())),
    }
}

fn add<T: Sample>(a: T, b: T) -> T {
    exactly(a, b, |a, b| a + b, |a, b| a + b)
}

fn sub<T: Sample>(a: T, b: T) -> T {
    exactly(a, b, |a, b| a - b, |a, b| a - b)
}

fn mul<T: Sample>(a: T, b: T) -> T {
    exactly(a, b, i64::wrapping_mul, |a, b| a * b)
}

fn extreme<T: Sample>(a: T, b: T, wanted: std::cmp::Ordering) -> T {
    let (x, y) = (a.get(), b.get());
    if y.is_nan() || (!x.is_nan() && x.total_cmp(&y) == wanted) {
        a
    } else {
        b
    }
}

fn min<T: Sample>(a: T, b: T) -> T {
    extreme(a, b, std::cmp::Ordering::Less)
}

fn max<T: Sample>(a: T, b: T) -> T {
    extreme(a, b, std::cmp::Ordering::Greater)
}

fn amount<T: Sample>(x: T) -> u32 {
    x.get() as i64 as u32 % (8 * size_of::<T>() as u32)
}

/// Halves the register until one lane is left. A lane that is off takes no part.
fn reduce<T: Sample>(lanes: &[T], mask: &[u8], combine: fn(T, T) -> T) -> Vec<T> {
    let mut left = active(lanes, mask);
    while left.len() > 1 {
        let upper = left.split_off(left.len() / 2);
        for (low, high) in left.iter_mut().zip(upper) {
            *low = low.iter().copied().chain(high).reduce(combine);
        }
    }
    padded(left[0].as_slice())
}

/// `asc_not` of the same bytes as lanes of `U`.
fn through<T: Sample, U: Sample + Int>(lanes: &[T], mask: &[u8]) -> Vec<T> {
    fn recast<A: Pod, B: Pod>(from: &[A]) -> Vec<B> {
        let chunks = asc_vf::bytemuck::cast_slice(from).chunks(size_of::<B>());
        chunks.map(asc_vf::bytemuck::pod_read_unaligned).collect()
    }
    let other: Vec<U> = recast(lanes);
    recast(&masked(mask, |i| !other[i]))
}

fn math<T: Sample>(lanes: &[T], mask: &[u8], function: fn(f32) -> f32) -> Vec<T> {
    masked(mask, |i| T::put(function(lanes[i].get() as f32).into()))
}

/// As [`operations`], for those that give a mask. They also see the masks `m` and `other`, and a
/// number `n`, and random `bits`.
macro_rules! mask_operations {
    (($a:ident, $b:ident, $x:ident, $m:ident, $other:ident, $n:ident, $bits:ident)
     $($number:pat => $kernel:expr, $meaning:expr;)*) => {
        #[simd_callee]
        pub fn make_mask<T: Lane>(op: u32, [$a, $b]: [Vector<T>; 2], $x: T, [$m, $other]: [Mask; 2], $n: u32, $bits: &[u8]) -> Mask {
            match op {
                $($number => $kernel,)*
            }
        }

        pub fn model_mask<T: Sample>(op: u32, [$a, $b]: [&[T]; 2], $x: T, [$m, $other]: [&[u8]; 2], $n: u32, $bits: &[u8]) -> Bits {
            let $n = $n as usize;
            match op {
                $($number => $meaning,)*
            }
        }
    };
}

/// The first four give all-on, all-off, tail and random masks.
pub const MASK_OPERATIONS: u32 = 22;

mask_operations! {
    (a, b, x, m, other, n, bits)
    0 => Mask::ALL, vec![1; 256];
    1 => !Mask::ALL, vec![0; 256];
    2 => asc_update_mask_b8(&mut { n }), first_bytes(n);
    3 => mask_of(&bits[n..]), bits[n..n + 256].to_vec();
    4 => asc_update_mask_b16(&mut { n / 2 }), mask_where::<u16>(|i| i < n / 2);
    5 => asc_update_mask_b32(&mut { n / 4 }), mask_where::<u32>(|i| i < n / 4);
    6 => asc_eq(a, b, m), test::<T>(m, |i| a[i] == b[i]);
    7 => asc_ne(a, b, m), test::<T>(m, |i| a[i] != b[i]);
    8 => asc_lt(a, b, m), test::<T>(m, |i| a[i] < b[i]);
    9 => asc_le(a, b, m), test::<T>(m, |i| a[i] <= b[i]);
    10 => asc_gt(a, b, m), test::<T>(m, |i| a[i] > b[i]);
    11 => asc_ge(a, b, m), test::<T>(m, |i| a[i] >= b[i]);
    12 => asc_eq_scalar(a, x, m), test::<T>(m, |i| a[i] == x);
    13 => asc_ne_scalar(a, x, m), test::<T>(m, |i| a[i] != x);
    14 => asc_lt_scalar(a, x, m), test::<T>(m, |i| a[i] < x);
    15 => asc_le_scalar(a, x, m), test::<T>(m, |i| a[i] <= x);
    16 => asc_gt_scalar(a, x, m), test::<T>(m, |i| a[i] > x);
    17 => asc_ge_scalar(a, x, m), test::<T>(m, |i| a[i] >= x);
    18 => m & other, mask_where::<u8>(|i| m[i] & other[i] == 1);
    19 => m | other, mask_where::<u8>(|i| m[i] | other[i] == 1);
    20 => m ^ other, mask_where::<u8>(|i| m[i] != other[i]);
    _ => !m, mask_where::<u8>(|i| m[i] == 0);
}

fn test<T>(mask: &[u8], holds: impl Fn(usize) -> bool) -> Bits {
    mask_where::<T>(|i| is_on::<T>(mask, i) && holds(i))
}
