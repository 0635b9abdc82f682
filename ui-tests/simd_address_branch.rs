use asc_vf::prelude::*;

#[simd_vf]
fn kernel(out: &mut [f32], rows: u32) {
    for row in 0..rows {
        let x = match row {
            0 => 1.0,
            _ => 2.0,
        };
        for _ in 0..4 {
            let a = asc_create_addr_reg_b32([256, 64]);
            if row > 1 {
                asc_store(&mut out[a..], Vector::splat(x), Mask::ALL);
            }
        }
    }
}

fn main() {}
