//! The attribute macros of asc-vf.
