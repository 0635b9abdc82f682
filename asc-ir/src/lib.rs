//! The kernel IR of asc-vf, with its lowering, passes, math and interpreter.
