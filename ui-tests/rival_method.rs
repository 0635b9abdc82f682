use asc_vf::prelude::*;

trait Used {
    fn len(&self) -> usize;
}

impl Used for [u32; 4] {
    fn len(&self) -> usize {
        self.iter().filter(|&&x| x != 0).count()
    }
}

#[simt_vf]
fn kernel(out: &mut [usize], slots: [u32; 4]) {
    out[0] = slots.len();
}

fn main() {}
