use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
struct Ring([f32; 4]);

impl std::ops::Index<usize> for Ring {
    type Output = f32;
    fn index(&self, at: usize) -> &f32 {
        &self.0[at % 4]
    }
}

#[simt_vf]
fn kernel(out: &mut [f32], ring: Ring) {
    out[0] = ring[5];
}

fn main() {}
