//! Removes the calculations and slots that nothing needs.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::*;

pub fn remove_dead_code(program: &mut Program) {
    let mut calcs: SecondaryMap<Reg, Option<&Calc>> = SecondaryMap::new();
    let mut assigned: SecondaryMap<Slot, SmallVec<[Reg; 2]>> = SecondaryMap::new();
    let mut needed = Vec::new();
    walk(&program.body, &mut |inst| match inst {
        Inst::Def(reg, calc) => {
            calcs[*reg] = Some(calc);
            needed.extend(calc.has_effect().then_some(*reg));
        }
        Inst::Set(slot, value) => assigned[*slot].push(*value),
        _ => inst.for_each_operand(|reg| needed.push(reg)),
    });
    let (mut regs, mut slots) = (EntitySet::new(), EntitySet::new());
    while let Some(reg) = needed.pop() {
        match calcs[reg].filter(|_| regs.insert(reg)) {
            Some(&Calc::Get(slot)) if slots.insert(slot) => needed.extend(&assigned[slot]),
            Some(calc) => calc.for_each_operand(|reg| needed.push(reg)),
            None => {}
        }
    }
    retain(&mut program.body, &regs, &slots);
}

fn retain(body: &mut Vec<Inst>, regs: &EntitySet<Reg>, slots: &EntitySet<Slot>) {
    body.retain_mut(|inst| match inst {
        Inst::Def(reg, _) => regs.contains(*reg),
        Inst::Set(slot, _) => slots.contains(*slot),
        Inst::If {
            then, otherwise, ..
        } => {
            retain(then, regs, slots);
            retain(otherwise, regs, slots);
            !(then.is_empty() && otherwise.is_empty())
        }
        Inst::Loop(_, body) | Inst::Block(_, body) => {
            retain(body, regs, slots);
            true
        }
        _ => true,
    });
}
