//! What a launch may ask for. Each check gives the text of an `InvalidLaunch` error.

use asc_ir::{MAX_RESIDENT_BLOCKS, MAX_SHARED_BYTES, MAX_THREADS};

use crate::dim::{Extents, UNREPRESENTABLE};

const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];

/// A grid may be empty.
#[inline]
pub(crate) fn grid(extents: Extents) -> Result<[u32; 3], Box<str>> {
    narrow("grid", extents, 0, MAX_GRID)
}

#[inline]
pub(crate) fn block(extents: Extents, bound: u64) -> Result<[u32; 3], Box<str>> {
    if bound == 0 || bound > MAX_THREADS as u64 {
        return Err(refusal(format_args!(
            "the launch bound is {bound}, but must be from 1 to {MAX_THREADS}"
        )));
    }
    // Any sensible extent passes here, so that its message is the one about the launch bound.
    let [x, y, z] = narrow("block", extents, 1, [UNREPRESENTABLE - 1; 3])?;
    let threads = x as u128 * y as u128 * z as u128;
    if threads > bound as u128 {
        return Err(refusal(format_args!(
            "a block of ({x}, {y}, {z}) has {threads} threads, but the launch bound is {bound}"
        )));
    }
    Ok([x, y, z])
}

/// For a kernel with a grid barrier.
pub(crate) fn resident_blocks(grid: [u32; 3]) -> Result<(), String> {
    match grid.into_iter().map(u64::from).product() {
        0..=MAX_RESIDENT_BLOCKS => Ok(()),
        blocks => Err(format!(
            "the grid has {blocks} blocks, but a kernel with a grid barrier takes at most \
             {MAX_RESIDENT_BLOCKS}; give each thread more work, in a loop"
        )),
    }
}

/// Gives the dynamic size.
#[inline]
pub(crate) fn block_memory(fixed: u64, dynamic: usize) -> Result<u32, String> {
    let total = fixed as u128 + dynamic as u128;
    if total > MAX_SHARED_BYTES as u128 {
        return Err(format!(
            "a block needs {total} bytes of shared memory ({fixed} fixed and {dynamic} dynamic), \
             but the limit is {MAX_SHARED_BYTES} ({} KiB)",
            MAX_SHARED_BYTES / 1024
        ));
    }
    Ok(dynamic as u32)
}

#[inline]
fn narrow(what: &str, extents: Extents, least: u32, most: [u32; 3]) -> Result<[u32; 3], Box<str>> {
    // An iterator here would double the cost of a launch in an unoptimised build.
    let mut axis = 0;
    while axis < 3 {
        if extents[axis] < least as i128 || extents[axis] > most[axis] as i128 {
            return Err(bad_extent(what, axis, extents[axis], most[axis]));
        }
        axis += 1;
    }
    Ok([extents[0] as u32, extents[1] as u32, extents[2] as u32])
}

#[cold]
fn bad_extent(what: &str, axis: usize, extent: i128, most: u32) -> Box<str> {
    let reason = match extent {
        ..0 => "is negative".into(),
        0 => format!("leaves the {what} empty"),
        _ if extent == UNREPRESENTABLE.into() => {
            "is too large (`dim3` gives this for a negative or oversized extent)".into()
        }
        _ if extent > UNREPRESENTABLE.into() => "is too large".into(),
        _ => format!("is above the limit of {most}"),
    };
    let axis = ["x", "y", "z"][axis];
    format!("the {what}'s {axis} extent, {extent}, {reason}").into()
}

/// Out of line, and small enough for registers, so that a shape that passes is never put in memory.
#[cold]
fn refusal(text: std::fmt::Arguments) -> Box<str> {
    text.to_string().into()
}
