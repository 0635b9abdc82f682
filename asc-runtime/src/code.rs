//! Turns a kernel's source into something that runs.

use std::any::Any;
use std::ops::Range;
use std::sync::LazyLock;
use std::{io, thread};

use asc_ir::interp::{Checks, Program};
use asc_ir::launch::{Fault, Launch};
use asc_ir::{FaultKind, Kernel};

use crate::{Source, limits};

/// Lowering and the passes recurse as deeply as the kernel nests. Only touched pages cost memory.
const COMPILER_STACK_BYTES: usize = 256 << 20;

static DUMP_IR: LazyLock<bool> = LazyLock::new(|| {
    std::env::var("ASC_DUMP").is_ok_and(|stages| stages.split(',').any(|s| s.trim() == "ir"))
});

/// One kernel, for one shape of block.
pub(crate) struct Code {
    engine: Engine,
    pub fixed_shared_bytes: u64,
}

enum Engine {
    Interpreter(Program, Checks),
}

impl Engine {
    fn new(kernel: &Kernel, checked: bool) -> Result<Self, Fault> {
        let checks = if checked { Checks::All } else { Checks::None };
        Ok(Engine::Interpreter(Program::new(kernel), checks))
    }
}

impl Code {
    /// Runs these blocks on this thread.
    ///
    /// # Safety
    ///
    /// The source of this code and `launch.args` are as [`launch`](crate::launch()) requires.
    #[inline]
    pub unsafe fn run(&self, launch: &Launch, blocks: Range<u64>) -> Result<(), Fault> {
        // SAFETY: the caller's contract covers that of each engine.
        unsafe {
            match &self.engine {
                Engine::Interpreter(program, checks) => program.run(launch, blocks, *checks),
            }
        }
    }

    /// Compiles on a thread of its own, whatever the caller's stack. Neither thread runs rayon
    /// tasks meanwhile, so a launch that waits for this one cannot end up beneath it.
    ///
    /// The outer error is a failure to start that thread, which says nothing about the kernel.
    pub fn build(
        source: &Source,
        block: [u32; 3],
        checked: bool,
    ) -> io::Result<Result<Self, Fault>> {
        thread::scope(|scope| {
            let compiler = thread::Builder::new()
                .name("asc-vf compiler".into())
                .stack_size(COMPILER_STACK_BYTES)
                .spawn_scoped(scope, || Self::build_here(source, block, checked))?;
            let panicked = |panic: Box<dyn Any + Send>| Err(internal(source, panic_text(&*panic)));
            Ok(compiler.join().unwrap_or_else(panicked))
        })
    }

    fn build_here(source: &Source, block: [u32; 3], checked: bool) -> Result<Self, Fault> {
        let mut kernel = (source.lower)(block)?;
        asc_ir::passes::settle_exits(&mut kernel);
        let verdict = asc_ir::verify(&kernel);
        if *DUMP_IR {
            eprint!("{kernel}");
        }
        verdict.map_err(|error| Fault {
            location: error.location,
            ..internal(source, &error.message)
        })?;
        let fixed_shared_bytes = kernel.fixed_shared_bytes();
        limits::block_memory(fixed_shared_bytes, 0)
            .map_err(|message| source.fault(FaultKind::InvalidLaunch, message))?;
        Ok(Code {
            engine: Engine::new(&kernel, checked)?,
            fixed_shared_bytes,
        })
    }
}

fn internal(source: &Source, cause: &str) -> Fault {
    let message = format!("the kernel could not be compiled: {cause}");
    source.fault(FaultKind::Unsupported, message)
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let literal = panic.downcast_ref::<&str>().copied();
    formatted.or(literal).unwrap_or("the compiler panicked")
}
