//! The language, from the attributes to the result of a launch.
#![forbid(unsafe_code)]

#[path = "../common/mod.rs"]
mod common;

mod whole_program;
