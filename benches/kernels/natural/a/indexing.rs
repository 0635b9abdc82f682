//! Indices that are tested, clamped, divided or loaded.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::a as plain;

/// A 7-point stencil on the interior of a 3D grid.
pub fn stencil7() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], u: &[f32], c0: f32, c1: f32, nx: u32, ny: u32, nz: u32) {
        let x = block_idx().x * block_dim().x + thread_idx().x;
        let y = block_idx().y * block_dim().y + thread_idx().y;
        let z = block_idx().z * block_dim().z + thread_idx().z;
        if x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1 {
            let i = (z * ny + y) * nx + x;
            out[i] = c0 * u[i]
                + c1 * (u[i - 1]
                    + u[i + 1]
                    + u[i - nx]
                    + u[i + nx]
                    + u[i - nx * ny]
                    + u[i + nx * ny]);
        }
    }

    let (nx, ny, nz, c0, c1) = runtime((160usize, 60usize, 30usize, 0.4f32, 0.1f32));
    let u = Random(5).floats(nx * ny * nz, 0.0, 1.0);
    let grid = (nx.div_ceil(32), ny.div_ceil(4), nz.div_ceil(2));
    Case::new(
        zeros::<f32>(u.len()),
        1e-6,
        sides!(
            |out| kernel(out, &u, c0, c1, nx as u32, ny as u32, nz as u32).launch(grid, (32, 4, 2)),
            plain::stencil7(out, &u, c0, c1, nx, ny, nz),
            ispc(out, &u, c0, c1, nx, ny, nz),
        ),
    )
}

/// A 5 x 5 convolution that clamps its coordinates to the image.
pub fn conv5x5() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], image: &[f32], filter: &[f32], w: i32, h: i32) {
        let x = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let y = (block_idx().y * block_dim().y + thread_idx().y) as i32;
        if x >= w || y >= h {
            return;
        }
        let mut sum = 0.0;
        for dy in -2..=2 {
            for dx in -2..=2 {
                let (sx, sy) = ((x + dx).clamp(0, w - 1), (y + dy).clamp(0, h - 1));
                sum += image[sy * w + sx] * filter[(dy + 2) * 5 + dx + 2];
            }
        }
        out[y * w + x] = sum;
    }

    let ((w, h), mut random) = (runtime((360usize, 240usize)), Random(6));
    let (image, filter) = (random.floats(w * h, 0.0, 1.0), random.floats(25, 0.0, 0.08));
    Case::new(
        zeros::<f32>(w * h),
        1e-5,
        sides!(
            |out| kernel(out, &image, &filter, w as i32, h as i32)
                .launch((w.div_ceil(16), h.div_ceil(16)), (16, 16)),
            plain::conv5x5(out, &image, &filter, w, h),
            ispc(out, &image, &filter, w, h),
        ),
    )
}

/// A scale for each row and a bias for each column, from a flat index.
pub fn div_mod() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], scale: &[f32], bias: &[f32], w: u32, n: u32) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i < n {
            out[i] = x[i] * scale[i / w] + bias[i % w];
        }
    }

    let ((w, h), mut random) = (runtime((1000usize, 80usize)), Random(7));
    let (x, scale, bias) = (
        random.floats(w * h, -1.0, 1.0),
        random.floats(h, 0.5, 2.0),
        random.floats(w, -1.0, 1.0),
    );
    Case::new(
        zeros::<f32>(w * h),
        1e-6,
        sides!(
            |out| kernel(out, &x, &scale, &bias, w as u32, (w * h) as u32)
                .launch((w * h).div_ceil(256), 256),
            plain::div_mod(out, &x, &scale, &bias, w),
            ispc(out, &x, &scale, &bias, w, h),
        ),
    )
}

/// The lower bound of each key in a sorted table.
pub fn binary_search() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [u32], table: &[u32], keys: &[u32], size: u32, n: usize) {
        let i = global_id();
        if i < n {
            let key = keys[i];
            let (mut low, mut high) = (0, size);
            while low < high {
                let middle = (low + high) / 2;
                if table[middle] < key {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            out[i] = low;
        }
    }

    let ((size, n), mut random) = (runtime((10_000usize, 30_000usize)), Random(8));
    let (mut table, keys) = (
        random.buffer(size, Random::bits),
        random.buffer(n, Random::bits),
    );
    table.sort();
    Case::new(
        zeros::<u32>(n),
        0.0,
        sides!(
            |out| kernel(out, &table, &keys, size as u32, n).launch(n.div_ceil(256), 256),
            plain::binary_search(out, &table, &keys),
            ispc(out, &table, &keys, size, n),
        ),
    )
}

/// A sparse matrix of 4 to 28 entries a row times a vector, with a thread for each row.
pub fn csr_spmv() -> Case {
    #[simt_vf]
    fn kernel(
        y: &mut [f32],
        starts: &[u32],
        columns: &[u32],
        values: &[f32],
        x: &[f32],
        rows: usize,
    ) {
        let row = global_id();
        if row < rows {
            let mut sum = 0.0;
            for j in starts[row]..starts[row + 1] {
                sum += values[j] * x[columns[j]];
            }
            y[row] = sum;
        }
    }

    let (rows, mut random) = (runtime(20_000usize), Random(9));
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        let count = 4 + random.below(25);
        let mut near = random.buffer(count, |r| ((row + r.below(2000)) % rows) as u32);
        near.sort();
        columns.extend_from_slice(&near);
        starts.push(columns.len() as u32);
    }
    let [starts, columns] = [starts, columns].map(Buffer::from_iter);
    let (values, x) = (
        random.floats(columns.len(), -1.0, 1.0),
        random.floats(rows, -1.0, 1.0),
    );
    Case::new(
        zeros::<f32>(rows),
        1e-5,
        sides!(
            |y| kernel(y, &starts, &columns, &values, &x, rows).launch(rows.div_ceil(256), 256),
            plain::csr_spmv(y, &starts, &columns, &values, &x),
            ispc(y, &starts, &columns, &values, &x, rows),
        ),
    )
}
