use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType, PartialEq, PartialOrd)]
enum Side {
    Left,
    Right,
}

impl std::ops::Not for Side {
    type Output = Side;
    fn not(self) -> Side {
        Side::Right
    }
}

#[callee]
fn compare(a: Side, b: Side) -> bool {
    a == !b || a < b
}

fn main() {}
