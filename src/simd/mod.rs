//! What SIMD code can call.

mod access;
mod across;
mod arithmetic;
mod bounds;
mod compare;
mod fill;
mod mask;
mod math;
mod vector;

pub use access::*;
pub use across::*;
pub use arithmetic::*;
pub use compare::*;
pub use fill::*;
pub use mask::*;
pub use math::*;
pub use vector::*;
