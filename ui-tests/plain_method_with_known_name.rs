use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
struct Arrow(f32, f32);

impl Arrow {
    fn len(self) -> f32 {
        self.0.hypot(self.1)
    }
}

#[simt_vf]
fn kernel(out: &mut [f32], arrow: Arrow) {
    out[0] = arrow.len();
}

fn main() {}
