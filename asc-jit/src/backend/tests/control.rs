//! Random nests of branches, loops and variables, against a direct evaluation.

use cranelift_entity::SecondaryMap;
use fastrand::Rng;

use super::backends;
use super::builder::{Builder, INT, LONG, Memory};
use crate::backend::Listings;
use crate::lanes::*;

struct Generator {
    rng: Rng,
    variables: Vec<Variable>,
    labels: Vec<Label>,
}

impl Generator {
    fn variable(&mut self) -> Variable {
        self.variables[self.rng.usize(..self.variables.len())]
    }

    fn list(&mut self, b: &mut Builder, depth: u32) -> Vec<Inst> {
        b.list(|b| {
            self.statements(b, depth);
            match (self.rng.u8(..12), self.rng.choice(&self.labels)) {
                (0..4, Some(&label)) => b.push(Inst::Break(label)),
                (4, _) => b.push(Inst::Return(self.rng.u32(..))),
                _ => {}
            }
        })
    }

    fn statements(&mut self, b: &mut Builder, depth: u32) {
        for _ in 0..self.rng.u8(..4) {
            self.statement(b, depth);
        }
    }

    fn statement(&mut self, b: &mut Builder, depth: u32) {
        let value = b.get(self.variable());
        match self.rng.u8(..if depth == 0 { 4 } else { 9 }) {
            0 => b.store(8 * self.rng.usize(..32), value),
            1 => b.push(Inst::Set(self.variable(), value)),
            2 | 3 => {
                let sum = b.with_constant(Binary::Add, value, self.rng.u64(..));
                b.push(Inst::Set(self.variable(), sum));
            }
            4 => {
                let label = b.program.labels.push(());
                self.labels.push(label);
                let body = self.list(b, depth - 1);
                self.labels.pop();
                b.push(Inst::Block(label, body));
            }
            5 => b.count(3, 1, |b, _, label| {
                self.labels.push(label);
                self.statements(b, depth - 1);
                self.labels.pop();
            }),
            _ => {
                let half = b.constant(LONG, &[1 << 63]);
                let branch = Inst::If {
                    cond: b.def(INT, Calc::Compare(Compare::BelowOrEq, value, half)),
                    then: self.list(b, depth - 1),
                    otherwise: self.list(b, depth - 1),
                    cold: [Cold::Neither, Cold::Then, Cold::Otherwise][self.rng.usize(..3)],
                };
                b.push(branch);
            }
        }
    }
}

/// Evaluates what the generator makes.
struct Evaluator<'a> {
    program: &'a Program,
    regs: SecondaryMap<Reg, u64>,
    variables: SecondaryMap<Variable, u64>,
    memory: Memory,
}

#[derive(Debug, PartialEq)]
enum Exit {
    Break(Label),
    Return(u32),
}

impl Evaluator<'_> {
    fn reg(&self, reg: Reg) -> u64 {
        self.program.splat_constant(reg).unwrap_or(self.regs[reg])
    }

    fn calc(&self, calc: &Calc) -> u64 {
        match *calc {
            Calc::Argument => 0,
            Calc::Get(variable) => self.variables[variable],
            Calc::Load(_, address) => self.memory.read(address.offset as usize, 8),
            Calc::Binary(Binary::Add, a, b) => self.reg(a).wrapping_add(self.reg(b)),
            Calc::Compare(Compare::BelowOrEq, a, b) => (self.reg(a) <= self.reg(b)).into(),
            _ => unreachable!("{calc:?} is not generated"),
        }
    }

    fn list(&mut self, list: &[Inst]) -> Result<(), Exit> {
        for inst in list {
            match *inst {
                Inst::Def(reg, ref calc) => self.regs[reg] = self.calc(calc),
                Inst::Set(variable, reg) => self.variables[variable] = self.reg(reg),
                Inst::Store(_, to, reg) => self.memory.write(to.offset as usize, 8, self.reg(reg)),
                Inst::If {
                    cond,
                    ref then,
                    ref otherwise,
                    ..
                } => {
                    self.list(if self.reg(cond) != 0 { then } else { otherwise })?;
                }
                Inst::Loop(label, ref body) | Inst::Block(label, ref body) => loop {
                    match self.list(body) {
                        Ok(()) if matches!(inst, Inst::Loop(..)) => {}
                        Err(exit) if exit != Exit::Break(label) => return Err(exit),
                        _ => break,
                    }
                },
                Inst::Break(label) => return Err(Exit::Break(label)),
                Inst::Return(result) => return Err(Exit::Return(result)),
                _ => unreachable!("{inst:?} is not generated"),
            }
        }
        Ok(())
    }
}

#[test]
fn random_control_flow() {
    for (seed, backend) in (0..1200).zip(backends().cycle()) {
        let mut b = Builder::new(backend);
        let inputs: Vec<_> = (0..5).map(|index| b.load(LONG, 8 * index)).collect();
        let mut generator = Generator {
            rng: Rng::with_seed(seed),
            variables: inputs.into_iter().map(|input| b.variable(input)).collect(),
            labels: Vec::new(),
        };
        (0..3).for_each(|_| generator.statement(&mut b, 4));
        for (index, &variable) in generator.variables[..3].iter().enumerate() {
            let value = b.get(variable);
            b.store(256 + 8 * index, value);
        }
        let code = b.finish(Listings::default());

        for _ in 0..8 {
            let mut memory = Memory::patterned();
            generator.rng.fill(&mut memory.0[..40]);
            let mut evaluator = Evaluator {
                program: &b.program,
                regs: SecondaryMap::new(),
                variables: SecondaryMap::new(),
                memory: memory.clone(),
            };
            let exit = evaluator.list(&b.program.body);
            if let Some(result) = memory.run(&code) {
                let got = (Err(Exit::Return(result)), memory);
                assert_eq!(got, (exit, evaluator.memory), "seed {seed}\n{}", b.program);
            }
        }
    }
}

#[test]
fn a_variable_first_set_in_a_loop_carries_to_the_next_trip() {
    for backend in backends() {
        let mut b = Builder::new(backend);
        let previous = b.program.variables.push(LONG);
        b.count(30, 10, |b, index, _| {
            let value = b.get(previous);
            b.store(0, value);
            b.push(Inst::Set(previous, index));
        });
        let mut memory = Memory::patterned();
        if memory.run(&b.finish(Listings::default())).is_some() {
            assert_eq!(memory.read(0, 8), 10);
        }
    }
}
