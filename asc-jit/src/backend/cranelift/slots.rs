//! Slots as SSA values.
//!
//! Each slot keeps the history of its definitions, and a branch keeps only the time at which it was
//! made. Where branches meet, each slot that was set since they parted gets a *merge*, which becomes
//! a block parameter only if something reads it. So no parameter is dead, which matters because
//! Cranelift would give it a register, and the work does not grow with slots times blocks.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, Block, Function, Value};
use cranelift_entity::SecondaryMap;

use super::constants::zero;
use super::translator::clif_type;
use crate::lanes::{Program, Slot};

/// A point in the translation.
#[derive(Clone, Copy, Default)]
pub(super) struct Time {
    definitions: usize,
    changes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Definition {
    Unset,
    Value(Value),
    /// An index into `Slots::merges`.
    Merge(usize),
}

#[derive(Clone, Copy)]
struct Merge {
    slot: Slot,
    block: Block,
    /// Whether branches to the block are still to come when its slots are read.
    loop_header: bool,
    /// What it turned out to be, once read.
    resolved: Option<Definition>,
}

#[derive(Clone, Copy)]
struct Edge {
    branch: ir::Inst,
    /// Which of the branch's destinations.
    destination: usize,
    time: Time,
}

pub(super) struct Slots<'a> {
    program: &'a Program,
    /// Each definition, with the number of definitions of any slot ahead of it.
    history: SecondaryMap<Slot, Vec<(usize, Definition)>>,
    definitions: usize,
    /// The slots that were set, in order.
    changes: Vec<Slot>,
    merges: Vec<Merge>,
    /// The merges that became parameters, in the order in which they did.
    parameters: Vec<Merge>,
    edges: SecondaryMap<Block, Vec<Edge>>,
}

impl<'a> Slots<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            history: SecondaryMap::with_capacity(program.slots.len()),
            definitions: 0,
            changes: Vec::new(),
            merges: Vec::new(),
            parameters: Vec::new(),
            edges: SecondaryMap::new(),
        }
    }

    pub fn now(&self) -> Time {
        Time {
            definitions: self.definitions,
            changes: self.changes.len(),
        }
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        self.changes.push(slot);
        self.define(slot, Definition::Value(value));
    }

    pub fn get(&mut self, slot: Slot, cursor: &mut FuncCursor) -> Value {
        self.read(slot, self.now(), cursor)
    }

    /// Records that a branch, made just now, leads to `block`.
    pub fn add_edge(&mut self, branch: ir::Inst, destination: usize, block: Block) {
        let time = self.now();
        self.edges[block].push(Edge {
            branch,
            destination,
            time,
        });
    }

    pub fn is_reached(&self, block: Block) -> bool {
        !self.edges[block].is_empty()
    }

    /// Moves to a block whose branches have all been made, none of them before `since`.
    pub fn enter(&mut self, block: Block, since: Time) {
        for slot in distinct(self.changes[since.changes..].to_vec()) {
            match self.edges[block][..] {
                [only] => self.define(slot, self.definition_at(slot, only.time)),
                _ => self.merge(slot, block, false),
            }
        }
    }

    /// Moves to the header of a loop that sets these slots.
    pub fn enter_loop(&mut self, header: Block, set: Vec<Slot>) {
        for slot in distinct(set) {
            self.changes.push(slot);
            self.merge(slot, header, true);
        }
    }

    /// Gives every branch its arguments, which may call for more parameters.
    pub fn finish(mut self, function: &mut Function) {
        let mut done = 0;
        while let Some(&Merge { slot, block, .. }) = self.parameters.get(done) {
            for index in 0..self.edges[block].len() {
                let edge = self.edges[block][index];
                let mut cursor = FuncCursor::new(function).at_inst(edge.branch);
                let value = self.read(slot, edge.time, &mut cursor);
                let dfg = &mut function.dfg;
                let destinations = dfg.insts[edge.branch]
                    .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
                destinations[edge.destination].append_argument(value, &mut dfg.value_lists);
            }
            done += 1;
        }
    }

    fn define(&mut self, slot: Slot, definition: Definition) {
        self.history[slot].push((self.definitions, definition));
        self.definitions += 1;
    }

    fn merge(&mut self, slot: Slot, block: Block, loop_header: bool) {
        self.define(slot, Definition::Merge(self.merges.len()));
        self.merges.push(Merge {
            slot,
            block,
            loop_header,
            resolved: None,
        });
    }

    fn definition_at(&self, slot: Slot, time: Time) -> Definition {
        let history = &self.history[slot];
        let earlier = history.partition_point(|&(made, _)| made < time.definitions);
        history[..earlier]
            .last()
            .map_or(Definition::Unset, |&(_, definition)| definition)
    }

    fn read(&mut self, slot: Slot, time: Time, cursor: &mut FuncCursor) -> Value {
        let ty = clif_type(self.program.slots[slot]);
        let mut definition = self.definition_at(slot, time);
        loop {
            match definition {
                Definition::Unset => return zero(cursor, ty),
                Definition::Value(value) => return value,
                Definition::Merge(index) => definition = self.resolve(index, ty, cursor.func),
            }
        }
    }

    /// The definition that every branch brings to a merge, or else a parameter.
    fn resolve(&mut self, index: usize, ty: ir::Type, function: &mut Function) -> Definition {
        let merge = self.merges[index];
        if let Some(definition) = merge.resolved {
            return definition;
        }
        let edges = self.edges[merge.block].iter();
        let mut incoming = edges.map(|edge| self.definition_at(merge.slot, edge.time));
        let common = incoming
            .next()
            .filter(|&first| !merge.loop_header && incoming.all(|other| other == first));
        let definition = common.unwrap_or_else(|| {
            self.parameters.push(merge);
            Definition::Value(function.dfg.append_block_param(merge.block, ty))
        });
        self.merges[index].resolved = Some(definition);
        definition
    }
}

fn distinct(mut slots: Vec<Slot>) -> Vec<Slot> {
    slots.sort_unstable();
    slots.dedup();
    slots
}
