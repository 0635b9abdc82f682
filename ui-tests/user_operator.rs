use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
struct Metres(f32);

impl std::ops::Mul<f32> for Metres {
    type Output = f32;
    fn mul(self, factor: f32) -> f32 {
        self.0 * factor
    }
}

#[simt_vf]
fn kernel(out: &mut [f32], length: Metres) {
    out[0] = length * 2.0;
}

fn main() {}
