use asc_vf::prelude::*;

#[derive(KernelType)]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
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
