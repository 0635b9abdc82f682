//! Launches the kernels of asc-vf.
