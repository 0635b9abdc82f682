use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut [f32]) {
    let double = |x: f32| x * 2.0;
    out[0] = double(out[1]);
}

fn main() {
    kernel(&mut [0.0; 2]).launch(1, 1).unwrap();
}
