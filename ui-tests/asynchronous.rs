use asc_vf::prelude::*;

#[simt_vf]
async fn waits(_out: &mut [u32]) {}

#[simt_vf]
fn kernel(out: &mut [u32]) {
    let later = async { 1 };
    out[0] = 1;
}

fn main() {}
