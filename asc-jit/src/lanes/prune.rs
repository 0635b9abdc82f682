//! Removes the calculations and variables that nothing needs.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::*;

pub fn remove_dead_code(program: &mut Program) {
    let mut calcs: SecondaryMap<Reg, Option<&Calc>> = SecondaryMap::new();
    let mut assigned: SecondaryMap<Variable, SmallVec<[Reg; 2]>> = SecondaryMap::new();
    let mut needed = Vec::new();
    walk(&program.body, &mut |inst| match inst {
        Inst::Def(reg, calc) => {
            calcs[*reg] = Some(calc);
            needed.extend(calc.has_effect().then_some(*reg));
        }
        Inst::Set(variable, value) => assigned[*variable].push(*value),
        _ => inst.for_each_operand(|reg| needed.push(reg)),
    });
    let (mut regs, mut variables) = (EntitySet::new(), EntitySet::new());
    while let Some(reg) = needed.pop() {
        match calcs[reg].filter(|_| regs.insert(reg)) {
            Some(&Calc::Get(variable)) if variables.insert(variable) => {
                needed.extend(&assigned[variable])
            }
            Some(calc) => calc.for_each_operand(|reg| needed.push(reg)),
            None => {}
        }
    }
    retain(&mut program.body, &regs, &variables);
}

fn retain(body: &mut Vec<Inst>, regs: &EntitySet<Reg>, variables: &EntitySet<Variable>) {
    body.retain_mut(|inst| match inst {
        Inst::Def(reg, _) => regs.contains(*reg),
        Inst::Set(variable, _) => variables.contains(*variable),
        Inst::If {
            then, otherwise, ..
        } => {
            retain(then, regs, variables);
            retain(otherwise, regs, variables);
            !(then.is_empty() && otherwise.is_empty())
        }
        Inst::Loop(_, body) | Inst::Block(_, body) => {
            retain(body, regs, variables);
            true
        }
        _ => true,
    });
}
