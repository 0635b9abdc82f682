//! How each value is used: which share a register, where each dies, and which wait for their user.
//!
//! Positions count the instructions and the exits of the blocks, in order.

use cranelift_entity::SecondaryMap;

use super::opcodes::alu;
use crate::backend::graph::{Block, Exit, Graph};
use crate::lanes::{Binary, Calc, Constant, Conversion, Inst, Label, Reg, Shift, Unary};

/// A count of uses that rules out waiting for one.
const MANY: u32 = 2;

pub struct Uses<'a> {
    graph: &'a Graph<'a>,
    facts: SecondaryMap<Reg, Facts<'a>>,
}

#[derive(Clone, Default)]
struct Facts<'a> {
    /// The value whose register holds this one too.
    same_as: Option<Reg>,
    calc: Option<&'a Calc>,
    /// The innermost loop around its definition.
    within: Option<Label>,
    count: u32,
    user: Option<User<'a>>,
    last_position: usize,
    is_parameter: bool,
    deferred: bool,
}

#[derive(Clone, Copy)]
struct User<'a> {
    /// `None` for the block's exit.
    inst: Option<&'a Inst>,
    block: Block,
    position: usize,
    /// How many instructions that may write memory lie ahead, up to the end of the block.
    writes_after: usize,
}

