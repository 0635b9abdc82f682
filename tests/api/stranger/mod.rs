//! Programs written from the manual alone. They are also built as a crate of their own, so they
//! name nothing outside this directory but `asc_vf`.

mod generics;
mod launching;
mod types;
