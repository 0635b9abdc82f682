//! Data that is interleaved in memory: pixels, short vectors and structs.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::a as plain;

/// Interleaved 8-bit RGB to grey.
pub fn rgb_to_grey() -> Case {
    #[simt_vf]
    fn kernel(grey: &mut [u8], rgb: &[u8], n: usize) {
        let i = global_id();
        if i < n {
            let (r, g, b) = (
                rgb[3 * i] as u32,
                rgb[3 * i + 1] as u32,
                rgb[3 * i + 2] as u32,
            );
            grey[i] = ((77 * r + 150 * g + 29 * b + 128) >> 8) as u8;
        }
    }

    let n = runtime(600 * 400);
    let rgb = Random(1).bytes(3 * n);
    Case::new(
        zeros::<u8>(n),
        0.0,
        sides!(
            |grey| kernel(grey, &rgb, n).launch(n.div_ceil(256), 256),
            plain::rgb_to_grey(grey, &rgb),
            ispc(grey, &rgb, n),
        ),
    )
}

/// One image of `[u8; 4]` pixels over another, by the upper one's alpha.
pub fn rgba_blend() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[u8; 4]], top: &[[u8; 4]], bottom: &[[u8; 4]], n: usize) {
        let i = global_id();
        if i < n {
            let (t, b) = (top[i], bottom[i]);
            let alpha = t[3] as u32;
            let mut pixel = [255u8; 4];
            for c in 0..3 {
                pixel[c] = ((t[c] as u32 * alpha + b[c] as u32 * (255 - alpha) + 127) / 255) as u8;
            }
            out[i] = pixel;
        }
    }

    let (n, mut random) = (runtime(300 * 200), Random(2));
    let (top, bottom) = (random.bytes(4 * n), random.bytes(4 * n));
    Case::new(
        zeros::<u8>(4 * n),
        0.0,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                cast_slice(&top),
                cast_slice(&bottom),
                n
            )
            .launch(n.div_ceil(256), 256),
            plain::rgba_blend(cast_slice_mut(out), cast_slice(&top), cast_slice(&bottom)),
            ispc(out, &top, &bottom, n),
        ),
    )
}

/// `a * x + y` with a `float4` for each thread, as CUDA guides advise.
pub fn float4_axpy() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[f32; 4]], x: &[[f32; 4]], y: &[[f32; 4]], a: f32, n: usize) {
        let i = global_id();
        if i < n {
            let (x, y) = (x[i], y[i]);
            out[i] = [
                a * x[0] + y[0],
                a * x[1] + y[1],
                a * x[2] + y[2],
                a * x[3] + y[3],
            ];
        }
    }

    let (n, a, mut random) = (runtime(10_000), runtime(1.5f32), Random(3));
    let (x, y) = (
        random.floats(4 * n, -1.0, 1.0),
        random.floats(4 * n, -1.0, 1.0),
    );
    Case::new(
        zeros::<f32>(4 * n),
        1e-6,
        sides!(
            |out| kernel(cast_slice_mut(out), cast_slice(&x), cast_slice(&y), a, n)
                .launch(n.div_ceil(256), 256),
            plain::float4_axpy(out, &x, &y, a),
            ispc(out, &x, &y, a, 4 * n),
        ),
    )
}

#[derive(Clone, Copy, KernelType, Pod, Zeroable)]
#[bytemuck(crate = "asc_vf::bytemuck")]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
    stiffness: f32,
    age: f32,
}

/// A time step, in place, for an array of particles on springs.
pub fn particles() -> Case {
    #[simt_vf]
    fn kernel(particles: &mut [Particle], dt: f32, n: usize) {
        let i = global_id();
        if i < n {
            let mut p = particles[i];
            for d in 0..3 {
                p.velocity[d] -= p.stiffness * p.position[d] * dt;
                p.position[d] += p.velocity[d] * dt;
            }
            p.age += dt;
            particles[i] = p;
        }
    }

    let (n, dt) = (runtime(20_000), runtime(0.01f32));
    Case::new(
        Random(4).floats(8 * n, 0.5, 2.0),
        1e-6,
        sides!(
            |state| kernel(cast_slice_mut(state), dt, n).launch(n.div_ceil(256), 256),
            plain::particles(cast_slice_mut(state), dt),
            ispc(state, dt, n),
        ),
    )
}
