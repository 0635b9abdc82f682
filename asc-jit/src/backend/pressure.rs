//! How many vectors an innermost loop holds, and which constants it can keep beside them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::lanes::{Calc, Cold, Inst, Program, Reg, Type, Variable};

/// Registers left for the other constants, and for an instruction's temporaries.
const RESERVED: usize = 2;

/// The constants that fit beside the loop's other vectors, those that save most first. `saving`
/// weighs one use. There are none if the loop's hot path holds a loop or a call.
pub(super) fn resident_constants(
    program: &Program,
    body: &[Inst],
    saving: impl Fn(&Inst, Reg) -> u32,
) -> Vec<Reg> {
    let Some(scan) = Scan::of(program, body, &saving) else {
        return Vec::new();
    };
    let spare = (program.features.registers as usize).saturating_sub(scan.peak() + RESERVED);
    let mut constants: Vec<_> = scan.savings.into_iter().collect();
    constants.retain(|&(_, saving)| saving > 0);
    constants.sort_unstable_by_key(|&(reg, saving)| (Reverse(saving), reg));
    let chosen = constants.into_iter().take(spare);
    chosen.map(|(reg, _)| reg).collect()
}

/// How many more vectors live at once in an innermost loop than there are registers.
pub(crate) fn spilled_vectors(program: &Program, body: &[Inst]) -> Option<usize> {
    let scan = Scan::of(program, body, &|_, _| 0)?;
    Some(
        scan.peak()
            .saturating_sub(program.features.registers as usize),
    )
}

impl Type {
    /// Scalar floats share the registers of vectors.
    pub(super) fn in_vector_register(self) -> bool {
        self.vector || self.elem.is_float()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Reg(Reg),
    Variable(Variable),
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    /// Read before it is written, so it comes from outside or from the last trip.
    Throughout,
    /// From one instruction up to another.
    Between(usize, usize),
    /// A copy of a variable that lives throughout, which shares its register.
    Shared,
}

struct Scan<'a> {
    program: &'a Program,
    saving: &'a dyn Fn(&Inst, Reg) -> u32,
    now: usize,
    lives: FxHashMap<Holder, Life>,
    savings: FxHashMap<Reg, u32>,
}

impl<'a> Scan<'a> {
    fn of(
        program: &'a Program,
        body: &[Inst],
        saving: &'a dyn Fn(&Inst, Reg) -> u32,
    ) -> Option<Self> {
        let (now, lives, savings) = Default::default();
        let mut scan = Scan {
            program,
            saving,
            now,
            lives,
            savings,
        };
        scan.list(body).then_some(scan)
    }

    /// Follows the hot path, and gives up with `false` at a loop or a call.
    fn list(&mut self, list: &[Inst]) -> bool {
        list.iter().all(|inst| {
            self.inst(inst);
            match inst {
                Inst::Loop(..) | Inst::Call(..) => false,
                Inst::If {
                    then,
                    otherwise,
                    cold,
                    ..
                } => {
                    (*cold == Cold::Then || self.list(then))
                        && (*cold == Cold::Otherwise || self.list(otherwise))
                }
                _ => inst.bodies().all(|body| self.list(body)),
            }
        })
    }

    fn inst(&mut self, inst: &Inst) {
        let program = self.program;
        self.now += 1;
        inst.for_each_operand(|reg| match &program.regs[reg] {
            info if !info.ty.in_vector_register() => {}
            info if info.constant.is_some() => {
                *self.savings.entry(reg).or_default() += (self.saving)(inst, reg)
            }
            _ => _ = self.touch(Holder::Reg(reg), Life::Throughout),
        });
        let fresh = Life::Between(self.now, self.now);
        match *inst {
            Inst::Def(reg, ref calc) if program.ty(reg).in_vector_register() => {
                let shared = matches!(*calc, Calc::Get(variable)
                    if self.touch(Holder::Variable(variable), Life::Throughout) == Life::Throughout);
                self.touch(Holder::Reg(reg), if shared { Life::Shared } else { fresh });
            }
            Inst::Set(variable, reg) if program.ty(reg).in_vector_register() => {
                self.touch(Holder::Variable(variable), fresh);
            }
            _ => {}
        }
    }

    /// Extends a life to this instruction, or starts it as `first`.
    fn touch(&mut self, holder: Holder, first: Life) -> Life {
        let life = self.lives.entry(holder).or_insert(first);
        if let Life::Between(_, end) = life {
            *end = self.now;
        }
        *life
    }

    /// The most vectors that live at once.
    fn peak(&self) -> usize {
        let mut changes = vec![0isize; self.now + 1];
        for life in self.lives.values() {
            match *life {
                Life::Throughout => changes[0] += 1,
                Life::Between(start, end) => {
                    changes[start] += 1;
                    changes[end] -= 1;
                }
                Life::Shared => {}
            }
        }
        let live = changes.into_iter().scan(0, |live, change| {
            *live += change;
            Some(*live as usize)
        });
        live.max().unwrap_or(0)
    }
}
