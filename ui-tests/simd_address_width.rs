use asc_vf::prelude::*;

#[simd_vf]
fn kernel(out: &mut [f32], x: &[f16]) {
    for _ in 0..4 {
        let a = asc_create_addr_reg_b16(64);
        asc_store(&mut out[a..], asc_load_convert(&x[a..]), Mask::ALL);
    }
}

fn main() {}