impl<'a> Uses<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let mut uses = Uses {
            graph,
            facts: SecondaryMap::new(),
        };
        uses.facts.resize(graph.regs.len());
        graph.order.iter().for_each(|&block| uses.count(block));
        let mut start = 0;
        for &block in &graph.order {
            uses.place(block, start);
            start += graph.blocks[block].insts.len() + 1;
        }
        uses
    }

    /// The value that owns the register of `reg`.
    pub fn root(&self, reg: Reg) -> Reg {
        let reg = self.graph.resolve(reg);
        self.facts[reg].same_as.unwrap_or(reg)
    }

    pub fn constant(&self, reg: Reg) -> Option<&'a Constant> {
        self.graph.regs[self.root(reg)].constant.as_ref()
    }

    pub fn calc(&self, reg: Reg) -> Option<&'a Calc> {
        self.facts[self.root(reg)].calc
    }

    /// The calculation of a value that is left for its only user to make, or to absorb.
    pub fn deferred(&self, reg: Reg) -> Option<&'a Calc> {
        let facts = &self.facts[self.root(reg)];
        facts.calc.filter(|_| facts.deferred)
    }

    /// Whether nothing reads a value after this position, not even the next trip of a loop.
    pub fn dies(&self, reg: Reg, position: usize, within: Option<Label>) -> bool {
        let facts = &self.facts[self.root(reg)];
        facts.last_position == position && facts.within == within
    }

    /// The operand of a calculation that flips the sign of each lane of this many bytes.
    pub fn negated(&self, calc: &Calc, bytes: u32) -> Option<Reg> {
        let Calc::Binary(Binary::Xor, a, sign) = *calc else {
            return None;
        };
        let flips = self.graph.regs[self.root(sign)].ty.elem.bytes() == bytes
            && self.constant(sign) == Some(&Constant::Splat(1 << (8 * bytes - 1)));
        flips.then_some(a)
    }

    fn count(&mut self, block: Block) {
        let data = &self.graph.blocks[block];
        for &reg in &data.parameters {
            self.facts[reg].within = data.within;
            self.facts[reg].is_parameter = true;
        }
        for inst in &data.insts {
            if let Inst::Def(reg, calc) = inst {
                if let Some(source) = self.unchanged(calc) {
                    self.facts[*reg].same_as = Some(self.root(source));
                    // Its user would absorb a calculation of the wrong size.
                    if matches!(calc, Calc::Convert(..)) {
                        self.add(source, MANY);
                    }
                    continue;
                }
                self.facts[*reg].calc = Some(calc);
                self.facts[*reg].within = data.within;
            }
            inst.for_each_operand(|reg| self.add(reg, 1));
        }
        if let Exit::Branch(cond, _) = data.exit {
            self.add(cond, 1);
        }
        for edge in data.exit.edges() {
            edge.arguments.iter().for_each(|&reg| self.add(reg, MANY));
        }
    }

    fn add(&mut self, reg: Reg, count: u32) {
        let root = self.root(reg);
        self.facts[root].count += count;
    }

    /// The operand of a calculation that takes no instruction.
    fn unchanged(&self, calc: &Calc) -> Option<Reg> {
        let ty = |reg: Reg| self.graph.regs[reg].ty;
        match *calc {
            Calc::Bitcast(a) if ty(a).vector => Some(a),
            Calc::Splat(a) if ty(a).elem.is_float() => Some(a),
            Calc::Convert(Conversion::Truncate, a) if !ty(a).vector => Some(a),
            _ => None,
        }
    }

    /// Goes backwards, so that the operands of a deferred value are read where its user is.
    fn place(&mut self, block: Block, start: usize) {
        let data = &self.graph.blocks[block];
        let mut here = User {
            inst: None,
            block,
            position: start + data.insts.len(),
            writes_after: 0,
        };
        if let Exit::Branch(cond, _) = data.exit {
            self.note(cond, here);
        }
        for edge in data.exit.edges() {
            edge.arguments.iter().for_each(|&reg| self.note(reg, here));
        }
        for &inst in data.insts.iter().rev() {
            here.position -= 1;
            here.inst = Some(inst);
            here.writes_after +=
                usize::from(!matches!(inst, Inst::Def(_, calc) if !calc.has_effect()));
            let mut reader = here;
            if let Inst::Def(reg, ref calc) = *inst {
                let facts = &self.facts[reg];
                if facts.same_as.is_some() {
                    continue;
                }
                if let Some(user) = facts.user
                    && facts.count == 1
                    && user.block == block
                    && (calc.is_pure() || user.writes_after == here.writes_after)
                    && self.can_absorb(user.inst, reg, calc)
                {
                    self.facts[reg].deferred = true;
                    reader = User {
                        inst: here.inst,
                        ..user
                    };
                }
            }
            inst.for_each_operand(|reg| self.note(reg, reader));
        }
    }

    fn note(&mut self, reg: Reg, user: User<'a>) {
        let root = self.root(reg);
        let facts = &mut self.facts[root];
        facts.user = Some(user);
        // What a loop carries is also read after it, but not by way of the rest of the trip.
        if !facts.is_parameter || facts.within == self.graph.blocks[user.block].within {
            facts.last_position = facts.last_position.max(user.position);
        }
    }

    /// Whether one instruction may do the work of both. These pairs form no long chain.
    fn can_absorb(&self, user: Option<&Inst>, reg: Reg, calc: &Calc) -> bool {
        let ty = self.graph.regs[reg].ty;
        let is_general = !ty.in_vector_register();
        match (calc, user) {
            (Calc::Load(..), _) | (Calc::Compare(..), None) => true,
            (Calc::Compare(..), Some(Inst::Def(_, Calc::Select(cond, ..)))) => {
                is_general && self.root(*cond) == reg
            }
            (Calc::Binary(Binary::And, ..), Some(Inst::Def(_, Calc::Compare(..))))
            | (Calc::Shift(Shift::Left, ..), Some(Inst::Def(_, Calc::Binary(Binary::Add, ..)))) => {
                is_general
            }
            (Calc::Binary(op, ..), Some(Inst::Store(..))) => is_general && alu(*op).is_some(),
            (Calc::Unary(Unary::FloatToHalf, _), Some(Inst::Store(..))) => ty.vector,
            (_, Some(Inst::Def(_, Calc::Fma(..)))) => self.negated(calc, ty.elem.bytes()).is_some(),
            _ => false,
        }
    }
}
