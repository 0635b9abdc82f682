//! What [`Checks::All`](super::Checks::All) adds to the interpreter, but for overflow.
//!
//! The first line of a fault's message is its headline, and any others are notes.

mod deadlock;
mod order;
mod races;
mod shadow;

use super::Program;
use super::cell::Cell;
use super::memory::{Access, Spot};
use super::thread_set::ThreadSet;
use crate::FaultKind;
use crate::launch::Launch;
use deadlock::Cycles;
pub(super) use deadlock::State;
pub(super) use races::Origin;
use races::Races;

/// Watches the blocks of one launch, which run one after another.
pub(super) struct Checker<'a> {
    races: Races<'a>,
    cycles: Cycles,
}

impl<'a> Checker<'a> {
    pub fn new(program: &'a Program, launch: &'a Launch) -> Self {
        Checker {
            races: Races::new(program, launch),
            cycles: Cycles::default(),
        }
    }

    pub fn start_block(&mut self, block: u64) {
        self.races.start_block(block);
        self.cycles = Cycles::default();
    }

    /// A barrier, or the start or end of a region.
    pub fn barrier(&mut self) {
        self.races.order.barrier();
    }

    pub fn tile_sync(&mut self, active: &ThreadSet, size: u32) {
        self.races.order.tile_sync(active, size);
    }

    /// Says where the accesses that follow come from.
    pub fn start_statement(&mut self, origin: Origin) {
        self.races.start_statement(origin);
    }

    /// Checks an access to `cell`, and makes it by `action`. That gives the bits for the result, and
    /// whether it wrote.
    #[inline]
    pub fn access(
        &mut self,
        access: &Access,
        spot: Spot,
        cell: Cell,
        action: impl FnOnce() -> (u64, bool),
    ) -> Result<u64, (FaultKind, String)> {
        self.races.check(access, spot)?;
        let journal = self.cycles.journal.as_mut().map(|j| (j, cell.load()));
        let (bits, wrote) = action();
        if wrote && let Some((journal, old)) = journal {
            journal.record(cell, old);
        }
        if access.effect.is_atomic() {
            self.races.synchronize(access, spot, wrote);
        }
        Ok(bits)
    }

    /// Counts a loop trip, and gives whether that loop never ends.
    pub fn is_endless(&mut self, state: &State) -> bool {
        self.cycles.is_endless(state)
    }
}

fn coordinates([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}
