//! Weighs a gang against single threads, by a rough count of cycles.

use asc_ir::{Expr, Kernel, Op, Stmt, Threads, Ty, Value, any_stmt, final_break, walk};
use rustc_hash::FxHashSet;

use crate::Options;
use crate::analysis::{Definitions, Divergence, Place, Root, Scope, Shape};
use crate::lanes::Features;
use crate::reshape::has_collectives;

/// The trips that a loop is taken to make.
const TRIPS: f32 = 16.0;
/// How many more trips a gang makes than its threads need, if they leave at different times.
const WAITING: f32 = 1.5;
/// Both of those for divergent loops in a nest, which mostly go over a small window.
const NESTED: (f32, f32) = (4.0, 1.15);
/// The cycles that one thread loses to a branch on its data.
const MISPREDICTION: f32 = 6.0;
/// How often a gang needs the arms of a branch on data that lies within another, in a loop that searches.
const INNER_ARMS: f32 = 0.25;
/// The cycles that one thread waits on a trip whose load decides the next trip's address.
const CHASE: f32 = 12.0;
/// The cycles of one lane's atomic in the frame, where its staged operands wait for earlier stores.
const SHARED_ATOMIC: f32 = 5.0;
/// The cycles of a masked store, on the CPUs where it is slow.
const MASKED_STORE: f32 = 10.0;
/// The cycles that it takes to pick one more field out of gathered records.
const FIELD: f32 = 2.0;
/// The cycles of the guard of a span.
const GUARD: f32 = 15.0;
/// Threads up to this many bytes apart are taken to use most of what lies between.
pub const LONGEST_RECORD: u64 = 32;

/// Whether all of a region's threads run sooner one at a time.
pub fn is_faster_singly(
    kernel: &Kernel,
    definitions: &Definitions,
    region: &Threads,
    divergence: &Divergence,
    features: Features,
) -> bool {
    let Cost { gang, thread } =
        Model::cost(kernel, definitions, region, divergence, features, false);
    kernel.as_constant(region.shape[0]) == Some(1) || thread * (features.lanes as f32) < gang
}

/// Whether the few threads at the end of a row run sooner one at a time than under a mask.
pub fn has_single_remainder(
    kernel: &Kernel,
    definitions: &Definitions,
    region: &Threads,
    divergence: &Divergence,
    features: Features,
) -> bool {
    let Cost { gang, thread } =
        Model::cost(kernel, definitions, region, divergence, features, true);
    thread * (features.lanes as f32) / 2.0 < gang
}

/// Whether the thread or two at an edge run sooner one at a time than with a gang of their neighbours.
pub fn has_single_edges(
    kernel: &Kernel,
    definitions: &Definitions,
    region: &Threads,
    options: &Options,
) -> bool {
    let features = options.backend.features();
    let divergence = Divergence::of(kernel, definitions, region, Scope::Gang(features.lanes));
    let Cost { gang, thread } =
        Model::cost(kernel, definitions, region, &divergence, features, true);
    options.single_threads && !has_collectives(&region.body) && 2.0 * (thread + GUARD) < gang
}

/// Whether what one trip of a loop loads goes into an address of the next.
fn chases_pointers(trip: &[Stmt]) -> bool {
    let mut carriers = FxHashSet::default();
    let (mut loaded, mut carried, mut chases) = (FxHashSet::default(), FxHashSet::default(), false);
    let reads =
        |op: &Op, values: &FxHashSet<Value>| op.any_operand(|operand| values.contains(&operand));
    walk(trip, &mut |stmt| match stmt.op {
        Op::Let(value, expr) if matches!(expr, Expr::Load(..)) || reads(&stmt.op, &loaded) => {
            _ = loaded.insert(value)
        }
        Op::Set(var, value) if loaded.contains(&value) => _ = carriers.insert(var),
        _ => {}
    });
    walk(trip, &mut |stmt| match stmt.op {
        Op::Let(value, Expr::Get(var)) if carriers.contains(&var) => _ = carried.insert(value),
        Op::Let(_, Expr::Load(_, pointer)) => chases |= carried.contains(&pointer),
        Op::Let(value, _) if reads(&stmt.op, &carried) => _ = carried.insert(value),
        _ => {}
    });
    chases
}

/// Cycles for one register of threads, and for one thread on its own.
#[derive(Clone, Copy, Default)]
struct Cost {
    gang: f32,
    thread: f32,
}

struct Model<'a> {
    kernel: &'a Kernel,
    divergence: &'a Divergence,
    definitions: &'a Definitions,
    features: Features,
    lanes: f32,
    /// Whether some lanes are off throughout.
    is_masked: bool,
    /// The values that depend on what a thread has loaded or carried round a loop.
    from_data: FxHashSet<Value>,
    loaded: Vec<Place>,
    is_in_loop: bool,
    is_in_data_branch: bool,
}

