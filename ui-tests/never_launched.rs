use asc_vf::prelude::*;

#[simt_vf]
fn kernel() {
    let forgotten = 1;
}

#[deny(unused_must_use)]
fn main() {
    kernel();
}
