//! Positions, shapes and outer kernels.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};

#[simt_vf]
#[launch_bounds(64)]
fn positions(out: &mut [[u32; 4]]) {
    let (thread, block, size, grid) = (thread_idx(), block_idx(), block_dim(), grid_dim());
    let in_block = (thread.z * size.y + thread.y) * size.x + thread.x;
    let in_grid = (block.z * grid.y + block.y) * grid.x + block.x;
    let at = in_grid * size.x * size.y * size.z + in_block;
    out[at] = [at, lane_id(), global_id() as u32, global_size() as u32];
}

fn expected_positions(grid: [u32; 3], block: [u32; 3]) -> Vec<[u32; 4]> {
    let (blocks, threads): (u32, u32) = (grid.iter().product(), block.iter().product());
    let one = |at: u32| {
        let x = at / threads % grid[0] * block[0] + at % block[0];
        [at, at % threads % WARP_SIZE, x, grid[0] * block[0]]
    };
    (0..blocks * threads).map(one).collect()
}

#[global_vector]
fn with_shape(out: &mut [[u32; 4]], x: i64, y: u8) {
    asc_vf_call!(positions, dim3(x, y), out);
}

#[test]
fn threads_are_numbered_x_first() {
    assert_output(&expected_positions([2, 3, 2], [5, 3, 4]), |out, engine| {
        positions(out).on(engine).launch((2, 3, 2), dim3((5, 3, 4)))
    });
    assert_output(&expected_positions([1; 3], [4, 9, 1]), |out, _| {
        asc_vf_call!(positions, dim3(4, 9), out)
    });
}

#[test]
fn a_shape_may_be_a_run_time_value() {
    assert_output(&expected_positions([2, 2, 1], [7, 6, 1]), |out, engine| {
        with_shape(out, 7, 6).on(engine).launch((2, 2))
    });
    for (x, y) in [(0, 1), (-1, 1), (13, 5), (1 << 32 | 1, 1), (1 << 62, 4)] {
        let shape = format!("{x} x {y} x 1");
        assert_fault(
            ErrorKind::InvalidLaunch,
            &[&shape, "positions", "64"],
            |engine| with_shape(&mut [], x, y).on(engine).launch(1),
        );
    }
}

#[test]
fn a_constant_shape_is_checked_only_where_it_is_reached() {
    #[global_vector]
    fn kernel(out: &mut [[u32; 4]], too_many: bool) {
        if too_many {
            asc_vf_call!(positions, dim3((65, 1)), out);
        }
    }
    assert_output(&[[0; 4]], |out, engine| {
        kernel(out, false).on(engine).launch(1)
    });
    assert_fault(ErrorKind::InvalidLaunch, &["65 x 1 x 1"], |engine| {
        kernel(&mut [], true).on(engine).launch(1)
    });
}

#[test]
fn an_outer_kernel_passes_locals_to_both_kinds() {
    #[simt_vf]
    fn number(x: &mut [u32], base: [u32; 2]) {
        x[thread_idx().x] = base[thread_idx().x % 2] + block_idx().x;
    }
    #[simd_vf]
    fn mark(x: &mut [u32], mut count: u32) {
        let mut registers = [Vector::zero(); 2];
        let masks = [asc_update_mask_b32(&mut count), Mask::ALL];
        asc_duplicate_scalar_merge(&mut registers[count + 1], 9, masks[count + 1]);
        asc_storealign(x, registers[1], masks[count]);
    }
    #[global_vector]
    fn kernel(out: &mut [u32]) {
        let mut staged = [0; 4];
        for round in 0..2 {
            asc_vf_call!(number, dim3(staged.len()), &mut staged, [10 * round, 20]);
        }
        asc_vf_call!(mark, &mut staged, block_idx().x + 1);
        out[block_idx().x * 4..][..4].copy_from_slice(&staged);
    }
    assert_output(&[9, 20, 10, 20, 9, 9, 11, 21], |out, engine| {
        kernel(out).on(engine).launch(2)
    });
}