impl Model<'_> {
    fn cost(
        kernel: &Kernel,
        definitions: &Definitions,
        region: &Threads,
        divergence: &Divergence,
        features: Features,
        is_masked: bool,
    ) -> Cost {
        let (lanes, from_data) = (features.lanes as f32, FxHashSet::default());
        Model {
            kernel,
            divergence,
            definitions,
            features,
            lanes,
            is_masked,
            from_data,
            loaded: Vec::new(),
            is_in_loop: false,
            is_in_data_branch: false,
        }
        .list(&region.body)
    }

    fn list(&mut self, body: &[Stmt]) -> Cost {
        body.iter().fold(Cost::default(), |sum, stmt| {
            let (gang, thread) = self.statement(&stmt.op);
            Cost {
                gang: sum.gang + gang,
                thread: sum.thread + thread,
            }
        })
    }

    /// What a gang spends on an access.
    fn access(&self, pointer: Value, ty: Ty, writes: bool) -> f32 {
        let apart = if writes { 2.0 } else { 1.5 } * self.lanes;
        let stride = self.divergence.shape(pointer).stride();
        let is_masked =
            self.is_masked && !matches!(self.definitions.root(pointer), Root::Memory(_));
        match stride {
            Some(0) => 0.5,
            Some(stride) if stride == ty.bytes().into() && !is_masked => 1.0,
            Some(stride)
                if stride == ty.bytes().into()
                    && ty.bytes() >= 4
                    && self.features.masked_memory =>
            {
                if writes {
                    MASKED_STORE
                } else {
                    1.0
                }
            }
            _ if is_masked => 2.0 * apart,
            Some(stride) if (stride as i64).unsigned_abs() <= LONGEST_RECORD => 2.0,
            None if self.from_data.contains(&pointer) => apart,
            _ => apart / 2.0,
        }
    }

    /// Whether a load is of another field of the record that one of the last few fetched.
    fn joins_record(&mut self, pointer: Value) -> bool {
        let place = Place::of(self.kernel, self.definitions, pointer);
        let is_near = |earlier: &Place| {
            place
                .distance_from(earlier)
                .is_some_and(|bytes| bytes.unsigned_abs() < 16)
        };
        let joins = self.loaded.iter().rev().take(8).any(is_near);
        self.loaded.extend((!joins).then_some(place));
        joins
    }

    fn statement(&mut self, op: &Op) -> (f32, f32) {
        let from_data = op.any_operand(|operand| self.from_data.contains(&operand));
        match *op {
            Op::Let(value, expr) => {
                let varies = self.divergence.shape(value) == Shape::Varying;
                if varies && (from_data || !expr.is_pure()) {
                    self.from_data.insert(value);
                }
                match expr {
                    Expr::Load(ty, pointer) => {
                        let alone = self.access(pointer, ty, false);
                        (
                            if self.joins_record(pointer) {
                                alone.min(FIELD)
                            } else {
                                alone
                            },
                            0.4,
                        )
                    }
                    Expr::Select(..) if !varies || !self.kernel.ty(value).is_float() => {
                        if varies {
                            (0.5, 0.8)
                        } else {
                            (0.4, 0.4)
                        }
                    }
                    Expr::Atomic(_, pointer, _)
                        if matches!(self.definitions.root(pointer), Root::Memory(_)) =>
                    {
                        (SHARED_ATOMIC * self.lanes, 1.5)
                    }
                    _ if expr.has_effect() => (2.0 * self.lanes, 1.0),
                    Expr::Get(_) | Expr::Offset(..) | Expr::Cast(Ty::U64, _) => (0.0, 0.0),
                    _ if self.kernel.ty(value).is_float() => (0.5, 0.5),
                    _ => (if varies { 0.4 } else { 0.2 }, 0.2),
                }
            }
            Op::Store(pointer, value) => (self.access(pointer, self.kernel.ty(value), true), 0.5),
            Op::Check { .. } => (if from_data { 1.5 } else { 0.5 }, 0.3),
            Op::If { cold: true, .. } => (1.5, 0.5),
            Op::If {
                ref then,
                ref otherwise,
                ..
            } => {
                let is_nested = self.is_in_data_branch;
                self.is_in_data_branch |= from_data;
                let (first, second) = (self.list(then), self.list(otherwise));
                self.is_in_data_branch = is_nested;
                self.loaded.clear();
                let is_exit = final_break(then).is_some();
                let surprise = if from_data && !is_exit {
                    MISPREDICTION
                } else {
                    0.5
                };
                (
                    1.0 + (first.gang + second.gang)
                        * if from_data && is_nested && self.is_in_loop {
                            INNER_ARMS
                        } else {
                            1.0
                        },
                    surprise + (first.thread + second.thread) * if from_data { 0.5 } else { 1.0 },
                )
            }
            Op::Loop(label, ref body) => {
                let is_inner = std::mem::replace(&mut self.is_in_loop, true);
                let mut trip = self.list(body);
                self.is_in_loop = is_inner;
                if chases_pointers(body) {
                    trip.thread += CHASE;
                }
                let is_nested = is_inner || any_stmt(body, &|op| matches!(op, Op::Loop(..)));
                let (trips, waiting) = if is_nested { NESTED } else { (TRIPS, WAITING) };
                match self.divergence.is_divergent(label) {
                    true => (
                        trip.gang * trips * waiting,
                        trip.thread * trips + 2.0 * MISPREDICTION,
                    ),
                    false => (trip.gang * TRIPS, trip.thread * TRIPS),
                }
            }
            Op::Block(_, ref body) => {
                let cost = self.list(body);
                (cost.gang, cost.thread)
            }
            _ => (0.0, 0.0),
        }
    }
}
