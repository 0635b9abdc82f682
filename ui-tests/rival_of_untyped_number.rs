use asc_vf::prelude::*;

trait Toward {
    fn floor(self) -> f32;
}

impl Toward for f32 {
    fn floor(self) -> f32 {
        self.trunc()
    }
}

#[simt_vf]
fn kernel(out: &mut [f32], counts: &mut [u32]) {
    let x = -2.5;
    out[0] = x.floor();
    out[1] = (1.0, -2.5).1.floor();
    // With no trait, the error is rustc's own.
    counts[0] = 2.pow(3);
}

fn main() {}
