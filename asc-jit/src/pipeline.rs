//! The order of the passes, and the versions of a kernel that they give.

use std::sync::OnceLock;

use asc_ir::{BinaryOp, Builder, Expr, Kernel, Location, MessageId, Op, UnaryOp, any_stmt, math};

use crate::aligned::AlignedBytes;
use crate::backend::{self, Code};
use crate::frame::Report;
use crate::stack::try_on_large_stack;
use crate::vectorize::vectorize;
use crate::{Backend, CompileError, Options, Switches, reshape, simplify, speculate};

/// A kernel as machine code.
pub struct Compiled {
    /// What runs first. It may decline a block that does not meet its guard.
    pub(crate) usual: Version,
    /// The code without a guard, made when a block first needs it.
    general: OnceLock<Result<Version, CompileError>>,
    kernel: Kernel,
    options: Options,
}

pub(crate) struct Version {
    pub code: Code,
    pub frame_bytes: u32,
    pub reports: Vec<Report>,
    /// The constant tables, whose addresses are in the code.
    _tables: Vec<AlignedBytes>,
}

/// Compiles a verified kernel whose exits have been settled. Deep nesting needs a large stack.
pub fn compile(kernel: &Kernel, options: &Options) -> Result<Compiled, CompileError> {
    let mut kernel = kernel.clone();
    tidy(&mut kernel, options);
    let usual = version(&kernel, true, options)?;
    Ok(Compiled {
        usual,
        general: OnceLock::new(),
        kernel,
        options: *options,
    })
}

impl Compiled {
    pub(crate) fn general(&self) -> Result<&Version, &CompileError> {
        let build = || version(&self.kernel, false, &self.options);
        self.general
            .get_or_init(|| try_on_large_stack(build).map_err(CompileError::Codegen)?)
            .as_ref()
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
        self.general().map(|_| ()).map_err(Clone::clone)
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

/// The kernel with its guards, and the message of the checks that decline a block.
pub(crate) fn add_guards(
    mut kernel: Kernel,
    guess: bool,
    options: &Options,
) -> (Kernel, Option<MessageId>) {
    let has = |kernel: &Kernel, test: fn(&Op) -> bool| any_stmt(&kernel.body, &test);
    let mut declined = None;
    if options.share_counters && has(&kernel, |op| matches!(op, Op::Loop(..))) {
        kernel = speculate::share_counters(kernel);
    }
    if options.guard_blocks {
        let guarded = speculate::assume_for_block(kernel, guess);
        (kernel, declined) = (guarded.0, Some(guarded.1));
    }
    if options.guard_loops && has(&kernel, |op| matches!(op, Op::Loop(..))) {
        tidy(&mut kernel, options);
        kernel = speculate::version_loops(kernel);
    }
    if has(&kernel, Op::is_barrier) {
        tidy(&mut kernel, options);
    }
    (kernel, declined)
}

/// The kernel as it is vectorised.
pub(crate) fn into_plain_regions(kernel: Kernel, options: &Options) -> Kernel {
    let mut kernel = reshape::split_regions(kernel);
    if !options.backend.features().half_floats {
        kernel = expand_half_floats(kernel);
    }
    simplify(&mut kernel, &options.passes);
    if options.narrow {
        kernel = reshape::narrow_regions(kernel);
    }
    kernel
}

fn version(kernel: &Kernel, guess: bool, options: &Options) -> Result<Version, CompileError> {
    let on_cranelift = Options {
        backend: Backend::Host,
        ..*options
    };
    if options.dump && options.listings.clif && options.backend == Backend::Avx2 {
        eprintln!("; Cranelift's form follows. It runs only with ASC_BACKEND=cranelift.");
        let mut only_clif = on_cranelift;
        (only_clif.dump_lanes, only_clif.listings.asm) = (false, false);
        if let Err(error) = translate(kernel.clone(), guess, &only_clif) {
            eprintln!("; {error}");
        }
    }
    match translate(kernel.clone(), guess, options) {
        Err(_) if options.fall_back && options.backend != on_cranelift.backend => {
            translate(kernel.clone(), guess, &on_cranelift)
        }
        result => result,
    }
}

fn translate(kernel: Kernel, guess: bool, options: &Options) -> Result<Version, CompileError> {
    let (kernel, declined) = add_guards(kernel, guess, options);
    let kernel = into_plain_regions(kernel, options);
    debug_assert_eq!(
        asc_ir::verify(&kernel).map_err(|error| format!("{error}\n{kernel}")),
        Ok(())
    );
    let lowered = vectorize(&kernel, declined, options.backend.features(), options)?;
    if options.dump_lanes {
        eprintln!("{kernel}\n{}", lowered.program);
    }
    let code = backend::compile(&lowered.program, options.backend, options.listings)?;
    code.name_for_perf(&kernel);
    for text in [&code.clif, &code.asm]
        .into_iter()
        .flatten()
        .filter(|_| options.dump)
    {
        let which = if guess {
            ""
        } else {
            ", for blocks that fail the guard"
        };
        eprintln!("; {}{which}\n{text}", kernel.name);
    }
    Ok(Version {
        code,
        frame_bytes: lowered.frame_bytes,
        reports: lowered.reports,
        _tables: lowered.tables,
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
