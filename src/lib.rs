//! Accelerator-style kernels, written as ordinary Rust and run at full speed on the CPU.
