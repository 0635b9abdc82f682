use asc_vf::prelude::*;

#[simt_vf]
fn kernel(_out: &mut [f32], _count: u32) {}

fn main() {
    asc_vf_call!(kernel, dim3(32), &mut [0.0], 1.5).unwrap();
}
