//! What SIMD code can call.

mod access;
mod fill;
mod mask;
mod vector;

pub use access::*;
pub use fill::*;
pub use mask::*;
pub use vector::*;
