//! Lowers the IR to the lane form, with a thread in each vector lane.
//!
//! A region becomes a loop over *gangs* of neighbouring threads. A value that is uniform or affine
//! in a gang is one scalar, and any other is a few vector registers, its *pieces*. Integers narrower
//! than 32 bits are held extended to 32; a `Bool` is a scalar 0 or 1, or a mask.

mod addresses;
mod arithmetic;
mod atomics;
mod blocks;
mod casts;
mod collectives;
mod control;
mod cost;
mod divide;
mod each_lane;
mod extremes;
mod gang_size;
mod gangs;
mod gather;
mod groups;
mod half_plan;
mod halves;
mod memory;
mod narrowing;
mod nearby;
mod notes;
mod packing;
mod patterns;
mod pieces;
mod products;
mod reports;
mod scatter;
mod shuffles;
mod stopping;
mod values;
mod windows;

use std::cell::OnceCell;

use asc_ir::{Expr, Kernel, Memory, Mode, Op, Site, Stmt, Ty, Value, Var};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub use cost::has_single_edges;
pub use notes::{Access, Note};

use crate::analysis::{Definitions, Numbers};
use crate::frame::Report;
use crate::lanes::{Builder, Elem, Flow, Inst, Program, Reg, Variable};
use crate::pipeline::Plan;
use crate::{CompileError, Options};

/// One value of a gang: a scalar, or vectors from the lowest lanes up.
type Pieces = SmallVec<[Reg; 4]>;
type Variables = SmallVec<[Variable; 4]>;

/// A value that leaves a loop lives throughout it, so allocating registers costs as the count of such
/// values times the loop's size. This bounds that product.
const HOISTING_BUDGET: usize = 1 << 21;
const ALWAYS_HOISTED: usize = 16;

/// A kernel in the lane form, and what running it needs.
pub struct Lowered {
    pub program: Program,
    pub frame_bytes: u32,
    pub reports: Vec<Report>,
    /// What was chosen where, if that was asked for.
    pub notes: Vec<(Site, Note)>,
}

/// Lowers a kernel whose regions have been split.
pub fn vectorize(
    kernel: &Kernel,
    plan: &Plan,
    options: &Options,
    takes_notes: bool,
) -> Result<Lowered, CompileError> {
    let mut b = Builder::new(options.backend.features(), options.hoist);
    b.most_hoisted = (HOISTING_BUDGET / (kernel.statements() + 1)).max(ALWAYS_HOISTED);
    b.takes_shortcuts = options.shortcuts;
    let (places, staging) = blocks::lay_out(kernel, plan.fusion)?;
    let frame = b.def(crate::lanes::Type::I64, crate::lanes::Calc::Argument);
    let mut vectorizer = Vectorizer {
        b,
        kernel,
        options,
        definitions: match options.passes.ranges {
            true => Definitions::of_final(kernel),
            false => Definitions::of(kernel),
        },
        numbers: OnceCell::new(),
        plan,
        frame,
        thread: None,
        loops_outside: 0,
        paired: EntitySet::new(),
        is_marginal: false,
        site: kernel.site,
        notes: takes_notes.then(Vec::new),
        places,
        staging,
        staging_bytes: 0,
        params: Vec::new(),
        block: Vec::new(),
        held: SecondaryMap::with_capacity(kernel.value_count()),
        vars: FxHashMap::default(),
        gang: None,
        mask: Pieces::new(),
        frames: Vec::new(),
        departures: Vec::new(),
        accesses: Default::default(),
        reports: Vec::new(),
    };
    vectorizer.run_blocks();
    let Vectorizer {
        b,
        staging_bytes,
        reports,
        notes,
        ..
    } = vectorizer;
    Ok(Lowered {
        program: b.finish(),
        frame_bytes: staging + staging_bytes,
        reports,
        notes: notes.unwrap_or_default(),
    })
}

