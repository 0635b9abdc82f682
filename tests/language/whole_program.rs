//! One kernel of each kind, called in each way.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

use crate::common::{ENGINES, On, assert_fault, assert_output};

#[simt_vf]
#[launch_bounds(256)]
fn compute_expm1f(result: &mut [f32], x: &[f32], count: u32) {
    let idx = block_idx().x * block_dim().x + thread_idx().x;
    if idx >= count {
        return;
    }
    result[idx] = expm1f(x[idx]);
}

#[global_vector]
fn run_expm1f(result: &mut [f32], x: &[f32], count: u32) {
    asc_vf_call!(compute_expm1f, dim3(256), result, x, count);
}

#[simd_vf]
fn fill_ones(buf: &mut [f16], mut count: u32, one_repeat: u32, repeats: u32) {
    let mut dst = Vector::<f16>::zero();
    for i in 0..repeats {
        let mask = asc_update_mask_b16(&mut count);
        asc_loadalign(&mut dst, &buf[i * one_repeat..]);
        asc_duplicate_scalar_merge(&mut dst, f16::ONE, mask);
        asc_storealign(&mut buf[i * one_repeat..], dst, mask);
    }
}

fn assert_is_expm1(result: &[f32], x: &[f32]) {
    for (&found, &x) in result.iter().zip(x) {
        let (exact, ulp) = (f64::from(x).exp_m1(), found.next_up() - found);
        assert!(
            (f64::from(found) - exact).abs() <= ulp.into(),
            "{x}: {found}"
        );
    }
}

#[test]
fn expm1f_by_each_route() -> Result<(), asc_vf::Error> {
    let x = vec![0.25, 0.75, 1.25, 1.75];
    let mut result = vec![0.0; 4];
    asc_vf_call!(compute_expm1f, dim3(256), &mut result, &x, 4)?;
    assert_is_expm1(&result, &x);

    let x: Vec<f32> = (0..1000).map(|i| i as f32 / 64.0 - 8.0).collect();
    for engine in ENGINES {
        let (mut direct, mut outer) = (vec![9.0; 1000], vec![9.0; 1000]);
        compute_expm1f(&mut direct, &x, 1000)
            .on(engine)
            .launch(4, 256)?;
        run_expm1f(&mut outer, &x, 1000).on(engine).launch(4)?;
        assert_is_expm1(&direct, &x);
        assert_eq!(direct, outer);
    }
    Ok(())
}

#[test]
fn fill_ones_stops_at_the_count() -> Result<(), asc_vf::Error> {
    let ones = |count, len| Vec::from_iter((0..len).map(|i| f16::from(u8::from(i < count))));
    let mut buf = vec![f16::ZERO; 300];
    asc_vf_call!(fill_ones, &mut buf, 200, 128, 2)?;
    assert_eq!(buf, ones(200, 300));

    for (count, len) in [(200, 300), (201, 201), (129, 130), (0, 128), (256, 256)] {
        assert_output(&ones(count, len), |buf, engine| {
            fill_ones(buf, count, 128, 2).on(engine).launch()
        });
    }
    Ok(())
}

#[test]
fn simd_faults_name_the_lane() {
    assert_fault(
        ErrorKind::OutOfBounds,
        &["lane 71", "length 71"],
        |engine| {
            fill_ones(&mut [f16::ZERO; 199], 200, 128, 2)
                .on(engine)
                .launch()
        },
    );
    assert_fault(
        ErrorKind::Misaligned,
        &["8 bytes", "whole_program.rs:28"],
        |engine| {
            fill_ones(&mut [f16::ZERO; 300], 200, 4, 2)
                .on(engine)
                .launch()
        },
    );
}

#[test]
fn a_fault_names_the_kernel_line_and_values() {
    let parts = [
        "compute_expm1f",
        "whole_program.rs:15",
        "len is 4 but the index is 4",
    ];
    assert_fault(ErrorKind::OutOfBounds, &parts, |engine| {
        compute_expm1f(&mut [0.0; 4], &[0.0; 5], 5)
            .on(engine)
            .launch(1, 256)
    });
    let parts = ["compute_expm1f", "whole_program.rs:10", "257", "256"];
    assert_fault(ErrorKind::InvalidLaunch, &parts, |engine| {
        compute_expm1f(&mut [], &[], 0).on(engine).launch(1, 257)
    });
}
