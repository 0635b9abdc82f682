//! Blocks and branches.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, TrapCode, types};
use cranelift_entity::SecondaryMap;

use super::translator::{Translated, Translator, clif_type, invalid};
use crate::backend::graph::{Block, Edge, Exit};
use crate::lanes::Inst;

type Blocks = SecondaryMap<Block, Option<ir::Block>>;

impl Translator<'_> {
    /// Translates the graph, whose first block is the one at the cursor.
    pub fn body(&mut self) -> Translated<()> {
        let graph = self.graph;
        let mut blocks = Blocks::new();
        blocks[graph.order[0]] = self.cursor.current_block();
        for &block in &graph.order[1..] {
            let (data, function) = (&graph.blocks[block], &mut *self.cursor.func);
            let made = function.dfg.make_block();
            function.layout.append_block(made);
            if data.cold {
                function.layout.set_cold(made);
            }
            for &reg in &data.parameters {
                let ty = clif_type(graph.regs[reg].ty);
                self.values[reg] = Some(function.dfg.append_block_param(made, ty));
            }
            blocks[block] = Some(made);
        }
        for &block in &graph.order {
            let data = &graph.blocks[block];
            self.cursor.goto_bottom(made(&blocks, block));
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
            Inst::Store(format, address, value) => self.store(format, address, value),
            Inst::Call(address, argument) => self.call(address, argument),
            Inst::Prefetch(_) => Ok(()),
            Inst::Fence => {
                self.cursor.ins().fence();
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
                self.cursor.ins().jump(target(edge), &arguments)
            }
            Exit::Branch(cond, [yes, no]) => {
                let (if_yes, if_no) = (self.arguments(yes)?, self.arguments(no)?);
                let cond = self.value(*cond)?;
                let ins = self.cursor.ins();
                ins.brif(cond, target(yes), &if_yes, target(no), &if_no)
            }
            Exit::Return(result) => {
                let result = self.cursor.ins().iconst(types::I32, i64::from(*result));
                self.cursor.ins().return_(&[result])
            }
            Exit::Unreachable => self.cursor.ins().trap(TrapCode::unwrap_user(1)),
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
