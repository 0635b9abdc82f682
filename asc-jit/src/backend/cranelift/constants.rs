//! Where constants are made.
//!
//! A scalar is made at each use, where it becomes an immediate or a memory operand. A vector cannot
//! be either. An innermost loop keeps as many in registers as fit. Any other would be spilled if it
//! lived long, so it is loaded from the pool at its use, and shared only with the uses that follow
//! closely: those of the other interleaved vectors.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, InstBuilder, Value, types};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::translator::{Translated, Translator, clif_type};
use crate::backend::graph::BlockData;
use crate::backend::pressure::resident_constants;
use crate::lanes::{Constant, Inst, Label, Reg};

/// How many definitions a vector constant stays in its register without a use.
const REUSE_DISTANCE: u64 = 4;

#[derive(Default)]
pub(super) struct Constants {
    /// Counts definitions.
    now: u64,
    /// Each vector that has been made, with the time of its last use.
    recent: FxHashMap<Reg, (Value, u64)>,
    /// The vectors that were made ahead of each innermost hot loop.
    resident: FxHashMap<(Label, Reg), Value>,
    /// The loop whose vectors this block uses. Cold code loads its own, so that it does not weigh
    /// on the loop's registers.
    within: Option<Label>,
}

impl Constants {
    pub fn advance(&mut self) {
        self.now += 1;
    }

    pub fn start_block(&mut self, block: &BlockData) {
        self.within = block.within.filter(|_| !block.cold);
        self.forget_recent();
    }

    /// For the start of a block, which they may not dominate, and for a call, which spills them.
    pub fn forget_recent(&mut self) {
        self.now += REUSE_DISTANCE + 1;
    }
}

impl Translator<'_> {
    /// Makes the constants that a loop keeps in registers.
    pub fn make_resident_constants(&mut self, label: Label, body: &[Inst]) -> Translated<()> {
        let program = self.program;
        for reg in resident_constants(program, body, |_, reg| program.ty(reg).vector.into()) {
            let value = self.value(reg)?;
            self.constants.resident.insert((label, reg), value);
        }
        Ok(())
    }

    pub fn constant(&mut self, reg: Reg, constant: &Constant) -> Value {
        let ty = clif_type(self.graph.regs[reg].ty);
        if !ty.is_vector() {
            return make(&mut self.builder, ty, constant);
        }
        let Constants {
            now,
            recent,
            resident,
            within,
        } = &mut self.constants;
        if let Some(&value) = within.and_then(|label| resident.get(&(label, reg))) {
            return value;
        }
        let value = match recent.get(&reg) {
            Some(&(value, used)) if *now - used <= REUSE_DISTANCE => value,
            _ => make(&mut self.builder, ty, constant),
        };
        recent.insert(reg, (value, *now));
        value
    }
}

pub(super) fn zero(builder: &mut FunctionBuilder, ty: ir::Type) -> Value {
    make(builder, ty, &Constant::Splat(0))
}

fn make(builder: &mut FunctionBuilder, ty: ir::Type, constant: &Constant) -> Value {
    let lane = |index: u32| match constant {
        Constant::Splat(bits) => *bits,
        Constant::Lanes(lanes) => lanes[index as usize],
    };
    match ty {
        types::I32 => builder.ins().iconst(ty, i64::from(lane(0) as u32)),
        types::I64 => builder.ins().iconst(ty, lane(0) as i64),
        types::F32 => builder.ins().f32const(Ieee32::with_bits(lane(0) as u32)),
        types::F64 => builder.ins().f64const(Ieee64::with_bits(lane(0))),
        _ => {
            let lane_bytes = ty.lane_type().bytes() as usize;
            let bytes = (0..ty.lane_count())
                .flat_map(|index| lane(index).to_le_bytes().into_iter().take(lane_bytes));
            let handle = builder.func.dfg.constants.insert(bytes.collect());
            builder.ins().vconst(ty, handle)
        }
    }
}
