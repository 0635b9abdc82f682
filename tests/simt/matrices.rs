//! Real kernels over matrices, each against a plain loop. Their edges cut through tiles.

use asc_vf::prelude::*;

use crate::common::{ENGINES, On, assert_output};
use crate::random;

fn matrix(rows: usize, columns: usize) -> Vec<f32> {
    random(rows * columns, |rng| rng.f32() * 8.0 - 4.0)
}

#[test]
fn tiled_transpose() {
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], rows: u32, columns: u32) {
        let (tile, t) = (shared::<[[f32; 33]; 32]>(), thread_idx());
        let (left, top) = (block_idx().x * 32, block_idx().y * 32);
        for y in (t.y..32).step_by(8) {
            if top + y < rows && left + t.x < columns {
                tile[y][t.x] = x[(top + y) * columns + left + t.x];
            }
        }
        asc_syncthreads();
        for y in (t.y..32).step_by(8) {
            if left + y < columns && top + t.x < rows {
                out[(left + y) * rows + top + t.x] = tile[t.x][y];
            }
        }
    }
    let x = matrix(70, 101);
    let expected = Vec::from_iter((0..x.len()).map(|at| x[at % 70 * 101 + at / 70]));
    assert_output(&expected, |out, engine| {
        kernel(out, &x, 70, 101).on(engine).launch((4, 3), (32, 8))
    });
}

#[test]
fn tiled_matmul() {
    #[simt_callee]
    fn entry(x: &[f32], (row, rows): (u32, u32), (column, columns): (u32, u32)) -> f32 {
        if row < rows && column < columns {
            x[row * columns + column]
        } else {
            0.0
        }
    }
    #[simt_vf]
    fn kernel(c: &mut [f32], a: &[f32], b: &[f32], m: u32, k: u32, n: u32) {
        let [left, right] = shared::<[[[f32; 16]; 16]; 2]>();
        let (t, mut sum) = (thread_idx(), 0.0);
        let (row, column) = (block_idx().y * 16 + t.y, block_idx().x * 16 + t.x);
        for start in (0..k).step_by(16) {
            left[t.y][t.x] = entry(a, (row, m), (start + t.x, k));
            right[t.y][t.x] = entry(b, (start + t.y, k), (column, n));
            asc_syncthreads();
            for i in 0..16 {
                sum += left[t.y][i] * right[i][t.x];
            }
            asc_syncthreads();
        }
        if row < m && column < n {
            c[row * n + column] = sum;
        }
    }
    let (a, b) = (matrix(21, 40), matrix(40, 35));
    let dot = |at: usize| {
        (0..40)
            .map(|i| a[at / 35 * 40 + i] * b[i * 35 + at % 35])
            .sum()
    };
    assert_output(&Vec::from_iter((0..21 * 35).map(dot)), |out, engine| {
        kernel(out, &a, &b, 21, 40, 35)
            .on(engine)
            .launch((3, 2), (16, 16))
    });
}

#[test]
fn row_softmax() {
    /// A warp for each row.
    #[simt_vf]
    fn kernel(out: &mut [f32], x: &[f32], columns: usize) {
        let start = global_id() / 32 * columns;
        if start >= x.len() {
            return;
        }
        let (out, x) = (&mut out[start..][..columns], &x[start..][..columns]);
        let (warp, lane) = (this_warp(), lane_id() as usize);
        let (mut greatest, mut sum) = (f32::NEG_INFINITY, 0.0);
        for at in (lane..columns).step_by(32) {
            greatest = greatest.max(x[at]);
        }
        greatest = warp.reduce_max(greatest);
        for at in (lane..columns).step_by(32) {
            out[at] = (x[at] - greatest).exp();
            sum += out[at];
        }
        sum = warp.reduce_add(sum);
        for at in (lane..columns).step_by(32) {
            out[at] /= sum;
        }
    }
    let x = matrix(41, 75);
    let [out, checked] = ENGINES.map(|engine| {
        let mut out = vec![0.0; x.len()];
        kernel(&mut out, &x, 75).on(engine).launch(11, 128).unwrap();
        out
    });
    assert_eq!(out, checked);
    for (out, x) in out.chunks(75).zip(x.chunks(75)) {
        let powers = x.iter().map(|&x| f64::from(x).exp());
        let sum: f64 = powers.clone().sum();
        for (&found, power) in out.iter().zip(powers) {
            assert!((f64::from(found) * sum / power - 1.0).abs() < 2e-6);
        }
    }
}

#[test]
fn rows_that_load_the_same_vectors_keep_their_own_arrays() {
    #[simt_vf]
    fn kernel(out: &mut [u32], x: &[u32], at: u32, n: u32) {
        let (col, row) = (thread_idx().x, thread_idx().y);
        let own = [row; 300];
        let mut sum = 0;
        for k in 0..n {
            sum += x[k * 32 + col];
        }
        out[row * 32 + col] = sum * own[at];
    }
    let x = Vec::from_iter(0..3 * 32);
    let scaled = |i: u32| (3 * (i % 32) + 96) * (i / 32);
    assert_output(&Vec::from_iter((0..128).map(scaled)), |out, engine| {
        kernel(out, &x, 0, 3).on(engine).launch(1, (32, 4))
    });
}
