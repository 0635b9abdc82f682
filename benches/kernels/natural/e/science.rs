//! Kernels from physics and finance.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::e as plain;

/// One component's update in a finite-difference solver of Maxwell's equations, on a 3D grid.
pub fn electric_field() -> Case {
    #[simt_vf]
    fn kernel(ez: &mut [f32], hx: &[f32], hy: &[f32], step: f32, nx: usize, ny: usize, nz: usize) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as usize;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as usize;
        let z = (block_idx().z * block_dim().z + thread_idx().z) as usize;
        if x > 0 && x < nx && y > 0 && y < ny && z < nz {
            let at = (z * ny + y) * nx + x;
            ez[at] += step * ((hy[at] - hy[at - 1]) - (hx[at] - hx[at - nx]));
        }
    }

    let ((nx, ny, nz, step), mut random) =
        (runtime((72usize, 36usize, 20usize, 0.5f32)), Random(55));
    let [ez, hx, hy] = [(); 3].map(|()| random.floats(nx * ny * nz, -1.0, 1.0));
    Case::new(
        ez,
        1e-6,
        sides!(
            |ez| kernel(ez, &hx, &hy, step, nx, ny, nz).launch(
                (nx.div_ceil(16), ny.div_ceil(4), nz.div_ceil(4)),
                (16, 4, 4)
            ),
            plain::electric_field(ez, &hx, &hy, step, nx, ny),
            ispc(ez, &hx, &hy, step, nx, ny, nz),
        ),
    )
}

/// Prices a European call on a tree of 127 steps. A block takes an option, and a thread a node.
pub fn binomial_options() -> Case {
    #[simt_vf]
    fn kernel(prices: &mut [f32], spots: &[f32], growth: &[f32], strike: f32, up: f32, down: f32) {
        let values = shared::<[f32; 128]>();
        let t = thread_idx().x;
        values[t] = fmaxf(spots[block_idx().x] * growth[t] - strike, 0.0);
        asc_syncthreads();
        for nodes in (1..128).rev() {
            let mut value = 0.0;
            if t < nodes {
                value = up * values[t + 1] + down * values[t];
            }
            asc_syncthreads();
            if t < nodes {
                values[t] = value;
            }
            asc_syncthreads();
        }
        if t == 0 {
            prices[block_idx().x] = values[0];
        }
    }

    let (n, strike, up, down) = runtime((48usize, 100f32, 0.498f32, 0.5015f32));
    let spots = Random(56).floats(n, 80.0, 120.0);
    let growth = Buffer::from_iter((0..128).map(|node| 1.02f32.powi(2 * node - 127)));
    Case::new(
        zeros::<f32>(n),
        1e-4,
        sides!(
            |prices| kernel(prices, &spots, &growth, strike, up, down).launch(n, 128),
            plain::binomial_options(prices, &spots, &growth, strike, up, down),
            ispc(prices, &spots, &growth, strike, up, down, n),
        ),
    )
}

/// A complex 3 x 3 matrix times a vector at each site of a lattice. Each entry has a plane of pairs.
pub fn link_product() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [[f32; 2]], links: &[[f32; 2]], field: &[[f32; 2]], sites: u32) {
        let site = block_idx().x * block_dim().x + thread_idx().x;
        if site >= sites {
            return;
        }
        for row in 0..3 {
            let (mut re, mut im) = (0.0, 0.0);
            for col in 0..3 {
                let (a, b) = (
                    links[(row * 3 + col) * sites + site],
                    field[col * sites + site],
                );
                re += a[0] * b[0] - a[1] * b[1];
                im += a[0] * b[1] + a[1] * b[0];
            }
            out[row * sites + site] = [re, im];
        }
    }

    let (sites, mut random) = (runtime(6000usize), Random(57));
    let (links, field) = (
        random.floats(18 * sites, -1.0, 1.0),
        random.floats(6 * sites, -1.0, 1.0),
    );
    Case::new(
        zeros::<f32>(6 * sites),
        1e-5,
        sides!(
            |out| kernel(
                cast_slice_mut(out),
                cast_slice(&links),
                cast_slice(&field),
                sites as u32
            )
            .launch(sites.div_ceil(192), 192),
            plain::link_product(cast_slice_mut(out), cast_slice(&links), cast_slice(&field)),
            ispc(out, &links, &field, sites),
        ),
    )
}
