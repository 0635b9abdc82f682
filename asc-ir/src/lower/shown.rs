//! Run-time values, as arguments for the host's `format!`.

use std::fmt::{self, Binary, Debug, Display, LowerExp, LowerHex, Octal, UpperExp, UpperHex};

use half::{bf16, f16};

use crate::math::host;
use crate::types::{Scalar, Type};

/// A kernel's value. It is formatted as the Rust value that it stands for.
pub struct Shown<'a> {
    pub(crate) ty: &'a Type,
    pub(crate) words: &'a [u64],
}

impl<'a> Shown<'a> {
    /// Splits `words` into values of these types.
    pub(crate) fn split(
        types: impl IntoIterator<Item = &'a Type>,
        mut words: &'a [u64],
    ) -> Vec<Shown<'a>> {
        let values = types.into_iter().map(|ty| {
            let words = words.split_off(..ty.words()).unwrap_or_default();
            Shown { ty, words }
        });
        values.collect()
    }

    /// Writes anything but a scalar, as a derived `Debug` would.
    fn aggregate(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.ty.fields();
        let parts = Shown::split(self.ty.parts(), self.words);
        match self.ty {
            Type::Array(..) => Debug::fmt(&parts, f),
            Type::Enum(data) => {
                let bits = self.words.first().map(|&b| data.scalar().ty().to_int(b));
                let variant = data.variants.iter().find(|v| Some(v.1) == bits);
                f.write_str(variant.map_or(data.name, |variant| variant.0))
            }
            ty if !ty.variants().is_empty() => {
                let active = self
                    .words
                    .first()
                    .and_then(|&tag| parts.get(tag as usize + 1));
                active.map_or(Ok(()), |variant| variant.aggregate(f))
            }
            ty if fields.first().is_some_and(|first| first.name == "0") && !ty.is_tuple() => {
                let mut tuple = f.debug_tuple(&ty.to_string());
                parts.iter().fold(&mut tuple, |t, p| t.field(p)).finish()
            }
            ty if ty.is_tuple() && parts.is_empty() => Debug::fmt(&(), f),
            ty if ty.is_tuple() => {
                let mut tuple = f.debug_tuple("");
                parts.iter().fold(&mut tuple, |t, p| t.field(p)).finish()
            }
            ty => {
                let mut record = f.debug_struct(&ty.to_string());
                let named = fields.iter().zip(&parts);
                let record = named.fold(&mut record, |r, (f, part)| r.field(&f.name, part));
                record.finish()
            }
        }
    }
}

/// Formats a scalar with `$format`, or with `Display` where its type lacks that trait. rustc has
/// checked the user's format string, so the fallback is not seen.
macro_rules! formats {
    ($($format:ident: bool $bool:ident, floats $float:ident, halves $half:ident;)*) => {$(
        impl $format for Shown<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (&Type::Scalar(scalar), &[bits]) = (self.ty, self.words) else {
                    return self.aggregate(f);
                };
                match scalar {
                    Scalar::Bool => $bool::fmt(&(bits != 0), f),
                    Scalar::I8 => $format::fmt(&(bits as i8), f),
                    Scalar::I16 => $format::fmt(&(bits as i16), f),
                    Scalar::I32 => $format::fmt(&(bits as i32), f),
                    Scalar::I64 => $format::fmt(&(bits as i64), f),
                    Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => $format::fmt(&bits, f),
                    Scalar::F32 => $float::fmt(&f32::from_bits(bits as u32), f),
                    Scalar::F64 => $float::fmt(&f64::from_bits(bits), f),
                    Scalar::F16 => $half::fmt(&f16::from_bits(bits as u16), f),
                    Scalar::Bf16 => $half::fmt(&bf16::from_bits(bits as u16), f),
                    Scalar::Fp8E4m3fn => $float::fmt(&host::fp8_e4m3fn_to_f32(bits as u8), f),
                    Scalar::Fp8E5m2 => $float::fmt(&host::fp8_e5m2_to_f32(bits as u8), f),
                    Scalar::Fp8E8m0 => $float::fmt(&host::fp8_e8m0_to_f32(bits as u8), f),
                }
            }
        }
    )*};
}

formats! {
    Display: bool Display, floats Display, halves Display;
    Debug: bool Debug, floats Debug, halves Debug;
    LowerExp: bool Display, floats LowerExp, halves LowerExp;
    UpperExp: bool Display, floats UpperExp, halves UpperExp;
    LowerHex: bool Display, floats Display, halves LowerHex;
    UpperHex: bool Display, floats Display, halves UpperHex;
    Binary: bool Display, floats Display, halves Binary;
    Octal: bool Display, floats Display, halves Octal;
}
