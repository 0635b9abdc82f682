//! Masks.

use asc_ir::tree::Type;
use asc_macros::library;

use crate::private::{KernelType, Operand, Visited, Visitor};

/// One bit for each byte of a register. A lane is on when the bit of its first byte is.
#[derive(Clone, Copy)]
pub struct Mask {
    /// The host only ever holds constants, in which all the bits are the same.
    all: bool,
}

impl Mask {
    /// Every lane, of every width.
    pub const ALL: Mask = Mask { all: true };
}

impl KernelType for Mask {
    fn visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
        visitor.leaf(Type::Mask, |mask| [mask.all.into(); 4])
    }
}

impl Operand for Mask {}

/// Turns on the first `min(count, 256)` 8-bit lanes, and subtracts that many from `count`.
#[library(Simd, |cx, call| simd::mask::update(cx, call, 1))]
pub fn asc_update_mask_b8(count: &mut u32) -> Mask;

/// Turns on the first `min(count, 128)` 16-bit lanes, and subtracts that many from `count`.
#[library(Simd, |cx, call| simd::mask::update(cx, call, 2))]
pub fn asc_update_mask_b16(count: &mut u32) -> Mask;

/// Turns on the first `min(count, 64)` 32-bit lanes, and subtracts that many from `count`.
#[library(Simd, |cx, call| simd::mask::update(cx, call, 4))]
pub fn asc_update_mask_b32(count: &mut u32) -> Mask;
