#![deny(deprecated)]

use asc_vf::prelude::*;

#[simd_vf]
fn kernel() {
    for _ in 0..4 {
        let _a = asc_create_iter_reg_b8(256);
        let _b = asc_create_iter_reg_b16(128);
        let _c = asc_create_iter_reg_b32(64);
    }
}

fn main() {}
