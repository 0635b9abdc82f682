//! Ballots and shuffles. A region that has them runs a whole warp as one gang.

use asc_ir::{Ty, Value};
use smallvec::smallvec;

use super::{Pieces, Vectorizer};
use crate::lanes::{Binary, Builder, Calc, Conversion, Elem, Reg, Storage, Type};

impl Vectorizer<'_> {
    pub(super) fn ballot(&mut self, vote: Value) -> Pieces {
        let (mask, vote) = (self.mask.clone(), self.vector(vote));
        let voters = self.zip(Binary::And, &mask, &vote);
        smallvec![self.lane_bits(&voters)]
    }

    pub(super) fn shuffle(&mut self, value: Value, lane: Value) -> Pieces {
        if self.is_uniform(value) {
            return smallvec![self.scalar(value)];
        }
        let (own, mask) = (self.vector(value), self.mask.clone());
        let moved = self.move_lanes(&own, lane);
        if self.is_full(&mask) {
            return moved;
        }
        let source_is_active = self.move_lanes(&mask, lane);
        self.select(&source_is_active, &moved, &own)
    }

    /// Gives each lane, active or not, what its source lane holds.
    fn move_lanes(&mut self, pieces: &[Reg], lane: Value) -> Pieces {
        let (elem, last) = (self.b.ty(pieces[0]).elem, u64::from(self.gang().lanes - 1));
        let sources = self.vector(lane);
        let sources = self.map(&sources, |b, source| {
            b.binary_imm(Binary::And, source, last)
        });
        if elem.bytes() == 4
            && let Some(moved) = self.permute(pieces, &sources)
        {
            return moved;
        }
        let row = self.staging_row(0);
        self.put_row(row, pieces);
        let read = |this: &mut Self, source| {
            let source = this.b.convert(Conversion::ZeroExtend, Elem::I64, source);
            this.b.load(
                Type::scalar(elem),
                Storage::Whole,
                this.in_row(row, elem, source),
            )
        };
        let every_lane = self.constant_pieces(Elem::I32, |_| u64::MAX);
        if self.is_uniform(lane) {
            let source = self.scalar(lane);
            let source = self.b.binary_imm(Binary::And, source, last);
            let value = read(self, source);
            self.splat(value)
        } else if elem.bytes() == 4 {
            let base = self.b.binary_imm(Binary::Add, row.base, row.offset as u64);
            self.gather_from(
                if elem.is_float() { Ty::F32 } else { Ty::U32 },
                base,
                &sources,
                4,
                &every_lane,
            )
        } else {
            let (source_row, moved) = (self.staging_row(1), self.staging_row(2));
            self.put_row(source_row, &sources);
            self.for_lanes(&every_lane, false, |this, lane| {
                let source = this.b.load(
                    Type::I32,
                    Storage::Whole,
                    this.in_row(source_row, Elem::I32, lane),
                );
                let value = read(this, source);
                this.b
                    .store(Storage::Whole, this.in_row(moved, elem, lane), value);
            });
            self.take_row(moved, elem)
        }
    }

    /// Moves lanes in registers, if their sources are constants.
    fn permute(&mut self, pieces: &[Reg], sources: &[Reg]) -> Option<Pieces> {
        let lanes = self.b.features().lanes as usize;
        let table = |&source: &Reg| {
            (0..lanes)
                .map(|lane| Some(self.b.constant_lane(source, lane)? as usize))
                .collect()
        };
        let tables: Vec<Vec<usize>> = sources.iter().map(table).collect::<Option<_>>()?;
        Some(
            tables
                .iter()
                .map(|table| pick_lanes(&mut self.b, pieces, table))
                .collect(),
        )
    }
}

/// A register whose lane `i` is lane `sources[i]` of `pieces`, counted across them all.
pub fn pick_lanes(b: &mut Builder, pieces: &[Reg], sources: &[usize]) -> Reg {
    let lanes = sources.len();
    let mut merged = None;
    for (index, &piece) in pieces.iter().enumerate() {
        let is_here = |source: &usize| source / lanes == index;
        if !sources.iter().any(is_here) {
            continue;
        }
        // The lanes that come from elsewhere stay put, which often leaves a cheaper permutation.
        let indices = (0..).zip(sources).map(|(lane, source)| {
            if is_here(source) {
                (source % lanes) as u8
            } else {
                lane
            }
        });
        let part = b.def(b.ty(piece), Calc::Permute(piece, indices.collect()));
        let taken = b.table(
            Elem::I32,
            sources
                .iter()
                .map(|source| if is_here(source) { u64::MAX } else { 0 }),
        );
        merged = Some(merged.map_or(part, |others| b.select(taken, part, others)));
    }
    merged.expect("every lane has a source")
}
