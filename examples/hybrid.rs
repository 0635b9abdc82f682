//! An outer kernel stages a row in shared memory, and calls a SIMT and then a SIMD function on it.

use asc_vf::prelude::*;

const ROW: usize = 256;

/// Irregular accesses suit threads.
#[simt_vf]
fn look_up(row: &mut [f32], keys: &[u32], table: &[f32]) {
    row[thread_idx().x] = table[keys[thread_idx().x]];
}

/// Regular arithmetic suits registers.
#[simd_vf]
fn square(row: &mut [f32]) {
    let mut v = Vector::<f32>::zero();
    for _ in 0..row.len() as u32 / Vector::<f32>::LANES {
        let at = asc_create_addr_reg_b32(Vector::<f32>::LANES);
        asc_loadalign(&mut v, &row[at..]);
        asc_storealign(&mut row[at..], v * v, Mask::ALL);
    }
}

#[global_vector]
fn squares_of_entries(y: &mut [f32], keys: &[u32], table: &[f32]) {
    let row = shared::<[f32; ROW]>();
    let start = block_idx().x as usize * ROW;
    asc_vf_call!(look_up, dim3(ROW), row, &keys[start..], table);
    asc_vf_call!(square, row);
    y[start..start + ROW].copy_from_slice(row);
}

fn main() -> Result<(), asc_vf::Error> {
    let table: Vec<f32> = (0..97).map(|i| i as f32 / 4.0).collect();
    let keys: Vec<u32> = (0..40 * ROW as u32).map(|i| i * 31 % 97).collect();
    let mut y = vec![0.0; keys.len()];
    squares_of_entries(&mut y, &keys, &table).launch(keys.len() / ROW)?;

    let expected: Vec<f32> = keys
        .iter()
        .map(|&key| table[key as usize].powi(2))
        .collect();
    assert_eq!(y, expected);
    println!("{:?} ..", &y[..4]);
    Ok(())
}
