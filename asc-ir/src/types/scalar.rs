//! The numbers of kernel code.

use std::fmt;

use crate::Ty;

/// A number or `bool`. `usize` and `isize` are `U64` and `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are Rust's")]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    F16,
    Bf16,
    Fp8E4m3fn,
    Fp8E5m2,
    Fp8E8m0,
}

impl Scalar {
    /// The type of the IR value that holds it.
    pub fn ty(self) -> Ty {
        match self {
            Scalar::Bool => Ty::Bool,
            Scalar::I8 => Ty::I8,
            Scalar::I16 => Ty::I16,
            Scalar::I32 => Ty::I32,
            Scalar::I64 => Ty::I64,
            Scalar::U8 | Scalar::Fp8E4m3fn | Scalar::Fp8E5m2 | Scalar::Fp8E8m0 => Ty::U8,
            Scalar::U16 | Scalar::F16 | Scalar::Bf16 => Ty::U16,
            Scalar::U32 => Ty::U32,
            Scalar::U64 => Ty::U64,
            Scalar::F32 => Ty::F32,
            Scalar::F64 => Ty::F64,
        }
    }

    /// The integer of this many bytes.
    pub fn integer(bytes: u64, signed: bool) -> Option<Scalar> {
        let pair = match bytes {
            1 => [Scalar::U8, Scalar::I8],
            2 => [Scalar::U16, Scalar::I16],
            4 => [Scalar::U32, Scalar::I32],
            8 => [Scalar::U64, Scalar::I64],
            _ => return None,
        };
        Some(pair[usize::from(signed)])
    }

    /// Its size.
    pub fn bytes(self) -> u64 {
        self.ty().bytes().into()
    }

    /// Whether it is an integer.
    pub fn is_int(self) -> bool {
        self.ty().is_int() && !self.is_half() && !self.is_fp8()
    }

    /// Whether it is a float with arithmetic: `f16`, `bf16`, `f32` or `f64`.
    pub fn is_float(self) -> bool {
        self.ty().is_float() || self.is_half()
    }

    /// Whether it is `f16` or `bf16`.
    pub fn is_half(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::Bf16)
    }

    /// Whether it is one of the 8-bit floats.
    pub fn is_fp8(self) -> bool {
        matches!(self, Scalar::Fp8E4m3fn | Scalar::Fp8E5m2 | Scalar::Fp8E8m0)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase().replace("fp8", "fp8_"))
    }
}
