//! The portable back end: 128-bit vectors through Cranelift.
//!
//! Cranelift's optimiser is off, as it would undo the lane form's order. So the translation itself
//! spells each operation in the pattern that instruction selection turns into the best code.

mod access;
mod arithmetic;
mod constants;
mod control;
mod convert;
mod isa;
mod link;
mod translator;

use std::cell::Cell;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;

use super::memory::Executable;
use super::{Backend, Code, CompileError, Listings};
use crate::lanes::Program;

/// A context that has held more instructions than this is too large to keep.
const KEPT_INSTRUCTIONS: usize = 10_000;

thread_local! {
    /// The allocations of this thread's last compilation.
    static SPARE_CONTEXT: Cell<Option<Box<Context>>> = const { Cell::new(None) };
}

pub(super) fn is_available(backend: Backend) -> bool {
    isa::shared(backend).is_ok()
}

pub(super) fn compile(
    program: &Program,
    backend: Backend,
    listings: Listings,
) -> Result<Code, CompileError> {
    let isa = isa::shared(backend)?;
    let spare = SPARE_CONTEXT.try_with(Cell::take).ok().flatten();
    let mut context = spare.unwrap_or_else(|| Box::new(Context::new()));

    translator::translate(program, isa, &mut context.func)?;
    let clif = listings.clif.then(|| context.func.display().to_string());
    context.set_disasm(listings.asm);
    let compiled = context
        .compile(&*isa.cranelift, &mut ControlPlane::default())
        .map_err(|error| CompileError::Codegen(format!("{:?}", error.inner)))?;

    let executable = match backend {
        Backend::Aarch64 => None,
        _ => Some(Executable::new(&link::link(compiled)?)?),
    };
    let frame = compiled.buffer.frame_layout();
    let code = Code {
        executable,
        clif,
        asm: compiled.vcode.clone(),
        frame_bytes: frame.map_or(0, |frame| frame.frame_to_fp_offset),
    };

    if context.func.dfg.num_insts() <= KEPT_INSTRUCTIONS {
        context.clear();
        // A thread that is ending has nowhere to keep it.
        _ = SPARE_CONTEXT.try_with(|spare| spare.set(Some(context)));
    }
    Ok(code)
}
