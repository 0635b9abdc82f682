//! Which instruction does what. A pair holds the forms for 32 and 64 bits.

use iced_x86::Code::{self, *};

use crate::lanes::Elem::{self, F32, F64, I32, I64};
use crate::lanes::{Binary, Compare, HalfOp, Shift};

/// The form for the lanes' size.
pub fn sized<T>(elem: Elem, [narrow, wide]: [T; 2]) -> T {
    if elem.bytes() == 4 { narrow } else { wide }
}

/// The form for integer lanes, or that for floats.
pub fn typed(elem: Elem, int: Code, float: Code) -> Code {
    if elem.is_float() { float } else { int }
}

/// `AndNot` and `PickLanes` take their operands in the other order.
pub fn vector_binary(op: Binary, elem: Elem) -> Option<Code> {
    Some(match (op, elem) {
        (Binary::Add, I32) => VEX_Vpaddd_ymm_ymm_ymmm256,
        (Binary::Add, I64) => VEX_Vpaddq_ymm_ymm_ymmm256,
        (Binary::Add, F32) => VEX_Vaddps_ymm_ymm_ymmm256,
        (Binary::Add, F64) => VEX_Vaddpd_ymm_ymm_ymmm256,
        (Binary::Sub, I32) => VEX_Vpsubd_ymm_ymm_ymmm256,
        (Binary::Sub, I64) => VEX_Vpsubq_ymm_ymm_ymmm256,
        (Binary::Sub, F32) => VEX_Vsubps_ymm_ymm_ymmm256,
        (Binary::Sub, F64) => VEX_Vsubpd_ymm_ymm_ymmm256,
        (Binary::Mul, I32) => VEX_Vpmulld_ymm_ymm_ymmm256,
        (Binary::Mul, F32) => VEX_Vmulps_ymm_ymm_ymmm256,
        (Binary::Mul, F64) => VEX_Vmulpd_ymm_ymm_ymmm256,
        (Binary::Div, F32) => VEX_Vdivps_ymm_ymm_ymmm256,
        (Binary::Div, F64) => VEX_Vdivpd_ymm_ymm_ymmm256,
        (Binary::MulLowHalves, I64) => VEX_Vpmuludq_ymm_ymm_ymmm256,
        (Binary::Min, I32) => VEX_Vpminsd_ymm_ymm_ymmm256,
        (Binary::Min, F32) => VEX_Vminps_ymm_ymm_ymmm256,
        (Binary::Min, F64) => VEX_Vminpd_ymm_ymm_ymmm256,
        (Binary::Max, I32) => VEX_Vpmaxsd_ymm_ymm_ymmm256,
        (Binary::Max, F32) => VEX_Vmaxps_ymm_ymm_ymmm256,
        (Binary::Max, F64) => VEX_Vmaxpd_ymm_ymm_ymmm256,
        (Binary::UnsignedMin, I32) => VEX_Vpminud_ymm_ymm_ymmm256,
        (Binary::UnsignedMax, I32) => VEX_Vpmaxud_ymm_ymm_ymmm256,
        (Binary::PickBytes, I32) => VEX_Vpshufb_ymm_ymm_ymmm256,
        (Binary::PickLanes, I32) => VEX_Vpermd_ymm_ymm_ymmm256,
        (Binary::PackHalves, I32) => VEX_Vpackssdw_ymm_ymm_ymmm256,
        (Binary::PackBytes, I32) => VEX_Vpackuswb_ymm_ymm_ymmm256,
        (Binary::MulAddHalves, I32) => VEX_Vpmaddwd_ymm_ymm_ymmm256,
        (Binary::Halves(op), I32) => match op {
            HalfOp::Add => VEX_Vpaddw_ymm_ymm_ymmm256,
            HalfOp::Sub => VEX_Vpsubw_ymm_ymm_ymmm256,
            HalfOp::Mul => VEX_Vpmullw_ymm_ymm_ymmm256,
            HalfOp::Min => VEX_Vpminsw_ymm_ymm_ymmm256,
            HalfOp::Max => VEX_Vpmaxsw_ymm_ymm_ymmm256,
            HalfOp::UnsignedMin => VEX_Vpminuw_ymm_ymm_ymmm256,
            HalfOp::UnsignedMax => VEX_Vpmaxuw_ymm_ymm_ymmm256,
            HalfOp::Eq => VEX_Vpcmpeqw_ymm_ymm_ymmm256,
            HalfOp::Greater => VEX_Vpcmpgtw_ymm_ymm_ymmm256,
        },
        (Binary::And, I32 | I64) => VEX_Vpand_ymm_ymm_ymmm256,
        (Binary::And, F32 | F64) => VEX_Vandps_ymm_ymm_ymmm256,
        (Binary::Or, I32 | I64) => VEX_Vpor_ymm_ymm_ymmm256,
        (Binary::Or, F32 | F64) => VEX_Vorps_ymm_ymm_ymmm256,
        (Binary::Xor, I32 | I64) => VEX_Vpxor_ymm_ymm_ymmm256,
        (Binary::Xor, F32 | F64) => VEX_Vxorps_ymm_ymm_ymmm256,
        (Binary::AndNot, I32 | I64) => VEX_Vpandn_ymm_ymm_ymmm256,
        (Binary::AndNot, F32 | F64) => VEX_Vandnps_ymm_ymm_ymmm256,
        _ => return None,
    })
}

