//! Rust's `as`, from conversions that are signed and do not saturate.

use asc_ir::Ty;

use super::arithmetic::normalize;
use super::{Pieces, Vectorizer, elem_of};
use crate::lanes::{Binary, Builder, Compare, Conversion, Elem, Reg, Shift};

const TWO_TO_31: f64 = 2_147_483_648.0;

fn zero_if_nan(b: &mut Builder, a: Reg) -> Reg {
    let (is_number, zero) = (b.compare(Compare::Eq, a, a), b.like(a, 0));
    b.select(is_number, a, zero)
}

/// Clamps to the range of an integer type whose ends are exact in this float type.
fn clamp(b: &mut Builder, to: Ty, a: Reg) -> Reg {
    let a = if to.is_signed() { zero_if_nan(b, a) } else { a };
    let (least, most) = (
        b.float_like(a, to.range().0 as f64),
        b.float_like(a, to.range().1 as f64),
    );
    let raised = b.binary(Binary::Max, a, least);
    b.binary(Binary::Min, raised, most)
}

/// A float to the integer of its own size.
fn saturate(b: &mut Builder, to: Ty, a: Reg) -> Reg {
    let (least, most) = to.range();
    let a = if to.is_signed() { zero_if_nan(b, a) } else { a };
    let (least, past) = (
        b.float_like(a, least as f64),
        b.float_like(a, (most + 1) as f64),
    );
    let a = b.binary(Binary::Max, a, least);
    let mut int = b.convert(Conversion::FloatToInt, elem_of(to), a);
    if !to.is_signed() {
        let top_bit = 1 << (to.bits() - 1);
        let half = b.float_like(a, top_bit as f64);
        let rest = b.binary(Binary::Sub, a, half);
        let rest = b.convert(Conversion::FloatToInt, elem_of(to), rest);
        let (is_high, high) = (
            b.compare(Compare::Le, half, a),
            b.binary_imm(Binary::Xor, rest, top_bit),
        );
        int = b.select(is_high, high, int);
    }
    let (overflows, most) = (b.compare(Compare::Le, past, a), b.like(int, most as u64));
    b.select(overflows, most, int)
}

fn u32_to_f32(b: &mut Builder, a: Reg) -> Reg {
    // Both halves convert exactly, so the sum is the only rounding.
    let halves = [
        b.shift_imm(Shift::Right, a, 16),
        b.binary_imm(Binary::And, a, 0xFFFF),
    ];
    let [high, low] = halves.map(|half| b.convert(Conversion::IntToFloat, Elem::F32, half));
    let scale = b.float_like(high, 65536.0);
    let high = b.binary(Binary::Mul, high, scale);
    b.binary(Binary::Add, high, low)
}

fn u64_to_float(b: &mut Builder, to: Elem, a: Reg) -> Reg {
    // Halving keeps the lowest bit, which may decide the rounding.
    let (half, lowest) = (
        b.shift_imm(Shift::Right, a, 1),
        b.binary_imm(Binary::And, a, 1),
    );
    let half = b.or(half, lowest);
    let [whole, half] = [a, half].map(|int| b.convert(Conversion::IntToFloat, to, int));
    let (is_high, doubled) = (
        b.compare_imm(Compare::Lt, a, 0),
        b.binary(Binary::Add, half, half),
    );
    b.select(is_high, doubled, whole)
}

