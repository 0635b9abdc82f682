//! Conversions, and moves between lanes and between kinds of register.

use iced_x86::Code::*;
use regalloc2::VReg;

use super::machine::Size::{self, Dword, Half, Qword, Vector};
use super::machine::{Arg, byte, read};
use super::opcodes::{sized, typed};
use super::select::Selector;
use super::{FEATURES, Words};
use crate::lanes::Elem::{self, F32, F64, I32, I64};
use crate::lanes::{Calc, Conversion, Reg, Storage, Type};

const LANES: usize = FEATURES.lanes as usize;

/// Makes `vcvtps2ph` round to nearest, whatever the control register says.
pub const NEAREST: u8 = 0;

/// The immediate of a shuffle that takes these four parts.
fn shuffle(parts: [u8; 4]) -> Arg {
    byte(parts.iter().rev().fold(0, |bits, part| (bits << 2) | part))
}

impl Selector<'_> {
    pub fn convert(&mut self, conversion: Conversion, to: Type, a: Reg) -> Option<VReg> {
        use Conversion::*;
        let from = self.ty(a).elem;
        let (code, input, output) = match (conversion, from, to.elem) {
            (IntToFloat, I32, F32) if to.vector => (VEX_Vcvtdq2ps_ymm_ymmm256, Vector, Vector),
            (FloatToInt, F32, I32) if to.vector => (VEX_Vcvttps2dq_ymm_ymmm256, Vector, Vector),
            _ if to.vector => return None,
            (ZeroExtend, ..) if self.has_clear_upper_half(a) => return Some(self.register(a)),
            (ZeroExtend, ..) => (Mov_r32_rm32, Dword, Dword),
            (SignExtend, ..) => (Movsxd_r64_rm32, Dword, Qword),
            (FloatToInt, F32, I32) => (VEX_Vcvttss2si_r32_xmmm32, Half, Dword),
            (FloatToInt, F32, I64) => (VEX_Vcvttss2si_r64_xmmm32, Half, Qword),
            (FloatToInt, F64, I32) => (VEX_Vcvttsd2si_r32_xmmm64, Half, Dword),
            (FloatToInt, F64, I64) => (VEX_Vcvttsd2si_r64_xmmm64, Half, Qword),
            (FloatToFloat, F32, F64) => (VEX_Vcvtps2pd_ymm_xmmm128, Half, Vector),
            (FloatToFloat, F64, F32) => (VEX_Vcvtpd2ps_xmm_xmmm128, Half, Half),
            (IntToFloat, ..) => return Some(self.scalar_to_float(to.elem, a)),
            _ => return None,
        };
        let a = self.source_part(a, input);
        let result = self.op(code, output, [a]);
        Some(if output == Half {
            self.broadcast(to.elem, result)
        } else {
            result
        })
    }

    /// Whether a 32-bit instruction wrote the register.
    fn has_clear_upper_half(&self, reg: Reg) -> bool {
        use Calc::*;
        self.size(self.uses.root(reg)) == Dword
            && matches!(
                self.uses.calc(reg),
                Some(Binary(..) | Shift(..) | Compare(..) | Select(..) | Load(..) | MaskBits(_))
            )
    }

    fn scalar_to_float(&mut self, to: Elem, a: Reg) -> VReg {
        let codes = [
            [VEX_Vcvtsi2ss_xmm_xmm_rm32, VEX_Vcvtsi2ss_xmm_xmm_rm64],
            [VEX_Vcvtsi2sd_xmm_xmm_rm32, VEX_Vcvtsi2sd_xmm_xmm_rm64],
        ];
        let code = self.size(a).pick(sized(to, codes));
        let inputs = [
            read(self.shared_constant(Words::default()), Half),
            self.source(a),
        ];
        let low = self.op(code, Half, inputs);
        self.broadcast(to, low)
    }

    pub fn widen(&mut self, conversion: Conversion, a: Reg, high: bool) -> Option<VReg> {
        let code = match conversion {
            Conversion::SignExtend => VEX_Vpmovsxdq_ymm_xmmm128,
            Conversion::ZeroExtend => VEX_Vpmovzxdq_ymm_xmmm128,
            Conversion::IntToFloat => VEX_Vcvtdq2pd_ymm_xmmm128,
            Conversion::FloatToFloat => VEX_Vcvtps2pd_ymm_xmmm128,
            Conversion::Truncate | Conversion::FloatToInt => return None,
        };
        let whole = self.register(a);
        let half = if high { self.upper_half(whole) } else { whole };
        Some(self.op(code, Vector, [read(half, Half)]))
    }

    pub fn narrow(&mut self, conversion: Conversion, low: Reg, high: Reg) -> Option<VReg> {
        let code = match conversion {
            Conversion::FloatToInt => VEX_Vcvttpd2dq_xmm_ymmm256,
            Conversion::FloatToFloat => VEX_Vcvtpd2ps_xmm_ymmm256,
            Conversion::Truncate => {
                let inputs = [self.input(low), self.source(high), shuffle([0, 2, 0, 2])];
                let mixed = self.op(VEX_Vshufps_ymm_ymm_ymmm256_imm8, Vector, inputs);
                return Some(self.permute_quarters(read(mixed, Vector), [0, 2, 1, 3]));
            }
            _ => return None,
        };
        let [low, high] = [low, high].map(|reg| {
            let source = self.source(reg);
            self.op(code, Half, [source])
        });
        let inputs = [read(low, Vector), read(high, Half), byte(1)];
        Some(self.op(VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, Vector, inputs))
    }

    pub fn half_to_float(&mut self, a: Reg) -> VReg {
        let halves = match self.uses.deferred(a) {
            _ if !self.ty(a).vector => {
                let bits = self.source(a);
                let low = self.op(VEX_Vmovd_xmm_rm32, Half, [bits]);
                read(
                    self.op(VEX_Vpbroadcastw_xmm_xmmm16, Half, [read(low, Half)]),
                    Half,
                )
            }
            Some(&Calc::Load(Storage::U16, address)) => self.memory(address),
            _ => read(self.pack(a, 2), Half),
        };
        self.op(VEX_Vcvtph2ps_ymm_xmmm128, Vector, [halves])
    }

    pub fn float_to_half(&mut self, a: Reg) -> VReg {
        let inputs = [self.input(a), byte(NEAREST)];
        let halves = read(self.op(VEX_Vcvtps2ph_xmmm128_ymm_imm8, Half, inputs), Half);
        match self.ty(a).vector {
            true => self.op(VEX_Vpmovzxwd_ymm_xmmm128, Vector, [halves]),
            false => self.op(VEX_Vpextrw_r32_xmm_imm8, Dword, [halves, byte(0)]),
        }
    }

    /// The low one or two bytes of each lane, side by side at the bottom of a register.
    pub fn pack(&mut self, a: Reg, kept: usize) -> VReg {
        let from = |byte: usize| (byte / kept % 4 * 4 + byte % kept) as u8;
        let word =
            |index: usize| u32::from_le_bytes(std::array::from_fn(|byte| from(4 * index + byte)));
        let inputs = [self.input(a), self.pooled(std::array::from_fn(word))];
        let halves = self.op(VEX_Vpshufb_ymm_ymm_ymmm256, Vector, inputs);
        if kept == 2 {
            return self.permute_quarters(read(halves, Vector), [0, 2, 0, 2]);
        }
        let inputs = [halves, self.upper_half(halves)].map(|half| read(half, Half));
        self.op(VEX_Vpunpckldq_xmm_xmm_xmmm128, Half, inputs)
    }

    /// A scalar's bits as a scalar of another type, or in every lane.
    pub fn transfer(&mut self, to: Type, a: Reg) -> VReg {
        if let Some(&Calc::Load(Storage::Whole, address)) = self.uses.deferred(a) {
            return match to.in_vector_register() {
                true => self.load_broadcast(to.elem, address),
                false => self.load(to, Storage::Whole, address),
            };
        }
        match (self.ty(a).in_vector_register(), to.in_vector_register()) {
            (false, true) => {
                let bits = self.source(a);
                self.broadcast_general(to.elem, bits)
            }
            (true, false) => {
                let (size, float) = (Size::of(to), read(self.register(a), Half));
                self.op(
                    size.pick([VEX_Vmovd_rm32_xmm, VEX_Vmovq_rm64_xmm]),
                    size,
                    [float],
                )
            }
            _ => self.register(a),
        }
    }

    pub fn broadcast_general(&mut self, elem: Elem, bits: Arg) -> VReg {
        let low = self.op(
            sized(elem, [VEX_Vmovd_xmm_rm32, VEX_Vmovq_xmm_rm64]),
            Half,
            [bits],
        );
        self.broadcast(elem, low)
    }

    /// The lowest lane in every lane.
    fn broadcast(&mut self, elem: Elem, value: VReg) -> VReg {
        let codes = [VEX_Vpbroadcastd_ymm_xmmm32, VEX_Vpbroadcastq_ymm_xmmm64];
        self.op(sized(elem, codes), Vector, [read(value, Half)])
    }

    pub fn upper_half(&mut self, whole: VReg) -> VReg {
        if let Some(&half) = self.upper_halves.get(&whole) {
            return half;
        }
        let half = self.op(
            VEX_Vextracti128_xmmm128_ymm_imm8,
            Half,
            [read(whole, Vector), byte(1)],
        );
        self.upper_halves.insert(whole, half);
        half
    }

    pub fn permute(&mut self, a: Reg, indices: [u8; LANES]) -> VReg {
        let elem = self.ty(a).elem;
        let all =
            |test: &dyn Fn(usize, u8) -> bool| (0..LANES).all(|lane| test(lane, indices[lane]));
        let stays_in_half = all(&|lane, from| usize::from(from) / 4 == lane / 4);
        if all(&|_, from| from == 0) {
            let value = self.register(a);
            self.broadcast(elem, value)
        } else if stays_in_half && all(&|lane, from| from % 4 == indices[lane % 4]) {
            let code = typed(
                elem,
                VEX_Vpshufd_ymm_ymmm256_imm8,
                VEX_Vpermilps_ymm_ymmm256_imm8,
            );
            let inputs = [
                self.source(a),
                shuffle(std::array::from_fn(|lane| indices[lane])),
            ];
            self.op(code, Vector, inputs)
        } else if stays_in_half {
            let inputs = [self.input(a), self.pooled(indices.map(u32::from))];
            self.op(VEX_Vpermilps_ymm_ymm_ymmm256, Vector, inputs)
        } else if all(&|lane, from| from == (indices[lane & !1] & !1) + lane as u8 % 2) {
            let source = self.source(a);
            self.permute_quarters(source, std::array::from_fn(|pair| indices[2 * pair] / 2))
        } else {
            let inputs = [
                read(self.shared_constant(indices.map(u32::from)), Vector),
                self.source(a),
            ];
            self.op(VEX_Vpermps_ymm_ymm_ymmm256, Vector, inputs)
        }
    }

    pub fn shuffle(&mut self, a: Reg, b: Reg, lanes: [u8; 4]) -> Option<VReg> {
        let [a, b] = [self.input(a), self.source(b)];
        Some(match lanes {
            [0, 4, 1, 5] => self.op(VEX_Vunpcklps_ymm_ymm_ymmm256, Vector, [a, b]),
            [2, 6, 3, 7] => self.op(VEX_Vunpckhps_ymm_ymm_ymmm256, Vector, [a, b]),
            [0..4, 0..4, 4..8, 4..8] => self.op(
                VEX_Vshufps_ymm_ymm_ymmm256_imm8,
                Vector,
                [a, b, shuffle(lanes.map(|lane| lane % 4))],
            ),
            _ => return None,
        })
    }

    fn permute_quarters(&mut self, source: Arg, quarters: [u8; 4]) -> VReg {
        self.op(
            VEX_Vpermq_ymm_ymmm256_imm8,
            Vector,
            [source, shuffle(quarters)],
        )
    }
}
