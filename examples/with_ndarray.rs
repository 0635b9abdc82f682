//! `ndarray` arrays go into a kernel as slices, with no copy.

use std::error::Error;

use asc_vf::prelude::*;
use ndarray::{Array1, Array2};

#[simt_vf]
fn add_to_rows(matrix: &mut [f32], bias: &[f32]) {
    let start = block_idx().x as usize * bias.len();
    for column in (thread_idx().x as usize..bias.len()).step_by(block_dim().x as usize) {
        matrix[start + column] += bias[column];
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut matrix = Array2::from_shape_fn((300, 500), |(row, column)| (row * column) as f32);
    let bias = Array1::from_shape_fn(500, |column| column as f32 / 2.0);
    let expected = &matrix + &bias;

    let rows = matrix.nrows();
    let elements = matrix
        .as_slice_mut()
        .ok_or("the matrix is not in row-major order")?;
    add_to_rows(elements, bias.as_slice().ok_or("the bias is strided")?).launch(rows, 128)?;

    assert_eq!(matrix, expected);
    println!("added a bias to {rows} rows in place");
    Ok(())
}
