//! Lanes and masks in plain Rust.

use asc_vf::bytemuck;
use asc_vf::prelude::*;
use fastrand::Rng;

/// A type of lane. An `f64` holds each of its values exactly.
pub trait Sample: Lane {
    const LANES: usize = 256 / size_of::<Self>();
    const IS_INT: bool = false;

    fn get(self) -> f64;

    /// As `as` and `from_f32` convert from a float.
    fn put(x: f64) -> Self;

    fn zero() -> Self {
        Self::wrap(0)
    }

    /// The lane with the low bits of `x`.
    fn wrap(x: i64) -> Self {
        bytemuck::pod_read_unaligned(&x.to_le_bytes()[..size_of::<Self>()])
    }

    fn convert<U: Sample>(self) -> U {
        if std::any::TypeId::of::<U>() == std::any::TypeId::of::<Self>() {
            bytemuck::cast(self)
        } else if Self::IS_INT && U::IS_INT {
            U::wrap(self.get() as i64)
        } else {
            U::put(self.get())
        }
    }
}

/// An `f32` that rounds to a narrower float as `x` does.
fn round_to_odd(x: f64) -> f32 {
    let near = x as f32;
    if f64::from(near) == x || x.is_nan() {
        return near;
    }
    f32::from_bits((near.to_bits() - u32::from(f64::from(near).abs() > x.abs())) | 1)
}

macro_rules! samples {
    ($($($ty:ident)*: $is_int:literal, $get:expr, $put:expr;)*) => {$($(
        impl Sample for $ty {
            const IS_INT: bool = $is_int;

            fn get(self) -> f64 {
                f64::from($get(self))
            }

            fn put(x: f64) -> Self {
                $put(x)
            }
        }
    )*)*};
}

samples! {
    i8 u8 i16 u16 i32 u32: true, |x| x, |x| x as Self;
    f32: false, |x| x, |x| x as Self;
    f16 bf16: false, Self::to_f32, |x| Self::from_f32(round_to_odd(x));
    fp8_e4m3fn fp8_e5m2 fp8_e8m0: false, Self::to_f32, |x| Self::from_f32(x as f32);
}

/// Declares a module with a test for each of these types, or of all twelve.
macro_rules! for_types {
    ($name:ident: $check:ident) => {
        $crate::model::for_types!(
            $name: $check for i8 u8 i16 u16 i32 u32 f16 bf16 f32 fp8_e4m3fn fp8_e5m2 fp8_e8m0
        );
    };
    ($name:ident: $check:ident for $($ty:ident)*) => {
        mod $name {
            use super::*;
            $(
                #[test]
                fn $ty() {
                    $check::<$ty>();
                }
            )*
        }
    };
}
pub(crate) use for_types;

/// Any bit patterns, small numbers, and the values at the edges.
pub fn samples<T: Sample>(rng: &mut Rng, len: usize) -> Vec<T> {
    const EDGES: [f64; 7] = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let sample = |_| match rng.u8(..64) {
        0..16 => T::wrap(rng.i64(..)),
        16..20 => T::put(EDGES[rng.usize(..EDGES.len())]),
        20..32 => T::put(rng.i8(-4..5).into()),
        _ => T::put(rng.f64() * 40.0 - 10.0),
    };
    (0..len).map(sample).collect()
}

/// A mask, as a 0 or 1 for each byte.
pub type Bits = Vec<u8>;

/// All on, all off, tails that end inside and between words, and random.
pub fn masks(rng: &mut Rng) -> Vec<Bits> {
    let tails = [256, 0, 1, 102, 128, 253].map(first_bytes);
    let random = (0..256).map(|_| rng.u8(..2)).collect();
    tails.into_iter().chain([random]).collect()
}

pub fn first_bytes(count: usize) -> Bits {
    (0..256).map(|at| u8::from(at < count)).collect()
}

/// The mask that [`Bits`] stands for.
#[simd_callee]
pub fn mask_of(bits: &[u8]) -> Mask {
    asc_ne_scalar(asc_load(bits), 0, Mask::ALL)
}

pub fn is_on<T>(mask: &[u8], lane: usize) -> bool {
    mask[lane * size_of::<T>()] != 0
}

/// The mask in which these lanes are on.
pub fn mask_where<T>(on: impl Fn(usize) -> bool) -> Bits {
    let size = size_of::<T>();
    (0..256)
        .map(|at| u8::from(at % size == 0 && on(at / size)))
        .collect()
}

/// The register with these lanes.
pub fn register<T: Sample>(lane: impl Fn(usize) -> T) -> Vec<T> {
    (0..T::LANES).map(lane).collect()
}

/// The same, but with zero in the lanes that are off.
pub fn masked<T: Sample>(mask: &[u8], lane: impl Fn(usize) -> T) -> Vec<T> {
    register(|at| {
        if is_on::<T>(mask, at) {
            lane(at)
        } else {
            T::zero()
        }
    })
}

/// The register at the start of `source`.
pub fn padded<T: Sample>(source: &[T]) -> Vec<T> {
    register(|at| source.get(at).copied().unwrap_or(T::zero()))
}

/// Which NaNs count as the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Nan {
    SameBits,
    Any,
}

#[track_caller]
pub fn assert_lanes<T: Sample>(found: &[T], expected: &[T], nan: Nan, what: std::fmt::Arguments) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (lane, (a, b)) in found.iter().zip(expected).enumerate() {
        let same = bytemuck::bytes_of(a) == bytemuck::bytes_of(b);
        let both_nan = || nan == Nan::Any && a.get().is_nan() && b.get().is_nan();
        assert!(
            same || both_nan(),
            "{what}: lane {lane} is {a:?}, not {b:?}"
        );
    }
}
