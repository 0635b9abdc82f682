use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut [u32]) {
    out[0] = out[1].checked_add(1).unwrap();
}

fn main() {}
