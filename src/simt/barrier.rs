//! Barriers and fences.

use asc_macros::library;

/// Waits for the block's other threads, and orders their memory accesses with this one's.
///
/// Threads that have returned, or have nothing left to run, are not waited for. If only some of the
/// others come here, the launch fails with `DivergentBarrier`.
#[library(Simt, barrier::sync)]
pub fn asc_syncthreads();

/// As [`asc_syncthreads`], and tells whether any thread at the barrier voted true.
#[library(Simt, barrier::or)]
pub fn asc_syncthreads_or(vote: bool) -> bool;

/// As [`asc_syncthreads`], and tells whether every thread at the barrier voted true.
#[library(Simt, barrier::and)]
pub fn asc_syncthreads_and(vote: bool) -> bool;

/// As [`asc_syncthreads`], and counts the threads at the barrier that voted true.
#[library(Simt, barrier::count)]
pub fn asc_syncthreads_count(vote: bool) -> u32;

/// A sequentially consistent fence for the thread's own memory accesses. It waits for no one.
#[library(Simt, barrier::fence)]
pub fn asc_threadfence();