impl Vectorizer<'_> {
    pub(super) fn cast(&mut self, from: Ty, to: Ty, a: &[Reg]) -> Pieces {
        // A branch would end each strand's run of work.
        let may_branch =
            self.options.shortcuts && self.gang.as_ref().is_none_or(|gang| gang.strands == 1);
        if !(may_branch && from.is_float() && matches!(to, Ty::I32 | Ty::U32)) {
            return self.cast_any(from, to, a);
        }
        let floats = match to {
            Ty::U32 => self.map(a, |b, a| {
                let zero = b.like(a, 0);
                b.binary(Binary::Max, a, zero)
            }),
            _ => a.into(),
        };
        let ints = match from {
            Ty::F32 => self.map(&floats, |b, a| {
                b.convert(Conversion::FloatToInt, Elem::I32, a)
            }),
            _ => self.narrow(Conversion::FloatToInt, Elem::I32, &floats),
        };
        let fit = self.all_fitted(to, &ints);
        self.usually_one(fit, |_| ints.clone(), |this| this.cast_any(from, to, a))
    }

    /// A scalar 1 if no result of [`Conversion::FloatToInt`] may stand for a float that is out of range.
    fn all_fitted(&mut self, to: Ty, ints: &[Reg]) -> Reg {
        let b = &mut self.b;
        let missed = if to.is_signed() {
            let least = ints[1..]
                .iter()
                .fold(ints[0], |least, &int| b.binary(Binary::Min, least, int));
            b.compare_imm(Compare::Eq, least, 1 << 31)
        } else {
            // A float from 2^31 up gives either end of the signed range.
            let most = ints[1..].iter().fold(ints[0], |most, &int| {
                b.binary(Binary::UnsignedMax, most, int)
            });

            let limit = b.like(most, i32::MAX as u64 - 1);
            b.compare(Compare::Below, limit, most)
        };
        let missed = if b.ty(missed).vector {
            self.any(&[missed])
        } else {
            missed
        };
        self.b.compare_imm(Compare::Eq, missed, 0)
    }

    fn cast_any(&mut self, from: Ty, to: Ty, a: &[Reg]) -> Pieces {
        let elem = elem_of(to);
        match (from, to) {
            _ if from == to || from == Ty::Ptr => a.into(),
            (Ty::Bool, _) => {
                let bit = self.map(a, |b, a| {
                    if b.ty(a).vector {
                        b.shift_imm(Shift::Right, a, 31)
                    } else {
                        a
                    }
                });
                self.cast(Ty::U8, to, &bit)
            }
            (Ty::F32, Ty::F64) => self.widen(Conversion::FloatToFloat, elem, a),
            (Ty::F64, Ty::F32) => self.narrow(Conversion::FloatToFloat, elem, a),
            (Ty::F32, Ty::I64 | Ty::U64) => {
                let double = self.cast(from, Ty::F64, a);
                self.cast(Ty::F64, to, &double)
            }
            _ if from.is_float() && from.bits() == to.bits() => {
                self.map(a, |b, a| saturate(b, to, a))
            }
            (Ty::F32, _) => self.map(a, |b, a| {
                let clamped = clamp(b, to, a);
                b.convert(Conversion::FloatToInt, elem, clamped)
            }),
            (Ty::F64, _) => {
                let clamped = self.map(a, |b, a| clamp(b, to, a));
                self.double_to_int(to, &clamped)
            }
            (Ty::U64, Ty::F32 | Ty::F64) => self.map(a, |b, a| u64_to_float(b, elem, a)),
            (Ty::U32, Ty::F32 | Ty::F64) if !self.is_vector(a) => {
                let wide = self.cast(from, Ty::I64, a);
                self.cast(Ty::I64, to, &wide)
            }
            (Ty::U32, Ty::F32) => self.map(a, u32_to_f32),
            (Ty::U32, Ty::F64) => {
                let lowered = self.map(a, |b, a| b.binary_imm(Binary::Xor, a, 1 << 31));
                let lowered = self.cast(Ty::I32, to, &lowered);
                self.map(&lowered, |b, a| {
                    b.binary_imm(Binary::Add, a, TWO_TO_31.to_bits())
                })
            }
            (Ty::I64, Ty::F64) | (_, Ty::F32) => {
                self.map(a, |b, a| b.convert(Conversion::IntToFloat, elem, a))
            }
            (_, Ty::F64) => self.widen(Conversion::IntToFloat, elem, a),
            _ => self.resize(from, to, a),
        }
    }

    fn resize(&mut self, from: Ty, to: Ty, a: &[Reg]) -> Pieces {
        let low = match (from.bits() == 64, to.bits() == 64) {
            (true, true) => return a.into(),
            (false, true) if from.is_signed() => {
                return self.widen(Conversion::SignExtend, Elem::I64, a);
            }
            (false, true) => return self.widen(Conversion::ZeroExtend, Elem::I64, a),
            (true, false) => self.narrow(Conversion::Truncate, Elem::I32, a),
            (false, false) => a.into(),
        };
        let fits = to.range().0 <= from.range().0 && from.range().1 <= to.range().1;
        if fits {
            low
        } else {
            self.map(&low, |b, a| normalize(b, to, a))
        }
    }

    /// An `F64` that is within the range of `to`, which has 32 bits at most.
    pub(super) fn double_to_int(&mut self, to: Ty, a: &[Reg]) -> Pieces {
        if to != Ty::U32 {
            return self.narrow(Conversion::FloatToInt, Elem::I32, a);
        }
        let lowered = self.map(a, |b, a| {
            let whole = b.unary(crate::lanes::Unary::Trunc, a);
            b.binary_imm(Binary::Sub, whole, TWO_TO_31.to_bits())
        });
        let lowered = self.narrow(Conversion::FloatToInt, Elem::I32, &lowered);
        self.map(&lowered, |b, a| b.binary_imm(Binary::Xor, a, 1 << 31))
    }
}
