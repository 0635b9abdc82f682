//! Follows what is read from shared memory that the block has not written.
//!
//! Such a value is *tainted*, and so is whatever is computed or copied from it. That is no fault
//! until it has an effect, so a struct's padding can be copied and a register's spare lanes loaded.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::subject::Subject;
use super::written::Written;
use crate::interp::Program;
use crate::interp::layout::Register;
use crate::interp::memory::{Access, Effect, Spot, View};
use crate::launch::Launch;
use crate::{FaultKind, Space};

/// The read that a tainted value comes from.
#[derive(Clone, Copy)]
pub(in crate::interp) struct Taint {
    instruction: u32,
    extent: u32,
    offset: u32,
}

pub(in crate::interp) struct Unwritten<'a> {
    program: &'a Program,
    /// By allocation, for shared memory.
    shared: Vec<Option<(Subject, Written)>>,
    /// For each word of the registers. It is empty until something is tainted.
    registers: Vec<Option<Taint>>,
    /// The bytes that tainted values were stored in, by address.
    copies: FxHashMap<u64, Taint>,
}

impl<'a> Unwritten<'a> {
    pub fn new(program: &'a Program, launch: &Launch) -> Self {
        let sizes = program
            .memories
            .values()
            .map(|allocation| match allocation.space {
                Space::DynamicShared => launch.dynamic_shared_bytes,
                _ => allocation.size,
            });
        let watch = |(subject, size): (Option<Subject>, u32)| {
            Some((
                subject.filter(|subject| subject.is_shared())?,
                Written::new(size as usize),
            ))
        };
        Unwritten {
            program,
            shared: Subject::all(program)
                .into_iter()
                .zip(sizes)
                .map(watch)
                .collect(),
            registers: Vec::new(),
            copies: FxHashMap::default(),
        }
    }

    pub fn start_block(&mut self) {
        self.shared
            .iter_mut()
            .flatten()
            .for_each(|(_, written)| written.clear());
        self.registers.clear();
        self.copies.clear();
    }

    /// Whether anything in this block has been tainted.
    #[inline]
    pub fn has_taints(&self) -> bool {
        !self.registers.is_empty()
    }

    #[inline]
    pub fn taint(&self, register: Register, thread: usize) -> Option<Taint> {
        *self.registers.get(register.of(thread))?
    }

    #[inline]
    pub fn set_taint(&mut self, register: Register, thread: usize, taint: Option<Taint>) {
        if taint.is_some() || self.has_taints() {
            self.registers.resize(self.program.layout.size, None);
            self.registers[register.of(thread)] = taint;
        }
    }

    /// Whether reads at these addresses leave the taints as they are.
    pub fn ignores_reads(&self, view: &View, addresses: &[u64]) -> bool {
        let is_written = |(_, written): &(Subject, Written)| {
            let offsets = addresses.iter().map(|address| address - view.start);
            let mut gaps = offsets.map(|offset| written.first_gap(bytes(offset, view.bytes)));
            written.is_full() || gaps.all(|gap| gap.is_none())
        };
        !self.has_taints()
            && self
                .shared
                .get(view.extent)
                .into_iter()
                .flatten()
                .all(is_written)
    }

    /// Follows an access that is about to happen. `data` is what it stores, or where its result goes.
    #[inline]
    pub fn access(
        &mut self,
        access: &Access,
        spot: Spot,
        data: Register,
    ) -> Result<(), (FaultKind, String)> {
        let offsets = bytes(spot.offset, access.ty.bytes());
        let is_buffer = spot.extent >= self.shared.len();
        let shared = self.shared.get_mut(spot.extent).and_then(Option::as_mut);
        let mut addresses = access.address..access.address + offsets.len() as u64;
        if !access.effect.reads() {
            shared
                .into_iter()
                .for_each(|(_, written)| written.add(offsets.clone()));
            match self.taint(data, access.thread) {
                Some(taint) if is_buffer => return Err(self.report(taint, "reaches a buffer")),
                Some(taint) => self
                    .copies
                    .extend(addresses.map(|address| (address, taint))),
                None if self.copies.is_empty() => {}
                None => addresses.for_each(|address| _ = self.copies.remove(&address)),
            }
            return Ok(());
        }
        let taint = match shared
            .and_then(|(subject, written)| Some((*subject, written.first_gap(offsets)?)))
        {
            Some((subject, gap)) if access.effect != Effect::Load => {
                let message = format!(
                    "this {} of {} {TOO_EARLY}",
                    access.effect.noun(),
                    subject.describe(gap as u64)
                );
                return Err((FaultKind::Uninitialized, message));
            }
            Some((_, gap)) => Some(Taint {
                instruction: access.instruction as u32,
                extent: spot.extent as u32,
                offset: gap as u32,
            }),
            None if self.copies.is_empty() => None,
            None => addresses.find_map(|address| self.copies.get(&address).copied()),
        };
        match taint {
            Some(taint) if access.effect != Effect::Load => {
                return Err(self.report(taint, "reaches an atomic"));
            }
            _ => self.set_taint(data, access.thread, taint),
        }
        Ok(())
    }

    /// Words the fault of a tainted value that has this effect.
    #[cold]
    pub fn report(&self, taint: Taint, effect: &str) -> (FaultKind, String) {
        let (subject, _) = self.shared[taint.extent as usize]
            .as_ref()
            .expect("only shared memory taints");
        let message = format!(
            "a value from unwritten shared memory {effect}\n\
             it was read at {}\n\
             that read of {} {TOO_EARLY}",
            self.program.location_of(taint.instruction as usize),
            subject.describe(taint.offset.into()),
        );
        (FaultKind::Uninitialized, message)
    }
}

const TOO_EARLY: &str = "comes before any write to it in this block";

#[inline]
fn bytes(offset: u64, size: u32) -> Range<usize> {
    offset as usize..offset as usize + size as usize
}
