use asc_vf::prelude::*;

#[simt_vf]
#[launch_bounds(4096)]
fn too_many() {}

#[launch_bounds(0)]
#[simt_vf]
fn too_few() {}

#[simd_vf]
#[launch_bounds(32)]
fn not_simt() {}

fn main() {}
