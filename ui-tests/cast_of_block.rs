use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut [f32]) {
    out[0] = {
        out[1] = 0.0;
        0.1
    } as f32;
}

fn main() {}
