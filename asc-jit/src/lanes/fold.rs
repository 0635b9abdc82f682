//! Folds the constants and the idle mask operations that vectorising leaves behind.

use asc_ir::{BinaryOp, CompareOp, Ty, eval};

use super::*;

fn int_ty(elem: Elem, signed: bool) -> Ty {
    let ty = if elem.bytes() == 4 { Ty::I32 } else { Ty::I64 };
    if signed { ty } else { ty.unsigned() }
}

impl Builder {
    /// A cheaper register with the value of `calc`.
    pub(super) fn fold(&mut self, ty: Type, calc: &Calc) -> Option<Reg> {
        self.fold_constants(ty, calc).or_else(|| match *calc {
            Calc::Binary(op, a, b) => self.fold_binary(op, a, b),
            Calc::Shift(_, a, amount) => self.is_all(amount, 0).then_some(a),
            Calc::Select(cond, a, b) => self.fold_select(cond, a, b),
            Calc::Bitcast(a) if self.ty(a) == ty => Some(a),
            Calc::Bitcast(a) => match *self.calc_of(a)? {
                Calc::Bitcast(source) => Some(self.bitcast(ty.elem, source)),
                _ => None,
            },
            Calc::Convert(Conversion::Truncate, a) => match *self.calc_of(a)? {
                Calc::Convert(Conversion::SignExtend | Conversion::ZeroExtend, source) => {
                    Some(source)
                }
                _ => None,
            },
            Calc::Narrow(Conversion::Truncate, low, high) => match *self.calc_of(low)? {
                Calc::Widen {
                    conversion: conversion @ (Conversion::SignExtend | Conversion::ZeroExtend),
                    source,
                    high: false,
                } => (*self.calc_of(high)?
                    == Calc::Widen {
                        conversion,
                        source,
                        high: true,
                    })
                .then_some(source),
                _ => None,
            },
            Calc::Permute(a, ref indices) => indices
                .iter()
                .enumerate()
                .all(|(lane, &from)| lane == from.into())
                .then_some(a),
            _ => None,
        })
    }

    fn fold_constants(&mut self, ty: Type, calc: &Calc) -> Option<Reg> {
        if !ty.vector {
            return Some(self.constant(ty, self.evaluate(ty, calc, 0)?));
        }
        self.evaluate(ty, calc, 0)?;
        let lanes = 0..self.lanes_of(ty.elem) as usize;
        let lanes: Option<Vec<u64>> = lanes.map(|lane| self.evaluate(ty, calc, lane)).collect();
        Some(self.table(ty.elem, lanes?))
    }

    /// One lane of an integer or bitwise calculation on constants.
    fn evaluate(&self, ty: Type, calc: &Calc, lane: usize) -> Option<u64> {
        let bits = |reg| self.constant_lane(reg, lane);
        let extend = |conversion, bits: u64| match conversion {
            Conversion::SignExtend => Some(bits as i32 as u64),
            Conversion::ZeroExtend | Conversion::Truncate => Some(bits),
            _ => None,
        };
        Some(match *calc {
            Calc::Binary(op, a, b) => {
                let (vector, a, b) = (a, bits(a)?, bits(b)?);
                match op {
                    Binary::PickBytes => (0..4)
                        .filter(|byte| b >> (8 * byte) & 0x80 == 0)
                        .try_fold(0, |word, byte| {
                            let index = (b >> (8 * byte)) as usize % SEGMENT_BYTES;
                            let from = self.constant_lane(vector, lane / 4 * 4 + index / 4)?;
                            Some(word | (from >> (8 * (index % 4)) & 0xFF) << (8 * byte))
                        })?,
                    Binary::And => a & b,
                    Binary::Or => a | b,
                    Binary::Xor => a ^ b,
                    Binary::AndNot => a & !b,
                    _ if ty.elem.is_float() => return None,
                    Binary::Add => a.wrapping_add(b),
                    Binary::Sub => a.wrapping_sub(b),
                    Binary::Mul => a.wrapping_mul(b),
                    _ => return None,
                }
            }
            Calc::Shift(op, a, amount) => {
                let shift = if op == Shift::Left {
                    BinaryOp::Shl
                } else {
                    BinaryOp::Shr
                };
                eval::binary(
                    shift,
                    int_ty(ty.elem, op == Shift::RightSigned),
                    bits(a)?,
                    bits(amount)?,
                )
            }
            Calc::Compare(op, a, b) if !self.ty(a).elem.is_float() => {
                let (op, signed) = match op {
                    Compare::Eq => (CompareOp::Eq, false),
                    Compare::Ne => (CompareOp::Ne, false),
                    Compare::Lt => (CompareOp::Lt, true),
                    Compare::Le => (CompareOp::Le, true),
                    Compare::Below => (CompareOp::Lt, false),
                    Compare::BelowOrEq => (CompareOp::Le, false),
                };
                let holds = eval::compare(op, int_ty(self.ty(a).elem, signed), bits(a)?, bits(b)?);
                u64::from(holds) * if ty.vector { u64::MAX } else { 1 }
            }
            Calc::Select(cond, a, b) => [bits(b)?, bits(a)?][usize::from(bits(cond)? != 0)],
            Calc::Convert(conversion, a) => extend(conversion, bits(a)?)?,
            Calc::Widen {
                conversion,
                source,
                high,
            } => {
                let first = usize::from(high) * self.lanes_of(ty.elem) as usize;
                extend(conversion, self.constant_lane(source, first + lane)?)?
            }
            Calc::Bitcast(a) if self.ty(a).elem.bytes() == ty.elem.bytes() => bits(a)?,
            Calc::Splat(a) | Calc::FirstLane(a) => bits(a)?,

            Calc::Permute(a, ref indices) => self.constant_lane(a, indices[lane].into())?,
            Calc::MaskBits(mask) => (0..self.features().lanes as usize)
                .map(|lane| Some((self.constant_lane(mask, lane)? & 1) << lane))
                .sum::<Option<u64>>()?,
            _ => return None,
        })
    }

