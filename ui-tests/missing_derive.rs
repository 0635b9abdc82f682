use asc_vf::prelude::*;

#[derive(Clone, Copy)]
struct Point {
    x: f32,
}

#[simt_vf]
fn kernel(out: &mut [f32]) {
    let point = Point { x: 1.0 };
    out[0] = point.x;
}

fn main() {}
