//! What a program can do with a bound kernel, a shape and an error.

use asc_vf::prelude::*;
use asc_vf::{Bound, Error, ErrorKind, kind};

#[simt_vf]
fn add(x: &mut [u32], amount: u32) {
    if global_id() < x.len() {
        x[global_id()] += amount;
    }
}

#[simd_vf]
fn negate(x: &mut [i32]) {
    let mut count = x.len() as u32;
    let v = asc_load(x);
    asc_store(x, -v, asc_update_mask_b32(&mut count));
}

#[global_vector]
fn negate_rows(x: &mut [i32], width: usize) {
    let row = &mut x[block_idx().x as usize * width..][..width];
    asc_vf_call!(negate, row);
}

#[test]
fn a_bound_kernel_waits_until_it_is_launched() -> Result<(), Error> {
    let mut rows = [[0; 2]; 3];
    let mut pending = Vec::from_iter(rows.iter_mut().zip(1..).map(|(row, n)| add(row, n)));
    pending.swap_remove(1).launch(1, 2)?;
    pending.swap_remove(1).launch(1, 2)?;
    drop(pending);
    assert_eq!(rows, [[0, 0], [2, 2], [3, 3]]);
    Ok(())
}

#[test]
fn a_bound_kernel_goes_to_another_thread() -> Result<(), Error> {
    let (mut x, mut y) = ([1; 4], [1, -2]);
    let (simt, simd) = (add(&mut x, 2).checked(), negate(&mut y));
    std::thread::scope(|scope| {
        let first = scope.spawn(|| simt.launch(2, 2));
        let second = scope.spawn(|| simd.launch());
        first.join().unwrap().and(second.join().unwrap())
    })?;
    assert_eq!((x, y), ([3; 4], [-1, 2]));
    Ok(())
}

#[test]
fn a_bound_kernel_is_returned_and_passed() -> Result<(), Error> {
    fn add_one<'a>(x: &'a mut [u32]) -> Bound<kind::Simt, impl Sized, impl Send + 'a> {
        add(x, 1)
    }
    fn twice<B, A>(kernel: Bound<kind::GlobalVector, B, A>) -> Result<(), Error> {
        kernel.shared_bytes(0).launch(2)
    }
    fn once(kernel: Bound<kind::Simd, impl Sized, impl Sized>) -> Result<(), Error> {
        kernel.launch()
    }
    let (mut x, mut y) = ([1, 2], [1, 2, 3, 4, 5]);
    add_one(&mut x).launch(1, 2)?;
    twice(negate_rows(&mut y, 2))?;
    once(negate(&mut y[3..]))?;
    assert_eq!((x, y), ([2, 3], [-1, -2, -3, 4, -5]));
    Ok(())
}

#[test]
fn a_shape_is_passed_on_by_its_bound() {
    fn reached(grid: impl IntoDim3, block: impl IntoDim3) -> u32 {
        let mut x = [0; 16];
        add(&mut x, 1).launch(grid, block).unwrap();
        x.iter().sum()
    }
    let Dim3 { x, y, z } = dim3((3usize, 1u8));
    assert_eq!(reached(Dim3 { x, y, z }, (2i64, 1, 1)), 6);
    assert_eq!(reached(0u64, dim3(4)), 0);
}

#[test]
fn a_block_has_1024_threads_unless_its_bound_says_otherwise() {
    const WARPS: usize = 64;
    #[launch_bounds(WARPS * WARP_SIZE as usize)]
    #[simt_vf]
    fn count(total: &mut [u32]) {
        asc_atomic_add(&mut total[0], 1);
    }
    let mut x = [0; 1025];
    let refused = add(&mut x, 1).launch(1, 1025).unwrap_err();
    assert_eq!((refused.kind(), x[0]), (ErrorKind::InvalidLaunch, 0));
    add(&mut x, 1).launch(1, 1024).unwrap();
    asc_vf_call!(count, dim3(32, 8, 8), &mut x).unwrap();
    assert_eq!((x[0], x[1023], x[1024]), (2049, 1, 0));
}

#[test]
fn an_error_is_boxed_sent_and_recovered() {
    type Boxed = Box<dyn std::error::Error + Send + Sync>;
    let launch = || -> Result<(), Boxed> { Ok(negate_rows(&mut [0], 2).launch(1)?) };
    let boxed = std::thread::spawn(launch).join().unwrap().unwrap_err();
    let error = boxed.downcast_ref::<Error>().unwrap();
    assert_eq!(error.kind(), ErrorKind::OutOfBounds);
    assert_eq!(format!("{error:?}"), error.to_string());
    assert!(error.to_string().contains("negate_rows"), "{error}");
}

#[test]
fn a_faulting_thread_stores_nothing_more_and_nothing_outside() {
    #[simt_vf]
    fn kernel(x: &mut [u32], at: usize) {
        x[0] += 1;
        x[at] += 1;
        x[1] += 1;
    }
    let mut x = [0; 4];
    let compiled = kernel(&mut x[..3], 3).launch(1, 1);
    let checked = kernel(&mut x[..3], 3).checked().launch(1, 1);
    assert_eq!(compiled.clone().unwrap_err().kind(), ErrorKind::OutOfBounds);
    assert_eq!((compiled, &x[1..]), (checked, &[0; 3][..]));
    kernel(&mut x[..3], 2).launch(1, 1).unwrap();
    assert_eq!(x[1..], [1, 1, 0]);
}

#[test]
fn every_kind_of_code_knows_its_block() -> Result<(), Error> {
    #[callee]
    fn place() -> u32 {
        10 * grid_dim().y + block_idx().y
    }
    #[simd_vf]
    fn mark(x: &mut [u32]) {
        x[block_idx().y] += 100 * place() + grid_dim().y;
    }
    #[global_vector]
    fn outer(x: &mut [u32]) {
        asc_vf_call!(mark, x);
        x[block_idx().y] += 10_000 * place();
    }
    let (mut alone, mut within) = ([0], [0; 2]);
    mark(&mut alone).launch()?;
    outer(&mut within).launch((1, 2))?;
    assert_eq!((alone, within), ([1001], [202_002, 212_102]));
    Ok(())
}
