//! Operations that keep their operands' lanes.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::translator::{Translated, Translator, invalid};
use crate::lanes::{Binary, Compare, HalfOp, Reg, Shift, Unary};

impl Translator<'_> {
    pub fn unary(&mut self, op: Unary, a: Reg) -> Translated {
        let a = self.value(a)?;
        let ins = self.builder.ins();
        Ok(match op {
            Unary::Move => a,
            Unary::Sqrt => ins.sqrt(a),
            Unary::Floor => ins.floor(a),
            Unary::Ceil => ins.ceil(a),
            Unary::Trunc => ins.trunc(a),
            Unary::RoundEven => ins.nearest(a),
            Unary::CountOnes => ins.popcnt(a),
            Unary::LeadingZeros => ins.clz(a),
            Unary::TrailingZeros => ins.ctz(a),
            Unary::ShiftHalves(op, by) => {
                let (halves, by) = (
                    self.bitcast(types::I16X8, a),
                    self.builder.ins().iconst(types::I32, i64::from(by)),
                );
                let shifted = self.shifted(op, halves, by);
                self.bitcast(types::I32X4, shifted)
            }
            Unary::HalfToFloat | Unary::FloatToHalf => return invalid(op),
        })
    }

    pub fn binary(&mut self, op: Binary, a: Reg, b: Reg) -> Translated {
        let float = self.program.ty(a).elem.is_float();
        let (a, b) = (self.value(a)?, self.value(b)?);
        let ins = self.builder.ins();
        Ok(match op {
            Binary::Add if float => ins.fadd(a, b),
            Binary::Sub if float => ins.fsub(a, b),
            Binary::Mul if float => ins.fmul(a, b),
            Binary::Div if float => ins.fdiv(a, b),
            Binary::Min if float => self.select_if_less([a, b], a, b),
            Binary::Max if float => self.select_if_less([b, a], a, b),
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::Mul => ins.imul(a, b),
            Binary::Div => ins.sdiv(a, b),
            Binary::Min => ins.smin(a, b),
            Binary::Max => ins.smax(a, b),
            Binary::UnsignedDiv => ins.udiv(a, b),
            Binary::UnsignedMin => ins.umin(a, b),
            Binary::UnsignedMax => ins.umax(a, b),
            Binary::MulHigh => ins.umulhi(a, b),
            Binary::MulLowHalves => {
                // Only a product of widened lanes becomes `pmuludq` or `umull`.
                let [a, b] = [a, b].map(|operand| {
                    let halves = self.shuffle(types::I32X4, operand, operand, [0, 2, 4, 6]);
                    self.builder.ins().uwiden_low(halves)
                });
                self.builder.ins().imul(a, b)
            }
            Binary::PickBytes => {
                let [a, b] = [a, b].map(|operand| self.bitcast(types::I8X16, operand));
                // `swizzle` would first clear indices that the lane form never has.
                let picked = match self.isa.blend {
                    true => self.builder.ins().x86_pshufb(a, b),
                    false => self.builder.ins().swizzle(a, b),
                };
                self.bitcast(types::I32X4, picked)
            }
            Binary::PackHalves => {
                let halves = ins.snarrow(a, b);
                self.bitcast(types::I32X4, halves)
            }
            Binary::PackBytes => {
                let [a, b] = [a, b].map(|operand| self.bitcast(types::I16X8, operand));
                let bytes = self.builder.ins().unarrow(a, b);
                self.bitcast(types::I32X4, bytes)
            }
            Binary::MulAddHalves => {
                // The pattern of `pmaddwd`.
                let [a, b] = [a, b].map(|operand| self.bitcast(types::I16X8, operand));
                let [low, high] = [false, true].map(|high| {
                    let [a, b] = [a, b].map(|halves| match high {
                        true => self.builder.ins().swiden_high(halves),
                        false => self.builder.ins().swiden_low(halves),
                    });
                    self.builder.ins().imul(a, b)
                });
                self.builder.ins().iadd_pairwise(low, high)
            }
            Binary::Halves(op) => self.on_halves(op, a, b),
            Binary::PickLanes => return invalid(op),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::AndNot => ins.band_not(a, b),
        })
    }

    fn on_halves(&mut self, op: HalfOp, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|operand| self.bitcast(types::I16X8, operand));
        let ins = self.builder.ins();
        let halves = match op {
            HalfOp::Add => ins.iadd(a, b),
            HalfOp::Sub => ins.isub(a, b),
            HalfOp::Mul => ins.imul(a, b),
            HalfOp::Min => ins.smin(a, b),
            HalfOp::Max => ins.smax(a, b),
            HalfOp::UnsignedMin => ins.umin(a, b),
            HalfOp::UnsignedMax => ins.umax(a, b),
            HalfOp::Eq => ins.icmp(IntCC::Equal, a, b),
            HalfOp::Greater => ins.icmp(IntCC::SignedGreaterThan, a, b),
        };
        self.bitcast(types::I32X4, halves)
    }

    /// The pattern of `minps` and `maxps`. Cranelift's `fmin` treats NaN otherwise, and is slow.
    fn select_if_less(&mut self, [left, right]: [Value; 2], a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        let less = self.builder.ins().fcmp(FloatCC::LessThan, left, right);
        if ty.is_vector() {
            let mask = self.bitcast(ty, less);
            self.builder.ins().bitselect(mask, a, b)
        } else {
            self.builder.ins().select(less, a, b)
        }
    }

    pub fn shift(&mut self, op: Shift, a: Reg, amount: Reg) -> Translated {
        if self.program.ty(amount).vector {
            return invalid(format_args!("a shift by the vector {amount}"));
        }
        let (a, amount) = (self.value(a)?, self.value(amount)?);
        Ok(self.shifted(op, a, amount))
    }

    fn shifted(&mut self, op: Shift, a: Value, amount: Value) -> Value {
        let ins = self.builder.ins();
        match op {
            Shift::Left => ins.ishl(a, amount),
            Shift::Right => ins.ushr(a, amount),
            Shift::RightSigned => ins.sshr(a, amount),
        }
    }

    pub fn compare(&mut self, op: Compare, a: Reg, b: Reg) -> Translated {
        let ty = self.program.ty(a);
        let (a, b) = (self.value(a)?, self.value(b)?);
        let (int, float) = match op {
            Compare::Eq => (IntCC::Equal, Some(FloatCC::Equal)),
            Compare::Ne => (IntCC::NotEqual, Some(FloatCC::NotEqual)),
            Compare::Lt => (IntCC::SignedLessThan, Some(FloatCC::LessThan)),
            Compare::Le => (IntCC::SignedLessThanOrEqual, Some(FloatCC::LessThanOrEqual)),
            Compare::Below => (IntCC::UnsignedLessThan, None),
            Compare::BelowOrEq => (IntCC::UnsignedLessThanOrEqual, None),
        };
        let holds = match (ty.elem.is_float(), float) {
            (false, _) => self.builder.ins().icmp(int, a, b),
            (true, Some(float)) => self.builder.ins().fcmp(float, a, b),
            (true, None) => return invalid(format_args!("{op:?} on floats")),
        };
        // A branch or a select looks through the extension, however far away it is, and compares
        // the operands itself.
        Ok(if ty.vector {
            holds
        } else {
            self.builder.ins().uextend(types::I32, holds)
        })
    }

    pub fn select(&mut self, condition: Reg, a: Reg, b: Reg) -> Translated {
        let (condition, a, b) = (self.value(condition)?, self.value(a)?, self.value(b)?);
        let ty = self.type_of(a);
        if !ty.is_vector() {
            return Ok(self.builder.ins().select(condition, a, b));
        }
        let mask_type = self.type_of(condition);
        let (a, b) = (self.bitcast(mask_type, a), self.bitcast(mask_type, b));
        // On x86 `bitselect` takes three instructions unless it sees the comparison.
        let selected = if self.isa.blend {
            self.builder.ins().blendv(condition, a, b)
        } else {
            self.builder.ins().bitselect(condition, a, b)
        };
        Ok(self.bitcast(ty, selected))
    }
}
