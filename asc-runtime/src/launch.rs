//! One launch, from its shapes to its result.

use std::any::TypeId;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use asc_ir::launch::{Fault, Launch};
use asc_ir::lower::Traps;
use asc_ir::{FaultKind, Kernel, Location};
use asc_jit::Compiled;

use crate::code::Runner;
use crate::dim::Extents;
use crate::float_mode::DefaultMode;
use crate::{Error, IntoDim3, cache, code, limits, rounds, schedule};

/// A kernel as the front end knows it, before it is lowered.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// Tells this kernel, with its generic arguments, from every other.
    pub id: TypeId,
    /// The function's name.
    pub name: &'static str,
    /// Where it was declared.
    pub location: Location,
    /// Its launch bound.
    pub max_threads: u64,
    /// Builds its IR for blocks of this shape. It is called on a stack of some megabytes, and again on a
    /// larger one if [`asc_ir::room::has_stack`] said no.
    pub lower: fn(block: [u32; 3], traps: Traps) -> Result<Kernel, Fault>,
}

impl Source {
    /// A fault that names the kernel's own line.
    #[cold]
    pub(crate) fn fault(&self, kind: FaultKind, message: String) -> Fault {
        Fault::before_launch(kind, message, self.location)
    }
}

/// The options of one launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Whether to run under the checker. `ASC_CHECK=1` turns it on regardless.
    pub checked: bool,
    /// What else the checker reports.
    pub traps: Traps,
    /// The start and end of the blocks that the checker runs, if not all. The rest are compiled.
    pub checked_blocks: Option<(u64, u64)>,
    /// The size of the dynamic shared memory.
    pub shared_bytes: usize,
}

/// What `ASC_CHECK` has the checker look for in every launch, if it turns it on.
static CHECK_EVERY_LAUNCH: LazyLock<Option<Traps>> = LazyLock::new(|| {
    let value = std::env::var_os("ASC_CHECK").filter(|value| !value.is_empty() && value != "0")?;
    let has = |word| {
        value
            .to_string_lossy()
            .split(',')
            .any(|found| found == word)
    };
    Some(Traps {
        nan: has("nan"),
        strict: has("strict"),
    })
});

/// Runs a grid of blocks to its end. SIMD and `global_vector` kernels take a block of one.
///
/// # Safety
///
/// - `source.lower` gives a kernel that checks its own accesses, and is the same for equal ids.
/// - `args` has one word for each of that kernel's [`Param`](asc_ir::Param)s.
/// - Each buffer in `args` is borrowed for the call, at its stated length: exclusively if it is
///   writable, and any bits are valid for its elements.
#[inline]
pub unsafe fn launch(
    source: &Source,
    args: &[u64],
    grid: impl IntoDim3,
    block: impl IntoDim3,
    settings: Settings,
) -> Result<(), Error> {
    // SAFETY: the caller keeps the same contract.
    unsafe { launch_extents(source, args, grid.extents(), block.extents(), settings) }
}

/// What the compiler makes of a kernel for this launch, by source line. It runs nothing.
pub fn explain(
    source: &Source,
    grid: impl IntoDim3,
    block: impl IntoDim3,
    settings: Settings,
) -> Result<String, Error> {
    let _mode = DefaultMode::set();
    let block = limits::block(block.extents(), source.max_threads);
    let shapes = block.and_then(|block| limits::grid(grid.extents()).map(|grid| [grid, block]));
    let shapes = shapes.map_err(|message| source.fault(FaultKind::InvalidLaunch, message.into()));
    let explained = shapes.and_then(|shapes| code::explain(source, shapes, settings.shared_bytes));
    explained.map_err(|fault| Error::new(source.name, fault))
}

