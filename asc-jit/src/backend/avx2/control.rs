//! Blocks, and the edges between them.

use cranelift_entity::SecondaryMap;
use regalloc2::VReg;

use super::machine::End;
use super::select::Selector;
use crate::backend::graph::{Block, Edge, Exit, Graph};
use crate::backend::pressure::resident_constants;
use crate::lanes::{Binary, Calc, Compare, Inst, Label, Program, Reg};

/// What a block of machine code is made from.
#[derive(Clone, Copy)]
enum Source {
    Block(Block),
    /// One edge of a branch, which needs a place for its moves.
    Edge(Block, usize),
}

/// The numbers of the machine code's blocks.
#[derive(Clone, Default)]
struct Numbers {
    own: usize,
    edges: [Option<usize>; 2],
}

/// An edge that repeats a loop follows its branch, and any other comes just ahead of its target, so
/// that the allocator sees each at its true depth.
fn sources(graph: &Graph) -> Vec<Source> {
    let mut incoming: SecondaryMap<Block, Vec<Source>> = SecondaryMap::new();
    let mut reached: SecondaryMap<Block, u32> = SecondaryMap::new();
    let mut sources = Vec::new();
    for &block in &graph.order {
        if reached[block] > 1 {
            sources.append(&mut incoming[block]);
        }
        sources.push(Source::Block(block));
        let exit = &graph.blocks[block].exit;
        for (index, edge) in exit.edges().iter().enumerate() {
            reached[edge.target] += 1;
            match exit {
                Exit::Jump(_) => {}
                _ if graph.blocks[edge.target].is_header => {
                    sources.push(Source::Edge(block, index))
                }
                _ => incoming[edge.target].push(Source::Edge(block, index)),
            }
        }
    }
    sources
}

impl Selector<'_> {
    pub fn blocks(&mut self) {
        let graph = self.graph;
        let sources = sources(graph);
        let mut numbers: SecondaryMap<Block, Numbers> = SecondaryMap::new();
        for (number, &source) in sources.iter().enumerate() {
            match source {
                Source::Block(block) => numbers[block].own = number,
                Source::Edge(block, index) => numbers[block].edges[index] = Some(number),
            }
        }
        for source in sources {
            self.recent.clear();
            self.upper_halves.clear();
            match source {
                Source::Block(block) => self.block(block, &numbers),
                Source::Edge(block, index) => self.jump(
                    Vec::new(),
                    &graph.blocks[block].exit.edges()[index],
                    &numbers,
                ),
            }
        }
    }

    fn block(&mut self, block: Block, numbers: &SecondaryMap<Block, Numbers>) {
        let data = &self.graph.blocks[block];
        (self.within, self.cold) = (data.within, data.cold);
        let parameters = data
            .parameters
            .iter()
            .map(|&reg| self.parameter(reg))
            .collect();
        for inst in &data.insts {
            self.inst(inst);
            self.position += 1;
        }
        if let Some((label, body)) = data.enters.filter(|_| !data.cold) {
            self.load_resident_constants(label, body);
        }
        let end = match &data.exit {
            Exit::Jump(edge) => {
                self.position += 1;
                return self.jump(parameters, edge, numbers);
            }
            Exit::Branch(cond, edges) => {
                let number = |index: usize| {
                    numbers[block].edges[index].unwrap_or(numbers[edges[index].target].own)
                };
                End::Branch(
                    self.flags(*cond),
                    [0, 1].map(number).map(regalloc2::Block::new),
                )
            }
            Exit::Return(result) => End::Return(*result),
            Exit::Unreachable => End::Trap,
        };
        self.position += 1;
        self.function
            .end_block(parameters, end, Vec::new(), data.cold);
    }

    fn parameter(&mut self, reg: Reg) -> VReg {
        let value = self.function.new_register(self.size(reg));
        self.values[reg] = Some(value);
        self.carried.insert(value);
        value
    }

    fn jump(&mut self, parameters: Vec<VReg>, edge: &Edge, numbers: &SecondaryMap<Block, Numbers>) {
        let arguments = edge
            .arguments
            .iter()
            .map(|&reg| self.own_register(reg))
            .collect();
        let end = End::Jump(regalloc2::Block::new(numbers[edge.target].own));
        self.function
            .end_block(parameters, end, arguments, edge.cold);
    }

    fn load_resident_constants(&mut self, label: Label, body: &[Inst]) {
        let program = self.program;
        for reg in resident_constants(program, body, |inst, reg| saving(program, inst, reg)) {
            let value = self.own_register(reg);
            self.resident.insert((label, reg), value);
        }
    }
}

/// What one use of a constant gains from a register: an instruction, or only a memory operand.
fn saving(program: &Program, inst: &Inst, constant: Reg) -> u32 {
    const INSTRUCTION: u32 = 8;
    let is_float = program.ty(constant).elem.is_float();
    let Inst::Def(_, calc) = inst else {
        return if matches!(inst, Inst::Set(..)) {
            0
        } else {
            INSTRUCTION
        };
    };
    let needs_register = match *calc {
        Calc::Binary(Binary::Sub | Binary::Div | Binary::PickBytes, a, _)
        | Calc::Shift(_, a, _) => a == constant,
        Calc::Binary(Binary::Min | Binary::Max, a, _) => is_float && a == constant,
        Calc::Compare(Compare::Lt, _, b) => !is_float && b == constant,
        Calc::Select(cond, ..) if cond == constant => return 0,
        Calc::Select(_, _, b) => b == constant,
        Calc::Fma(_, _, c) => c != constant && program.regs[c].constant.is_some(),
        Calc::Binary(..) | Calc::Compare(..) => false,
        _ => true,
    };
    if needs_register { INSTRUCTION } else { 1 }
}
