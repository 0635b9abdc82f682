//! Address registers compile to additions.

use asc_jit::Backend;
use asc_vf::prelude::*;

use super::{count, mnemonics};

#[simd_vf]
fn by_register(
    out: &mut [u32],
    x: &[u32],
    [rows, columns]: [u32; 2],
    strides: [u32; 2],
    pitch: u32,
) {
    for _ in 0..rows {
        for _ in 0..columns {
            let from = asc_create_addr_reg_b32(strides);
            let to = asc_create_addr_reg_b32([strides[1], pitch + 64]);
            asc_store(&mut out[to..], asc_load(&x[from..]), Mask::ALL);
        }
    }
}

#[simd_vf]
fn by_product(out: &mut [u32], x: &[u32], rows: u32, pitch: u32) {
    for row in 0..rows {
        asc_store(&mut out[row * pitch..], asc_load(x), Mask::ALL);
    }
}

#[test]
fn nothing_is_multiplied() {
    let multiplications = |code: Vec<String>| count(&code, |op| op.contains("mul"));
    let kernel = by_register(&mut [], &[], [0; 2], [0; 2], 0);
    assert_eq!(
        multiplications(mnemonics(&kernel, [1; 3], Backend::Host)),
        0
    );

    // This shows that a multiplication would have been seen.
    let kernel = by_product(&mut [], &[], 0, 0);
    assert_ne!(
        multiplications(mnemonics(&kernel, [1; 3], Backend::Host)),
        0
    );
}
