//! Kernels for ensembles, tomography and radio astronomy.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::y as plain;

/// Runge-Kutta steps of the fourth order for Lorenz's system, from each `double3` of an ensemble.
pub fn lorenz_ensemble() -> Case {
    #[callee]
    fn slope(p: [f64; 3], rho: f64) -> [f64; 3] {
        [
            10.0 * (p[1] - p[0]),
            p[0] * (rho - p[2]) - p[1],
            p[0] * p[1] - 8.0 / 3.0 * p[2],
        ]
    }

    #[callee]
    fn along(p: [f64; 3], k: [f64; 3], t: f64) -> [f64; 3] {
        [p[0] + t * k[0], p[1] + t * k[1], p[2] + t * k[2]]
    }

    #[simt_vf]
    fn kernel(out: &mut [[f64; 3]], starts: &[[f64; 3]], rho: f64, dt: f64, steps: u32, n: usize) {
        let i = global_id();
        if i >= n {
            return;
        }
        let mut p = starts[i];
        for _ in 0..steps {
            let k1 = slope(p, rho);
            let k2 = slope(along(p, k1, 0.5 * dt), rho);
            let k3 = slope(along(p, k2, 0.5 * dt), rho);
            let k4 = slope(along(p, k3, dt), rho);
            for d in 0..3 {
                p[d] += dt / 6.0 * (k1[d] + 2.0 * (k2[d] + k3[d]) + k4[d]);
            }
        }
        out[i] = p;
    }

    let (n, steps, rho, dt) = runtime((800usize, 20u32, 28f64, 0.01f64));
    let starts = Random(2505).doubles(3 * n, -15.0, 15.0);
    Case::new(
        zeros::<f64>(3 * n),
        1e-11,
        sides!(
            |out| kernel(cast_slice_mut(out), cast_slice(&starts), rho, dt, steps, n)
                .launch(n.div_ceil(128), 128),
            plain::lorenz_ensemble(cast_slice_mut(out), cast_slice(&starts), rho, dt, steps),
            ispc(out, &starts, rho, dt, steps, n),
        ),
    )
}

/// The integral along each ray, which walks from cell to cell until it leaves a square grid. A ray is a start and a direction.
pub fn ray_integrals() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], density: &[f32], rays: &[[f32; 4]], side: i32, n: usize) {
        let i = global_id();
        if i >= n {
            return;
        }
        let [px, py, dx, dy] = rays[i];
        let (mut x, mut y) = (px as i32, py as i32);
        let (step_x, step_y) = (if dx > 0.0 { 1 } else { -1 }, if dy > 0.0 { 1 } else { -1 });
        let (gap_x, gap_y) = (1.0 / fabsf(dx), 1.0 / fabsf(dy));
        let mut next_x = ((x + step_x.max(0)) as f32 - px) / dx;
        let mut next_y = ((y + step_y.max(0)) as f32 - py) / dy;
        let (mut t, mut sum) = (0.0, 0.0);
        while x >= 0 && x < side && y >= 0 && y < side {
            let next = fminf(next_x, next_y);
            sum += (next - t) * density[y * side + x];
            t = next;
            if next_x < next_y {
                next_x += gap_x;
                x += step_x;
            } else {
                next_y += gap_y;
                y += step_y;
            }
        }
        out[i] = sum;
    }

    let ((side, n), mut random) = (runtime((64usize, 1000usize)), Random(2506));
    let density = random.floats(side * side, 0.0, 1.0);
    let rays = Buffer::from_iter((0..n).flat_map(|_| {
        let [x, y] = [(); 2].map(|()| random.float(1.0, side as f32 - 1.0));
        let (sin, cos) = random.float(0.0, std::f32::consts::TAU).sin_cos();
        [x, y, cos, sin]
    }));
    Case::new(
        zeros::<f32>(n),
        1e-5,
        sides!(
            |out| kernel(out, &density, cast_slice(&rays), side as i32, n)
                .launch(n.div_ceil(128), 128),
            plain::ray_integrals(out, &density, cast_slice(&rays), side),
            ispc(out, &density, &rays, side, n),
        ),
    )
}

/// Correlates the complex `i8` samples of each two antennas in each channel. A thread keeps 2 x 2 pairs, on the diagonal or below.
pub fn visibilities() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[i32; 2]], samples: &[[i8; 2]], antennas: u32, times: u32) {
        let col = 2 * (block_idx().x * block_dim().x + thread_idx().x);
        let row = 2 * (block_idx().y * block_dim().y + thread_idx().y);
        let channel = block_idx().z;
        if row >= antennas || col > row {
            return;
        }
        let (mut re, mut im) = ([[0i32; 2]; 2], [[0i32; 2]; 2]);
        for t in 0..times {
            let base = (channel * times + t) * antennas;
            let a = [samples[base + row], samples[base + row + 1]];
            let b = [samples[base + col], samples[base + col + 1]];
            for i in 0..2 {
                for j in 0..2 {
                    let (ar, ai) = (a[i][0] as i32, a[i][1] as i32);
                    let (br, bi) = (b[j][0] as i32, b[j][1] as i32);
                    re[i][j] += ar * br + ai * bi;
                    im[i][j] += ai * br - ar * bi;
                }
            }
        }
        for i in 0..2 {
            for j in 0..2 {
                out[(channel * antennas + row + i) * antennas + col + j] = [re[i][j], im[i][j]];
            }
        }
    }

    let (channels, antennas, times) = runtime((2usize, 64usize, 48usize));
    let samples = Random(2507).buffer(2 * channels * times * antennas, |r| (r.bits() >> 24) as i8);
    let blocks = antennas.div_ceil(16);
    Case::new(
        zeros::<i32>(2 * channels * antennas * antennas),
        0.0,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                cast_slice(&samples),
                antennas as u32,
                times as u32
            )
            .launch((blocks, blocks, channels), (8, 8)),
            plain::visibilities(cast_slice_mut(out), cast_slice(&samples), antennas, times),
            ispc(out, &samples, channels, antennas, times),
        ),
    )
}
