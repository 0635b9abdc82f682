//! Structured control flow as blocks and branches.
//!
//! Each list is told where its end leads, so a branch goes straight to the next code that does
//! something: a loop that ends in a test costs one conditional branch a trip.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

use super::variables::{Time, Variables};
use super::{Block, BlockData, Edge, Exit, Graph};
use crate::backend::CompileError;
use crate::lanes::{Calc, Cold, Inst, Label, Program, Reg, walk};

type Flattened<T = ()> = Result<T, CompileError>;

struct Flattener<'a> {
    graph: Graph<'a>,
    variables: Variables<'a>,
    /// The block being filled.
    current: Block,
    within: Option<Label>,
    /// Where a break goes, for the labels in scope.
    exits: SecondaryMap<Label, Option<Block>>,
    /// The blocks that some path reaches without taking a cold arm.
    hot: EntitySet<Block>,
}

pub(super) fn flatten(program: &Program) -> Flattened<Graph<'_>> {
    let mut blocks = PrimaryMap::new();
    let entry = blocks.push(BlockData::default());
    let mut this = Flattener {
        graph: Graph {
            regs: program.regs.clone(),
            blocks,
            order: vec![entry],
            reads: SecondaryMap::new(),
        },
        variables: Variables::new(program),
        current: entry,
        within: None,
        exits: SecondaryMap::new(),
        hot: EntitySet::new(),
    };
    let (end, start) = (this.new_block(), this.variables.now());
    this.list(&program.body, end)?;
    this.enter(end, start);
    this.variables.finish(&mut this.graph);
    Ok(this.graph)
}

impl<'a> Flattener<'a> {
    /// Adds a list whose end leads to `next`, and leaves no block open.
    fn list(&mut self, list: &'a [Inst], next: Block) -> Flattened {
        for (index, inst) in list.iter().enumerate() {
            match *inst {
                Inst::Def(reg, Calc::Get(variable)) => {
                    self.graph.reads[reg] = Some(self.variables.get(variable, &mut self.graph));
                }
                Inst::Set(variable, reg) => self.variables.set(variable, self.graph.resolve(reg)),
                Inst::Break(label) => return self.exit(label).map(|exit| self.jump(exit)),
                Inst::Return(result) => {
                    self.block().exit = Exit::Return(result);
                    return Ok(());
                }
                Inst::If { .. } | Inst::Loop(..) | Inst::Block(..) => {
                    if let Some(after) = self.shortcut(&list[index + 1..], next)? {
                        return self.construct(inst, after);
                    }
                    let (after, start) = (self.new_block(), self.variables.now());
                    self.construct(inst, after)?;
                    if !self.enter(after, start) {
                        return Ok(());
                    }
                }
                _ => self.block().insts.push(inst),
            }
        }
        self.jump(next);
        Ok(())
    }

    /// Where a list leads, if it does nothing else.
    fn shortcut(&self, list: &[Inst], next: Block) -> Flattened<Option<Block>> {
        match *list {
            [] => Ok(Some(next)),
            [Inst::Break(label)] => self.exit(label).map(Some),
            _ => Ok(None),
        }
    }

    fn construct(&mut self, inst: &'a Inst, after: Block) -> Flattened {
        match inst {
            Inst::If {
                cond,
                then,
                otherwise,
                cold,
            } => {
                let arms = [
                    (&then[..], *cold == Cold::Then),
                    (&otherwise[..], *cold == Cold::Otherwise),
                ];
                self.branch(*cond, arms, after)
            }
            Inst::Block(label, body) => self.labelled(*label, body, after, after),
            Inst::Loop(label, body) => self.repeat(*label, body, after),
            _ => Err(CompileError::invalid(inst)),
        }
    }

    fn repeat(&mut self, label: Label, body: &'a [Inst], after: Block) -> Flattened {
        let mut set = Vec::new();
        walk(body, &mut |inst| {
            if let Inst::Set(variable, _) = inst {
                set.push(*variable);
            }
        });
        let header = self.new_block();
        self.block().enters = Some((label, body));
        self.jump(header);
        let outer = self.within.replace(label);
        self.open(header);
        self.block().is_header = true;
        self.variables.enter_loop(header, set);
        self.labelled(label, body, header, after)?;
        self.within = outer;
        Ok(())
    }

    fn labelled(&mut self, label: Label, body: &'a [Inst], next: Block, exit: Block) -> Flattened {
        self.exits[label] = Some(exit);
        self.list(body, next)?;
        self.exits[label] = None;
        Ok(())
    }

    /// Each arm comes with whether it is cold.
    fn branch(&mut self, cond: Reg, arms: [(&'a [Inst], bool); 2], after: Block) -> Flattened {
        let shortcuts = [
            self.shortcut(arms[0].0, after)?,
            self.shortcut(arms[1].0, after)?,
        ];
        let targets = shortcuts.map(|shortcut| shortcut.unwrap_or_else(|| self.new_block()));
        let edges = [0, 1].map(|index| self.edge(index, targets[index], arms[index].1));
        self.block().exit = Exit::Branch(cond, edges);
        let start = self.variables.now();
        for (index, (arm, _)) in arms.into_iter().enumerate() {
            if shortcuts[index].is_none() {
                self.enter(targets[index], start);
                self.list(arm, after)?;
            }
        }
        Ok(())
    }

    fn exit(&self, label: Label) -> Flattened<Block> {
        self.exits[label].ok_or_else(|| {
            CompileError::invalid(format_args!("a break to {label} from outside it"))
        })
    }

    fn block(&mut self) -> &mut BlockData<'a> {
        &mut self.graph.blocks[self.current]
    }

    fn new_block(&mut self) -> Block {
        self.graph.blocks.push(BlockData::default())
    }

    fn jump(&mut self, target: Block) {
        self.block().exit = Exit::Jump(self.edge(0, target, false));
    }

    fn edge(&mut self, index: usize, target: Block, cold: bool) -> Edge {
        self.variables.add_edge(self.current, index, target);
        let cold = cold || self.block().cold;
        if !cold {
            self.hot.insert(target);
        }
        Edge {
            target,
            arguments: Vec::new(),
            cold,
        }
    }

    /// Continues in a block if any branch, all made since `start`, leads to it.
    fn enter(&mut self, block: Block, start: Time) -> bool {
        let reached = self.variables.is_reached(block);
        if reached {
            self.open(block);
            self.variables.enter(block, start);
        }
        reached
    }

    fn open(&mut self, block: Block) {
        self.graph.order.push(block);
        self.current = block;
        self.block().cold = !self.hot.contains(block);
        self.block().within = self.within;
    }
}
