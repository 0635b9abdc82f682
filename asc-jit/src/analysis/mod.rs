//! Facts about a kernel, as side tables.

mod definitions;
mod divergence;
mod liveness;
mod shape;

pub use definitions::{Definitions, Root};
pub use divergence::{Divergence, Scope, Seam};
pub use liveness::register_pressure;
pub use shape::{Shape, signed_stride};
