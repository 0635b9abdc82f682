//! Arithmetic in vector registers, which serves scalar floats too.

use iced_x86::Code::*;
use regalloc2::VReg;

use super::Words;
use super::machine::Size::{self, Dword, Half, Vector};
use super::machine::{byte, read};
use super::opcodes::{self, FMA, sized};
use super::select::Selector;
use crate::lanes::{Binary, Calc, Compare, Elem, HalfOp, Reg, Shift, Unary};

/// Keeps `vroundps` from raising the inexact exception.
const QUIET: u8 = 8;

impl Selector<'_> {
    pub fn unary(&mut self, op: Unary, a: Reg) -> Option<VReg> {
        let ty = self.ty(a);
        let (codes, is_float) = match op {
            Unary::Move => ([VEX_Vmovups_ymm_ymmm256; 2], true),
            Unary::HalfToFloat => return Some(self.half_to_float(a)),
            Unary::FloatToHalf => return Some(self.float_to_half(a)),
            Unary::ShiftHalves(op, by) => {
                let inputs = [self.input(a), byte(by)];
                return Some(self.op(opcodes::half_shift(op), Vector, inputs));
            }
            Unary::RoundEven => return self.round(a, 0),
            Unary::Floor => return self.round(a, 1),
            Unary::Ceil => return self.round(a, 2),
            Unary::Trunc => return self.round(a, 3),
            Unary::Sqrt => ([VEX_Vsqrtps_ymm_ymmm256, VEX_Vsqrtpd_ymm_ymmm256], true),
            Unary::CountOnes => ([Popcnt_r32_rm32, Popcnt_r64_rm64], false),
            Unary::LeadingZeros => ([Lzcnt_r32_rm32, Lzcnt_r64_rm64], false),
            Unary::TrailingZeros => ([Tzcnt_r32_rm32, Tzcnt_r64_rm64], false),
        };
        let a = self.source(a);
        (is_float == ty.in_vector_register())
            .then(|| self.op(sized(ty.elem, codes), Size::of(ty), [a]))
    }

    fn round(&mut self, a: Reg, mode: u8) -> Option<VReg> {
        let elem = self.ty(a).elem;
        let code = sized(
            elem,
            [VEX_Vroundps_ymm_ymmm256_imm8, VEX_Vroundpd_ymm_ymmm256_imm8],
        );
        let inputs = [self.source(a), byte(mode | QUIET)];
        elem.is_float().then(|| self.op(code, Vector, inputs))
    }

    /// Whether `a` gains more than `b` from the place that may be in memory. Of two registers, that
    /// which lives on is the likelier to be spilled.
    fn prefers_memory(&self, a: Reg, b: Reg) -> bool {
        let rank = |reg| (self.is_in_memory(reg), self.overwrite_saving(reg) <= 1);
        rank(a) > rank(b)
    }

    pub fn vector_binary(&mut self, op: Binary, a: Reg, b: Reg) -> Option<VReg> {
        let elem = self.ty(a).elem;
        let swapped = match op {
            Binary::AndNot | Binary::PickLanes => true,
            Binary::Sub
            | Binary::Div
            | Binary::PickBytes
            | Binary::PackHalves
            | Binary::PackBytes
            | Binary::Halves(HalfOp::Sub | HalfOp::Greater) => false,
            Binary::Min | Binary::Max if elem.is_float() => false,
            _ => self.prefers_memory(a, b),
        };
        let (a, b) = if swapped { (b, a) } else { (a, b) };
        let inputs = [self.input(a), self.source(b)];
        Some(self.op(opcodes::vector_binary(op, elem)?, Vector, inputs))
    }

    pub fn vector_shift(&mut self, op: Shift, a: Reg, amount: Reg) -> Option<VReg> {
        let [by_immediate, by_scalar, by_lane] = opcodes::vector_shift(op, self.ty(a).elem)?;
        let (code, amount) = match self.bits(amount) {
            _ if self.ty(amount).vector => (by_lane, self.source(amount)),
            Some(amount) => (by_immediate, byte(amount as u8)),
            None => {
                let amount = self.source(amount);
                (
                    by_scalar,
                    read(self.op(VEX_Vmovd_xmm_rm32, Half, [amount]), Half),
                )
            }
        };
        let a = self.input(a);
        Some(self.op(code, Vector, [a, amount]))
    }

    pub fn fma(&mut self, elem: Elem, mut operands: [Reg; 3]) -> VReg {
        const ADDEND: usize = 2;
        let negated = operands.each_mut().map(|reg| {
            let calc = self.uses.deferred(*reg);
            let positive = calc.and_then(|calc| self.uses.negated(calc, elem.bytes()));
            *reg = positive.unwrap_or(*reg);
            positive.is_some()
        });
        // Ties go to the addend, as a sum is what a loop most often carries.
        let saving = |at: usize| match self.is_in_memory(operands[at]) {
            true => 1,
            false => 2 * self.overwrite_saving(operands[at]),
        };
        let only_memory =
            |at: usize| (0..3).all(|other| self.is_in_memory(operands[other]) == (other == at));
        let rank = |at: usize| (!only_memory(at), saving(at), at);
        let tied = [0, 1].into_iter().fold(
            ADDEND,
            |best, at| if rank(at) > rank(best) { at } else { best },
        );
        let [mut middle, mut last] = [[1, 2], [0, 2], [0, 1]][tied];
        if self.prefers_memory(operands[middle], operands[last]) {
            (middle, last) = (last, middle);
        }
        let form = [middle, last, tied]
            .iter()
            .take_while(|&&at| at != ADDEND)
            .count();
        let forms = FMA[usize::from(negated[0] != negated[1])][usize::from(negated[ADDEND])];
        let others = [self.input(operands[middle]), self.source(operands[last])];
        let tied = self.own_register(operands[tied]);
        self.update(sized(elem, forms[form]), Vector, tied, others)
    }

    /// Gives a mask, for scalar floats too.
    pub fn vector_compare(&mut self, op: Compare, a: Reg, b: Reg) -> Option<VReg> {
        let elem = self.ty(a).elem;
        let swapped = (op == Compare::Lt && !elem.is_float()) || self.prefers_memory(a, b);
        let (a, b) = if swapped { (b, a) } else { (a, b) };
        let (a, b) = (self.input(a), self.source(b));
        if elem.is_float() {
            let predicate = byte(opcodes::float_predicates(op)?[usize::from(swapped)]);
            let codes = [
                VEX_Vcmpps_ymm_ymm_ymmm256_imm8,
                VEX_Vcmppd_ymm_ymm_ymmm256_imm8,
            ];
            return Some(self.op(sized(elem, codes), Vector, [a, b, predicate]));
        }
        let codes = match op {
            Compare::Eq => [VEX_Vpcmpeqd_ymm_ymm_ymmm256, VEX_Vpcmpeqq_ymm_ymm_ymmm256],
            Compare::Lt => [VEX_Vpcmpgtd_ymm_ymm_ymmm256, VEX_Vpcmpgtq_ymm_ymm_ymmm256],
            _ => return None,
        };
        Some(self.op(sized(elem, codes), Vector, [a, b]))
    }

    pub fn vector_select(&mut self, cond: Reg, a: Reg, b: Reg) -> Option<VReg> {
        let elem = self.ty(a).elem;
        if let Some(words) = self.words(cond) {
            let chosen = words
                .iter()
                .rev()
                .fold(0, |bits, &word| (bits << 1) | u8::from(word != 0));
            let inputs = [self.input(b), self.source(a), byte(chosen)];
            return Some(self.op(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, Vector, inputs));
        }
        let mask = read(self.mask(cond)?, Vector);
        // A blend costs Intel's cores two operations, and these one.
        for (zero, other, op) in [(b, a, Binary::And), (a, b, Binary::AndNot)] {
            if self.words(zero) == Some(Words::default()) {
                let other = self.source(other);
                return Some(self.op(opcodes::vector_binary(op, elem)?, Vector, [mask, other]));
            }
        }
        let codes = [
            VEX_Vblendvps_ymm_ymm_ymmm256_ymm,
            VEX_Vblendvpd_ymm_ymm_ymmm256_ymm,
        ];
        let inputs = [self.input(b), self.source(a), mask];
        Some(self.op(sized(elem, codes), Vector, inputs))
    }

    /// A mask as it is, or a scalar condition in every lane.
    fn mask(&mut self, cond: Reg) -> Option<VReg> {
        match self.uses.deferred(cond) {
            _ if self.ty(cond).vector => Some(self.register(cond)),
            Some(&Calc::Compare(op, a, b)) if self.ty(a).elem.is_float() => {
                self.vector_compare(op, a, b)
            }
            _ => {
                let [off, on] = [0, u32::MAX].map(|bits| self.scalar_constant(bits.into()));
                let code = Dword.pick(self.flags(cond).moves());
                let bits = self.update(code, Dword, off, [read(on, Dword)]);
                Some(self.broadcast_general(Elem::I32, read(bits, Dword)))
            }
        }
    }

    pub fn mask_bits(&mut self, mask: VReg) -> VReg {
        self.op(VEX_Vmovmskps_r32_ymm, Dword, [read(mask, Vector)])
    }
}
