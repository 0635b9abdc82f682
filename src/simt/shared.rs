//! The memory that a block's threads share (`__ubuf__` in Ascend C).

use asc_macros::library;
use bytemuck::Pod;

use crate::private::KernelType;

/// A `T` that all the block's threads share, as in `shared::<[[f32; 33]; 32]>()`.
///
/// Each call site, after inlining, has its own, and gives the same one on every trip of a loop. Its
/// contents are valid but unspecified until written. A block has 248 KiB, with the dynamic memory.
///
/// `T` is a number, a struct that derives both traits, or an array of them.
#[library(Block, shared::fixed)]
pub fn shared<T: Pod + KernelType>() -> &'static mut T;

/// The block's dynamic memory, as many elements as fit in the launch's `shared_bytes`.
///
/// Every call gives the same bytes. They are valid but unspecified until written.
#[library(Block, shared::dynamic)]
pub fn dynamic_shared<T: Pod + KernelType>() -> &'static mut [T];
