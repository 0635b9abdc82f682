use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
struct Fixed(i32);

#[callee]
impl Fixed {
    fn into(self) -> i32 {
        self.0
    }
}

#[simt_vf]
fn kernel(out: &mut [f32], count: u32) {
    out[0] = count.into();
}

fn main() {}
