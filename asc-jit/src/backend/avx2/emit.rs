//! Instructions on the registers and spill slots that were allocated.

use iced_x86::Code::{self, *};
use iced_x86::{Instruction, Mnemonic, OpKind, Register};
use regalloc2::{Allocation, Block, Edit, Function as _, InstOrEdit, Operand, Output, RegClass};

use super::VECTOR_BYTES;
use super::machine::{Arg, End, Function, SLOT_BYTES, Size};

/// A block of finished instructions.
pub struct Piece {
    pub code: Vec<Instruction>,
    pub end: End<usize>,
    pub cold: bool,
}

/// One operand of a finished instruction.
#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    /// A base, an index with its scale, and an offset. From `rip`, the offset is into the pool.
    Memory(Register, Option<(Register, u8)>, i64),
    Immediate(OpKind, i64),
}

impl Place {
    pub fn stack(offset: usize) -> Place {
        Place::Memory(Register::RSP, None, offset as i64)
    }

    fn of(allocation: Allocation, size: Size) -> Place {
        match allocation.as_stack() {
            Some(slot) => Place::stack(slot.index() * SLOT_BYTES),
            None => Place::Register(size.register(number(allocation))),
        }
    }
}

fn number(allocation: Allocation) -> usize {
    allocation
        .as_reg()
        .expect("the operand asked for a register")
        .hw_enc()
}

pub fn instruction(code: Code, places: impl IntoIterator<Item = Place>) -> Instruction {
    let mut made = Instruction::new();
    made.set_code(code);
    for (at, place) in (0..).zip(places) {
        match place {
            Place::Register(register) => {
                made.set_op_kind(at, OpKind::Register);
                made.set_op_register(at, register);
            }
            Place::Memory(base, index, offset) => {
                let (index, scale) = index.unwrap_or((Register::None, 1));
                made.set_op_kind(at, OpKind::Memory);
                made.set_memory_base(base);
                made.set_memory_index(index);
                made.set_memory_index_scale(scale.into());
                made.set_memory_displacement64(offset as u64);
                // The encoder widens a displacement that does not fit one byte.
                made.set_memory_displ_size((offset != 0).into());
            }
            Place::Immediate(kind, value) => {
                made.set_op_kind(at, kind);
                made.set_immediate_i64(at, value);
            }
        }
    }
    made.set_has_lock_prefix(matches!(
        code.mnemonic(),
        Mnemonic::Xadd | Mnemonic::Cmpxchg
    ));
    made
}

pub fn emit(function: &Function, output: &Output) -> Vec<Piece> {
    let piece = |(index, block): (usize, &super::machine::BlockData)| {
        let mut code = Vec::with_capacity(block.steps.len());
        for item in output.block_insts_and_edits(function, Block::new(index)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => code.push(copy(from, to)),
                InstOrEdit::Inst(step) => {
                    let (operands, allocations) =
                        (function.inst_operands(step), output.inst_allocs(step));
                    // An invalid instruction only tells the allocator where a value is.
                    for (op, args) in function.instructions(step).filter(|&(op, _)| op != INVALID) {
                        let places = args
                            .iter()
                            .filter_map(|&arg| place(arg, operands, allocations));
                        code.push(instruction(op, places));
                    }
                }
            }
        }
        let end = match block.end {
            End::Jump(target) => End::Jump(target.index()),
            End::Branch(condition, targets) => End::Branch(condition, targets.map(Block::index)),
            End::Return(result) => End::Return(result),
            End::Trap => End::Trap,
        };
        Piece {
            code,
            end,
            cold: block.cold,
        }
    };
    function.blocks.iter().enumerate().map(piece).collect()
}

fn place(arg: Arg, operands: &[Operand], allocations: &[Allocation]) -> Option<Place> {
    let find = |test: &dyn Fn(&Operand) -> bool| {
        allocations[operands
            .iter()
            .position(test)
            .expect("each argument is an operand")]
    };
    let address = |reg: regalloc2::VReg| {
        let size = if reg.class() == RegClass::Int {
            Size::Qword
        } else {
            Size::Vector
        };
        size.register(number(find(&|&operand| operand == Operand::reg_use(reg))))
    };
    Some(match arg {
        Arg::Reg(wanted, size) => Place::of(find(&|&operand| operand == wanted), size),
        Arg::Tied { result, size, .. } => {
            Place::of(find(&|operand| operand.vreg() == result), size)
        }
        Arg::Memory {
            base,
            index,
            offset,
        } => {
            let index = index.map(|(index, scale)| (address(index), scale));
            Place::Memory(address(base), index, offset.into())
        }
        Arg::Pool(index) => Place::Memory(Register::RIP, None, (index * VECTOR_BYTES) as i64),
        Arg::Immediate(kind, value) => Place::Immediate(kind, value),
        Arg::Implied(_) => return None,
    })
}

fn copy(from: Allocation, to: Allocation) -> Instruction {
    let register = from
        .as_reg()
        .or(to.as_reg())
        .expect("no move is from memory to memory");
    let (size, codes) = match register.class() {
        RegClass::Int => (Size::Qword, [Mov_r64_rm64, Mov_rm64_r64]),
        _ => (
            Size::Vector,
            [VEX_Vmovaps_ymm_ymmm256, VEX_Vmovaps_ymmm256_ymm],
        ),
    };
    instruction(
        codes[usize::from(to.is_stack())],
        [to, from].map(|at| Place::of(at, size)),
    )
}
