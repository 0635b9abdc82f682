//! Finds races and reads of unwritten shared memory, and words them.

use rustc_hash::FxHashMap;

use super::coordinates;
use super::order::{Channel, Order};
use super::shadow::{Shadow, Stamp};
use crate::interp::Program;
use crate::interp::memory::{Access, Effect, Spot};
use crate::launch::{Launch, position};
use crate::{FaultKind, Location, Param, Space};

/// A statement that accesses memory, as it ran.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::interp) struct Origin {
    pub instruction: usize,
    pub effect: Effect,
    /// The shape of the SIMT region. Any other code is one thread.
    pub shape: Option<[u32; 3]>,
}

/// Memory that two threads could race for.
#[derive(Clone, Copy)]
enum Subject {
    Buffer { argument: usize, element_size: u32 },
    Shared(Location),
    DynamicShared,
    BlockLocal(Location),
}

impl Subject {
    /// What each extent of the memory map is, if it needs a shadow.
    fn all(program: &Program) -> Vec<Option<Subject>> {
        let allocations = program.memories.values().map(|allocation| {
            let location = program.sites[allocation.site];
            match allocation.space {
                Space::Shared => Some(Subject::Shared(location)),
                Space::DynamicShared => Some(Subject::DynamicShared),
                Space::Block => Some(Subject::BlockLocal(location)),
                Space::Thread | Space::Constant(_) => None,
            }
        });
        let mut subjects: Vec<_> = allocations.collect();
        let mut lengths = 0;
        for (word, &param) in program.params.iter().enumerate() {
            if let Param::Buffer {
                element_size,
                writable,
            } = param
            {
                subjects.push(writable.then_some(Subject::Buffer {
                    argument: word - lengths + 1,
                    element_size,
                }));
                lengths += 1;
            }
        }
        subjects
    }

    fn is_local(self) -> bool {
        !matches!(self, Subject::Buffer { .. })
    }

    fn describe(self, offset: u64) -> String {
        match self {
            Subject::Buffer {
                argument,
                element_size,
            } => {
                let size = u64::from(element_size);
                let element = format!("element {} of argument {argument}", offset / size);
                match offset % size {
                    0 => element,
                    byte => format!("byte {byte} of {element}"),
                }
            }
            Subject::Shared(at) => format!("byte {offset} of the shared memory declared at {at}"),
            Subject::DynamicShared => format!("byte {offset} of the dynamic shared memory"),
            Subject::BlockLocal(at) => format!("byte {offset} of the local declared at {at}"),
        }
    }
}

/// The shadow memory of one launch.
pub(super) struct Races<'a> {
    program: &'a Program,
    launch: &'a Launch<'a>,
    pub(super) order: Order,
    /// By extent.
    shadows: Vec<Option<(Subject, Shadow)>>,
    origins: Vec<Origin>,
    origin_indices: FxHashMap<Origin, u32>,
    block: u64,
    /// The index of the statement that is running, and whether that is in a SIMT region.
    origin: u32,
    is_simt: bool,
}

impl<'a> Races<'a> {
    pub fn new(program: &'a Program, launch: &'a Launch) -> Self {
        let shadow = |subject: Option<_>| Some((subject?, Shadow::default()));
        Races {
            program,
            launch,
            order: Order::new(program.width),
            shadows: Subject::all(program).into_iter().map(shadow).collect(),
            origins: Vec::new(),
            origin_indices: FxHashMap::default(),
            block: 0,
            origin: 0,
            is_simt: false,
        }
    }

    pub fn start_block(&mut self, block: u64) {
        self.block = block;
        self.order.start_block();
    }

    /// Says where the accesses that follow come from.
    pub fn start_statement(&mut self, origin: Origin) {
        self.is_simt = origin.shape.is_some();
        self.origin = *self.origin_indices.entry(origin).or_insert_with(|| {
            self.origins.push(origin);
            self.origins.len() as u32 - 1
        });
    }

    #[inline]
    fn thread(&self, access: &Access) -> usize {
        if self.is_simt { access.thread } else { 0 }
    }

    /// Records an access that is about to happen. An atomic has not acquired anything yet: it would
    /// have been made whatever it then finds, so it cannot order itself after a write.
    #[inline]
    pub fn check(&mut self, access: &Access, spot: Spot) -> Result<(), (FaultKind, String)> {
        let thread = self.thread(access);
        let Some((subject, shadow)) = &mut self.shadows[spot.extent] else {
            return Ok(());
        };
        let (subject, order) = (*subject, &mut self.order);
        let stamp = Stamp {
            moment: order.moment(thread),
            block: self.block as u32,
            origin: self.origin,
        };
        let (mut offset, end) = (spot.offset, spot.offset + u64::from(access.ty.bytes()));
        while offset < end {
            let (history, bytes) = shadow.history(offset, end - offset);
            if subject.is_local()
                && !history.renew(order)
                && access.effect.reads()
                && !matches!(subject, Subject::BlockLocal(_))
            {
                return Err(uninitialized(access.effect, subject, offset));
            }
            let outcome = match access.effect {
                Effect::Store => history.write(stamp, order),
                _ => history.visit(stamp, order),
            };
            if let Err(rival) = outcome {
                return Err(self.race(access.effect, subject, offset, rival));
            }
            offset += bytes;
        }
        Ok(())
    }

    /// Records the ordering of an atomic that has happened.
    pub fn synchronize(&mut self, access: &Access, spot: Spot, wrote: bool) {
        if let Some((subject, _)) = self.shadows[spot.extent] {
            let channel = Channel::new(access.address, subject.is_local());
            self.order.atomic(self.thread(access), channel, wrote);
        }
    }

    #[cold]
    fn race(
        &self,
        effect: Effect,
        subject: Subject,
        offset: u64,
        rival: Stamp,
    ) -> (FaultKind, String) {
        let origin = self.origins[rival.origin as usize];
        let blocks_ago = (self.block as u32).wrapping_sub(rival.block);
        let block = self
            .launch
            .block_position(self.block - u64::from(blocks_ago));
        let mut who = format!("block {}", coordinates(block));
        if let Some(shape) = origin.shape {
            let thread = position(rival.moment.thread() as u64, shape);
            who += &format!(", thread {}", coordinates(thread));
        }
        let (other, missing) = match blocks_ago {
            0 => ("thread", "no barrier, tile sync or atomic orders the two"),
            _ => ("block", "only atomics order blocks, and none orders these"),
        };
        let (this, that) = (effect.noun(), origin.effect.noun());
        let message = format!(
            "this {this} of {} races with another {other}'s {that}\n\
             that {that} is at {}, in {who}\n\
             {missing}",
            subject.describe(offset),
            self.program.location_of(origin.instruction),
        );
        (FaultKind::Race, message)
    }
}

#[cold]
fn uninitialized(effect: Effect, subject: Subject, offset: u64) -> (FaultKind, String) {
    let (noun, byte) = (effect.noun(), subject.describe(offset));
    let message = format!("this {noun} of {byte} comes before any write to it in this block");
    (FaultKind::Uninitialized, message)
}
