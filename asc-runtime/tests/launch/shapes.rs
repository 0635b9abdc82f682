use ErrorKind::InvalidLaunch;
use asc_runtime::{Dim3, dim3};

use crate::*;

#[test]
fn every_form_of_shape_launches() {
    let source = &counter();
    assert_eq!(launch(source, 2, 5_usize), Ok([5, 5, 0, 0]));
    assert_eq!(launch(source, (3_u8, 2_i64), (4, 2)), Ok([16, 16, 16, 0]));
    assert_eq!(launch(source, (4, 50, 3), dim3((2, 2, 2))), Ok([1200; 4]));
    assert_eq!(launch(source, 1_u128, 2048), Ok([2048, 0, 0, 0]));
    assert_eq!(dim3((16, 8)), Dim3 { x: 16, y: 8, z: 1 });
}

#[test]
fn an_empty_grid_succeeds_and_an_empty_block_does_not() {
    let source = &counter();
    assert_eq!(launch(source, 0, 1), Ok([0; 4]));
    assert_eq!(launch(source, (i32::MAX, 65_535, 0), 1), Ok([0; 4]));
    assert_fails(launch(source, 0, (4, 0)), InvalidLaunch, "block empty");
}

#[test]
fn a_bad_extent_is_never_truncated() {
    let (source, wraps_to_one) = (&counter(), (1_u64 << 32) + 1);
    for (outcome, text) in [
        (launch(source, -1, 1), "grid's x extent, -1, is negative"),
        (launch(source, (0, -1), 1), "grid's y extent, -1,"),
        (launch(source, 1, (1, 1, -2)), "block's z extent, -2,"),
        (launch(source, 1_u32 << 31, 1), "limit of 2147483647"),
        (launch(source, (1, 1, 65_536), 1), "limit of 65535"),
        (launch(source, wraps_to_one, 1), "4294967297, is too large"),
        (launch(source, 1, wraps_to_one), "4294967297, is too large"),
        (launch(source, u128::MAX, 1), "is too large"),
        (launch(source, dim3(wraps_to_one), 1), "oversized"),
        (launch(source, 1, dim3((1, -1))), "negative"),
        (launch(source, 1, (1 << 16, 1 << 16)), "4294967296 threads"),
    ] {
        assert_fails(outcome, InvalidLaunch, text);
    }
}

#[test]
fn the_launch_bound_limits_the_block_and_is_limited_itself() {
    let bounded = |max_threads| Source {
        max_threads,
        ..counter()
    };
    assert_eq!(launch(&bounded(256), 1, (16, 16)), Ok([256, 0, 0, 0]));
    let text = "272 threads, but the launch bound is 256\n  --> kernel.rs:1";
    assert_fails(launch(&bounded(256), 1, (16, 17)), InvalidLaunch, text);
    for bound in [0, 2049, u64::MAX] {
        assert_fails(launch(&bounded(bound), 1, 1), InvalidLaunch, "1 to 2048");
    }
}

#[test]
fn fixed_and_dynamic_block_memory_share_one_limit() {
    struct Tiled;
    let source =
        source::<Tiled>(|block, _| counting(block, |b| _ = b.allocate(Space::Shared, 1024, 4)));
    let with_dynamic = |shared_bytes| {
        let settings = Settings {
            shared_bytes,
            ..Settings::default()
        };
        launch_with(&source, &mut [0], 1, 1, settings)
    };
    assert_eq!(with_dynamic(247 * 1024), Ok(()));
    assert_fails(with_dynamic(247 * 1024 + 1), InvalidLaunch, "248 KiB");
    assert_fails(with_dynamic(usize::MAX), InvalidLaunch, "248 KiB");
}
