//! The order of the passes, and the versions of a kernel that they give.

use std::sync::{Mutex, OnceLock};

use asc_ir::output::to_stderr;
use asc_ir::room::{self, Charge};
use asc_ir::{
    BinaryOp, Builder, Expr, Kernel, Label, Location, MessageId, Op, Site, Space, Table, UnaryOp,
    any_stmt, math, walk,
};
use cranelift_entity::EntitySet;

use crate::analysis::Scope;
use crate::backend::{self, Code};
use crate::frame::Report;
use crate::reshape::Fusion;
use crate::stack::on_stack_for;
use crate::tailor::Size;
use crate::vectorize::vectorize;
use crate::{Backend, CompileError, Options, Switches, reshape, simplify, speculate};

/// What the passes and the vectoriser may take.
const HEAP_FOR_A_STATEMENT: usize = 4 << 10;

/// A kernel as machine code.
pub struct Compiled {
    /// What runs first. It may decline a block that does not meet its guard.
    pub(crate) usual: Version,
    /// The code for [`Expecting::SmallBuffers`] and [`Expecting::Nothing`], made when first needed.
    others: [OnceLock<Result<Version, CompileError>>; 2],
    /// Held while one of those is made, so that other workers wait for it.
    making: Mutex<()>,
    pub(crate) kernel: Kernel,
    /// Those of the kernel.
    pub(crate) statements: usize,
    /// What it may be tailored to.
    pub(crate) sizes: Vec<Size>,
    pub(crate) options: Options,
    _charge: Charge,
}

/// What a version of a kernel takes for granted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expecting {
    /// That each buffer is under [`SMALL_BUFFER_BYTES`], and that most blocks meet a guard.
    UsualBlocks,
    SmallBuffers,
    Nothing,
}

/// An offset in a smaller buffer fits 32 signed bits, with room for a displacement.
pub(crate) const SMALL_BUFFER_BYTES: u64 = (1 << 31) - (1 << 24);

/// What the passes tell the vectoriser.
#[derive(Default)]
pub(crate) struct Plan {
    pub has_small_buffers: bool,
    /// Whether what follows a block's input in memory is likely to be read soon.
    pub is_streaming: bool,
    /// The message of the checks that decline a block.
    pub declined: Option<MessageId>,
    pub fusion: Option<Fusion>,
    /// The exits of the regions for threads that fail the guard of a span.
    pub rare: EntitySet<Label>,
    /// Those of the regions in which several lanes stand for one thread.
    pub spread: EntitySet<Label>,
    /// Those of the regions in which each gang has code of its own.
    pub laid_out: EntitySet<Label>,
    /// Where the barriers were.
    pub splits: Vec<Site>,
}

pub(crate) struct Version {
    pub code: Code,
    pub frame_bytes: u32,
    pub reports: Vec<Report>,
    pub fusion: Option<Fusion>,
    pub may_decline: bool,
    /// The constant tables, whose addresses are in the code.
    _tables: Vec<Table>,
    _charge: Charge,
}

/// Compiles a verified kernel whose exits have been settled.
pub fn compile(kernel: &Kernel, options: &Options) -> Result<Compiled, CompileError> {
    with_room_for(kernel.statements(), || {
        compile_here(kernel.clone(), options)
    })
}

/// Runs passes over a kernel of this many statements, if there is memory for them.
pub(crate) fn with_room_for<T: Send>(
    statements: usize,
    work: impl FnOnce() -> Result<T, CompileError> + Send,
) -> Result<T, CompileError> {
    on_stack_for(statements, || {
        room::ensure(statements * HEAP_FOR_A_STATEMENT, "optimising the kernel")?;
        work()
    })
}

