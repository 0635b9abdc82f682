use asc_vf::prelude::*;

#[simd_callee]
fn for_simd() {}

#[simt_vf]
fn kernel() {
    for_simd();
}

#[callee]
fn position() -> u32 {
    thread_idx().x
}

fn main() {}
