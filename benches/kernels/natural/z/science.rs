//! Kernels for seismic waves, plasmas and clusters.

use asc_vf::bytemuck::cast_slice;
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::z as plain;

/// Steps three planes of stress in place, by differences of the fourth order on a staggered grid. The moduli include the step.
pub fn elastic_stress() -> Case {
    #[simt_vf]
    fn kernel(
        stress: &mut [f32],
        vx: &[f32],
        vz: &[f32],
        lambda: &[f32],
        mu: &[f32],
        nx: i32,
        nz: i32,
    ) {
        const C1: f32 = 9.0 / 8.0;
        const C2: f32 = 1.0 / 24.0;
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let z = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x < 2 || x >= nx - 2 || z < 2 || z >= nz - 2 {
            return;
        }
        let (i, n) = (z * nx + x, nx * nz);
        let xx = C1 * (vx[i] - vx[i - 1]) - C2 * (vx[i + 1] - vx[i - 2]);
        let zz = C1 * (vz[i] - vz[i - nx]) - C2 * (vz[i + nx] - vz[i - 2 * nx]);
        let xz = C1 * (vx[i + nx] - vx[i]) - C2 * (vx[i + 2 * nx] - vx[i - nx]);
        let zx = C1 * (vz[i + 1] - vz[i]) - C2 * (vz[i + 2] - vz[i - 1]);
        stress[i] += lambda[i] * (xx + zz) + 2.0 * mu[i] * xx;
        stress[n + i] += lambda[i] * (xx + zz) + 2.0 * mu[i] * zz;
        stress[2 * n + i] += mu[i] * (xz + zx);
    }

    let ((nx, nz), mut random) = (runtime((250usize, 120usize)), Random(2604));
    let [vx, vz] = [(); 2].map(|()| random.floats(nx * nz, -1.0, 1.0));
    let [lambda, mu] = [(); 2].map(|()| random.floats(nx * nz, 0.05, 0.2));
    Case::new(
        random.floats(3 * nx * nz, -1.0, 1.0),
        1e-5,
        sides!(
            |stress| kernel(stress, &vx, &vz, &lambda, &mu, nx as i32, nz as i32)
                .launch((nx.div_ceil(32), nz.div_ceil(8)), (32, 8)),
            plain::elastic_stress(stress, &vx, &vz, &lambda, &mu, nx, nz),
            ispc(stress, &vx, &vz, &lambda, &mu, nx, nz),
        ),
    )
}

/// Shares each particle's charge among the corners of its cell. A block has a patch of 8 x 8 cells, and sums in shared memory.
/// A particle is its place in the patch and its charge.
pub fn deposit_charge() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], particles: &[[f32; 3]], starts: &[u32]) {
        let nodes = shared::<[f32; 81]>();
        let (patch, t) = (block_idx().x, thread_idx().x);
        if t < 81 {
            nodes[t] = 0.0;
        }
        asc_syncthreads();
        for i in (starts[patch] + t..starts[patch + 1]).step_by(block_dim().x as usize) {
            let [x, y, charge] = particles[i];
            let (col, row) = (x as i32, y as i32);
            let (fx, fy) = (x - col as f32, y - row as f32);
            let node = row * 9 + col;
            asc_atomic_add(&mut nodes[node], charge * (1.0 - fy) * (1.0 - fx));
            asc_atomic_add(&mut nodes[node + 1], charge * (1.0 - fy) * fx);
            asc_atomic_add(&mut nodes[node + 9], charge * fy * (1.0 - fx));
            asc_atomic_add(&mut nodes[node + 10], charge * fy * fx);
        }
        asc_syncthreads();
        if t < 81 {
            out[patch * 81 + t] = nodes[t];
        }
    }

    let (patches, mut random) = (runtime(36usize), Random(2605));
    let mut starts = zeros::<u32>(patches + 1);
    for i in 0..patches {
        starts[i + 1] = starts[i] + 300 + random.below(300) as u32;
    }
    let particles = Buffer::from_iter(
        (0..starts[patches]).flat_map(|_| [8.0, 8.0, 1.0].map(|high| random.float(0.0, high))),
    );
    Case::new(
        zeros::<f32>(81 * patches),
        1e-5,
        sides!(
            |out| kernel(out, cast_slice(&particles), &starts).launch(patches, 128),
            plain::deposit_charge(out, cast_slice(&particles), &starts),
            ispc(out, &particles, &starts, patches),
        ),
    )
}

/// The last step of finding clusters by union-find: each particle follows its parents to one that is its own.
pub fn cluster_roots() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [i32], parents: &[i32], n: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i < n {
            let mut node = i;
            while parents[node] != node {
                node = parents[node];
            }
            out[i] = node;
        }
    }

    let (n, mut random) = (runtime(12_000usize), Random(2606));
    // Joins pairs at random, and keeps the lower root.
    let mut parents = Buffer::from_iter(0..n as i32);
    for _ in 0..n {
        let first = random.below(n);
        let [a, b] = [first, (first + random.below(200)) % n].map(|mut node| {
            while parents[node] as usize != node {
                node = parents[node] as usize;
            }
            node
        });
        parents[a.max(b)] = a.min(b) as i32;
    }
    Case::new(
        zeros::<i32>(n),
        0.0,
        sides!(
            |out| kernel(out, &parents, n as i32).launch(n.div_ceil(256), 256),
            plain::cluster_roots(out, &parents),
            ispc(out, &parents, n),
        ),
    )
}
