use asc_vf::prelude::*;

macro_rules! assert {
    ($condition:expr) => {
        let _ = $condition;
    };
}

#[simt_vf]
fn kernel(x: &[u32]) {
    assert!(x[0] > 1);
}

fn main() {}
