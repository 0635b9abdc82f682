use asc_vf::prelude::*;

#[simt_vf]
fn mismatch(out: &mut [f32]) {
    out[0] = thread_idx().x;
    out[1.5] = 2.0;
}

#[simt_vf]
fn read_only(x: &[f32]) {
    x[0] = 1.0;
}

#[callee]
fn dangling(_x: &[u32]) -> &[u32] {
    let local = [1, 2];
    &local
}

fn main() {}
