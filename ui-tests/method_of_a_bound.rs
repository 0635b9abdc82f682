use asc_vf::prelude::*;

trait Extra: Sized {
    fn pow(self, _: u32) -> Self {
        self
    }
    fn abs(self) -> Self {
        self
    }
}

#[simt_vf]
fn kernel<T: Int + Extra>(out: &mut [T]) {
    out[0] = out[0].pow(2);
    out[1] = out[1].abs();
}

fn main() {}
