use asc_vf::prelude::*;

#[simt_vf]
fn simt(_count: u32) {}

#[simd_vf]
fn simd(_count: u32) {}

#[global_vector]
fn missing() {
    asc_vf_call!(simt, 1);
}

fn main() {
    asc_vf_call!(simd, dim3(32), 1).unwrap();
}
