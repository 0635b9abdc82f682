//! Tells a user, by source line, what the compiler made of a kernel.

use std::collections::{BTreeMap, BTreeSet};

use asc_ir::{
    BinaryOp, Expr, Kernel, Location, Mode, Op, Site, Stmt, Threads, Ty, Value, Var, walk,
};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Definitions, Divergence, Root, Scope, Shape};
use crate::vectorize::GangSize;
use crate::{Options, pipeline};

/// A report on the code that most blocks of a verified kernel run. Deep nesting needs a large stack.
pub fn explain(kernel: &Kernel, options: &Options) -> String {
    let declared_memories = kernel.memories.len();
    let mut kernel = kernel.clone();
    pipeline::tidy(&mut kernel, options);
    let (kernel, declined) = pipeline::add_guards(kernel, true, options);
    let mut notes = Notes::new();
    let mut has_guard = false;
    walk(&kernel.body, &mut |stmt| {
        has_guard |= matches!(stmt.op, Op::Check { message, .. } if Some(message) == declined);
        if stmt.op.is_barrier() {
            let note = "split: every thread of the block gets here before any goes on";
            notes
                .entry(kernel.sites[stmt.site])
                .or_default()
                .insert(note.into());
        }
    });

    let kernel = pipeline::into_plain_regions(kernel, options);
    let definitions = Definitions::of(&kernel);
    let mut gangs = BTreeSet::new();
    let mut explainer = Explainer {
        kernel: &kernel,
        definitions: &definitions,
        declared_memories,
        notes,
        region: None,
    };
    explainer.statements(&kernel.body, &mut |region| {
        let lanes = GangSize::of(&kernel, &definitions, region, options).lanes;
        gangs.extend((region.mode == Mode::Simt && !region.body.is_empty()).then_some(lanes));
        lanes
    });

    let bits = 32 * options.backend.features().lanes;
    let mut text = format!(
        "kernel `{}` at {}\n  {bits}-bit vectors",
        kernel.name, kernel.sites[kernel.site]
    );
    if !gangs.is_empty() {
        let sizes: Vec<String> = gangs.iter().map(u32::to_string).collect();
        text += &format!(", {} threads at a time", sizes.join(" or "));
    }
    if has_guard {
        text +=
            "\n  bounds and edges are tested once a block; one that fails runs a slower version";
    }
    for (location, notes) in &explainer.notes {
        notes
            .iter()
            .for_each(|note| text += &format!("\n{location}: {note}"));
    }
    text + "\n"
}

type Notes = BTreeMap<Location, BTreeSet<String>>;

/// What is known of the region that is being explained.
struct Region {
    divergence: Divergence,
    sites: FxHashMap<Value, Site>,
    /// A write of a varying value to each variable that has one.
    varying_writes: FxHashMap<Var, Value>,
}

struct Explainer<'a> {
    kernel: &'a Kernel,
    definitions: &'a Definitions,
    /// Later allocations are the compiler's own.
    declared_memories: usize,
    notes: Notes,
    region: Option<Region>,
}

