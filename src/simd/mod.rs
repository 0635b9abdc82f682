//! What SIMD code can call.

mod access;
mod across;
pub(crate) mod address;
mod arithmetic;
pub(crate) mod bounds;
mod compare;
mod fill;
mod mask;
mod math;
mod vector;

pub use access::*;
pub use across::*;
#[allow(deprecated, reason = "the warning is for users")]
pub use address::{
    asc_create_addr_reg_b8, asc_create_addr_reg_b16, asc_create_addr_reg_b32,
    asc_create_iter_reg_b8, asc_create_iter_reg_b16, asc_create_iter_reg_b32,
};
pub use arithmetic::*;
pub use compare::*;
pub use fill::*;
pub use mask::*;
pub use math::*;
pub use vector::*;
