//! A matrix product through 16 x 16 tiles of shared memory.

use asc_vf::prelude::*;

const TILE: usize = 16;

/// `c = a * b`, where all three are `n` by `n`.
#[simt_vf]
#[launch_bounds(256)]
fn matmul(c: &mut [f32], a: &[f32], b: &[f32], n: u32) {
    let tile_a = shared::<[[f32; TILE]; TILE]>();
    let tile_b = shared::<[[f32; TILE]; TILE]>();
    let (x, y) = (thread_idx().x, thread_idx().y);
    let column = block_idx().x * block_dim().x + x;
    let row = block_idx().y * block_dim().y + y;
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        tile_a[y][x] = if row < n && start + x < n {
            a[row * n + start + x]
        } else {
            0.0
        };
        tile_b[y][x] = if column < n && start + y < n {
            b[(start + y) * n + column]
        } else {
            0.0
        };
        asc_syncthreads();
        for k in 0..TILE {
            sum = tile_a[y][k].mul_add(tile_b[k][x], sum);
        }
        asc_syncthreads();
    }
    if row < n && column < n {
        c[row * n + column] = sum;
    }
}

fn main() -> Result<(), asc_vf::Error> {
    let n = 100;
    // Small whole numbers, so that every sum is exact.
    let a: Vec<f32> = (0..n * n).map(|i| (i % 7) as f32 - 3.0).collect();
    let b: Vec<f32> = (0..n * n).map(|i| (i % 11) as f32 - 5.0).collect();
    let mut c = vec![0.0; n * n];
    let tiles = n.div_ceil(TILE);
    matmul(&mut c, &a, &b, n as u32).launch((tiles, tiles), (TILE, TILE))?;

    for (i, &found) in c.iter().enumerate() {
        let expected: f32 = (0..n).map(|k| a[i / n * n + k] * b[k * n + i % n]).sum();
        assert_eq!(found, expected);
    }
    println!("all {} elements are right", c.len());
    Ok(())
}
