//! Chooses how many threads of a region run at a time, from its registers and the length of its chains.

use asc_ir::{
    Expr, Kernel, LOCKSTEP_LANES, Mode, Op, Stmt, Threads, Value, WARP_SIZE, any_stmt,
    statement_count, walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::is_faster_singly;
use super::half_plan::{Ranges, plan_halves};
use crate::Options;
use crate::analysis::{Definitions, Divergence, Scope, Shape, register_pressure, registers_for};
use crate::reshape::has_collectives;

/// The registers left for constants and temporaries.
const SPARE_REGISTERS: u32 = 2;
/// The cycles from the operands of a float operation to its result.
const FLOAT_CYCLES: u32 = 4;
/// The cycles of a chain that is too long for the CPU to start on the next gang's meanwhile.
const LONG_CHAIN: u32 = 120;

/// The statements that keep the CPU busy for a cycle, as many of them take no instruction.
const BUSY_STATEMENTS: u32 = 5;

/// How many threads of a region run at a time.
#[derive(Clone, Copy)]
pub struct GangSize {
    pub lanes: u32,
    /// The lanes that are worked on side by side: enough to hide latency, but not to spill.
    pub side_by_side: u32,
}

impl GangSize {
    /// The least that a region can have.
    pub fn narrowest(region: &Threads, options: &Options) -> Self {
        let side_by_side = options.backend.features().lanes;
        let lanes = match region.mode {
            Mode::Lockstep => LOCKSTEP_LANES,
            Mode::Simt if has_collectives(&region.body) => WARP_SIZE,
            Mode::Simt => side_by_side,
        };
        GangSize {
            lanes,
            side_by_side,
        }
    }

    /// The fastest, or `None` if that is to run a thread at a time.
    pub fn of(
        kernel: &Kernel,
        definitions: &Definitions,
        region: &Threads,
        options: &Options,
        may_be_single: bool,
    ) -> Option<Self> {
        let (features, least) = (
            options.backend.features(),
            GangSize::narrowest(region, options),
        );
        let divergence = Divergence::of(kernel, definitions, region, Scope::Gang(features.lanes));
        let is_free = least.lanes == features.lanes;
        if is_free
            && may_be_single
            && is_faster_singly(kernel, definitions, region, &divergence, features)
        {
            return None;
        }
        let pressure = |copies| register_pressure(kernel, &region.body, &divergence, copies);
        // What a loop only reads is as well off in memory, and a few spills cost less than waiting on one
        // chain of operations.
        let in_loops =
            |copies| loop_pressure(kernel, &divergence, &region.body, copies).unwrap_or(u32::MAX);
        let has_halves = || {
            options.half_lanes
                && !plan_halves(Ranges(kernel, definitions), region, &divergence).is_empty()
        };
        let registers = match options.interleave {
            true if pressure(4).min(in_loops(4)) + SPARE_REGISTERS <= features.registers => 4,

            true if waits_on_itself(kernel, &divergence, &region.body, features.registers) => 4,
            true if pressure(2).min(in_loops(2)) <= features.registers + SPARE_REGISTERS => 2,
            true if has_long_chain(kernel, &region.body) => 2,
            true if has_halves() => 2,
            _ => 1,
        };
        let side_by_side = (registers * features.lanes).min(WARP_SIZE);
        let lanes = match kernel.as_constant(region.shape[0]) {
            _ if !is_free => least.lanes,
            Some(width) if width > side_by_side.into() => side_by_side,
            Some(width) => {
                let evenly = 1 << width.trailing_zeros();
                let fitting = if evenly >= features.lanes {
                    evenly
                } else {
                    (width as u32).next_power_of_two()
                };
                fitting.clamp(features.lanes, side_by_side)
            }
            None => {
                let widest = definitions
                    .facts(kernel, region.shape[0])
                    .max
                    .min(side_by_side.into());
                (widest as u32).next_power_of_two().max(features.lanes)
            }
        };
        Some(GangSize {
            lanes,
            side_by_side,
        })
    }
}

/// Whether each innermost loop spends its time waiting for the trip before, and four copies of what it
/// carries fit the registers. There must be one.
fn waits_on_itself(
    kernel: &Kernel,
    divergence: &Divergence,
    body: &[Stmt],
    registers: u32,
) -> bool {
    let mut verdicts = Vec::new();
    walk(body, &mut |stmt| {
        let Op::Loop(label, trip) = &stmt.op else {
            return;
        };
        if any_stmt(trip, &|op| matches!(op, Op::Loop(..))) {
            return;
        }
        let (mut ready, mut work, mut carried, mut cycles) =
            (FxHashMap::<Value, u32>::default(), 0, 0, 0);
        walk(trip, &mut |Stmt { op, .. }| {
            let mut start = None;
            op.for_each_operand(|operand| start = start.max(ready.get(&operand).copied()));
            match *op {
                Op::Let(value, Expr::Get(var)) if kernel.vars[var].is_float() => {
                    _ = ready.insert(value, 0)
                }
                Op::Let(value, _) if divergence.shape(value) == Shape::Varying => {
                    work += registers_for(kernel.ty(value));
                    ready.extend(start.map(|start| (value, start + FLOAT_CYCLES)));
                }
                Op::Set(var, _) if divergence.var_shape(var) == Shape::Varying => {
                    carried += registers_for(kernel.vars[var]);
                    cycles = cycles.max(start.unwrap_or(0));
                }
                _ => {}
            }
        });
        verdicts.push(
            !divergence.is_divergent(*label)
                && 2 * cycles > 3 * work
                && 4 * (carried + 1) <= registers,
        );
    });
    !verdicts.is_empty() && !verdicts.contains(&false)
}

/// Whether a gang would spend much of its time waiting. With work enough beside the chain, it would not.
fn has_long_chain(kernel: &Kernel, body: &[Stmt]) -> bool {
    let cycles = longest_chain(kernel, body);
    cycles >= LONG_CHAIN
        || 2 * cycles >= LONG_CHAIN && statement_count(body) <= (BUSY_STATEMENTS * cycles) as usize
}

/// The cycles of the longest run of operations that wait for each other, with each loop taken once.
fn longest_chain(kernel: &Kernel, body: &[Stmt]) -> u32 {
    let (mut ready, mut held) = (FxHashMap::<Value, u32>::default(), FxHashMap::default());
    let mut lists = vec![body.iter()];
    while let Some(list) = lists.last_mut() {
        let Some(Stmt { op, .. }) = list.next() else {
            lists.pop();
            continue;
        };
        let mut start = 0;
        op.for_each_operand(|operand| start = start.max(*ready.get(&operand).unwrap_or(&0)));
        match *op {
            Op::Set(var, _) => _ = held.insert(var, start),
            Op::Let(value, Expr::Get(var)) => {
                _ = ready.insert(value, *held.get(&var).unwrap_or(&0))
            }
            Op::Let(value, _) => {
                _ = ready.insert(
                    value,
                    start
                        + if kernel.ty(value).is_float() {
                            FLOAT_CYCLES
                        } else {
                            1
                        },
                )
            }
            Op::If { cold: true, .. } => {}
            _ => lists.extend(op.bodies().map(|inner| inner.iter())),
        }
    }
    ready.into_values().max().unwrap_or(0)
}

/// The most vector registers that an innermost loop writes to, if there is one.
fn loop_pressure(
    kernel: &Kernel,
    divergence: &Divergence,
    body: &[Stmt],
    copies: i32,
) -> Option<u32> {
    let of_stmt = |stmt: &Stmt| {
        let inner = stmt
            .op
            .bodies()
            .filter_map(|body| loop_pressure(kernel, divergence, body, copies))
            .max();
        let (None, Op::Loop(_, trip)) = (inner, &stmt.op) else {
            return inner;
        };
        let mut vars = FxHashSet::default();
        walk(trip, &mut |stmt| match stmt.op {
            Op::Set(var, _) if divergence.var_shape(var) == Shape::Varying => _ = vars.insert(var),
            _ => {}
        });
        let carried: u32 = vars
            .into_iter()
            .map(|var| registers_for(kernel.vars[var]))
            .sum();
        Some(carried * copies as u32 + register_pressure(kernel, trip, divergence, copies))
    };
    body.iter().filter_map(of_stmt).max()
}
