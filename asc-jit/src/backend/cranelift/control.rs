//! Blocks and branches.

use cranelift_codegen::ir::{self, BlockArg, InstBuilder, TrapCode, types};
use cranelift_entity::SecondaryMap;

use super::translator::{Translated, Translator, clif_type, invalid};
use crate::backend::graph::{Block, Edge, Exit};
use crate::lanes::Inst;

type Blocks = SecondaryMap<Block, Option<ir::Block>>;

impl Translator<'_> {
    /// Translates the graph, which starts at `entry`. It is in SSA form already, so it needs none of
    /// the builder's variables.
    pub fn body(&mut self, entry: ir::Block) -> Translated<()> {
        let graph = self.graph;
        let mut blocks = Blocks::new();
        blocks[graph.order[0]] = Some(entry);
        for &block in &graph.order[1..] {
            let (data, made) = (&graph.blocks[block], self.builder.create_block());
            if data.cold {
                self.builder.set_cold_block(made);
            }
            for &reg in &data.parameters {
                let ty = clif_type(graph.regs[reg].ty);
                self.values[reg] = Some(self.builder.append_block_param(made, ty));
            }
            blocks[block] = Some(made);
        }
        for &block in &graph.order {
            let data = &graph.blocks[block];
            self.builder.switch_to_block(made(&blocks, block));
            self.constants.start_block(data);
            data.insts.iter().try_for_each(|inst| self.inst(inst))?;
            if let Some((label, body)) = data.enters.filter(|_| !data.cold) {
                self.make_resident_constants(label, body)?;
            }
            self.exit(&data.exit, &blocks)?;
        }
        Ok(())
    }

    fn inst(&mut self, inst: &Inst) -> Translated<()> {
        match *inst {
            Inst::Def(reg, ref calc) => self.define(reg, calc),
            Inst::Store(storage, address, value) => self.store(storage, address, value),
            Inst::StorePart(address, value, part) => self.store_part(address, value, part),
            Inst::Call(address, argument) => self.call(address, argument),
            Inst::Prefetch(_) => Ok(()),
            Inst::Fence => {
                self.builder.ins().fence();
                Ok(())
            }
            _ => invalid(inst),
        }
    }

    fn exit(&mut self, exit: &Exit, blocks: &Blocks) -> Translated<()> {
        let target = |edge: &Edge| made(blocks, edge.target);
        match exit {
            Exit::Jump(edge) => {
                let arguments = self.arguments(edge)?;
                self.builder.ins().jump(target(edge), &arguments)
            }
            Exit::Branch(cond, [yes, no]) => {
                let (if_yes, if_no) = (self.arguments(yes)?, self.arguments(no)?);
                let cond = self.value(*cond)?;
                let ins = self.builder.ins();
                ins.brif(cond, target(yes), &if_yes, target(no), &if_no)
            }
            Exit::Return(result) => {
                let result = self.builder.ins().iconst(types::I32, i64::from(*result));
                self.builder.ins().return_(&[result])
            }
            Exit::Unreachable => self.builder.ins().trap(TrapCode::unwrap_user(1)),
        };
        Ok(())
    }

    fn arguments(&mut self, edge: &Edge) -> Translated<Vec<BlockArg>> {
        let values = edge.arguments.iter().map(|&reg| self.value(reg));
        values.map(|value| value.map(BlockArg::from)).collect()
    }
}

fn made(blocks: &Blocks, block: Block) -> ir::Block {
    blocks[block].expect("a block that is reached is in the order")
}
