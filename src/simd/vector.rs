//! The SIMD register.

use std::marker::PhantomData;

use asc_ir::lower::library::simd::REGISTER_BYTES;
use asc_ir::tree::Type;
use asc_macros::library;

use crate::private::{KernelType, Operand, Visited, Visitor};
use crate::types::Lane;

/// A 256-byte register of any 8-, 16- or 32-bit scalar. It only exists in SIMD code.
#[derive(Clone, Copy)]
pub struct Vector<T>(PhantomData<T>);

#[library]
impl<T: Lane> Vector<T> {
    /// The lanes in a register.
    pub const LANES: u32 = REGISTER_BYTES as u32 / size_of::<T>() as u32;

    /// The register whose bits are all zero.
    #[library(Simd, simd::fill::zero)]
    pub fn zero() -> Self;
}

impl<T: Lane> KernelType for Vector<T> {
    fn visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
        visitor.leaf(Type::Vector(T::SCALAR), |_| [0])
    }
}

impl<T: Lane> Operand for Vector<T> {}
