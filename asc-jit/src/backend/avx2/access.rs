//! Loads, stores, atomics and calls.

use iced_x86::Code::*;
use regalloc2::{Operand, VReg};

use super::convert::NEAREST;
use super::machine::Size::{self, Byte, Dword, Half, Vector, Word};
use super::machine::{Arg, RAX, RDI, byte, read};
use super::opcodes::{alu, sized, typed};
use super::scalar::{long_immediate, with_immediate};
use super::select::Selector;
use crate::lanes::{Address, Binary, Calc, Elem, Part, Reg, Storage, Type, Unary};

impl Selector<'_> {
    pub fn memory(&mut self, address: Address) -> Arg {
        let Address {
            base,
            mut index,
            mut offset,
        } = address;
        if let Some((reg, scale)) = index
            && let Some(bytes) = self
                .immediate(reg)
                .and_then(|index| index.checked_mul(scale.into()))
            && let Some(sum) = offset.checked_add(bytes)
        {
            (index, offset) = (None, sum);
        }
        let base = self.register(base);
        let index = index.map(|(index, scale)| (self.register(index), scale));
        Arg::Memory {
            base,
            index,
            offset,
        }
    }

    pub fn load(&mut self, ty: Type, storage: Storage, address: Address) -> VReg {
        let code = match (storage, ty.vector) {
            (Storage::Whole, false) if ty.elem.is_float() => {
                return self.load_broadcast(ty.elem, address);
            }
            (Storage::Whole, false) => sized(ty.elem, [Mov_r32_rm32, Mov_r64_rm64]),
            (Storage::U8, false) => Movzx_r32_rm8,
            (Storage::I8, false) => Movsx_r32_rm8,
            (Storage::U16, false) => Movzx_r32_rm16,
            (Storage::I16, false) => Movsx_r32_rm16,
            (Storage::Whole, true) => VEX_Vmovups_ymm_ymmm256,
            (Storage::U8, true) => VEX_Vpmovzxbd_ymm_xmmm64,
            (Storage::I8, true) => VEX_Vpmovsxbd_ymm_xmmm64,
            (Storage::U16, true) => VEX_Vpmovzxwd_ymm_xmmm128,
            (Storage::I16, true) => VEX_Vpmovsxwd_ymm_xmmm128,
        };
        let memory = self.memory(address);
        self.op(code, Size::of(ty), [memory])
    }

    pub fn load_broadcast(&mut self, elem: Elem, address: Address) -> VReg {
        self.load_repeated(elem.bytes() as u8, address)
    }

    pub fn load_repeated(&mut self, bytes: u8, address: Address) -> VReg {
        let code = match bytes {
            1 => VEX_Vpbroadcastb_ymm_xmmm8,
            2 => VEX_Vpbroadcastw_ymm_xmmm16,
            4 => VEX_Vbroadcastss_ymm_m32,
            8 => VEX_Vbroadcastsd_ymm_m64,
            _ => VEX_Vbroadcastf128_ymm_m128,
        };
        let memory = self.memory(address);
        self.op(code, Vector, [memory])
    }

    pub fn load_part(&mut self, into: Reg, Part { first, bytes }: Part, address: Address) -> VReg {
        let into = self.input(into);
        if bytes == 16 {
            let inputs = [into, self.memory(address), byte(first / 16)];
            return self.op(VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, Vector, inputs);
        }
        let lanes = (1 << bytes.div_ceil(4)) - 1;
        let inputs = [
            into,
            read(self.load_repeated(bytes, address), Vector),
            byte(lanes << (first / 4)),
        ];
        self.op(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, Vector, inputs)
    }

    pub fn store_part(&mut self, address: Address, value: Reg, Part { first, bytes }: Part) {
        let (whole, memory) = (self.register(value), self.memory(address));
        if (first, bytes) == (16, 16) {
            return self.function.push(
                VEX_Vextractf128_xmmm128_ymm_imm8,
                &[memory, read(whole, Vector), byte(1)],
            );
        }
        let half = read(
            if first < 16 {
                whole
            } else {
                self.upper_half(whole)
            },
            Half,
        );
        let (code, lane) = match (bytes, first % 16 / bytes) {
            (1, lane) => (VEX_Vpextrb_r32m8_xmm_imm8, Some(lane)),
            (2, lane) => (VEX_Vpextrw_r32m16_xmm_imm8, Some(lane)),
            (4, 0) => (VEX_Vmovss_m32_xmm, None),
            (4, lane) => (VEX_Vextractps_rm32_xmm_imm8, Some(lane)),
            (8, 0) => (VEX_Vmovlps_m64_xmm, None),
            (8, _) => (VEX_Vmovhps_m64_xmm, None),
            _ => (VEX_Vmovups_xmmm128_xmm, None),
        };
        match lane {
            Some(lane) => self.function.push(code, &[memory, half, byte(lane)]),
            None => self.function.push(code, &[memory, half]),
        }
    }

    pub fn store(&mut self, storage: Storage, address: Address, value: Reg) {
        let (ty, size) = (self.ty(value), self.size(value));
        let (code, value) = match (storage, ty.vector) {
            (Storage::Whole, true) => (VEX_Vmovups_ymmm256_ymm, self.input(value)),
            (Storage::U8 | Storage::I8, true) => {
                (VEX_Vmovq_xmmm64_xmm, read(self.pack(value, 1), Half))
            }
            (Storage::U16 | Storage::I16, true) => {
                if let Some(&Calc::Unary(Unary::FloatToHalf, floats)) = self.uses.deferred(value) {
                    let args = [self.memory(address), self.input(floats), byte(NEAREST)];
                    return self.function.push(VEX_Vcvtps2ph_xmmm128_ymm_imm8, &args);
                }
                (VEX_Vmovups_xmmm128_xmm, read(self.pack(value, 2), Half))
            }
            (Storage::Whole, false) if ty.elem.is_float() => {
                let code = sized(ty.elem, [VEX_Vmovss_m32_xmm, VEX_Vmovsd_m64_xmm]);
                (code, read(self.register(value), Half))
            }
            (Storage::Whole, false) => {
                match (self.in_place(address, value), self.immediate(value)) {
                    (Some(update), _) => update,
                    (None, Some(value)) => (
                        size.pick([Mov_rm32_imm32, Mov_rm64_imm32]),
                        long_immediate(size, value),
                    ),
                    (None, None) => (size.pick([Mov_rm32_r32, Mov_rm64_r64]), self.input(value)),
                }
            }
            (Storage::U8 | Storage::I8, false) => (Mov_rm8_r8, read(self.register(value), Byte)),
            (Storage::U16 | Storage::I16, false) => {
                (Mov_rm16_r16, read(self.register(value), Word))
            }
        };
        let memory = self.memory(address);
        self.function.push(code, &[memory, value]);
    }

    /// The instruction and operand that update an integer where it lies, if `value` comes from there.
    fn in_place(&mut self, address: Address, value: Reg) -> Option<(iced_x86::Code, Arg)> {
        let Calc::Binary(op, a, b) = *self.uses.deferred(value)? else {
            return None;
        };
        let is_old = |reg| self.uses.deferred(reg) == Some(&Calc::Load(Storage::Whole, address));
        let other = match op {
            _ if is_old(a) => b,
            Binary::Sub => return None,
            _ if is_old(b) => a,
            _ => return None,
        };
        let (alu, size) = (alu(op)?, self.size(value));
        Some(match self.immediate(other) {
            Some(value) => with_immediate(alu, size, value),
            None => (size.pick(alu.into_memory), self.input(other)),
        })
    }

    pub fn masked_load(&mut self, elem: Elem, address: Address, mask: Reg) -> VReg {
        let codes = [VEX_Vmaskmovps_ymm_ymm_m256, VEX_Vmaskmovpd_ymm_ymm_m256];
        let inputs = [self.input(mask), self.memory(address)];
        self.op(sized(elem, codes), Vector, inputs)
    }

    pub fn masked_store(&mut self, address: Address, value: Reg, mask: Reg) {
        let codes = [VEX_Vmaskmovps_m256_ymm_ymm, VEX_Vmaskmovpd_m256_ymm_ymm];
        let args = [self.memory(address), self.input(mask), self.input(value)];
        self.function.push(sized(self.ty(value).elem, codes), &args);
    }

    /// A gather merges into its result and clears its mask, so both start afresh.
    pub fn gather(&mut self, elem: Elem, memory: Arg, mask: Option<Reg>) -> VReg {
        let [result, waiting] = [(); 2].map(|()| self.function.new_register(Vector));
        let early = |reg, size| Arg::Reg(Operand::reg_def_at_start(reg), size);
        let waiting = early(waiting, Vector);
        let start: (_, &[Arg]) = match mask {
            Some(mask) => (VEX_Vmovups_ymm_ymmm256, &[waiting, self.source(mask)]),
            None => (VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[waiting; 3]),
        };
        let code = typed(
            elem,
            VEX_Vpgatherdd_ymm_vm32y_ymm,
            VEX_Vgatherdps_ymm_vm32y_ymm,
        );
        self.function.push_together(&[
            start,
            (VEX_Vxorps_xmm_xmm_xmmm128, &[early(result, Half); 3]),
            (code, &[early(result, Vector), memory, waiting]),
        ]);
        result
    }

    pub fn atomic_add(&mut self, address: Address, amount: Reg) -> VReg {
        let size = self.size(amount);
        let (result, input) = (self.function.new_register(size), self.register(amount));
        let args = [
            self.memory(address),
            Arg::Tied {
                result,
                input,
                size,
            },
        ];
        self.function
            .push(size.pick([Xadd_rm32_r32, Xadd_rm64_r64]), &args);
        result
    }

    pub fn compare_exchange(
        &mut self,
        storage: Storage,
        address: Address,
        expected: Reg,
        new: Reg,
    ) -> VReg {
        let (code, size) = match (storage, self.size(new)) {
            (Storage::Whole, size) => (size.pick([Cmpxchg_rm32_r32, Cmpxchg_rm64_r64]), size),
            _ => (Cmpxchg_rm16_r16, Word),
        };
        let old = self.function.new_register(size);
        let args = [
            self.memory(address),
            read(self.register(new), size),
            Arg::Implied(Operand::reg_fixed_use(self.register(expected), RAX)),
            Arg::Implied(Operand::reg_fixed_def(old, RAX)),
        ];
        self.function.push(code, &args);
        match size {
            Word => self.op(Movzx_r32_rm16, Dword, [read(old, Word)]),
            _ => old,
        }
    }

    /// Calls through [`super::frame::trampoline`].
    pub fn call(&mut self, address: u64, argument: Reg) {
        let args = [
            Operand::reg_fixed_use(self.register(argument), RDI),
            Operand::reg_fixed_use(self.scalar_constant(address), RAX),
        ];
        self.function.push(Call_rel32_64, &args.map(Arg::Implied));
        self.function.calls = true;
    }
}
