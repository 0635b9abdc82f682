//! Integer scalars, and the flags.

use iced_x86::Code::{self, *};
use iced_x86::OpKind;
use regalloc2::{Operand, VReg};

use super::machine::{Arg, RAX, RDX, Size, byte, read, write};
use super::opcodes::{self, Alu, CMP, Condition, sized};
use super::select::Selector;
use crate::lanes::{Binary, Calc, Compare, Reg, Shift};

/// A 32-bit immediate, which a `Qword` instruction sign-extends.
pub fn long_immediate(size: Size, value: i32) -> Arg {
    Arg::Immediate(
        size.pick([OpKind::Immediate32, OpKind::Immediate32to64]),
        value.into(),
    )
}

/// The shortest form of an instruction with an immediate.
pub fn with_immediate(alu: &Alu, size: Size, value: i32) -> (Code, Arg) {
    if i8::try_from(value).is_err() {
        return (size.pick(alu.long_immediate), long_immediate(size, value));
    }
    let kind = size.pick([OpKind::Immediate8to32, OpKind::Immediate8to64]);
    (
        size.pick(alu.short_immediate),
        Arg::Immediate(kind, value.into()),
    )
}

impl Selector<'_> {
    pub fn scalar_binary(&mut self, op: Binary, a: Reg, b: Reg) -> Option<VReg> {
        let size = self.size(a);
        let commutes = matches!(
            op,
            Binary::Add | Binary::Mul | Binary::And | Binary::Or | Binary::Xor
        );
        let rank = |reg| {
            (
                self.immediate(reg).is_none(),
                !self.is_in_memory(reg),
                self.overwrite_saving(reg),
            )
        };
        let (a, b) = if commutes && rank(a) < rank(b) {
            (b, a)
        } else {
            (a, b)
        };
        if op == Binary::Add
            && let Some(sum) = self.sum_as_address(a, b)
        {
            return Some(self.op(size.pick([Lea_r32_m, Lea_r64_m]), size, [sum]));
        }
        Some(match (op, self.immediate(b)) {
            (Binary::Mul, Some(value)) => {
                let inputs = [self.source(a), long_immediate(size, value)];
                self.op(
                    size.pick([Imul_r32_rm32_imm32, Imul_r64_rm64_imm32]),
                    size,
                    inputs,
                )
            }
            (Binary::Mul, None) => {
                let (a, b) = (self.register(a), self.source(b));
                self.update(size.pick([Imul_r32_rm32, Imul_r64_rm64]), size, a, [b])
            }
            (Binary::AndNot, _) => {
                let inputs = [self.input(b), self.source(a)];
                self.op(
                    size.pick([VEX_Andn_r32_r32_rm32, VEX_Andn_r64_r64_rm64]),
                    size,
                    inputs,
                )
            }
            (Binary::Div | Binary::UnsignedDiv | Binary::MulHigh, _) => self.double_width(op, a, b),
            (_, immediate) => {
                let (alu, a) = (opcodes::alu(op)?, self.register(a));
                let (code, b) = match immediate {
                    Some(value) => with_immediate(alu, size, value),
                    None => (size.pick(alu.into_register), self.source(b)),
                };
                self.update(code, size, a, [b])
            }
        })
    }

    /// A sum for `lea`, if that saves a shift or a copy.
    fn sum_as_address(&mut self, a: Reg, b: Reg) -> Option<Arg> {
        let scaled = |(base, term)| match *self.uses.deferred(term)? {
            Calc::Shift(Shift::Left, index, amount) => {
                let amount = self.bits(amount).filter(|&amount| amount <= 3)?;
                Some((base, Some((index, 1 << amount)), 0))
            }
            _ => None,
        };
        let (base, index, offset) = match [(a, b), (b, a)].into_iter().find_map(scaled) {
            Some(parts) => parts,
            None if self.overwrite_saving(a) > 0 || self.is_in_memory(b) => return None,
            None => self
                .immediate(b)
                .map_or((a, Some((b, 1)), 0), |offset| (a, None, offset)),
        };
        let base = self.register(base);
        let index = index.map(|(index, scale)| (self.register(index), scale));
        Some(Arg::Memory {
            base,
            index,
            offset,
        })
    }

    /// The instructions that work on `rdx:rax`.
    fn double_width(&mut self, op: Binary, a: Reg, b: Reg) -> VReg {
        let size = self.size(a);
        let (a, b) = (self.register(a), self.register(b));
        let [low, high] = [(); 2].map(|()| self.function.new_register(size));
        let operands = [
            read(b, size),
            Arg::Implied(Operand::reg_fixed_use(a, RAX)),
            Arg::Implied(Operand::reg_fixed_def(low, RAX)),
            Arg::Implied(Operand::reg_fixed_def_at_start(high, RDX)),
        ];
        let upper = [Arg::Reg(Operand::reg_fixed_def_at_start(high, RDX), Size::Dword); 2];
        let (steps, result): (&[(Code, &[Arg])], _) = match op {
            Binary::Div => (
                &[
                    (size.pick([Cdq, Cqo]), &[]),
                    (size.pick([Idiv_rm32, Idiv_rm64]), &operands),
                ],
                low,
            ),
            Binary::UnsignedDiv => (
                &[
                    (Xor_r32_rm32, &upper),
                    (size.pick([Div_rm32, Div_rm64]), &operands),
                ],
                low,
            ),
            _ => (&[(size.pick([Mul_rm32, Mul_rm64]), &operands)], high),
        };
        self.function.push_together(steps);
        result
    }

    pub fn scalar_shift(&mut self, op: Shift, a: Reg, amount: Reg) -> VReg {
        let size = self.size(a);
        let [by_immediate, by_register] = opcodes::scalar_shift(op).map(|pair| size.pick(pair));
        if let Some(amount) = self.bits(amount) {
            let a = self.register(a);
            return self.update(by_immediate, size, a, [byte(amount as u8)]);
        }
        let inputs = [self.source(a), read(self.register(amount), size)];
        self.op(by_register, size, inputs)
    }

    pub fn scalar_compare(&mut self, op: Compare, a: Reg, b: Reg) -> Option<VReg> {
        let condition = self.compare(op, a, b)?;
        let truth = self.function.new_register(Size::Dword);
        let (low, whole) = (write(truth, Size::Byte), write(truth, Size::Dword));
        self.function
            .push_together(&[(condition.set(), &[low]), (Movzx_r32_rm8, &[whole, low])]);
        Some(truth)
    }

    pub fn scalar_select(&mut self, cond: Reg, a: Reg, b: Reg) -> VReg {
        let size = self.size(a);
        let swapped = self.overwrite_saving(a) > self.overwrite_saving(b);
        let (moved, kept) = if swapped { (b, a) } else { (a, b) };
        let (moved, kept) = (self.source(moved), self.register(kept));
        let condition = self.flags(cond);
        let condition = if swapped {
            condition.opposite()
        } else {
            condition
        };
        self.update(size.pick(condition.moves()), size, kept, [moved])
    }

    /// Sets the flags, and gives what holds of them unless `cond` is zero.
    pub fn flags(&mut self, cond: Reg) -> Condition {
        if let Some(&Calc::Compare(op, a, b)) = self.uses.deferred(cond)
            && let Some(condition) = self.compare(op, a, b)
        {
            return condition;
        }
        self.test(cond);
        Condition::NOT_ZERO
    }

    /// Sets the flags as a comparison with zero would.
    fn test(&mut self, reg: Reg) {
        let size = self.size(reg);
        let mut code = size.pick([Test_rm32_r32, Test_rm64_r64]);
        let args = match self.uses.deferred(reg) {
            Some(&Calc::Binary(Binary::And, a, b)) => match self.immediate(b) {
                Some(value) => {
                    code = size.pick([Test_rm32_imm32, Test_rm64_imm32]);
                    [self.input(a), long_immediate(size, value)]
                }
                None => [self.source(a), self.input(b)],
            },
            _ => [self.input(reg); 2],
        };
        self.function.push(code, &args);
    }

    fn compare(&mut self, op: Compare, a: Reg, b: Reg) -> Option<Condition> {
        if self.ty(a).elem.is_float() {
            return self.compare_floats(op, a, b);
        }
        let size = self.size(a);
        let rank = |reg| (self.immediate(reg).is_none(), !self.is_in_memory(reg));
        let swapped = rank(a) < rank(b);
        let (a, b) = if swapped { (b, a) } else { (a, b) };
        match self.immediate(b) {
            Some(0) => self.test(a),
            immediate => {
                let a = self.input(a);
                let (code, b) = match immediate {
                    Some(value) => with_immediate(&CMP, size, value),
                    None => (size.pick(CMP.into_register), self.source(b)),
                };
                self.function.push(code, &[a, b]);
            }
        }
        Some(Condition::after_compare(op, swapped))
    }

    fn compare_floats(&mut self, op: Compare, a: Reg, b: Reg) -> Option<Condition> {
        // A NaN sets the flags as for "below" and "equal" at once, so only "above" is safe to test.
        let unsigned = match op {
            Compare::Lt => Compare::Below,
            Compare::Le => Compare::BelowOrEq,
            _ => {
                let mask = self.vector_compare(op, a, b)?;
                let bits = self.mask_bits(mask);
                self.function
                    .push(Test_rm32_r32, &[read(bits, Size::Dword); 2]);
                return Some(Condition::NOT_ZERO);
            }
        };
        let code = sized(
            self.ty(a).elem,
            [VEX_Vucomiss_xmm_xmmm32, VEX_Vucomisd_xmm_xmmm64],
        );
        let args = [
            read(self.register(b), Size::Half),
            self.source_part(a, Size::Half),
        ];
        self.function.push(code, &args);
        Some(Condition::after_compare(unsigned, true))
    }
}
