use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut [u32]) {
    let scratch = vec![0; 4];
    unsafe { out[0] = 1 };
    #[unroll]
    while out[0] > 0 {}
}

#[callee]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

fn main() {}
