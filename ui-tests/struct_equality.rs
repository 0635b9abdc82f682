use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType, PartialEq)]
struct Cell(u32, u32);

#[callee]
fn same(a: Cell, b: Cell) -> bool {
    a == b
}

fn main() {}