pub fn half_shift(op: Shift) -> Code {
    match op {
        Shift::Left => VEX_Vpsllw_ymm_ymm_imm8,
        Shift::Right => VEX_Vpsrlw_ymm_ymm_imm8,
        Shift::RightSigned => VEX_Vpsraw_ymm_ymm_imm8,
    }
}

/// The shifts by an immediate, by the low lane of a register, and lane by lane.
pub fn vector_shift(op: Shift, elem: Elem) -> Option<[Code; 3]> {
    Some(match (op, elem) {
        (Shift::Left, I32) => [
            VEX_Vpslld_ymm_ymm_imm8,
            VEX_Vpslld_ymm_ymm_xmmm128,
            VEX_Vpsllvd_ymm_ymm_ymmm256,
        ],
        (Shift::Left, I64) => [
            VEX_Vpsllq_ymm_ymm_imm8,
            VEX_Vpsllq_ymm_ymm_xmmm128,
            VEX_Vpsllvq_ymm_ymm_ymmm256,
        ],
        (Shift::Right, I32) => [
            VEX_Vpsrld_ymm_ymm_imm8,
            VEX_Vpsrld_ymm_ymm_xmmm128,
            VEX_Vpsrlvd_ymm_ymm_ymmm256,
        ],
        (Shift::Right, I64) => [
            VEX_Vpsrlq_ymm_ymm_imm8,
            VEX_Vpsrlq_ymm_ymm_xmmm128,
            VEX_Vpsrlvq_ymm_ymm_ymmm256,
        ],
        (Shift::RightSigned, I32) => [
            VEX_Vpsrad_ymm_ymm_imm8,
            VEX_Vpsrad_ymm_ymm_xmmm128,
            VEX_Vpsravd_ymm_ymm_ymmm256,
        ],
        _ => return None,
    })
}

/// By whether the product is negated, then whether the addend is: the 132, 213 and 231 forms.
pub const FMA: [[[[Code; 2]; 3]; 2]; 2] = [
    [
        [
            [
                VEX_Vfmadd132ps_ymm_ymm_ymmm256,
                VEX_Vfmadd132pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfmadd213ps_ymm_ymm_ymmm256,
                VEX_Vfmadd213pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfmadd231ps_ymm_ymm_ymmm256,
                VEX_Vfmadd231pd_ymm_ymm_ymmm256,
            ],
        ],
        [
            [
                VEX_Vfmsub132ps_ymm_ymm_ymmm256,
                VEX_Vfmsub132pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfmsub213ps_ymm_ymm_ymmm256,
                VEX_Vfmsub213pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfmsub231ps_ymm_ymm_ymmm256,
                VEX_Vfmsub231pd_ymm_ymm_ymmm256,
            ],
        ],
    ],
    [
        [
            [
                VEX_Vfnmadd132ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd132pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfnmadd213ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd213pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfnmadd231ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd231pd_ymm_ymm_ymmm256,
            ],
        ],
        [
            [
                VEX_Vfnmsub132ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub132pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfnmsub213ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub213pd_ymm_ymm_ymmm256,
            ],
            [
                VEX_Vfnmsub231ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub231pd_ymm_ymm_ymmm256,
            ],
        ],
    ],
];

/// The predicates of `vcmpps` for operands in order, and for swapped ones.
pub fn float_predicates(op: Compare) -> Option<[u8; 2]> {
    match op {
        Compare::Eq => Some([0x00, 0x00]),
        Compare::Ne => Some([0x04, 0x04]),
        Compare::Lt => Some([0x11, 0x1e]),
        Compare::Le => Some([0x12, 0x1d]),
        Compare::Below | Compare::BelowOrEq => None,
    }
}

/// The forms of a two-operand integer instruction.
pub struct Alu {
    pub into_register: [Code; 2],
    pub into_memory: [Code; 2],
    pub short_immediate: [Code; 2],
    pub long_immediate: [Code; 2],
}