struct Vectorizer<'a> {
    b: Builder,
    kernel: &'a Kernel,
    options: &'a Options,
    definitions: Definitions,
    numbers: OnceCell<Numbers>,
    plan: &'a Plan,
    /// The address of the frame.
    frame: Reg,
    /// Where each allocation is in the frame.
    places: SecondaryMap<Memory, u32>,
    /// Where vectors are put to be taken apart, at the end of the frame.
    staging: u32,
    staging_bytes: u32,
    params: Vec<Reg>,
    /// The position of the block that is running.
    block: Vec<Reg>,
    held: SecondaryMap<Value, values::Held>,
    vars: FxHashMap<Var, Variables>,
    /// In a region: its mode, and the position of the thread that runs or that leads the gang.
    thread: Option<(Mode, [Reg; 3])>,
    /// `None` in scalar code, and where threads run one at a time.
    gang: Option<gangs::Gang>,
    /// Whether this code is for the end of a row, or for threads that fail a guard.
    is_marginal: bool,
    /// How many of the frames are outside the region.
    loops_outside: usize,
    /// The sums whose last product has been paired with the one before.
    paired: EntitySet<Value>,
    site: Site,
    notes: Option<Vec<(Site, Note)>>,
    /// The active lanes. Code that touches memory only runs while there is one.
    mask: Pieces,
    frames: Vec<control::Frame>,
    /// The index of the frame that each divergent break so far went to.
    departures: Vec<usize>,
    accesses: memory::Accesses,
    reports: Vec<Report>,
}

impl Flow for Vectorizer<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.b
    }
}

/// The lane that holds a `ty`.
fn elem_of(ty: Ty) -> Elem {
    match ty {
        Ty::F32 => Elem::F32,
        Ty::F64 => Elem::F64,
        Ty::I64 | Ty::U64 | Ty::Ptr => Elem::I64,
        _ => Elem::I32,
    }
}

impl Vectorizer<'_> {
    fn ty(&self, value: Value) -> Ty {
        self.kernel.ty(value)
    }

    fn statements(&mut self, list: &[Stmt]) {
        let mut groups = self.find_groups(list);
        for (at, stmt) in list.iter().enumerate() {
            if self.b.has_ended() {
                break;
            }
            self.site = stmt.site;
            match stmt.op {
                Op::Let(..) | Op::Store(..) if let Some(group) = groups.remove(&at) => {
                    match group {
                        Some(group) if matches!(stmt.op, Op::Store(..)) => self.scatter(&group),
                        Some(group) => {
                            let loaded = self.gather(&group);
                            group
                                .members
                                .iter()
                                .zip(loaded)
                                .for_each(|(member, pieces)| self.hold(member.1, pieces));
                        }
                        None => {}
                    }
                }
                Op::Let(value, expr) => {
                    self.define(value, expr);
                    self.define_halves(value, expr);
                }
                Op::Set(var, value) => self.assign(var, value),
                Op::Store(pointer, value) => self.store(pointer, value),
                Op::Check {
                    ok,
                    kind,
                    message,
                    ref args,
                } => self.check(ok, kind, message, args, stmt.site),
                Op::Print { message, ref args } => self.print(message, args, stmt.site),
                Op::CheckOverflow(..) => {}
                Op::Barrier | Op::TileSync(_) => self.b.flush(),
                Op::GridBarrier(number) => self.wait_for_grid(number),
                Op::Fence => self.b.push(Inst::Fence),
                Op::If {
                    cond,
                    ref then,
                    ref otherwise,
                    cold,
                } => self.conditional(cond, then, otherwise, cold),
                Op::Loop(label, ref body) => self.run_loop(label, &list[..at], body),
                Op::Block(label, ref body) => self.run_block(label, body),
                Op::Break(label) => self.leave(label),
                Op::Threads(ref region) if region.body.is_empty() => {}
                Op::Threads(ref region) => self.region(region),
            }
            if let Op::Let(value, Expr::Load(_, pointer)) = stmt.op {
                self.follow_load(value, pointer);
            }
        }
    }

    fn define(&mut self, value: Value, expr: Expr) {
        let pieces = match expr {
            Expr::Get(var) => self.read(var),
            Expr::Load(_, pointer) => self.load(value, pointer),
            Expr::AtomicLoad(..) | Expr::Atomic(..) | Expr::CompareExchange(..) => {
                self.atomic(value, expr)
            }
            Expr::Ballot(vote) => self.ballot(vote),
            Expr::Shuffle(source, lane) => match self.shuffle(source, lane) {
                moved if self.is_uniform(value) && self.is_vector(&moved) => {
                    smallvec![self.b.first_lane(moved[0])]
                }
                moved => moved,
            },
            Expr::BarrierCount(_) => unreachable!("regions are split at their barriers"),
            _ if let Some(position) = self.position(expr) => [position].into_iter().collect(),
            _ => return self.define_arithmetic(value, expr),
        };
        self.hold(value, pieces);
    }
}
