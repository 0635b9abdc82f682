//! Where a thread is in its block and grid.

use asc_macros::library;
use asc_runtime::Dim3;

/// The threads in a warp.
pub const WARP_SIZE: u32 = asc_ir::WARP_SIZE;

/// The thread's position in its block. Threads are numbered x first.
#[library(Simt, position::thread_idx)]
pub fn thread_idx() -> Dim3;

/// The block's position in the grid, in any kind of kernel.
#[library(Scalar, position::block_idx)]
pub fn block_idx() -> Dim3;

/// The extents of the block, in threads.
#[library(Simt, position::block_dim)]
pub fn block_dim() -> Dim3;

/// The extents of the grid, in blocks, in any kind of kernel.
#[library(Scalar, position::grid_dim)]
pub fn grid_dim() -> Dim3;

/// The thread's position in its warp.
#[library(Simt, position::lane_id)]
pub fn lane_id() -> u32;

/// The thread's position along x in the whole grid.
#[library(Simt, position::global_id)]
pub fn global_id() -> usize;

/// The threads along x in the whole grid.
#[library(Simt, position::global_size)]
pub fn global_size() -> usize;
