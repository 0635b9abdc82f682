use asc_vf::prelude::*;

#[simt_vf]
fn not_a_power_of_two() {
    tiled_partition::<3>(this_thread_block()).sync();
}

#[simt_vf]
fn empty() {
    const NONE: u32 = 0;
    tiled_partition::<NONE>(this_thread_block()).sync();
}

#[simt_callee]
fn wider_than_a_warp<T: Int>(x: T) -> T {
    tiled_partition::<{ 2 * WARP_SIZE }>(this_thread_block()).reduce_add(x)
}

fn main() {}
