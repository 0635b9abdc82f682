//! Kernels in which odd blocks keep changing an index that even blocks test and then use. Their results
//! are unspecified, but they stay inside their buffers.

use asc_vf::prelude::*;
use asc_vf::{Error, ErrorKind};

use crate::on_four_workers;

const TRIPS: u32 = 100_000;

/// Gives `launch` the first 100 words of an allocation, some times over, and checks the rest.
fn assert_stays_inside(mut launch: impl FnMut(&mut [u32; 100]) -> Result<(), Error> + Send) {
    let mut words = vec![0; 1000];
    let (inside, beyond) = words.split_first_chunk_mut().unwrap();
    // `ASC_CHECK=1` reports the race.
    if let Err(error) = on_four_workers(|| (0..8).try_for_each(|_| launch(inside))) {
        assert_eq!(error.kind(), ErrorKind::Race, "{error}");
    }
    assert_eq!(beyond.iter().position(|&word| word != 0), None);
}

#[test]
fn a_byte_that_is_also_a_pixel_is_read_once() {
    #[simt_vf]
    fn kernel(table: &mut [u32; 100], keys: &mut [u8], pixels: &mut [u8], trips: u32) {
        for trip in 0..trips {
            let at = (trip as usize & 3) * 32 + thread_idx().x as usize;
            if block_idx().x & 1 == 1 {
                keys[at] = if trip & 4 == 0 { 0 } else { 200 };
            } else {
                let key = keys[at];
                let wide = key as u32;
                pixels[block_idx().x as usize * 128 + at] =
                    (((wide * 3 + 7) * (wide + 1)) ^ (wide * 5)) as u8;
                if key < 100 {
                    table[key as usize] = 1;
                }
            }
        }
    }
    let (mut keys, mut pixels) = ([0; 128], [0; 8 * 128]);
    assert_stays_inside(|table| kernel(table, &mut keys, &mut pixels, TRIPS).launch(8, 32));
}

#[test]
fn an_index_that_a_tile_shares_may_differ_between_its_lanes() {
    #[simt_vf]
    fn kernel(out: &mut [u32], rows: &mut [[u32; 8]], marks: &[u32], trips: u32) {
        let t = thread_idx().x;
        for trip in 0..trips {
            let row = ((trip & 3) * 4 + t / 8) as usize;
            if block_idx().x & 1 == 1 {
                rows[row][5] = if trip & 4 == 0 { 0 } else { 500 };
            } else {
                let (mark, at) = (rows[row][0], rows[row][5] + t % 8);
                if marks[t] != mark && (at as usize) < out.len() {
                    out[at] = 1;
                }
            }
        }
    }
    let (mut rows, marks) = (
        [[0; 8]; 16],
        Vec::from_iter((0..32).map(|t| u32::from(t % 8 >= 4))),
    );
    assert_stays_inside(|out| kernel(out, &mut rows, &marks, TRIPS).launch(8, 32));
}
