//! What each statement that is not control flow does, in all the active threads.

use std::sync::atomic::{Ordering, fence};

use super::cell::Cell;
use super::checker::Origin;
use super::machine::Machine;
use super::memory::{Access, Effect};
use super::registers::Register;
use crate::launch::{Fault, position};
use crate::{
    AtomicOp, BinaryOp, Expr, FaultKind, LOCKSTEP_LANES, MessageId, Mode, Op, Ty, Value, WARP_SIZE,
    eval,
};

impl Machine<'_> {
    pub fn execute(&mut self, op: &Op) -> Result<(), Fault> {
        let program = self.program;
        match *op {
            Op::Let(value, expr) => self.evaluate(value, expr)?,
            Op::Set(var, value) => self.map(program.layout.vars[var], [value], |_, [bits]| bits),
            Op::Store(pointer, value) => {
                let ty = program.types[value];
                self.access(None, Effect::Store, ty, pointer, [value], |cell, [bits]| {
                    cell.store(bits);
                    (bits, true)
                })?;
            }
            Op::Check {
                ok,
                kind,
                message,
                ref args,
            } => {
                if let Some(thread) = self.active.iter().find(|&t| self.read(ok, t) == 0) {
                    return Err(self.fault(thread, kind, self.render(message, args, thread)));
                }
            }
            Op::CheckOverflow(op, a, b) if self.checker.is_some() => {
                self.check_overflow(op, a, b)?;
            }
            Op::Print { message, ref args } => {
                // The lanes of a lockstep region are one thread to the user.
                let speakers = match self.mode {
                    Some(Mode::Lockstep) => 1,
                    _ => usize::MAX,
                };
                for thread in self.active.iter().take(speakers) {
                    print!("{}", self.render(message, args, thread));
                }
            }
            Op::Barrier => self.barrier()?,
            Op::Fence => fence(Ordering::SeqCst),
            Op::TileSync(size) => {
                if let Some(checker) = &mut self.checker {
                    checker.tile_sync(&self.active, size);
                }
            }
            Op::CheckOverflow(..) => {}
            Op::If { .. } | Op::Loop(..) | Op::Block(..) | Op::Break(_) | Op::Threads(_) => {
                unreachable!("control flow has instructions of its own")
            }
        }
        Ok(())
    }

    fn evaluate(&mut self, result: Value, expr: Expr) -> Result<(), Fault> {
        let (layout, types) = (&self.program.layout, &self.program.types);
        let (to, ty) = (layout.values[result], types[result]);
        let (launch, shape) = (self.launch, self.shape);
        let warp_size = match self.mode {
            Some(Mode::Lockstep) => LOCKSTEP_LANES as usize,
            _ => WARP_SIZE as usize,
        };
        match expr {
            Expr::Param(index) => self.fill(to, ty.truncate(launch.args[index as usize])),
            Expr::BlockIdx(axis) => self.fill(to, self.block[usize::from(axis)].into()),
            Expr::GridDim(axis) => self.fill(to, launch.grid[usize::from(axis)].into()),
            Expr::ThreadIdx(axis) => self.map(to, [], |thread, []| {
                position(thread as u64, shape)[usize::from(axis)].into()
            }),
            Expr::Lane => self.map(to, [], |thread, []| (thread % warp_size) as u64),
            Expr::DynamicSharedBytes => self.fill(to, launch.dynamic_shared_bytes.into()),
            Expr::Address(memory) => {
                for thread in self.active.iter() {
                    self.registers[to.of(thread)] = self.memory.address(memory, thread);
                }
            }
            Expr::Offset(a, b) => self.map(to, [a, b], |_, [a, b]| a.wrapping_add(b)),
            Expr::Get(var) => {
                let from = layout.vars[var];
                for thread in self.active.iter() {
                    self.registers[to.of(thread)] = self.registers[from.of(thread)];
                }
            }
            Expr::Unary(op, a) => {
                let from = types[a];
                self.map(to, [a], |_, [a]| eval::unary(op, from, a));
            }
            Expr::Binary(op, a, b) => self.map(to, [a, b], |_, [a, b]| eval::binary(op, ty, a, b)),
            Expr::Compare(op, a, b) => {
                let from = types[a];
                self.map(to, [a, b], |_, [a, b]| eval::compare(op, from, a, b).into());
            }
            Expr::Fma(a, b, c) => self.map(to, [a, b, c], |_, [a, b, c]| eval::fma(ty, a, b, c)),
            Expr::Select(cond, a, b) => {
                self.map(to, [cond, a, b], |_, [c, a, b]| if c != 0 { a } else { b });
            }
            Expr::Cast(_, a) => {
                let from = types[a];
                self.map(to, [a], |_, [a]| eval::cast(from, ty, a));
            }
            Expr::Bitcast(_, a) => self.map(to, [a], |_, [bits]| bits),
            Expr::Load(_, pointer) => {
                self.access(Some(to), Effect::Load, ty, pointer, [], |cell, []| {
                    (cell.load(), false)
                })?;
            }
            Expr::AtomicLoad(_, pointer) => {
                self.access(Some(to), Effect::AtomicLoad, ty, pointer, [], |cell, []| {
                    // Only a relaxed load is allowed on read-only pages.
                    let bits = cell.load();
                    fence(Ordering::Acquire);
                    (bits, false)
                })?;
            }
            Expr::Atomic(op, pointer, value) => {
                let effect = match op {
                    AtomicOp::Exchange if !self.program.is_used[result] => Effect::AtomicStore,
                    _ => Effect::AtomicUpdate,
                };
                self.access(Some(to), effect, ty, pointer, [value], |cell, [value]| {
                    cell.update(|old| match op.binary() {
                        Some(op) => Some(eval::binary(op, ty, old, value)),
                        None => Some(value),
                    })
                })?;
            }
            Expr::CompareExchange(pointer, expected, new) => {
                let (effect, operands) = (Effect::AtomicUpdate, [expected, new]);
                self.access(
                    Some(to),
                    effect,
                    ty,
                    pointer,
                    operands,
                    |cell, [expected, new]| cell.update(|old| (old == expected).then_some(new)),
                )?;
            }
            Expr::Ballot(cond) => {
                let votes = self.active.filter(|thread| self.read(cond, thread) != 0);
                self.map(to, [], |thread, []| votes.warp_bits(thread, warp_size));
            }
            Expr::Shuffle(value, lane) => {
                for thread in self.active.iter() {
                    let lane = self.read(lane, thread) as usize % warp_size;
                    let source = match self.active.warp_bits(thread, warp_size) >> lane & 1 {
                        0 => thread,
                        _ => thread - thread % warp_size + lane,
                    };
                    self.registers[to.of(thread)] = self.read(value, source);
                }
            }
            Expr::BarrierCount(cond) => {
                self.barrier()?;
                let count = self.active.iter().map(|t| self.read(cond, t)).sum();
                self.fill(to, count);
            }
        }
        Ok(())
    }

    fn fill(&mut self, to: Register, bits: u64) {
        self.map(to, [], |_, []| bits);
    }

    /// Sets `to` in each active thread, from the thread's number and its operands.
    #[inline]
    fn map<const N: usize>(
        &mut self,
        to: Register,
        operands: [Value; N],
        compute: impl Fn(usize, [u64; N]) -> u64,
    ) {
        let operands = operands.map(|value| self.program.layout.values[value]);
        let registers = self.registers.as_mut_slice();
        for thread in self.active.iter() {
            registers[to.of(thread)] = compute(thread, gather(registers, &operands, thread));
        }
    }

    /// Gives `action` the cell at `pointer` in each active thread, lowest first. It gives the bits
    /// for `to`, and whether it wrote.
    #[inline]
    fn access<const N: usize>(
        &mut self,
        to: Option<Register>,
        effect: Effect,
        ty: Ty,
        pointer: Value,
        operands: [Value; N],
        action: impl Fn(Cell, [u64; N]) -> (u64, bool),
    ) -> Result<(), Fault> {
        let values = &self.program.layout.values;
        let (pointer, operands) = (values[pointer], operands.map(|value| values[value]));
        if let Some(checker) = &mut self.checker {
            checker.start_statement(Origin {
                instruction: self.at,
                effect,
                shape: (self.mode == Some(Mode::Simt)).then_some(self.shape),
            });
        }
        for thread in self.active.iter() {
            let access = Access {
                effect,
                address: self.registers[pointer.of(thread)],
                ty,
                thread,
                instruction: self.at,
            };
            let operands = gather(&self.registers, &operands, thread);
            let outcome = match (self.memory.access(access), &mut self.checker) {
                (Ok((cell, spot)), Some(checker)) => {
                    checker.access(&access, spot, cell, || action(cell, operands))
                }
                (Ok((cell, _)), None) => Ok(action(cell, operands).0),
                (Err(refusal), _) => Err(refusal),
            };
            let bits = match outcome {
                Ok(bits) => bits,
                Err((kind, message)) => return Err(self.fault(thread, kind, message)),
            };
            if let Some(to) = to {
                self.registers[to.of(thread)] = bits;
            }
        }
        Ok(())
    }

    fn check_overflow(&self, op: BinaryOp, a: Value, b: Value) -> Result<(), Fault> {
        let types = &self.program.types;
        let ty = types[a];
        let (least, greatest) = ty.range();
        let fits = |exact: i128| (least..=greatest).contains(&exact);
        for thread in self.active.iter() {
            let int = |value| types[value].to_int(self.read(value, thread));
            let (a, b) = (int(a), int(b));
            let shift_fits = (0..ty.bits().into()).contains(&b);
            let (ok, verb, sign) = match op {
                BinaryOp::Add => (fits(a + b), "add", "+"),
                BinaryOp::Sub => (fits(a - b), "subtract", "-"),
                BinaryOp::Mul => (fits(a.saturating_mul(b)), "multiply", "*"),
                BinaryOp::Shl => (shift_fits, "shift left", "<<"),
                _ => (shift_fits, "shift right", ">>"),
            };
            if !ok {
                let message = format!("attempt to {verb} with overflow: {a} {sign} {b} in {ty}");
                return Err(self.fault(thread, FaultKind::Overflow, message));
            }
        }
        Ok(())
    }

    fn render(&self, message: MessageId, args: &[Value], thread: usize) -> String {
        let args: Vec<_> = args.iter().map(|&arg| self.read(arg, thread)).collect();
        self.program.messages[message].render(&args)
    }
}

#[inline(always)]
fn gather<const N: usize>(registers: &[u64], operands: &[Register; N], thread: usize) -> [u64; N] {
    let mut bits = [0; N];
    for index in 0..N {
        bits[index] = registers[operands[index].of(thread)];
    }
    bits
}
