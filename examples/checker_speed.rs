//! Times the checker on a million threads of `map`, `reduce` or `histogram`.

use std::time::Instant;

use asc_vf::prelude::*;

const THREADS: usize = 1 << 20;
const BLOCK: usize = 256;

#[simt_vf]
fn map(out: &mut [u32], x: &[u32]) {
    let id = global_id();
    out[id] = 3 * x[id] + 1;
}

#[simt_vf]
fn reduce(sums: &mut [u32], x: &[u32]) {
    let (t, stage) = (thread_idx().x, shared::<[u32; BLOCK]>());
    stage[t] = x[global_id()];
    let mut distance = block_dim().x / 2;
    while distance > 0 {
        asc_syncthreads();
        if t < distance {
            stage[t] += stage[t + distance];
        }
        distance /= 2;
    }
    if t == 0 {
        sums[block_idx().x] = stage[0];
    }
}

#[simt_vf]
fn histogram(bins: &mut [u32], x: &[u32]) {
    asc_atomic_add(&mut bins[x[global_id()]], 1);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::args().nth(1).unwrap_or_else(|| "map".into());
    let x: Vec<u32> = (0..THREADS as u32).map(|i| i * 37 % 256).collect();
    let (mut out, grid) = (vec![0; THREADS], THREADS / BLOCK);
    let (sum, start) = (x.iter().sum::<u32>(), Instant::now());
    let (outcome, expected) = match name.as_str() {
        "map" => (
            map(&mut out, &x).checked().launch(grid, BLOCK),
            3 * sum + THREADS as u32,
        ),
        "reduce" => (reduce(&mut out, &x).checked().launch(grid, BLOCK), sum),
        "histogram" => (
            histogram(&mut out, &x).checked().launch(grid, BLOCK),
            THREADS as u32,
        ),
        _ => return Err(format!("`{name}` is not map, reduce or histogram").into()),
    };
    outcome?;
    println!("{name}: {THREADS} threads in {:.2?}", start.elapsed());
    assert_eq!(out.iter().sum::<u32>(), expected);
    Ok(())
}
