use asc_vf::prelude::*;

#[simd_vf]
fn kernel(out: &mut [f32]) {
    let ahead = asc_create_addr_reg_b32(64);
    asc_store_1st(&mut out[ahead..], Vector::zero());
    for _ in 0..4 {
        while out[0] > 0.0 {
            let a = asc_create_addr_reg_b32(64);
            asc_store_1st(&mut out[a..], Vector::zero());
        }
    }
}

fn main() {}
