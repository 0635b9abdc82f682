use asc_vf::prelude::*;

// The checks of methods and indices must not repeat these errors.
#[simt_vf]
fn kernel(out: &mut [f32], x: &[f32], scale: f32, shape: Dim3) {
    out[0] = scale[1];
    out[1] = shape.w.abs();
    out[2] = scale.is_empty();
    out[3] = x.abs();
    oat[3] += 1.0;
}

fn main() {}
