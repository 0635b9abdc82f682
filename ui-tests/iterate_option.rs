use asc_vf::prelude::*;

#[callee]
fn count(x: Option<u32>) {
    for _ in (x, 0).0 {}
}

fn main() {}
