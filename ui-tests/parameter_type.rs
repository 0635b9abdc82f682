use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut Vec<f32>, count: u32) {
    assert!(count > 0 || out.is_empty());
}

fn main() {
    kernel(&mut vec![], 1).launch(1, 1).unwrap();
}
