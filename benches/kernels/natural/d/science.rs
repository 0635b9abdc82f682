//! Kernels from simulation, biology and linear algebra.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::d as plain;

/// A Jacobi sweep for Poisson's equation in `f64`, from a flat index. The boundary is copied.
pub fn jacobi() -> Case {
    #[simt_vf]
    fn kernel(next: &mut [f64], u: &[f64], source: &[f64], w: usize, h: usize) {
        let i = global_id();
        if i >= w * h {
            return;
        }
        let (row, col) = (i / w, i % w);
        if row == 0 || row == h - 1 || col == 0 || col == w - 1 {
            next[i] = u[i];
        } else {
            next[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - source[i]);
        }
    }

    let ((w, h), mut random) = (runtime((300usize, 200usize)), Random(44));
    let (u, source) = (
        random.doubles(w * h, 0.0, 1.0),
        random.doubles(w * h, -0.1, 0.1),
    );
    Case::new(
        zeros::<f64>(w * h),
        1e-12,
        sides!(
            |next| kernel(next, &u, &source, w, h).launch((w * h).div_ceil(256), 256),
            plain::jacobi(next, &u, &source, w),
            ispc(next, &u, &source, w, h),
        ),
    )
}

/// The Needleman-Wunsch score of each pair of 32 letters. A block fills its table a diagonal at a time.
pub fn alignment() -> Case {
    #[simt_vf]
    fn kernel(scores: &mut [i32], first: &[u8], second: &[u8], gap: i32) {
        let table = shared::<[[i32; 33]; 33]>();
        let (t, base) = (thread_idx().x as i32, block_idx().x as i32 * 32);
        table[0][t + 1] = -(t + 1) * gap;
        table[t + 1][0] = -(t + 1) * gap;
        if t == 0 {
            table[0][0] = 0;
        }
        let own = first[base + t];
        asc_syncthreads();
        for diagonal in 0..63 {
            let col = diagonal - t;
            if (0 <= col) & (col < 32) {
                let reward = if own == second[base + col] { 2 } else { -1 };
                let skipped = table[t][col + 1].max(table[t + 1][col]) - gap;
                table[t + 1][col + 1] = (table[t][col] + reward).max(skipped);
            }
            asc_syncthreads();
        }
        if t == 0 {
            scores[block_idx().x] = table[32][32];
        }
    }

    let ((pairs, gap), mut random) = (runtime((128usize, 2i32)), Random(45));
    let [first, second] = [(); 2].map(|()| random.buffer(32 * pairs, |r| b"ACGT"[r.below(4)]));
    Case::new(
        zeros::<i32>(pairs),
        0.0,
        sides!(
            |scores| kernel(scores, &first, &second, gap).launch(pairs, 32),
            plain::alignment(scores, &first, &second, gap),
            ispc(scores, &first, &second, gap, pairs),
        ),
    )
}

/// The force on each atom from those of its 24 listed neighbours that are within a cut-off.
pub fn lennard_jones() -> Case {
    #[simt_vf]
    fn kernel(
        forces: &mut [[f32; 4]],
        atoms: &[[f32; 4]],
        lists: &[u32],
        cutoff: f32,
        count: u32,
        n: u32,
    ) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= n {
            return;
        }
        let (own, mut force) = (atoms[i], [0f32; 4]);
        for k in 0..count {
            let other = atoms[lists[k * n + i]];
            let (dx, dy, dz) = (own[0] - other[0], own[1] - other[1], own[2] - other[2]);
            let squared = dx * dx + dy * dy + dz * dz;
            if squared < cutoff {
                let r2 = 1.0 / squared;
                let r6 = r2 * r2 * r2;
                let strength = r2 * r6 * (1.5 * r6 - 2.0);
                force[0] += dx * strength;
                force[1] += dy * strength;
                force[2] += dz * strength;
            }
        }
        forces[i] = force;
    }

    let ((n, count, cutoff), mut random) = (runtime((4000usize, 24usize, 90.5f32)), Random(46));
    // On a lattice, so that no two are close and none is at the cut-off.
    let place = |atom: usize| [atom % 10, atom / 10 % 10, atom / 100, 0].map(|at| at as f32);
    let atoms = Buffer::from_iter((0..n).flat_map(place));
    let lists =
        Buffer::from_iter((0..count * n).map(|at| ((at + 1 + random.below(400)) % n) as u32));
    Case::new(
        zeros::<f32>(4 * n),
        1e-5,
        sides!(
            |forces| kernel(
                cast_slice_mut(forces),
                cast_slice(&atoms),
                &lists,
                cutoff,
                count as u32,
                n as u32
            )
            .launch(n.div_ceil(128), 128),
            plain::lennard_jones(cast_slice_mut(forces), cast_slice(&atoms), &lists, cutoff),
            ispc(forces, &atoms, &lists, cutoff, count, n),
        ),
    )
}

/// `C = A B` in `f64`. A block of 8 x 8 makes 32 x 32 outputs, and each thread a square of 4 x 4.
pub fn double_matrix_product() -> Case {
    #[simt_vf]
    fn kernel(c: &mut [f64], a: &[f64], b: &[f64], n: usize, k: usize) {
        let (a_tile, b_tile) = (shared::<[[f64; 8]; 32]>(), shared::<[[f64; 32]; 8]>());
        let (tx, ty) = (thread_idx().x as usize, thread_idx().y as usize);
        let (top, left) = (block_idx().y as usize * 32, block_idx().x as usize * 32);
        let mut sums = [[0f64; 4]; 4];
        for k0 in (0..k).step_by(8) {
            for i in 0..4 {
                a_tile[ty * 4 + i][tx] = a[(top + ty * 4 + i) * k + k0 + tx];
                b_tile[ty][tx * 4 + i] = b[(k0 + ty) * n + left + tx * 4 + i];
            }
            asc_syncthreads();
            for p in 0..8 {
                for i in 0..4 {
                    for j in 0..4 {
                        sums[i][j] =
                            a_tile[ty * 4 + i][p].mul_add(b_tile[p][tx * 4 + j], sums[i][j]);
                    }
                }
            }
            asc_syncthreads();
        }
        for i in 0..4 {
            for j in 0..4 {
                c[(top + ty * 4 + i) * n + left + tx * 4 + j] = sums[i][j];
            }
        }
    }

    let ((m, n, k), mut random) = (runtime((160usize, 160usize, 160usize)), Random(47));
    let (a, b) = (
        random.doubles(m * k, -1.0, 1.0),
        random.doubles(k * n, -1.0, 1.0),
    );
    Case::new(
        zeros::<f64>(m * n),
        1e-12,
        sides!(
            |c| kernel(c, &a, &b, n, k).launch((n / 32, m / 32), (8, 8)),
            plain::double_matrix_product(c, &a, &b, n, k),
            ispc(c, &a, &b, m, n, k),
        ),
    )
}
