//! What to compile for, and which optimisations to make.

use std::sync::LazyLock;

use crate::{Backend, Listings, Switches};

/// How to compile. No choice here changes what a kernel computes.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What makes the machine code.
    pub backend: Backend,
    /// Tries [`Backend::Host`] on whatever another back end fails to compile.
    pub fall_back: bool,
    /// The scalar optimisations.
    pub passes: Switches,
    /// Decides checks and edge tests once for a block.
    pub guard_blocks: bool,
    /// Decides them once for a trip of a loop, and interchanges strided loops.
    pub guard_loops: bool,
    /// Decides them for each span of a row, in which divisions and clamps are affine too.
    pub guard_spans: bool,
    /// Runs neighbouring blocks as one. It needs `guard_spans`.
    pub fuse: bool,
    /// Regroups fused blocks into whole rows, where the grid is known, and gives their edges code of their own.
    pub whole_rows: bool,
    /// Keeps offsets in 32 bits for launches whose buffers are under 2 GiB.
    pub small_buffers: bool,
    /// Works on 64-bit integers in 32-bit lanes where they fit.
    pub narrow_lanes: bool,
    /// Leaves out steps that cannot show: extending a narrow sum between additions, narrowing a mask that is
    /// widened again, clamping a float that fits, and blending with a value that both arms replace.
    pub shortcuts: bool,
    /// Follows the lanes' patterns, and makes neighbouring accesses wide ones and shuffles.
    pub shuffle: bool,
    /// Gives several lanes to a thread that does the same for neighbouring elements.
    pub spread: bool,
    /// Runs gangs in an order that makes a barrier needless.
    pub order_gangs: bool,
    /// Multiplies pairs of 16-bit values in one instruction.
    pub pair_products: bool,
    /// Works on pixels and other small integers in 16-bit lanes.
    pub half_lanes: bool,
    /// Makes one store of those that several paths make to the same element.
    pub sink: bool,
    /// Runs a region a thread at a time where that looks faster.
    pub single_threads: bool,
    /// Makes atomics plain instructions in a launch that one worker runs.
    pub lone_atomics: bool,
    /// Brings a value across a barrier without a copy, where a variable or a read-only buffer has it.
    pub spare_copies: bool,
    /// Runs a narrow block by rows wherever it has no collectives.
    pub mix_layouts: bool,
    /// Gives a thread an even column and an odd one, where they take different branches.
    pub pair_phases: bool,
    /// Reaches an element of a thread's small array by selects.
    pub choose_elements: bool,
    /// Keeps a counter uniform in a loop that threads start at different places, or leave on different trips.
    pub share_counters: bool,
    /// Ends a row with a gang that runs some threads again, where that does not show.
    pub overlap: bool,
    /// Unrolls a loop in which each thread walks along a row of its own.
    pub unroll_rows: bool,
    /// Gives a thread several rows that load the same vectors. It needs `guard_spans`.
    pub jam: bool,
    /// Unrolls a short loop over gangs.
    pub unroll_gangs: bool,
    /// Fetches what the next blocks will use of each row of a narrow block.
    pub prefetch: bool,
    /// With `prefetch`, also fetches input ahead of contiguous loads.
    pub prefetch_streams: bool,
    /// Turns tests such as `if thread_idx().x < d` into the bounds of loops.
    pub narrow: bool,
    /// Shares and reorders pure calculations in the lane form, and moves them and loads out of loops.
    pub hoist: bool,
    /// Works on several vectors side by side.
    pub interleave: bool,
    /// The texts to keep.
    pub listings: Listings,
    /// Prints those texts to standard error.
    pub dump: bool,
    /// Prints the IR after the passes, and the lane form, to standard error.
    pub dump_lanes: bool,
}

impl Options {
    /// Every optimisation, for `backend`.
    pub fn optimized(backend: Backend) -> Options {
        Options::from_fn(backend, || true)
    }

    /// Sets each optimisation to the next answer of `choose`.
    pub fn from_fn(backend: Backend, mut choose: impl FnMut() -> bool) -> Options {
        Options {
            backend,
            fall_back: false,
            passes: Switches::from_fn(&mut choose),
            guard_blocks: choose(),
            guard_loops: choose(),
            guard_spans: choose(),
            fuse: choose(),
            small_buffers: choose(),
            narrow_lanes: choose(),
            spread: choose(),
            order_gangs: choose(),
            pair_products: choose(),
            shuffle: choose(),
            single_threads: choose(),
            lone_atomics: choose(),
            spare_copies: choose(),
            mix_layouts: choose(),
            pair_phases: choose(),
            choose_elements: choose(),
            share_counters: choose(),
            overlap: choose(),
            unroll_gangs: choose(),
            prefetch: choose(),
            narrow: choose(),
            hoist: choose(),
            interleave: choose(),
            unroll_rows: choose(),
            jam: choose(),
            whole_rows: choose(),
            prefetch_streams: choose(),
            shortcuts: choose(),
            half_lanes: choose(),
            sink: choose(),
            listings: Listings::default(),
            dump: false,
            dump_lanes: false,
        }
    }

    /// What suits this CPU, with the back end and the dumps that the environment named at the first
    /// call. The error says that this machine has no such back end.
    pub fn from_env() -> Result<Options, &'static str> {
        static BACKEND: LazyLock<Result<Backend, String>> = LazyLock::new(Backend::from_env);
        Ok(Options {
            listings: Listings {
                clif: is_dumped("clif"),
                asm: is_dumped("asm"),
            },
            dump: true,
            dump_lanes: is_dumped("lanes"),
            fall_back: true,
            prefetch_streams: !*IS_AMD,
            ..Options::optimized(*BACKEND.as_ref().map_err(String::as_str)?)
        })
    }
}

/// AMD's cores follow a stream by themselves, and on Zen 3 hints cost a fifth of the memory's bandwidth.
static IS_AMD: LazyLock<bool> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    return std::arch::x86_64::__cpuid(0).ebx == u32::from_le_bytes(*b"Auth");
    #[cfg(not(target_arch = "x86_64"))]
    false
});

/// Whether `ASC_DUMP` named this stage at the first call.
pub fn is_dumped(stage: &str) -> bool {
    static STAGES: LazyLock<String> =
        LazyLock::new(|| std::env::var("ASC_DUMP").unwrap_or_default());
    STAGES.split(',').any(|named| named.trim() == stage)
}
