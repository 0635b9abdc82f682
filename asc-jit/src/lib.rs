//! Compiles the kernel IR of asc-vf to host SIMD.
