//! Kernels as a CUDA user would write them, with no thought for our compiler.
//!
//! Each stands for a class of code, so leave them as they are. `benches/peers/natural` has the same
//! jobs in plain Rust and ISPC. `tests/natural.rs` checks them too.

#[macro_use]
mod case;
mod a;
mod b;
mod c;
mod d;
mod data;
mod e;
mod f;
mod g;
mod h;
mod i;
mod j;
mod k;
mod l;
mod m;
mod n;
mod o;
mod p;
#[path = "../../peers/natural/mod.rs"]
mod plain;
mod q;
mod r;
mod s;
mod t;
mod u;
mod v;
mod w;
mod x;
mod y;
mod z;

pub use case::{Case, Function, Side, Task};

/// Makes a case's inputs.
pub type Make = fn() -> Case;

/// Each set's name, and the names of its cases. A peer's function has its case's name.
pub const SETS: &[(&str, &[(&str, Make)])] = &[
    ("a", a::CASES),
    ("b", b::CASES),
    ("c", c::CASES),
    ("d", d::CASES),
    ("e", e::CASES),
    ("f", f::CASES),
    ("g", g::CASES),
    ("h", h::CASES),
    ("i", i::CASES),
    ("j", j::CASES),
    ("k", k::CASES),
    ("l", l::CASES),
    ("m", m::CASES),
    ("n", n::CASES),
    ("o", o::CASES),
    ("p", p::CASES),
    ("q", q::CASES),
    ("r", r::CASES),
    ("s", s::CASES),
    ("t", t::CASES),
    ("u", u::CASES),
    ("v", v::CASES),
    ("w", w::CASES),
    ("x", x::CASES),
    ("y", y::CASES),
    ("z", z::CASES),
];

/// Names the first element that is further than `tolerance * (1 + |expected|)` from its match.
pub fn compare(found: &[f64], expected: &[f64], tolerance: f64) -> Result<(), String> {
    let is_near =
        |at: &usize| (found[*at] - expected[*at]).abs() <= tolerance * (1.0 + expected[*at].abs());
    match (0..expected.len()).find(|at| !is_near(at)) {
        Some(at) => Err(format!(
            "result {at} is {}, not {}",
            found[at], expected[at]
        )),
        None => Ok(()),
    }
}