impl Explainer<'_> {
    fn statements(&mut self, body: &[Stmt], gang_lanes: &mut impl FnMut(&Threads) -> u32) {
        for stmt in body {
            if let Op::Threads(region) = &stmt.op {
                self.enter(region, gang_lanes(region));
            }
            if let Some(note) = self.note(&stmt.op) {
                self.notes
                    .entry(self.kernel.sites[stmt.site])
                    .or_default()
                    .insert(note);
            }
            stmt.op
                .bodies()
                .for_each(|body| self.statements(body, gang_lanes));
            self.region.take_if(|_| matches!(stmt.op, Op::Threads(_)));
        }
    }

    fn enter(&mut self, region: &Threads, lanes: u32) {
        let divergence = Divergence::of(self.kernel, self.definitions, region, Scope::Gang(lanes));
        let (mut sites, mut varying_writes) = (FxHashMap::default(), FxHashMap::default());
        walk(&region.body, &mut |stmt| match stmt.op {
            Op::Let(value, _) => _ = sites.insert(value, stmt.site),
            Op::Set(var, value) if divergence.shape(value) == Shape::Varying => {
                _ = varying_writes.entry(var).or_insert(value)
            }
            _ => {}
        });
        self.region = Some(Region {
            divergence,
            sites,
            varying_writes,
        });
    }

    fn shape(&self, value: Value) -> Shape {
        self.region
            .as_ref()
            .map_or(Shape::UNIFORM, |region| region.divergence.shape(value))
    }

    fn is_compilers_own(&self, pointer: Value) -> bool {
        matches!(self.definitions.root(pointer), Root::Memory(memory) if memory.index() >= self.declared_memories)
    }

    fn note(&self, op: &Op) -> Option<String> {
        match *op {
            Op::Let(_, Expr::Load(ty, pointer)) => self.access("load", ty, pointer),
            Op::Store(pointer, value) => self.access("store", self.kernel.ty(value), pointer),
            Op::Let(
                value,
                Expr::Atomic(_, pointer, _)
                | Expr::AtomicLoad(_, pointer)
                | Expr::CompareExchange(pointer, ..),
            ) => self
                .access("atomic", self.kernel.ty(value), pointer)
                .map(|note| note + "; one thread at a time"),
            Op::If { cond, cold, .. }
                if !self.shape(cond).is_uniform() && !self.is_bookkeeping(cond) =>
            {
                Some(
                    if cold {
                        "divergent branch to a rare case"
                    } else {
                        "divergent branch"
                    }
                    .into(),
                )
            }
            _ => None,
        }
    }

    /// Whether `cond` only asks if the thread sits out a stretch between barriers.
    fn is_bookkeeping(&self, cond: Value) -> bool {
        let Some(Expr::Compare(_, state, running)) = self.definitions.get(cond) else {
            return false;
        };
        matches!(self.definitions.get(state), Some(Expr::Load(_, cell)) if self.is_compilers_own(cell))
            && self.kernel.as_constant(running) == Some(crate::reshape::RUNNING.into())
    }

    fn access(&self, verb: &str, ty: Ty, pointer: Value) -> Option<String> {
        if self.is_compilers_own(pointer) {
            return None;
        }
        let size = i64::from(ty.bytes());
        Some(
            match self.shape(pointer).stride().map(|stride| stride as i64) {
                Some(0) => format!("{verb}: uniform"),
                Some(stride) if stride == size => format!("{verb}: contiguous"),
                Some(stride) => {
                    format!("{verb}: gathered, as neighbouring threads are {stride} bytes apart")
                }
                None => format!(
                    "{verb}: gathered, as the index depends on {}",
                    self.cause(pointer)
                ),
            },
        )
    }

    /// The first value, on the way to a varying one, that is neither uniform nor affine.
    fn cause(&self, mut value: Value) -> String {
        let region = self
            .region
            .as_ref()
            .expect("only a region has varying values");
        let mut seen = FxHashSet::default();
        loop {
            let expr = self
                .definitions
                .get(value)
                .expect("a varying value has a definition");
            let mut earlier = None;
            match expr {
                Expr::Get(var) => earlier = region.varying_writes.get(&var).copied(),
                _ if expr.is_pure() => {
                    expr.for_each_operand(|operand| {
                        earlier =
                            earlier.or((self.shape(operand) == Shape::Varying).then_some(operand))
                    });
                }
                _ => {}
            }
            match earlier.filter(|&earlier| seen.insert(earlier)) {
                Some(earlier) => value = earlier,
                None => {
                    return format!(
                        "{} on line {}",
                        self.describe(expr),
                        self.kernel.sites[region.sites[&value]].line
                    );
                }
            }
        }
    }

    fn describe(&self, expr: Expr) -> &'static str {
        match expr {
            Expr::Load(_, cell) if self.is_compilers_own(cell) => {
                "a value kept across a barrier, and used"
            }
            Expr::Load(..) => "the value loaded",
            Expr::Get(_) => "a variable that threads set differently, read",
            Expr::Shuffle(..) => "the shuffle",
            Expr::Compare(..) | Expr::Select(..) => "the condition",
            Expr::Binary(BinaryOp::Mul | BinaryOp::Shl, ..) => {
                "a thread's position times a run-time value,"
            }
            Expr::Binary(
                BinaryOp::Div | BinaryOp::Rem | BinaryOp::MulHigh | BinaryOp::Shr | BinaryOp::And,
                ..,
            ) => "the quotient, remainder or bits of a thread's position taken",
            _ if expr.has_effect() => "the result of the atomic",
            _ => "the value computed from a thread's position",
        }
    }
}
