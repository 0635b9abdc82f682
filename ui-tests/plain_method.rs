use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut [u32]) {
    out[0] = *out.iter().find(|x| **x > 0).unwrap();
}

fn main() {}
