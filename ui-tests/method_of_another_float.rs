use asc_vf::prelude::*;

// This hides the prelude's trait.
trait Float {
    fn sqrt(self) -> Self;
}

impl Float for f16 {
    fn sqrt(self) -> f16 {
        f16::ZERO
    }
}

#[simt_vf]
fn kernel(out: &mut [f16]) {
    out[0] = out[0].sqrt();
}

fn main() {}
