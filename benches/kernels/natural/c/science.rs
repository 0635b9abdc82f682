//! Kernels from simulation, search and signal processing.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::c as plain;

/// The cheapest way down each board of 256 columns, stepping at most one column a row.
pub fn pathfinder() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [i32], costs: &[i32], rows: i32) {
        let best = shared::<[i32; 256]>();
        let t = thread_idx().x as i32;
        let board = block_idx().x as i32 * rows * 256;
        best[t] = costs[board + t];
        for row in 1..rows {
            asc_syncthreads();
            let above = best[(t - 1).max(0)]
                .min(best[t])
                .min(best[(t + 1).min(255)]);
            asc_syncthreads();
            best[t] = above + costs[board + row * 256 + t];
        }
        out[global_id()] = best[t];
    }

    let (boards, rows) = runtime((10usize, 40usize));
    let costs = Random(34).buffer(boards * rows * 256, |r| r.below(10) as i32);
    Case::new(
        zeros::<i32>(boards * 256),
        0.0,
        sides!(
            |out| kernel(out, &costs, rows as i32).launch(boards, 256),
            plain::pathfinder(out, &costs, rows),
            ispc(out, &costs, boards, rows),
        ),
    )
}

/// A lattice Boltzmann step for diffusion on a torus: pull five populations from the neighbours, and relax them.
pub fn lattice_stream() -> Case {
    #[simt_vf]
    fn kernel(next: &mut [f32], f: &[f32], omega: f32, w: usize, h: usize) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as usize;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as usize;
        if x >= w || y >= h {
            return;
        }
        let (west, east) = ((x + w - 1) % w, (x + 1) % w);
        let (north, south) = ((y + h - 1) % h, (y + 1) % h);
        let from = [
            y * w + x,
            y * w + west,
            y * w + east,
            north * w + x,
            south * w + x,
        ];
        let (mut pulled, mut density) = ([0f32; 5], 0.0);
        for q in 0..5 {
            pulled[q] = f[q * w * h + from[q]];
            density += pulled[q];
        }
        for q in 0..5 {
            next[q * w * h + y * w + x] = pulled[q] + omega * (0.2 * density - pulled[q]);
        }
    }

    let (w, h, omega) = runtime((250usize, 120usize, 1.2f32));
    let f = Random(35).floats(5 * w * h, 0.1, 0.3);
    Case::new(
        zeros::<f32>(f.len()),
        1e-6,
        sides!(
            |next| kernel(next, &f, omega, w, h).launch((w.div_ceil(64), h.div_ceil(2)), (64, 2)),
            plain::lattice_stream(next, &f, omega, w, h),
            ispc(next, &f, omega, w, h),
        ),
    )
}

/// The Walsh-Hadamard transform of each run of 1,024 values, in shared memory.
pub fn walsh_transform() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32]) {
        let s = shared::<[f32; 1024]>();
        let (t, base) = (thread_idx().x, block_idx().x * 1024);
        s[t] = x[base + t];
        s[t + 512] = x[base + t + 512];
        let mut stride = 512;
        while stride > 0 {
            asc_syncthreads();
            let low = t & (stride - 1);
            let i = ((t - low) << 1) + low;
            let (a, b) = (s[i], s[i + stride]);
            s[i] = a + b;
            s[i + stride] = a - b;
            stride >>= 1;
        }
        asc_syncthreads();
        out[base + t] = s[t];
        out[base + t + 512] = s[t + 512];
    }

    let runs = runtime(48usize);
    let x = Random(36).floats(runs * 1024, -1.0, 1.0);
    Case::new(
        zeros::<f32>(x.len()),
        1e-5,
        sides!(
            |out| kernel(out, &x).launch(runs, 512),
            plain::walsh_transform(out, &x),
            ispc(out, &x, runs),
        ),
    )
}

/// A sparse matrix of `f64` in the ELLPACK-R format, whose rows have 6 to 12 entries, times a vector.
pub fn ell_product() -> Case {
    #[simt_vf]
    fn kernel(
        y: &mut [f64],
        lengths: &[i32],
        columns: &[i32],
        values: &[f64],
        x: &[f64],
        rows: i32,
    ) {
        let row = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if row < rows {
            let mut sum = 0.0;
            for k in 0..lengths[row] {
                sum += values[k * rows + row] * x[columns[k * rows + row]];
            }
            y[row] = sum;
        }
    }

    let (rows, mut random) = (runtime(10_000usize), Random(37));
    let lengths = random.buffer(rows, |r| 6 + r.below(7) as i32);
    let columns =
        Buffer::from_iter((0..12 * rows).map(|at| ((at + random.below(500)) % rows) as i32));
    let (values, x) = (
        random.doubles(12 * rows, -1.0, 1.0),
        random.doubles(rows, -1.0, 1.0),
    );
    Case::new(
        zeros::<f64>(rows),
        1e-12,
        sides!(
            |y| kernel(y, &lengths, &columns, &values, &x, rows as i32)
                .launch(rows.div_ceil(128), 128),
            plain::ell_product(y, &lengths, &columns, &values, &x),
            ispc(y, &lengths, &columns, &values, &x, rows),
        ),
    )
}
