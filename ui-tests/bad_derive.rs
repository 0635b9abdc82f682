use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
enum Shape {
    Circle(f32),
}

#[derive(Clone, Copy, KernelType)]
struct Letter {
    code: char,
}

#[derive(Clone, Copy, KernelType)]
#[repr(u128)]
enum Wide {
    Only,
}

fn main() {}
