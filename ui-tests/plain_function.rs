use asc_vf::prelude::*;

fn double(x: f32) -> f32 {
    x * 2.0
}

#[simt_vf]
fn kernel(out: &mut [f32]) {
    out[0] = double(out[1]) + 1.0;
}

fn main() {}