pub(crate) fn compile_here(
    mut kernel: Kernel,
    options: &Options,
) -> Result<Compiled, CompileError> {
    tidy(&mut kernel, options);
    let usual = version(&kernel, Expecting::UsualBlocks, options)?;
    Ok(Compiled {
        usual,
        others: Default::default(),
        making: Mutex::default(),
        sizes: Size::all_of(&kernel),
        statements: kernel.statements(),
        _charge: Charge::new(kernel.bytes() + size_of::<Compiled>()),
        kernel,
        options: *options,
    })
}

impl Compiled {
    #[inline]
    pub(crate) fn version(&self, expecting: Expecting) -> Result<&Version, CompileError> {
        let cell = match expecting {
            Expecting::UsualBlocks => return Ok(&self.usual),
            Expecting::SmallBuffers => &self.others[0],
            Expecting::Nothing => &self.others[1],
        };
        if let Some(Ok(version)) = cell.get() {
            return Ok(version);
        }
        let _alone = self.making.lock();
        let outcome = match cell.get() {
            Some(outcome) => outcome,
            None => match with_room_for(self.statements, || {
                version(&self.kernel, expecting, &self.options)
            }) {
                Err(passing @ CompileError::Shortage(_)) => return Err(passing),
                outcome => cell.get_or_init(|| outcome),
            },
        };
        outcome.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn location(&self) -> Location {
        self.kernel.sites[self.kernel.site]
    }

    /// The machine instructions of the code that runs first, if they were asked for.
    pub fn asm(&self) -> Option<&str> {
        self.usual.code.asm.as_deref()
    }

    /// Compiles now the code that would otherwise wait for a block that needs it.
    pub fn finish(&self) -> Result<(), CompileError> {
        self.version(Expecting::SmallBuffers)
            .and(self.version(Expecting::Nothing))
            .map(drop)
    }
}

/// Takes the kernel apart without recursion, as whoever drops it may have a small stack.
impl Drop for Compiled {
    fn drop(&mut self) {
        let statements = &mut self.kernel.body;
        while let Some(mut stmt) = statements.pop() {
            stmt.op
                .bodies_mut()
                .for_each(|body| statements.append(body));
        }
    }
}

/// Simplifies, but leaves divisions for last, as their ranges help the passes until then.
pub(crate) fn tidy(kernel: &mut Kernel, options: &Options) {
    simplify(
        kernel,
        &Switches {
            divide: false,
            ..options.passes
        },
    );
}

fn tidied((mut kernel, has_changed): (Kernel, bool), options: &Options) -> Kernel {
    if has_changed {
        tidy(&mut kernel, options);
    }
    kernel
}

/// Runs the passes on a kernel that has been tidied, up to the form that is vectorised.
pub(crate) fn prepare(
    mut kernel: Kernel,
    expecting: Expecting,
    options: &Options,
) -> (Kernel, Plan) {
    let has = |kernel: &Kernel, test: fn(&Op) -> bool| any_stmt(&kernel.body, &test);
    let has_loop = has(&kernel, |op| matches!(op, Op::Loop(..)));
    let mut plan = Plan {
        has_small_buffers: options.small_buffers && expecting != Expecting::Nothing,
        is_streaming: !has_loop,
        ..Plan::default()
    };
    if options.share_counters && has_loop {
        kernel = tidied(speculate::fix_ends(kernel), options);
        for rewrite in [
            speculate::share_counter,
            speculate::count_from_zero,
            speculate::derive_steppers,
        ] {
            kernel = tidied(
                speculate::rewrite_counted(kernel, Scope::Block, rewrite),
                options,
            );
        }
    }
    if options.choose_elements {
        kernel = tidied(reshape::choose_elements(kernel), options);
    }
    if options.fuse && options.guard_spans && !speculate::strides_across_block(&kernel) {
        (kernel, plan.fusion) = reshape::fuse_blocks(kernel);
    }
    if let Some(fusion) = &mut plan.fusion
        && options.whole_rows
        && kernel.grid_barriers.is_empty()
    {
        kernel = reshape::take_whole_rows(kernel, fusion);
        if fusion.rows.is_some() {
            tidy(&mut kernel, options);
        }
    }
    if options.guard_blocks && plan.fusion.is_none() {
        let (guarded, declined) =
            speculate::assume_for_block(kernel, expecting == Expecting::UsualBlocks);
        (kernel, plan.declined) = (guarded, Some(declined));
        tidy(&mut kernel, options);
    }
    if options.guard_loops && plan.fusion.is_none() && has_loop {
        kernel = speculate::version_loops(kernel);
        tidy(&mut kernel, options);
    }
    walk(&kernel.body, &mut |stmt| {
        plan.splits
            .extend(stmt.op.is_barrier().then_some(stmt.site))
    });
    let lanes = options.backend.features().lanes;
    kernel = reshape::split_regions(kernel, options);
    if !options.backend.features().half_floats {
        kernel = expand_half_floats(kernel);
    }
    if options.guard_spans {
        kernel = cut_rows(kernel, &mut plan, options);
        if options.share_counters && has_loop {
            // Spans are free of the clamps that hid these.
            tidy(&mut kernel, options);
            kernel = speculate::rewrite_counted(kernel, Scope::Block, speculate::count_from_zero).0;
            if reshape::has_collectives(&kernel.body) {
                kernel = speculate::rewrite_counted(
                    kernel,
                    Scope::Gang(lanes),
                    speculate::count_from_start,
                )
                .0;
            }
        }
    }
    simplify(&mut kernel, &options.passes);
    if options.narrow {
        kernel = reshape::narrow_regions(kernel);
    }
    if options.pair_phases {
        let is_paired;
        (kernel, is_paired) = reshape::pair_phases(kernel, &plan.rare);
        if is_paired {
            simplify(&mut kernel, &options.passes);
        }
    }
    if options.sink {
        kernel = tidied(reshape::sink_stores(kernel, &plan.rare), options);
    }
    let mut spread = None;
    if options.spread {
        (kernel, spread) = reshape::spread_threads(kernel, lanes, &plan.rare);
    }
    if options.hoist {
        kernel = reshape::hoist_loads(kernel, &plan.rare);
    }
    let mut is_unrolled = false;
    if options.unroll_rows && options.shuffle && has_loop {
        (kernel, is_unrolled) = reshape::unroll_rows(kernel, lanes, &plan.rare);
    }
    if is_unrolled || spread.is_some() {
        simplify(&mut kernel, &options.passes);
    }
    plan.spread = spread.unwrap_or_default();
    if cfg!(debug_assertions)
        && let Err(error) = asc_ir::verify(&kernel)
    {
        panic!("{error}\n{kernel}");
    }
    (kernel, plan)
}

/// Leaves out the threads that have nothing to do, and cuts the rows of the others into spans.
fn cut_rows(mut kernel: Kernel, plan: &mut Plan, options: &Options) -> Kernel {
    let (lanes, is_fused) = (options.backend.features().lanes, plan.fusion.is_some());
    tidy(&mut kernel, options);
    if options.narrow && !is_fused {
        kernel = reshape::narrow_regions(kernel);
    }
    if options.narrow {
        kernel = tidied(speculate::trim_regions(kernel, lanes, is_fused), options);
    }
    if options.jam {
        kernel = tidied(reshape::jam_rows(kernel), options);
    }
    let mut uncut = EntitySet::new();
    let has_rows = plan.fusion.is_some_and(|fusion| fusion.rows.is_some());
    if has_rows {
        (kernel, uncut) = reshape::peel_edges(kernel, lanes);
        tidy(&mut kernel, options);
        kernel = speculate::assume_for_block(kernel, false).0;
        tidy(&mut kernel, options);
    } else if options.unroll_gangs {
        plan.laid_out = reshape::tile_walks(&kernel);
        uncut = plan.laid_out.clone();
    }
    (kernel, plan.rare) = speculate::cut_into_spans(kernel, options, is_fused && !has_rows, &uncut);
    kernel
}

fn version(
    kernel: &Kernel,
    expecting: Expecting,
    options: &Options,
) -> Result<Version, CompileError> {
    let on_cranelift = Options {
        backend: Backend::Host,
        ..*options
    };
    if options.dump && options.listings.clif && options.backend == Backend::Avx2 {
        to_stderr("; Cranelift's form follows. It runs only with ASC_BACKEND=cranelift.\n");
        let mut only_clif = on_cranelift;
        (only_clif.dump_lanes, only_clif.listings.asm) = (false, false);
        if let Err(error) = translate(kernel.clone(), expecting, &only_clif) {
            to_stderr(format_args!("; {error}\n"));
        }
    }
    match translate(kernel.clone(), expecting, options) {
        Err(
            CompileError::Codegen(_) | CompileError::Invalid(_) | CompileError::Unavailable { .. },
        ) if options.fall_back && options.backend != on_cranelift.backend => {
            translate(kernel.clone(), expecting, &on_cranelift)
        }
        result => result,
    }
}

fn translate(
    kernel: Kernel,
    expecting: Expecting,
    options: &Options,
) -> Result<Version, CompileError> {
    let (kernel, plan) = prepare(kernel, expecting, options);
    let lowered = vectorize(&kernel, &plan, options, false)?;
    if options.dump_lanes {
        to_stderr(format_args!("{kernel}\n{}\n", lowered.program));
    }
    let code = backend::compile(&lowered.program, options.backend, options.listings)?;
    code.name_for_perf(&kernel);
    for text in [&code.clif, &code.asm]
        .into_iter()
        .flatten()
        .filter(|_| options.dump)
    {
        let which = match expecting {
            Expecting::UsualBlocks => "",
            Expecting::SmallBuffers => ", for blocks that fail the guard",
            Expecting::Nothing => ", for buffers of 2 GiB or more",
        };
        to_stderr(format_args!("; {}{which}\n{text}\n", kernel.name));
    }
    let tables = kernel
        .memories
        .values()
        .filter_map(|memory| match &memory.space {
            Space::Constant(table) => Some(table.clone()),
            _ => None,
        });
    let listings = [&code.clif, &code.asm]
        .into_iter()
        .flatten()
        .map(String::len);
    let reports = lowered.reports.capacity() * (size_of::<Report>() + 32);
    Ok(Version {
        _charge: Charge::new(reports + listings.sum::<usize>()),
        code,
        frame_bytes: lowered.frame_bytes,
        reports: lowered.reports,
        fusion: plan.fusion,
        may_decline: any_stmt(
            &kernel.body,
            &|op| matches!(op, Op::Check { message, .. } if Some(*message) == plan.declined),
        ),
        _tables: tables.collect(),
    })
}

fn expand_half_floats(mut kernel: Kernel) -> Kernel {
    if !any_stmt(&kernel.body, &|op| {
        matches!(
            op,
            Op::Let(_, Expr::Unary(UnaryOp::F16ToF32 | UnaryOp::F32ToF16, _))
        )
    }) {
        return kernel;
    }
    let body = std::mem::take(&mut kernel.body);
    let mut b = Builder::new(kernel);
    let body = reshape::rewrite_statements(&mut b, body, &mut |b, op| {
        let op = match op {
            Op::Let(value, Expr::Unary(UnaryOp::F16ToF32, half)) => {
                let float = math::emit::f16_to_f32(b, half);
                Op::Let(
                    value,
                    Expr::Bitcast(asc_ir::Ty::F32, b.bitcast(asc_ir::Ty::U32, float)),
                )
            }
            Op::Let(value, Expr::Unary(UnaryOp::F32ToF16, float)) => {
                let half = math::emit::f16_from_f32(b, float);
                Op::Let(value, Expr::Binary(BinaryOp::Or, half, half))
            }
            op => op,
        };
        b.push(op);
    });
    reshape::extend(&mut b, body);
    b.finish()
}
