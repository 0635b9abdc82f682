use asc_vf::prelude::*;

#[callee]
fn double(x: f32) -> f32 {
    x * 2.0
}

#[callee]
fn doubler() -> impl Fn(f32) -> f32 {
    |x| x * 2.0
}

#[simt_vf]
fn by_name(out: &mut [[f32; 2]]) {
    let _ = out[1].map(f32::abs);
}

#[simt_vf]
fn from_the_host(out: &mut [f32], f: impl Fn(f32) -> f32) {
    out[0] = f(double(out[1]));
}

fn main() {}
