//! What SIMT code can call.

mod position;

pub use position::*;
