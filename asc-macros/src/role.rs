//! The six attributes.

use proc_macro2::{Ident, Span};

/// Which attribute a function has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    SimtVf,
    SimdVf,
    GlobalVector,
    SimtCallee,
    SimdCallee,
    Callee,
}

impl Role {
    pub fn is_kernel(self) -> bool {
        matches!(self, Role::SimtVf | Role::SimdVf | Role::GlobalVector)
    }

    /// The attribute's name.
    pub fn attribute(self) -> Ident {
        let name = match self {
            Role::SimtVf => "simt_vf",
            Role::SimdVf => "simd_vf",
            Role::GlobalVector => "global_vector",
            Role::SimtCallee => "simt_callee",
            Role::SimdCallee => "simd_callee",
            Role::Callee => "callee",
        };
        Ident::new(name, Span::call_site())
    }

    /// The type in `asc_vf::__private` that stands for this kind of code.
    pub fn kind(self) -> Ident {
        let name = match self {
            Role::SimtVf | Role::SimtCallee => "Simt",
            Role::SimdVf | Role::SimdCallee => "Simd",
            Role::GlobalVector => "GlobalVector",
            Role::Callee => "Scalar",
        };
        Ident::new(name, Span::call_site())
    }
}
