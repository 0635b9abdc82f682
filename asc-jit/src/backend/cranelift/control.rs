//! Structured control flow as blocks and branches.
//!
//! Each list is told where its end leads, so a branch goes straight to the next code that does
//! something: a loop that ends in a test costs one conditional branch a trip.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, Block, InstBuilder, TrapCode, types};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::slots::Time;
use super::translator::{Translated, Translator, invalid};
use crate::lanes::{Cold, Inst, Label, Reg, walk};

#[derive(Default)]
pub(super) struct Flow {
    /// Where a break goes, for the labels in scope.
    exits: SecondaryMap<Label, Option<Block>>,
    /// The blocks that some path reaches without taking a cold arm.
    hot: EntitySet<Block>,
    /// Whether the block being filled is cold.
    pub cold: bool,
}

impl Translator<'_> {
    pub fn body(&mut self) -> Translated<()> {
        let end = self.new_block();
        let start = self.slots.now();
        self.list(&self.program.body, end)?;
        // A path that can never be taken may still appear to get here.
        if self.enter(end, start) {
            self.cursor.ins().trap(TrapCode::unwrap_user(1));
        }
        Ok(())
    }

    /// Translates a list whose end leads to `next`, and leaves no block open.
    fn list(&mut self, list: &[Inst], next: Block) -> Translated<()> {
        for (index, inst) in list.iter().enumerate() {
            match *inst {
                Inst::Def(reg, ref calc) => self.define(reg, calc)?,
                Inst::Set(slot, reg) => {
                    let value = self.value(reg)?;
                    self.slots.set(slot, value);
                }
                Inst::Store(format, address, value) => self.store(format, address, value)?,
                Inst::MaskedStore(..) => return invalid(inst),
                Inst::Fence => _ = self.cursor.ins().fence(),
                Inst::Call(address, argument) => self.call(address, argument)?,
                Inst::Break(label) => return self.exit(label).map(|exit| self.jump(exit)),
                Inst::Return(result) => {
                    let result = self.cursor.ins().iconst(types::I32, i64::from(result));
                    self.cursor.ins().return_(&[result]);
                    return Ok(());
                }
                Inst::If { .. } | Inst::Loop(..) | Inst::Block(..) => {
                    if let Some(after) = self.shortcut(&list[index + 1..], next)? {
                        return self.construct(inst, after);
                    }
                    let (after, start) = (self.new_block(), self.slots.now());
                    self.construct(inst, after)?;
                    if !self.enter(after, start) {
                        return Ok(());
                    }
                }
            }
        }
        self.jump(next);
        Ok(())
    }

    /// Where a list leads, if it does nothing else.
    fn shortcut(&self, list: &[Inst], next: Block) -> Translated<Option<Block>> {
        match *list {
            [] => Ok(Some(next)),
            [Inst::Break(label)] => self.exit(label).map(Some),
            _ => Ok(None),
        }
    }

    fn construct(&mut self, inst: &Inst, after: Block) -> Translated<()> {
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
            Inst::Loop(label, body) => {
                self.with_resident_constants(body, |this| this.repeat(*label, body, after))
            }
            _ => invalid(inst),
        }
    }

    fn repeat(&mut self, label: Label, body: &[Inst], after: Block) -> Translated<()> {
        let mut set = Vec::new();
        walk(body, &mut |inst| {
            if let Inst::Set(slot, _) = inst {
                set.push(*slot);
            }
        });
        let header = self.new_block();
        self.jump(header);
        self.open(header);
        self.slots.enter_loop(header, set);
        self.labelled(label, body, header, after)
    }

    fn labelled(
        &mut self,
        label: Label,
        body: &[Inst],
        next: Block,
        exit: Block,
    ) -> Translated<()> {
        self.flow.exits[label] = Some(exit);
        self.list(body, next)?;
        self.flow.exits[label] = None;
        Ok(())
    }

    /// Each arm comes with whether it is cold.
    fn branch(&mut self, cond: Reg, arms: [(&[Inst], bool); 2], after: Block) -> Translated<()> {
        let shortcuts = [
            self.shortcut(arms[0].0, after)?,
            self.shortcut(arms[1].0, after)?,
        ];
        let targets = shortcuts.map(|shortcut| shortcut.unwrap_or_else(|| self.new_block()));
        let cond = self.value(cond)?;
        let branch = self
            .cursor
            .ins()
            .brif(cond, targets[0], &[], targets[1], &[]);
        for (index, (_, cold)) in arms.into_iter().enumerate() {
            self.add_edge(branch, index, targets[index], cold);
        }
        let start = self.slots.now();
        for (index, (arm, _)) in arms.into_iter().enumerate() {
            if shortcuts[index].is_none() {
                self.enter(targets[index], start);
                self.list(arm, after)?;
            }
        }
        Ok(())
    }

    fn exit(&self, label: Label) -> Translated<Block> {
        self.flow.exits[label].map_or_else(
            || invalid(format_args!("a break to {label} from outside it")),
            Ok,
        )
    }

    fn new_block(&mut self) -> Block {
        self.cursor.func.dfg.make_block()
    }

    fn jump(&mut self, target: Block) {
        let jump = self.cursor.ins().jump(target, &[]);
        self.add_edge(jump, 0, target, false);
    }

    fn add_edge(&mut self, branch: ir::Inst, destination: usize, target: Block, cold: bool) {
        self.slots.add_edge(branch, destination, target);
        if !cold && !self.flow.cold {
            self.flow.hot.insert(target);
        }
    }

    /// Continues in a block if any branch, all made since `start`, leads to it.
    fn enter(&mut self, block: Block, start: Time) -> bool {
        let reached = self.slots.is_reached(block);
        if reached {
            self.open(block);
            self.slots.enter(block, start);
        }
        reached
    }

    fn open(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
        self.flow.cold = !self.flow.hot.contains(block);
        if self.flow.cold {
            self.cursor.func.layout.set_cold(block);
        }
        self.constants.forget_recent();
    }
}
