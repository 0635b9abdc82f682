use asc_vf::prelude::*;

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[callee]
fn is_limit(x: u32) -> bool {
    match x {
        limit => limit > 0,
    }
}

fn main() {}
