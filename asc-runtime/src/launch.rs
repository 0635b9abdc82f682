//! One launch, from its shapes to its result.

use std::any::TypeId;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use asc_ir::launch::{Fault, Launch};
use asc_ir::{FaultKind, Kernel, Location};

use crate::dim::Extents;
use crate::{Error, IntoDim3, cache, code, limits, schedule};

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
    /// Builds its IR for blocks of this shape. It is called on a thread with a large stack.
    pub lower: fn(block: [u32; 3]) -> Result<Kernel, Fault>,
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
    /// The size of the dynamic shared memory.
    pub shared_bytes: usize,
}

static CHECK_EVERY_LAUNCH: LazyLock<bool> = LazyLock::new(|| {
    std::env::var_os("ASC_CHECK").is_some_and(|value| !value.is_empty() && value != "0")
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
    let block = limits::block(block.extents(), source.max_threads);
    let block = block.and_then(|block| limits::grid(grid.extents()).map(|_| block));
    let block = block.map_err(|message| source.fault(FaultKind::InvalidLaunch, message));
    let explained = block.and_then(|block| code::explain(source, block, settings.shared_bytes));
    explained.map_err(|fault| Error::new(source.name, fault))
}

/// [`launch`], compiled once and not for each type of shape.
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
    let invalid = |message| failed(source.fault(FaultKind::InvalidLaunch, message));
    let block = or_fail!(limits::block(block, source.max_threads), invalid);
    let grid = or_fail!(limits::grid(grid), invalid);
    let blocks = grid[0] as u64 * grid[1] as u64 * grid[2] as u64;
    if blocks == 0 {
        return code::options(source).map(drop).map_err(failed);
    }

    let checked = settings.checked || *CHECK_EVERY_LAUNCH;
    let cached = or_fail!(cache::get(source, block, checked), failed);
    let code = &*cached.code;
    let dynamic = limits::block_memory(code.fixed_shared_bytes, settings.shared_bytes);
    let launch = Launch {
        args,
        grid,
        dynamic_shared_bytes: or_fail!(dynamic, invalid),
        stop: &AtomicBool::new(false),
    };
    // SAFETY: the code was built from `source`, and the caller vouches for it and for `args`.
    let run = |blocks| unsafe { code.run(&launch, blocks) };
    // The checker sees the whole grid, so that it can compare the accesses of different blocks.
    let outcome = match blocks == 1 || checked {
        true => run(0..blocks),
        false => schedule::run(blocks, &cached.pace, launch.stop, &run),
    };
    asc_jit::release_large_frame();
    outcome.map_err(failed)
}
