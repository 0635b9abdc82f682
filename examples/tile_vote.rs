//! Tiles of eight threads vote on whether they hold a negative number, and sum the rest.

use asc_vf::prelude::*;

#[simt_vf]
fn sum_if_clean(sums: &mut [i32], x: &[i32]) {
    if global_id() >= x.len() {
        return;
    }
    let tile = tiled_partition::<8>(this_thread_block());
    let value = x[global_id()];
    let sum = if tile.any(value < 0) {
        -1
    } else {
        tile.reduce_add(value)
    };
    if tile.thread_rank() == 0 {
        sums[global_id() / 8] = sum;
    }
}

fn main() -> Result<(), asc_vf::Error> {
    // The last tile is partial.
    let x: Vec<i32> = (0..100)
        .map(|i| if i % 29 == 11 { -i } else { i })
        .collect();
    let mut sums = vec![0; x.len().div_ceil(8)];
    sum_if_clean(&mut sums, &x).launch(2, 64)?;

    let expected = x.chunks(8).map(|tile| {
        if tile.iter().any(|&x| x < 0) {
            -1
        } else {
            tile.iter().sum()
        }
    });
    assert_eq!(sums, expected.collect::<Vec<i32>>());
    println!("{sums:?}");
    Ok(())
}