    /// Whether `reg` is a constant with these bits in every lane.
    pub fn is_all(&self, reg: Reg, bits: u64) -> bool {
        self.program.splat_constant(reg) == Some(bits & self.ty(reg).ones())
    }

    /// What `reg` is the bitwise opposite of.
    pub fn complement_of(&self, reg: Reg) -> Option<Reg> {
        match *self.calc_of(reg)? {
            Calc::Binary(Binary::Xor, a, b) if self.is_all(b, u64::MAX) => Some(a),
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: Binary, a: Reg, b: Reg) -> Option<Reg> {
        use Binary::*;
        let ty = self.ty(a);
        if ty.elem.is_float() && !matches!(op, And | Or | Xor | AndNot) {
            return None;
        }
        let is_constant = |reg: Reg| self.program.regs[reg].constant.is_some();
        if matches!(op, Add | Mul | And | Or | Xor) && is_constant(a) && !is_constant(b) {
            return Some(self.binary(op, b, a));
        }
        let (zero, ones) = (self.is_all(b, 0), self.is_all(b, u64::MAX));
        Some(match op {
            Add | Sub | Or | Xor | AndNot if zero => a,
            And | Mul if zero => b,
            And if ones => a,
            And if self.is_all(b, 1)
                && matches!(self.calc_of(a), Some(Calc::Compare(..)))
                && !ty.vector =>
            {
                a
            }
            Or if ones => b,
            And | Or if a == b => a,
            AndNot if ones || a == b || self.is_all(a, 0) => self.like(a, 0),
            AndNot if self.is_all(a, u64::MAX) => self.binary_imm(Xor, b, u64::MAX),
            AndNot if let Some(b) = self.complement_of(b) => self.and(a, b),
            And if let Some(b) = self.complement_of(b) => self.binary(AndNot, a, b),
            And if let Some(a) = self.complement_of(a) => self.binary(AndNot, b, a),
            Xor if ones => self.complement_of(a)?,
            Add | Sub
                if let Some(&Calc::Binary(Add, x, inner)) = self.calc_of(a)
                    && is_constant(inner)
                    && is_constant(b) =>
            {
                let constant = self.binary(op, inner, b);
                self.binary(Add, x, constant)
            }
            Mul => {
                let factor = self
                    .program
                    .splat_constant(b)
                    .filter(|bits| bits.is_power_of_two())?;
                self.shift_imm(Shift::Left, a, factor.ilog2())
            }
            _ => return None,
        })
    }

    fn fold_select(&mut self, cond: Reg, a: Reg, b: Reg) -> Option<Reg> {
        if let Some(bits) = self.program.splat_constant(cond) {
            return Some(if bits != 0 { a } else { b });
        }
        if a == b {
            return Some(a);
        }
        let ty = self.ty(a);
        if ty.elem.is_float()
            && let Some(&Calc::Compare(Compare::Lt, less, more)) = self.calc_of(cond)
        {
            if (a, b) == (less, more) {
                return Some(self.binary(Binary::Min, a, b));
            } else if (a, b) == (more, less) {
                return Some(self.binary(Binary::Max, a, b));
            }
        }
        if !ty.vector {
            return None;
        }
        if let Some(cond) = self.complement_of(cond) {
            return Some(self.select(cond, b, a));
        }
        let (op, kept) = match () {
            _ if self.is_all(b, 0) => (Binary::And, a),
            _ if self.is_all(a, 0) => (Binary::AndNot, b),
            // `if mask { b + 1 } else { b }`: a lane that is on is -1.
            _ => match *self.calc_of(a)? {
                Calc::Binary(Binary::Add, base, one)
                    if base == b && !ty.elem.is_float() && self.is_all(one, 1) =>
                {
                    (Binary::Sub, b)
                }
                _ => return None,
            },
        };
        let mask = self.bitcast(ty.elem, cond);
        Some(self.binary(op, kept, mask))
    }
}
