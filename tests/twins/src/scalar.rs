//! The types of number in a buffer.

use asc_vf::half::{bf16, f16};
use fastrand::Rng;

/// A type of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the Rust type of its name")]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    Usize,
    F16,
    Bf16,
    F32,
    F64,
}

use Scalar::*;

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Scalar {
    /// Its size.
    pub fn bytes(self) -> usize {
        match self {
            U8 | I8 => 1,
            U16 | I16 | F16 | Bf16 => 2,
            U32 | I32 | F32 => 4,
            U64 | I64 | Usize | F64 => 8,
        }
    }

    /// Whether it is a float of any size.
    pub fn is_float(self) -> bool {
        matches!(self, F16 | Bf16 | F32 | F64)
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// The bits of a value. A quarter of the integers are at an end of either range of their size.
    pub(crate) fn random(self, rng: &mut Rng) -> u64 {
        let (float, sign) = (rng.f32() * 600.0 - 300.0, 1 << (8 * self.bytes() - 1));
        match self {
            F16 => f16::from_f32(float).to_bits().into(),
            Bf16 => bf16::from_f32(float).to_bits().into(),
            F32 => float.to_bits().into(),
            F64 => (f64::from(float) / 3.0).to_bits(),
            _ if rng.u8(..4) == 0 => [0, u64::MAX, sign, sign - 1][rng.usize(..4)],
            _ => rng.u64(..),
        }
    }

    /// Whether two values agree. Rust leaves open the bits of a NaN, and the `max` of two zeros.
    pub(crate) fn same(self, a: &[u8], b: &[u8]) -> bool {
        let value = |bytes: &[u8]| {
            let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match self {
                F16 => f16::from_bits(bits as u16).to_f64(),
                Bf16 => bf16::from_bits(bits as u16).to_f64(),
                F32 => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            }
        };
        a == b
            || self.is_float() && (value(a) == value(b) || value(a).is_nan() && value(b).is_nan())
    }
}
