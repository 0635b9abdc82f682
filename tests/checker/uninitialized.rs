//! Shared memory that is read before it is written.

use asc_vf::ErrorKind::Uninitialized;
use asc_vf::prelude::*;

use crate::{assert_report, at};

#[simt_vf]
fn write_bytes(out: &mut [u32], bytes: u32, writing_blocks: u32) {
    let word = shared::<[u32; 2]>(); // word
    if block_idx().x < writing_blocks && thread_idx().x < bytes {
        reinterpret_mut::<u8>(word)[4 + thread_idx().x] = 1;
    }
    asc_syncthreads();
    out[global_id()] = word[1]; // read
}

#[test]
fn every_byte_must_be_written_in_every_block() {
    let run = |bytes, blocks| {
        write_bytes(&mut [0; 8], bytes, blocks)
            .checked()
            .launch(2, 4)
    };
    run(4, 2).unwrap();
    let byte = format!(
        "read of byte 7 of the shared memory declared at {}",
        at!("word")
    );
    assert_report(run(3, 2), Uninitialized, &[&byte, &at!("read")]);
    assert_report(run(4, 1), Uninitialized, &["byte 4", "block (1, 0, 0)"]);
}

#[simt_vf]
fn first_atomic(out: &mut [u32], which: u32) {
    let cell = &mut dynamic_shared::<u32>()[2];
    match which {
        0 => asc_atomic_store(cell, 3),
        1 => _ = asc_atomic_add(cell, 3),
        2 => out[0] = asc_atomic_exch(cell, 3),
        3 => out[0] = asc_atomic_cas(cell, 0, 3),
        _ => out[0] = asc_atomic_load(cell),
    }
    out[0] = *cell;
}

#[test]
fn of_the_atomics_only_a_store_may_come_first() {
    let run = |which| {
        let mut out = [0];
        let kernel = first_atomic(&mut out, which).shared_bytes(12);
        kernel.checked().launch(1, 1)
    };
    run(0).unwrap();
    for which in 1..5 {
        let parts = ["this atomic", "byte 8 of the dynamic shared memory"];
        assert_report(run(which), Uninitialized, &parts);
    }
}
