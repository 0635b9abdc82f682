use asc_vf::prelude::*;

#[simd_vf]
fn written_out() {
    for _ in 0..4 {
        let _a = asc_create_addr_reg_b32([5, 4, 3, 2, 1]);
    }
}

#[simd_vf]
fn passed_in(strides: [u32; 5]) {
    for _ in 0..4 {
        let _a = asc_create_addr_reg_b32(strides);
    }
}

fn main() {}
