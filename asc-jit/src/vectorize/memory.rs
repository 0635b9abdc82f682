//! Loads and stores: one scalar, whole vectors, or lane by lane.

use asc_ir::{Mode, Space, Ty, Value};
use smallvec::smallvec;

use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::Root;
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

/// The accesses of a lockstep region whose strands have not been laid out yet.
#[derive(Default)]
pub struct Accesses {
    flushes: u32,
    pending: Vec<(Value, Ty, bool)>,
}

/// What a contiguous access does about the lanes that are off.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Masking {
    /// There are none, or else the access goes lane by lane.
    None,
    Instruction,
    /// They read, and write back, bytes of the frame, which no other worker has.
    Blend,
}

impl Vectorizer<'_> {
    /// Whether `pointer` points into the frame.
    pub(super) fn is_in_frame(&self, pointer: Value) -> bool {
        matches!(self.definitions.root(pointer), Root::Memory(memory) if !matches!(self.kernel.memories[memory].space, Space::Constant(_)))
    }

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
                let may_overlap =
                    root == other_root || root == Root::Unknown || other_root == Root::Unknown;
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

    /// How to access whole vectors, and a scalar 1 if this gang can.
    fn plan_contiguous(&mut self, pointer: Value, ty: Ty) -> (Masking, Reg) {
        let (mask, follows) = (self.mask.clone(), self.follows(pointer));
        if self.is_full(&mask) {
            (Masking::None, follows)
        } else if self.is_in_frame(pointer) {
            (Masking::Blend, follows)
        } else if self.b.features().masked_memory && ty.bytes() >= 4 {
            (Masking::Instruction, follows)
        } else {
            let all_on = self.all(&mask);
            (Masking::None, self.b.and(follows, all_on))
        }
    }

    /// The address and the mask of each piece.
    fn piece_places(&mut self, pointer: Value, ty: Ty, masking: Masking) -> Vec<(Address, Reg)> {
        let (first, elem) = (self.scalar(pointer), elem_of(ty));
        let (address, bytes) = (
            self.b.address(first),
            (self.b.lanes_of(elem) * ty.bytes()) as i32,
        );
        let mask = match masking {
            Masking::None => self.constant_pieces(elem.int(), |_| u64::MAX),
            _ => self.mask_for(elem, &self.mask.clone()),
        };
        (0..)
            .zip(mask)
            .map(|(piece, mask)| (address.plus(piece * bytes), mask))
            .collect()
    }

    pub(super) fn load(&mut self, ty: Ty, pointer: Value) -> Pieces {
        if self.is_uniform(pointer) {
            let pointer = self.scalar(pointer);
            return smallvec![load_scalar(&mut self.b, ty, pointer)];
        } else if !self.is_contiguous(pointer, ty) {
            return self.gather(ty, pointer);
        }
        let (masking, possible) = self.plan_contiguous(pointer, ty);
        let vector = Type::vector(elem_of(ty));
        let whole = |this: &mut Self| {
            let places = this.piece_places(pointer, ty, masking);
            this.prefetch(pointer, ty, places[0].0);
            this.order_access(pointer, ty, false);
            this.build(places.len(), |b, piece| match places[piece] {
                (_, mask) if b.is_all(mask, 0) => b.constant(vector, 0),
                (address, mask) if masking == Masking::Instruction && !b.is_all(mask, u64::MAX) => {
                    b.def(vector, Calc::MaskedLoad(address, mask))
                }
                (address, _) => b.load(vector, storage_of(ty), address),
            })
        };
        self.usually(possible, vector.elem, whole, |this| {
            this.load_each(ty, pointer, false)
        })
    }

    fn prefetch(&mut self, pointer: Value, ty: Ty, first: Address) {
        if self.gang().prefetches && !self.is_in_frame(pointer) {
            for line in (0..self.gang().lanes * ty.bytes()).step_by(CACHE_LINE) {
                self.b
                    .push(Inst::Prefetch(first.plus(PREFETCH_BYTES + line as i32)));
            }
        }
    }

    pub(super) fn load_each(&mut self, ty: Ty, pointer: Value, unroll: bool) -> Pieces {
        self.b.flush();
        self.gather_lanes(
            &self.mask.clone(),
            &[pointer],
            ty,
            unroll,
            |this, scalars| load_scalar(&mut this.b, ty, scalars[0]),
        )
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) {
        let ty = self.ty(value);
        let each = |this: &mut Self, mask: &[Reg], unroll| {
            this.each_lane(mask, &[pointer, value], unroll, |this, scalars, _| {
                store_scalar(&mut this.b, ty, scalars[0], scalars[1])
            });
        };
        let mask = self.mask.clone();
        if self.is_uniform(pointer) && self.is_uniform(value) {
            return each(self, &[], false);
        } else if !self.is_contiguous(pointer, ty) {
            return each(self, &mask, true);
        }
        let (masking, possible) = self.plan_contiguous(pointer, ty);
        let whole = |this: &mut Self| {
            let (pieces, places) = (this.vector(value), this.piece_places(pointer, ty, masking));
            this.order_access(pointer, ty, true);
            this.for_pieces(places.len(), |b, piece| match places[piece] {
                (_, mask) if b.is_all(mask, 0) => {}
                (address, mask) if b.is_all(mask, u64::MAX) => {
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
        self.branch(possible, Cold::Otherwise, whole, |this| {
            each(this, &mask, false)
        });
    }
}
