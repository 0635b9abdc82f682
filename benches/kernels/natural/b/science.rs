//! Kernels from signal processing, simulation and sorting.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::b as plain;

#[derive(Clone, Copy, KernelType, Pod, Zeroable)]
#[bytemuck(crate = "asc_vf::bytemuck")]
#[repr(C)]
struct Complex {
    re: f64,
    im: f64,
}

/// The scaled product of two spectra, in a grid-stride loop.
pub fn complex_product() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [Complex], a: &[Complex], b: &[Complex], scale: f64, n: usize) {
        for i in (global_id()..n).step_by(global_size()) {
            let (a, b) = (a[i], b[i]);
            out[i] = Complex {
                re: (a.re * b.re - a.im * b.im) * scale,
                im: (a.re * b.im + a.im * b.re) * scale,
            };
        }
    }

    let ((n, scale), mut random) = (runtime((9000usize, 0.125f64)), Random(24));
    let (a, b) = (
        random.doubles(2 * n, -1.0, 1.0),
        random.doubles(2 * n, -1.0, 1.0),
    );
    Case::new(
        zeros::<f64>(2 * n),
        1e-12,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                cast_slice(&a),
                cast_slice(&b),
                scale,
                n
            )
            .launch(8, 256),
            plain::complex_product(cast_slice_mut(out), cast_slice(&a), cast_slice(&b), scale),
            ispc(out, &a, &b, scale, n),
        ),
    )
}

/// The pull of all bodies on each, through tiles in shared memory. A body is x, y, z and mass.
pub fn nbody() -> Case {
    #[simt_vf]
    fn kernel(pulls: &mut [[f32; 3]], bodies: &[[f32; 4]], softening: f32, n: u32) {
        let tile = shared::<[[f32; 4]; 128]>();
        let (t, i) = (
            thread_idx().x,
            block_idx().x * block_dim().x + thread_idx().x,
        );
        let own = bodies[i];
        let mut pull = [0f32; 3];
        for start in (0..n).step_by(128) {
            tile[t] = bodies[start + t];
            asc_syncthreads();
            for j in 0..128 {
                let other = tile[j];
                let (dx, dy, dz) = (other[0] - own[0], other[1] - own[1], other[2] - own[2]);
                let inverse = 1.0 / (dx * dx + dy * dy + dz * dz + softening).sqrt();
                let strength = other[3] * inverse * inverse * inverse;
                pull[0] += dx * strength;
                pull[1] += dy * strength;
                pull[2] += dz * strength;
            }
            asc_syncthreads();
        }
        pulls[i] = pull;
    }

    let (n, softening) = runtime((768usize, 0.01f32));
    let bodies = Random(25).floats(4 * n, 0.0, 4.0);
    Case::new(
        zeros::<f32>(3 * n),
        1e-3,
        sides!(
            |pulls| kernel(
                cast_slice_mut(pulls),
                cast_slice(&bodies),
                softening,
                n as u32
            )
            .launch(n / 128, 128),
            plain::nbody(cast_slice_mut(pulls), cast_slice(&bodies), softening),
            ispc(pulls, &bodies, softening, n),
        ),
    )
}

/// A step of heat flow on a chip whose edges are insulated.
pub fn hotspot() -> Case {
    #[simt_vf]
    fn kernel(
        next: &mut [f32],
        heat: &[f32],
        power: &[f32],
        rate: f32,
        ambient: f32,
        w: u32,
        h: u32,
    ) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        if x < w && y < h {
            let i = y * w + x;
            let west = if x == 0 { i } else { i - 1 };
            let east = if x == w - 1 { i } else { i + 1 };
            let north = if y == 0 { i } else { i - w };
            let south = if y == h - 1 { i } else { i + w };
            let own = heat[i];
            let flow = heat[west] + heat[east] + heat[north] + heat[south] - 4.0 * own;
            next[i] = own + rate * (power[i] + flow + 0.01 * (ambient - own));
        }
    }

    let ((w, h, rate, ambient), mut random) =
        (runtime((500usize, 250usize, 0.1f32, 80f32)), Random(26));
    let (heat, power) = (
        random.floats(w * h, 320.0, 340.0),
        random.floats(w * h, 0.0, 1.0),
    );
    Case::new(
        zeros::<f32>(w * h),
        1e-6,
        sides!(
            |next| kernel(next, &heat, &power, rate, ambient, w as u32, h as u32)
                .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::hotspot(next, &heat, &power, rate, ambient, w),
            ispc(next, &heat, &power, rate, ambient, w, h),
        ),
    )
}

/// Sorts each run of 256 keys by a bitonic network, with a thread for each key.
pub fn bitonic_sort() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [i32], keys: &[i32]) {
        let s = shared::<[i32; 256]>();
        let t = thread_idx().x;
        s[t] = keys[global_id()];
        asc_syncthreads();
        let mut size = 2;
        while size <= 256 {
            let mut stride = size / 2;
            while stride > 0 {
                let partner = t ^ stride;
                if partner > t {
                    let (a, b) = (s[t], s[partner]);
                    if (a > b) == (t & size == 0) {
                        s[t] = b;
                        s[partner] = a;
                    }
                }
                asc_syncthreads();
                stride /= 2;
            }
            size *= 2;
        }
        out[global_id()] = s[t];
    }

    let runs = runtime(64usize);
    let keys = Random(27).buffer(runs * 256, |r| r.bits() as i32);
    Case::new(
        zeros::<i32>(keys.len()),
        0.0,
        sides!(
            |out| kernel(out, &keys).launch(runs, 256),
            plain::bitonic_sort(out, &keys),
            ispc(out, &keys, runs),
        ),
    )
}
