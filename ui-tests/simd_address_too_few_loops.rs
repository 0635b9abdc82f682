use asc_vf::prelude::*;

#[simd_vf]
fn kernel(out: &mut [f32]) {
    for _ in 0..4 {
        let a = asc_create_addr_reg_b32([256, 64]);
        asc_store_1st(&mut out[a..], Vector::zero());
    }
}

fn main() {}
