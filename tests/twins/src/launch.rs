//! Random sizes, and grids that cover them.

use fastrand::Rng;

/// The numbers that every kernel takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// The count of items: `w * h * d`, unless the grid is flat.
    pub n: u32,
    /// The width, at least one.
    pub w: u32,
    /// The height, at least one.
    pub h: u32,
    /// The depth, at least one.
    pub d: u32,
    /// A small number, at least one.
    pub k: u32,
    /// A number that passes 2^8, 2^16, 2^31 or 2^32 when some item's number is added to it.
    pub big: u32,
}

/// How a grid covers the items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    /// A thread for each of `n` items, along x. With `exact`, there are no threads to spare.
    Flat {
        /// Whether the blocks are all full.
        exact: bool,
    },
    /// Any count of blocks, along x.
    Strided,
    /// A thread for each item of a box.
    Box {
        /// Whether the blocks are all full.
        exact: bool,
    },
}

#[derive(Debug)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub sizes: Sizes,
}

/// An extent up to about `most`, often at or beside a multiple of a vector's lanes.
fn extent(most: u32, rng: &mut Rng) -> u32 {
    let any = rng.u32(1..=most);
    match rng.u8(..6) {
        0 => rng.u32(1..=most.min(9)),
        1 if most >= 8 => any.next_multiple_of(8),
        2 if most >= 32 => any.next_multiple_of(32) + rng.u32(..3) - 1,
        _ => any,
    }
}

pub fn random(cover: Cover, block: [u32; 3], rng: &mut Rng) -> Launch {
    let (mut extents, mut grid) = ([extent(150, rng), extent(9, rng), 1], [1; 3]);
    let mut n = extent(3 * block[0] + 200, rng);
    match cover {
        Cover::Flat { exact } => {
            grid[0] = n.div_ceil(block[0]) + u32::from(!exact && rng.u8(..5) == 0);
            n = if exact { grid[0] * block[0] } else { n };
        }
        Cover::Strided => grid[0] = rng.u32(1..4),
        Cover::Box { exact } => {
            // Three blocks along an axis leave one in the interior.
            let most = [3 * block[0] + 8, 3 * block[1] + 1, 2 * block[2] + 1];
            loop {
                extents = most.map(|most| extent(most, rng));
                grid = [0, 1, 2].map(|axis| extents[axis].div_ceil(block[axis]));
                if grid.iter().chain(&block).product::<u32>() <= 4096 {
                    break;
                }
            }
            if exact {
                extents = [0, 1, 2].map(|axis| grid[axis] * block[axis]);
            }
            n = extents.iter().product();
        }
    }
    let edge = [1 << 8, 1 << 16, 1 << 31, 1 << 31, 0u32, 0][rng.usize(..6)];
    let ([w, h, d], k) = (extents, extent(12, rng));
    let big = edge.wrapping_sub(rng.u32(..=n + 2));
    let sizes = Sizes { n, w, h, d, k, big };
    Launch { grid, block, sizes }
}
