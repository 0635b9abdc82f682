//! Loads and stores of one scalar, or of consecutive elements.

use asc_ir::{Mode, Ty, Value};
use smallvec::smallvec;

use super::groups::Group;
use super::notes::Access;
use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::Shape;
use crate::lanes::{Address, Builder, Calc, Cold, Flow, Inst, Reg, Storage, Type};

const CACHE_LINE: usize = 64;
/// How far ahead of a load to fetch.
const PREFETCH_BYTES: i32 = 1024;

pub fn storage_of(ty: Ty) -> Storage {
    match ty {
        Ty::U8 => Storage::U8,
        Ty::I8 => Storage::I8,
        Ty::U16 => Storage::U16,
        Ty::I16 => Storage::I16,
        _ => Storage::Whole,
    }
}

pub fn load_scalar(b: &mut Builder, ty: Ty, pointer: Reg) -> Reg {
    let address = b.address(pointer);
    b.load(Type::scalar(elem_of(ty)), storage_of(ty), address)
}

pub fn store_scalar(b: &mut Builder, ty: Ty, pointer: Reg, value: Reg) {
    let address = b.address(pointer);
    b.store(storage_of(ty), address, value);
}

/// Whether the set bits are all side by side.
fn is_run(bits: u64) -> bool {
    let low = bits >> bits.trailing_zeros().min(63);
    low & low.wrapping_add(1) == 0
}

/// The accesses of a lockstep region whose strands have not been laid out yet.
#[derive(Default)]
pub struct Accesses {
    flushes: u32,
    pending: Vec<(Value, Ty, bool)>,
}

/// What a contiguous access does about the lanes that are off.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Masking {
    /// There are none, or they load from inside the buffer, or else the access goes lane by lane.
    None,
    Instruction,
    /// They read, and write back, bytes of the frame, which no other worker has.
    Blend,
}

/// An access to consecutive elements.
struct Contiguous {
    masking: Masking,
    /// A scalar 1 if this gang can make it.
    possible: Reg,
    /// The address and the mask of each register.
    places: Vec<(Address, Reg)>,
}

