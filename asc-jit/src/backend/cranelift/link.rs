//! Fills in the addresses of the functions that stand in for instructions that a CPU lacks.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::{CompiledCode, FinalizedRelocTarget};

use crate::backend::CompileError;

/// The machine code, ready to run at any address.
pub(super) fn link(compiled: &CompiledCode) -> Result<Vec<u8>, CompileError> {
    let mut code = compiled.code_buffer().to_vec();
    for reloc in compiled.buffer.relocs() {
        let address = match (reloc.kind, &reloc.target) {
            (Reloc::Abs8, FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call))) => {
                address_of(*call)
            }
            _ => None,
        };
        let address = address
            .ok_or_else(|| CompileError::Codegen(format!("cannot resolve {reloc:?}")))?
            .wrapping_add_signed(reloc.addend);
        code[reloc.offset as usize..][..8].copy_from_slice(&address.to_ne_bytes());
    }
    Ok(code)
}

fn address_of(call: LibCall) -> Option<u64> {
    macro_rules! method {
        ($float:ident::$name:ident($($argument:ident),*)) => {{
            extern "C" fn function($($argument: $float),*) -> $float {
                $float::$name($($argument),*)
            }
            Some(function as *const () as u64)
        }};
    }
    match call {
        LibCall::FmaF32 => method!(f32::mul_add(a, b, c)),
        LibCall::FmaF64 => method!(f64::mul_add(a, b, c)),
        LibCall::FloorF32 => method!(f32::floor(a)),
        LibCall::FloorF64 => method!(f64::floor(a)),
        LibCall::CeilF32 => method!(f32::ceil(a)),
        LibCall::CeilF64 => method!(f64::ceil(a)),
        LibCall::TruncF32 => method!(f32::trunc(a)),
        LibCall::TruncF64 => method!(f64::trunc(a)),
        LibCall::NearestF32 => method!(f32::round_ties_even(a)),
        LibCall::NearestF64 => method!(f64::round_ties_even(a)),
        _ => None,
    }
}
