#![deny(warnings)]
use asc_vf::prelude::*;

#[callee]
fn mix(hash: u32, #[expect(unused_variables)] spare: u32) -> u32 {
    hash.wrapping_mul(31);
    match { hash }.count_ones() {
        0 => 1,
        other => 2,
    }
}

fn main() {}
