use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
struct Metres(f32);

impl<T> std::ops::AddAssign<T> for Metres {
    fn add_assign(&mut self, _: T) {}
}

#[callee]
fn grow(lengths: &mut [Metres], mut total: Metres) {
    lengths[0] += 1.0;
    total += lengths[0];
}

fn main() {}
