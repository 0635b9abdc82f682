//! What [`Checks::All`](super::Checks::All) adds to the interpreter, but for overflow.
//!
//! The first line of a fault's message is its headline, and any others are notes.

mod deadlock;
mod order;
mod races;
mod shadow;
mod subject;
mod written;

use super::Program;
use super::cell::Cell;
use super::memory::{Access, Effect, Spot, View};
use super::thread_set::ThreadSet;
use crate::launch::Launch;
use crate::{FaultKind, Space};
use deadlock::Cycles;
pub(super) use deadlock::State;
pub(super) use races::Origin;
use races::Races;
use subject::Subject;
use written::Written;

/// Watches the blocks of one launch, which run one after another.
pub(super) struct Checker<'a> {
    races: Races<'a>,
    cycles: Cycles,
    /// By extent, for shared memory.
    written: Vec<Option<(Subject, Written)>>,
}

impl<'a> Checker<'a> {
    pub fn new(program: &'a Program, launch: &'a Launch) -> Self {
        let sizes = program
            .memories
            .values()
            .map(|allocation| match allocation.space {
                Space::DynamicShared => launch.dynamic_shared_bytes,
                _ => allocation.size,
            });
        let written = |(subject, size): (Option<Subject>, u32)| {
            Some((
                subject.filter(|s| s.is_shared())?,
                Written::new(size as usize),
            ))
        };
        Checker {
            written: Subject::all(program)
                .into_iter()
                .zip(sizes)
                .map(written)
                .collect(),
            races: Races::new(program, launch),
            cycles: Cycles::default(),
        }
    }

    pub fn start_block(&mut self, block: u64) {
        self.races.start_block(block);
        self.cycles = Cycles::default();
        self.written
            .iter_mut()
            .flatten()
            .for_each(|(_, written)| written.clear());
    }

    /// A barrier, or the start or end of a region.
    pub fn barrier(&mut self) {
        self.races.barrier();
    }

    pub fn tile_sync(&mut self, active: &ThreadSet, size: u32) {
        self.races.tile_sync(active, size);
    }

    /// Says where the accesses that follow come from.
    pub fn start_statement(&mut self, origin: Origin) {
        self.races.start_statement(origin);
    }

    /// Takes the reads of a run of threads all at once, unless each needs [`Self::access`].
    pub fn admit_reads(
        &mut self,
        origin: Origin,
        view: &View,
        first_thread: usize,
        addresses: &[u64],
    ) -> bool {
        if let Some(Some((_, written))) = self.written.get(view.extent) {
            let has_gap = |address: &u64| {
                let offset = (address - view.start) as usize;
                written
                    .first_gap(offset..offset + view.bytes as usize)
                    .is_some()
            };
            if !written.is_full() && addresses.iter().any(has_gap) {
                return false;
            }
        }
        self.races
            .admit_reads(origin, view, first_thread, addresses)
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
        if let Some(Some((subject, written))) = self.written.get_mut(spot.extent) {
            let bytes = spot.offset as usize..spot.offset as usize + access.ty.bytes() as usize;
            if !access.effect.reads() {
                written.add(bytes);
            } else if let Some(gap) = written.first_gap(bytes) {
                return Err(uninitialized(access.effect, *subject, gap as u64));
            }
        }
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

#[cold]
fn uninitialized(effect: Effect, subject: Subject, offset: u64) -> (FaultKind, String) {
    let (noun, byte) = (effect.noun(), subject.describe(offset));
    let message = format!("this {noun} of {byte} comes before any write to it in this block");
    (FaultKind::Uninitialized, message)
}

fn coordinates([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}