impl Vectorizer<'_> {
    /// Keeps the lanes of a lockstep region from overtaking each other where that would show.
    pub(super) fn order_access(&mut self, pointer: Value, ty: Ty, writes: bool) {
        if self.gang().mode != Mode::Lockstep {
            return;
        }
        if self.accesses.flushes != self.b.flushes() {
            // The last access may itself have caused the flush, and been queued after it.
            let laid_out = self.accesses.pending.len().saturating_sub(1);
            self.accesses.pending.drain(..laid_out);
        }
        let (root, is_own) = (
            self.definitions.root(pointer),
            self.is_contiguous(pointer, ty),
        );
        let conflicts = self
            .accesses
            .pending
            .iter()
            .any(|&(other, other_ty, other_writes)| {
                let other_root = self.definitions.root(other);
                let may_overlap = root.may_alias(other_root);
                let same_cells = is_own && other == pointer && other_ty.bytes() == ty.bytes();
                (writes || other_writes) && may_overlap && !same_cells
            });
        if conflicts {
            self.b.flush();
            self.accesses.pending.clear();
        }
        self.accesses.flushes = self.b.flushes();
        self.accesses.pending.push((pointer, ty, writes));
    }

    pub(super) fn is_contiguous(&self, pointer: Value, ty: Ty) -> bool {
        self.shape(pointer).stride() == Some(ty.bytes().into())
    }

    /// How to access whole vectors, if the lanes of each are consecutive.
    fn plan_contiguous(&mut self, pointer: Value, ty: Ty, writes: bool) -> Option<Contiguous> {
        let (mask, elem) = (self.mask.clone(), elem_of(ty));
        let (is_full, is_in_frame) = (self.is_full(&mask), self.is_in_frame(pointer));
        let (count, bytes) = (self.b.lanes_of(elem) as usize, ty.bytes() as i32);
        let mut possible = self.b.i32(1);
        let addresses: Vec<Address> = if self.is_contiguous(pointer, ty) {
            let mut first = self.scalar(pointer);
            match self.shape(pointer) {
                Shape::Likely { .. } if !self.is_near(pointer) => possible = self.follows(pointer),
                // The first lane's index may have wrapped, if that lane is off.
                Shape::Likely { .. } if !is_full => first = self.brought_near(pointer, first),
                _ => {}
            }
            let first = self.b.address(first);
            (0..self.piece_count(elem))
                .map(|piece| first.plus((piece * count) as i32 * bytes))
                .collect()
        } else {
            let lanes = self.patterned_addresses(pointer, is_in_frame && !is_full)?;
            let start = |run: &[Address]| {
                run.windows(2)
                    .all(|pair| pair[0].plus(bytes) == pair[1])
                    .then_some(run[0])
            };
            lanes.chunks(count).map(start).collect::<Option<Vec<_>>>()?
        };
        let masking = if is_full {
            Masking::None
        } else if self.options.shuffle
            && self.gang().mode == Mode::Simt
            && self.known_lanes(&mask).is_some_and(is_run)
        {
            // Windows cover just the lanes that are on, so a load need not wait for a store that it half overlaps.
            return None;
        } else if is_in_frame {
            Masking::Blend
        } else if self.b.features().masked_memory && bytes >= 4 {
            Masking::Instruction
        } else {
            let is_harmless = match writes {
                true => self.all(&mask),
                false => self.may_all_load(pointer, &addresses, 0..count as i32 * bytes),
            };
            possible = self.b.and(possible, is_harmless);
            Masking::None
        };
        let masks = match masking {
            Masking::None => self.constant_pieces(elem.int(), |_| u64::MAX),
            _ => self.mask_for(elem, &mask),
        };
        Some(Contiguous {
            masking,
            possible,
            places: addresses.into_iter().zip(masks).collect(),
        })
    }

    /// Where each pair of registers starts, if all their lanes are consecutive and sure to be readable.
    pub(super) fn starts_of_pairs(&mut self, pointer: Value, ty: Ty) -> Option<Vec<Address>> {
        let plan = self.plan_contiguous(pointer, ty, false)?;
        let is_off = |place: &(Address, Reg)| self.b.is_all(place.1, 0);
        (self.is_contiguous(pointer, ty)
            && self.b.is_all(plan.possible, 1)
            && !plan.places.iter().any(is_off))
        .then(|| plan.places.iter().step_by(2).map(|place| place.0).collect())
    }

    /// Notes an access that is one scalar.
    fn note_scalar(&mut self, pointer: Value, writes: bool) {
        let is_one_thread = self.thread.is_some() && self.gang.is_none();
        self.note_access(
            pointer,
            writes,
            if is_one_thread {
                Access::OneThread
            } else {
                Access::Uniform
            },
        );
    }

    pub(super) fn load(&mut self, value: Value, pointer: Value) -> Pieces {
        let ty = self.ty(value);
        if self.is_uniform(pointer) {
            self.note_scalar(pointer, false);
            let pointer = self.scalar(pointer);
            return smallvec![load_scalar(&mut self.b, ty, pointer)];
        }
        let Some(Contiguous {
            masking,
            possible,
            places,
        }) = self.plan_contiguous(pointer, ty, false)
        else {
            return self.gather(&Group::single(pointer, value)).remove(0);
        };
        self.note_access(pointer, false, Access::Contiguous);
        let vector = Type::vector(elem_of(ty));
        let whole = |this: &mut Self| {
            this.prefetch(pointer, ty, &places, false);
            this.order_access(pointer, ty, false);
            this.build(places.len(), |b, piece| match places[piece] {
                (_, mask) if b.is_all(mask, 0) => b.constant(vector, 0),
                (address, mask) if masking == Masking::Instruction && !b.is_all(mask, u64::MAX) => {
                    b.def(vector, Calc::MaskedLoad(address, mask))
                }
                (address, _) => b.load(vector, storage_of(ty), address),
            })
        };
        self.usually_one(possible, whole, |this| this.load_each(ty, pointer, 0))
    }

    fn prefetch(&mut self, pointer: Value, ty: Ty, places: &[(Address, Reg)], writes: bool) {
        if !self.gang().prefetches || self.is_in_frame(pointer) {
            return;
        }
        if self.gang().spans_rows && !self.is_contiguous(pointer, ty) {
            // The gang spans the rows of a narrow block, and the next blocks carry on along each.
            let per_line = CACHE_LINE / (self.b.lanes_of(elem_of(ty)) * ty.bytes()) as usize;
            for (address, _) in places.iter().step_by(per_line) {
                self.b
                    .push(Inst::Prefetch(address.plus(2 * CACHE_LINE as i32)));
            }
        } else if !writes && self.options.prefetch_streams {
            for line in (0..self.gang().lanes * ty.bytes()).step_by(CACHE_LINE) {
                self.b.push(Inst::Prefetch(
                    places[0].0.plus(PREFETCH_BYTES + line as i32),
                ));
            }
        }
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) {
        let (ty, group) = (self.ty(value), Group::single(pointer, value));
        if self.is_uniform(pointer) && self.is_uniform(value) {
            self.note_scalar(pointer, true);
            let (pointer, value) = (self.scalar(pointer), self.scalar(value));
            return store_scalar(&mut self.b, ty, pointer, value);
        }
        let Some(Contiguous {
            masking,
            possible,
            places,
        }) = self.plan_contiguous(pointer, ty, true)
        else {
            return self.scatter(&group);
        };
        self.note_access(pointer, true, Access::Contiguous);
        self.prefetch(pointer, ty, &places, true);
        let whole = |this: &mut Self| {
            let is_plain = masking == Masking::None
                && this.gang().mode == Mode::Simt
                && this.is_contiguous(pointer, ty);
            if is_plain && this.store_packed(places[0].0, value).is_some() {
                return;
            }
            let pieces = this.stored_bits(value);
            let store = |this: &mut Self, is_masked: bool| {
                this.order_access(pointer, ty, true);
                this.for_pieces(places.len(), |b, piece| match places[piece] {
                    (_, mask) if b.is_all(mask, 0) => {}
                    (address, mask) if !is_masked || b.is_all(mask, u64::MAX) => {
                        b.store(storage_of(ty), address, pieces[piece])
                    }
                    (address, mask) if masking == Masking::Instruction => {
                        b.push(Inst::MaskedStore(address, pieces[piece], mask))
                    }
                    (address, mask) => {
                        let old = b.load(b.ty(pieces[piece]), storage_of(ty), address);
                        let blended = b.select(mask, pieces[piece], old);
                        b.store(storage_of(ty), address, blended);
                    }
                });
            };
            // A masked store is slow on some CPUs, and masks are often full.
            let all_on = match masking == Masking::Instruction {
                true => this.all(&this.mask.clone()),
                false => this.b.i32(0),
            };
            this.branch(
                all_on,
                Cold::Neither,
                |this| store(this, false),
                |this| store(this, true),
            );
        };
        self.branch(possible, Cold::Otherwise, whole, |this| {
            this.store_each(&group, false)
        });
    }
}
