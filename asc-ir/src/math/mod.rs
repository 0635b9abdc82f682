//! The math library.
//!
//! Each function is written once, over the numbers of [`arith`]. [`emit`] appends it to a kernel and
//! [`host`] computes it on plain values, to the same bits but for the sign and payload of a computed
//! NaN. To add a function, write its module and give its signature in the list below.
//!
//! `f16`, `bf16` and fp8 values are their bits, as `u16` and `u8`.

pub mod arith;
mod bf16;
mod expm1f;
mod f16;
mod fmod;
mod fp8;
mod narrow;
mod round;
#[cfg(test)]
mod tests;

use crate::{Builder, Ty, Value};
use arith::Scalar;

/// A function of the library, for code that treats them all alike.
pub struct Function {
    /// Its name in [`emit`] and [`host`].
    pub name: &'static str,
    /// The types of its arguments.
    pub params: &'static [Ty],
    /// The type of its result.
    pub result: Ty,
    /// Its [`emit`] form.
    pub emit: fn(&mut Builder, &[Value]) -> Value,
    /// Its [`host`] form, on zero-extended bits.
    pub host: fn(&[u64]) -> u64,
}

macro_rules! functions {
    ($($module:ident::$name:ident($($arg:ident: $ty:ty),*) -> $result:ty, $doc:literal;)*) => {
        /// Each function, as statements appended to a kernel. Types are those in [`host`].
        pub mod emit {
            use std::cell::RefCell;

            use super::arith::Emit;
            use crate::{Builder, Value};

            $(
                #[doc = $doc]
                pub fn $name(builder: &mut Builder, $($arg: Value),*) -> Value {
                    let builder = RefCell::new(builder);
                    super::$module::$name($(Emit(&builder).input::<$ty>($arg)),*).raw()
                }
            )*
        }

        /// Each function, on plain values.
        pub mod host {
            use super::arith::{Host, Machine};

            $(
                #[doc = $doc]
                pub fn $name($($arg: $ty),*) -> $result {
                    super::$module::$name($(Host.number($arg)),*).get()
                }
            )*
        }

        /// Every function.
        pub const FUNCTIONS: &[Function] = &[$(Function {
            name: stringify!($name),
            params: &[$(<$ty>::TY),*],
            result: <$result>::TY,
            emit: |builder, args| {
                let &[$($arg),*] = args else { wrong_arity(stringify!($name)) };
                emit::$name(builder, $($arg),*)
            },
            host: |args| {
                let &[$($arg),*] = args else { wrong_arity(stringify!($name)) };
                host::$name($(<$ty>::from_word($arg)),*).to_word()
            },
        }),*];
    };
}

fn wrong_arity(name: &str) -> ! {
    panic!("`{name}` was given the wrong number of arguments")
}

functions! {
    expm1f::expm1f(x: f32) -> f32, "`e^x - 1` within 1 ULP. A subnormal counts as zero.";
    fmod::fmodf(x: f32, y: f32) -> f32, "Rust's `x % y`, which is exact.";
    fmod::fmod(x: f64, y: f64) -> f64, "Rust's `x % y`, which is exact.";
    round::roundf(x: f32) -> f32, "The nearest integer, ties away from zero.";
    round::round(x: f64) -> f64, "The nearest integer, ties away from zero.";

    f16::f16_to_f32(x: u16) -> f32, "[`F16ToF32`](crate::UnaryOp::F16ToF32), for a CPU without it.";
    f16::f16_from_f32(x: f32) -> u16, "[`F32ToF16`](crate::UnaryOp::F32ToF16), for a CPU without it.";
    f16::f16_from_f64(x: f64) -> u16, "The nearest `f16`, ties to even.";
    f16::f16_from_i32(x: i32) -> u16, "The nearest `f16`, ties to even.";
    f16::f16_from_u32(x: u32) -> u16, "The nearest `f16`, ties to even.";
    f16::f16_from_i64(x: i64) -> u16, "The nearest `f16`, ties to even.";
    f16::f16_from_u64(x: u64) -> u16, "The nearest `f16`, ties to even.";

    bf16::bf16_to_f32(x: u16) -> f32, "The value of a `bf16`.";
    bf16::bf16_from_f32(x: f32) -> u16, "The nearest `bf16`, ties to even.";
    bf16::bf16_from_f64(x: f64) -> u16, "The nearest `bf16`, ties to even.";
    bf16::bf16_from_i32(x: i32) -> u16, "The nearest `bf16`, ties to even.";
    bf16::bf16_from_u32(x: u32) -> u16, "The nearest `bf16`, ties to even.";
    bf16::bf16_from_i64(x: i64) -> u16, "The nearest `bf16`, ties to even.";
    bf16::bf16_from_u64(x: u64) -> u16, "The nearest `bf16`, ties to even.";

    fp8::fp8_e4m3fn_to_f32(x: u8) -> f32, "The value of an e4m3fn.";
    fp8::fp8_e4m3fn_from_f32(x: f32) -> u8, "The nearest e4m3fn, ties to even. Infinity saturates.";
    fp8::fp8_e5m2_to_f32(x: u8) -> f32, "The value of an e5m2.";
    fp8::fp8_e5m2_from_f32(x: f32) -> u8, "The nearest e5m2, ties to even. Finite values saturate.";
    fp8::fp8_e8m0_to_f32(x: u8) -> f32, "The value of an e8m0.";
    fp8::fp8_e8m0_from_f32(x: f32) -> u8, "The nearest e8m0, ties up, or NaN below zero.";
}
