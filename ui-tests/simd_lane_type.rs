use asc_vf::prelude::*;

#[simd_vf]
fn kernel(bytes: &[u8], x: &[f32], wide: &[f64]) {
    let (bytes, x) = (asc_load(bytes), asc_load(x));
    asc_neg(bytes, Mask::ALL);
    asc_exp(bytes, Mask::ALL);
    asc_xor(x, x, Mask::ALL);
    asc_load(wide);
}

#[simd_vf]
fn gather(bytes: &[u8]) {
    asc_gather(bytes, Vector::zero(), Mask::ALL);
}

fn main() {}