pub const ADD: Alu = Alu {
    into_register: [Add_r32_rm32, Add_r64_rm64],
    into_memory: [Add_rm32_r32, Add_rm64_r64],
    short_immediate: [Add_rm32_imm8, Add_rm64_imm8],
    long_immediate: [Add_rm32_imm32, Add_rm64_imm32],
};
pub const SUB: Alu = Alu {
    into_register: [Sub_r32_rm32, Sub_r64_rm64],
    into_memory: [Sub_rm32_r32, Sub_rm64_r64],
    short_immediate: [Sub_rm32_imm8, Sub_rm64_imm8],
    long_immediate: [Sub_rm32_imm32, Sub_rm64_imm32],
};
pub const AND: Alu = Alu {
    into_register: [And_r32_rm32, And_r64_rm64],
    into_memory: [And_rm32_r32, And_rm64_r64],
    short_immediate: [And_rm32_imm8, And_rm64_imm8],
    long_immediate: [And_rm32_imm32, And_rm64_imm32],
};
pub const OR: Alu = Alu {
    into_register: [Or_r32_rm32, Or_r64_rm64],
    into_memory: [Or_rm32_r32, Or_rm64_r64],
    short_immediate: [Or_rm32_imm8, Or_rm64_imm8],
    long_immediate: [Or_rm32_imm32, Or_rm64_imm32],
};
pub const XOR: Alu = Alu {
    into_register: [Xor_r32_rm32, Xor_r64_rm64],
    into_memory: [Xor_rm32_r32, Xor_rm64_r64],
    short_immediate: [Xor_rm32_imm8, Xor_rm64_imm8],
    long_immediate: [Xor_rm32_imm32, Xor_rm64_imm32],
};
pub const CMP: Alu = Alu {
    into_register: [Cmp_r32_rm32, Cmp_r64_rm64],
    into_memory: [Cmp_rm32_r32, Cmp_rm64_r64],
    short_immediate: [Cmp_rm32_imm8, Cmp_rm64_imm8],
    long_immediate: [Cmp_rm32_imm32, Cmp_rm64_imm32],
};

pub fn alu(op: Binary) -> Option<&'static Alu> {
    match op {
        Binary::Add => Some(&ADD),
        Binary::Sub => Some(&SUB),
        Binary::And => Some(&AND),
        Binary::Or => Some(&OR),
        Binary::Xor => Some(&XOR),
        _ => None,
    }
}

/// The shifts by an immediate, and by a register.
pub fn scalar_shift(op: Shift) -> [[Code; 2]; 2] {
    match op {
        Shift::Left => [
            [Shl_rm32_imm8, Shl_rm64_imm8],
            [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64],
        ],
        Shift::Right => [
            [Shr_rm32_imm8, Shr_rm64_imm8],
            [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64],
        ],
        Shift::RightSigned => [
            [Sar_rm32_imm8, Sar_rm64_imm8],
            [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64],
        ],
    }
}

/// A test of the flags: a row of `CONDITIONS`, where each lies beside its opposite.
#[derive(Clone, Copy)]
pub struct Condition(usize);

/// The short and near jumps, the `set`, and the pair of conditional moves.
#[rustfmt::skip]
const CONDITIONS: [([Code; 2], Code, [Code; 2]); 10] = [
    ([Je_rel8_64, Je_rel32_64], Sete_rm8, [Cmove_r32_rm32, Cmove_r64_rm64]),
    ([Jne_rel8_64, Jne_rel32_64], Setne_rm8, [Cmovne_r32_rm32, Cmovne_r64_rm64]),
    ([Jl_rel8_64, Jl_rel32_64], Setl_rm8, [Cmovl_r32_rm32, Cmovl_r64_rm64]),
    ([Jge_rel8_64, Jge_rel32_64], Setge_rm8, [Cmovge_r32_rm32, Cmovge_r64_rm64]),
    ([Jle_rel8_64, Jle_rel32_64], Setle_rm8, [Cmovle_r32_rm32, Cmovle_r64_rm64]),
    ([Jg_rel8_64, Jg_rel32_64], Setg_rm8, [Cmovg_r32_rm32, Cmovg_r64_rm64]),
    ([Jb_rel8_64, Jb_rel32_64], Setb_rm8, [Cmovb_r32_rm32, Cmovb_r64_rm64]),
    ([Jae_rel8_64, Jae_rel32_64], Setae_rm8, [Cmovae_r32_rm32, Cmovae_r64_rm64]),
    ([Jbe_rel8_64, Jbe_rel32_64], Setbe_rm8, [Cmovbe_r32_rm32, Cmovbe_r64_rm64]),
    ([Ja_rel8_64, Ja_rel32_64], Seta_rm8, [Cmova_r32_rm32, Cmova_r64_rm64]),
];

impl Condition {
    pub const NOT_ZERO: Condition = Condition(1);

    /// What holds after `cmp a, b` if `a op b`, or with `swapped` if `b op a`.
    pub fn after_compare(op: Compare, swapped: bool) -> Condition {
        let rows = match op {
            Compare::Eq => [0, 0],
            Compare::Ne => [1, 1],
            Compare::Lt => [2, 5],
            Compare::Le => [4, 3],
            Compare::Below => [6, 9],
            Compare::BelowOrEq => [8, 7],
        };
        Condition(rows[usize::from(swapped)])
    }

    pub fn opposite(self) -> Condition {
        Condition(self.0 ^ 1)
    }

    pub fn jumps(self) -> [Code; 2] {
        CONDITIONS[self.0].0
    }

    pub fn set(self) -> Code {
        CONDITIONS[self.0].1
    }

    pub fn moves(self) -> [Code; 2] {
        CONDITIONS[self.0].2
    }
}
