//! The checker finds a missing barrier, and names both lines.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

#[simt_vf]
fn reverse(data: &mut [u32], with_barrier: bool) {
    let staged = shared::<[u32; 64]>();
    let t = thread_idx().x;
    staged[t] = data[t];
    if with_barrier {
        asc_syncthreads();
    }
    data[t] = staged[63 - t];
}

fn main() -> Result<(), asc_vf::Error> {
    let mut data: Vec<u32> = (0..64).collect();
    reverse(&mut data, true).checked().launch(1, 64)?;
    assert!(data.iter().copied().eq((0..64).rev()));

    let error = reverse(&mut data, false)
        .checked()
        .launch(1, 64)
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Race);
    println!("without the barrier:\n{error}");
    Ok(())
}
