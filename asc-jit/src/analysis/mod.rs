//! Facts about a kernel, as side tables.

mod definitions;
mod divergence;
mod effects;
mod facts;
mod liveness;
mod numbers;
mod packs;
mod place;
mod shape;
mod signed;

pub use definitions::{Definitions, Root};
pub use divergence::{Divergence, Scope, Seam};
pub use effects::Effects;
pub use facts::{Extents, Facts, all_bits};
pub use liveness::{register_pressure, registers_for};
pub use numbers::{Never, Numbers};
pub use packs::{Accesses, Making, Pack, Packs};
pub use place::Place;
pub use shape::{Shape, signed_stride};
