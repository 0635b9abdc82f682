use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType, PartialEq)]
struct Cell(u32, u32);

#[callee]
fn same(a: Cell, b: Cell) -> bool {
    a == b
}

#[callee]
fn same_start(a: &[u32], b: &[u32]) -> bool {
    a[..2] == b[..2]
}

fn main() {}