/// [`launch`], compiled once and not for each type of shape.
///
/// # Safety
///
/// As for [`launch`].
unsafe fn launch_extents(
    source: &Source,
    args: &[u64],
    grid: Extents,
    block: Extents,
    settings: Settings,
) -> Result<(), Error> {
    /// `result.map_err(..)?`, without the three calls that it makes in an unoptimised build.
    macro_rules! or_fail {
        ($result:expr, $to_error:ident) => {
            match $result {
                Ok(value) => value,
                Err(cause) => return Err($to_error(cause)),
            }
        };
    }
    let failed = |fault| Error::new(source.name, fault);
    let invalid =
        |message: Box<str>| failed(source.fault(FaultKind::InvalidLaunch, message.into()));
    let block = or_fail!(limits::block(block, source.max_threads), invalid);
    let grid = or_fail!(limits::grid(grid), invalid);
    let blocks = grid[0] as u64 * grid[1] as u64 * grid[2] as u64;
    if blocks == 0 {
        return code::options(source).map(drop).map_err(failed);
    }

    let _mode = DefaultMode::set();
    let launch = Launch {
        args,
        grid,
        // A larger size is refused before anything runs.
        dynamic_shared_bytes: settings.shared_bytes as u32,
        stop: &AtomicBool::new(false),
    };
    // SAFETY: the caller keeps the same contract.
    let run = |runner, blocks| unsafe {
        run_blocks(
            source,
            &launch,
            block,
            settings.shared_bytes,
            runner,
            blocks,
        )
    };
    let outcome = if settings.checked || CHECK_EVERY_LAUNCH.is_some() {
        let always = CHECK_EVERY_LAUNCH.unwrap_or_default();
        let traps = Traps {
            nan: settings.traps.nan || always.nan,
            strict: settings.traps.strict || always.strict,
        };
        // Blocks that wait for each other cannot be parted. An error is met again below.
        let is_whole = || {
            cache::get(source, block, Runner::Checker(traps))
                .is_ok_and(|cached| cached.code().meeting.is_some())
        };
        let (start, end) = settings
            .checked_blocks
            .filter(|_| !is_whole())
            .unwrap_or((0, blocks));
        let (start, end) = (start.min(blocks), end.max(start).min(blocks));
        let parts = [
            (Runner::Jit, 0..start),
            (Runner::Checker(traps), start..end),
            (Runner::Jit, end..blocks),
        ];
        let mut parts = parts.into_iter().filter(|(_, blocks)| !blocks.is_empty());
        parts.try_for_each(|(runner, blocks)| run(runner, blocks))
    } else {
        run(Runner::Jit, 0..blocks)
    };
    asc_jit::release_large_frame();
    outcome.map_err(|fault| {
        if fault.kind == FaultKind::Shortage {
            asc_jit::release_spare_stacks();
        }
        failed(fault)
    })
}

/// Runs one or more of a launch's blocks.
///
/// # Safety
///
/// As for [`launch`].
#[inline(always)]
unsafe fn run_blocks(
    source: &Source,
    launch: &Launch,
    block: [u32; 3],
    shared_bytes: usize,
    runner: Runner,
    blocks: Range<u64>,
) -> Result<(), Fault> {
    let cached = cache::get(source, block, runner)?;
    let code = cached.code();
    if let Err(message) = limits::block_memory(code.fixed_shared_bytes, shared_bytes) {
        return Err(source.fault(FaultKind::InvalidLaunch, message));
    }
    if let Some(meeting) = &code.meeting {
        limits::resident_blocks(launch.grid)
            .map_err(|message| source.fault(FaultKind::InvalidLaunch, message))?;
        if let Some(versions) = code.versions() {
            // SAFETY: as below.
            let run =
                |compiled: &_| unsafe { rounds::run(compiled, meeting, launch, &cached.own.pace) };
            // SAFETY: as below.
            return unsafe { versions.launch(&cached.own.habits, launch, run) };
        }
    }
    let (first, count) = (blocks.start, blocks.end - blocks.start);
    let Some(versions) = code.versions() else {
        // The checker takes them all at once, so that it can compare the accesses of different blocks.
        // SAFETY: the code was built from `source`, and the caller vouches for it and for the arguments.
        return unsafe { code.run(launch, blocks) };
    };
    let run = |compiled: &Compiled| {
        // SAFETY: as above, and the version suits the launch's sizes.
        let run = |part: Range<u64>| unsafe {
            compiled.run(launch, first + part.start..first + part.end)
        };
        match count {
            1 => run(0..1),
            _ => schedule::run(count, &cached.own.pace, launch.stop, &run),
        }
    };
    let [x, y, z] = launch.grid;
    match count == x as u64 * y as u64 * z as u64 {
        // SAFETY: as above.
        true => unsafe { versions.launch(&cached.own.habits, launch, run) },
        false => run(&versions.general),
    }
}
