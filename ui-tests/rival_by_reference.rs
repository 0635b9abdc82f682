use asc_vf::prelude::*;

trait Toward {
    fn floor(&self) -> f32;
}

impl Toward for f32 {
    fn floor(&self) -> f32 {
        self.trunc()
    }
}

#[callee]
fn whole(x: &f32) -> f32 {
    x.floor()
}

fn main() {}
