//! Stores a gang's consecutive bytes or halves from several registers at once.

use asc_ir::{BinaryOp, Expr, Ty, Value};

use super::arithmetic::normalize;
use super::halves::normalize_halves;
use super::{Pieces, Vectorizer};
use crate::lanes::{Address, Binary, Calc, Inst, Part, Reg, SEGMENT_BYTES, Storage, Type};

impl Vectorizer<'_> {
    /// Stores every lane of `value` from `start` on, if it is narrow and packing its registers saves work.
    pub(super) fn store_packed(&mut self, start: Address, value: Value) -> Option<()> {
        let (ty, lanes) = (self.ty(value), self.b.features().lanes);
        (self.options.shuffle
            && ty.bytes() < 4
            && self.gang().lanes > lanes
            && !self.is_uniform(value))
        .then_some(())?;
        let (halves, per_vector) = (self.stored_halves(value)?, 4 / ty.bytes() as usize);
        for (at, group) in (0..).zip(halves.chunks(per_vector / 2)) {
            let address = start.plus(at * 4 * lanes as i32);
            let packed = match ty.bytes() {
                1 => self
                    .b
                    .binary(Binary::PackBytes, group[0], group[group.len() - 1]),
                _ => group[0],
            };
            let in_order = self.join_segments(packed, per_vector);
            match 2 * group.len() == per_vector {
                true => self.b.store(Storage::Whole, address, in_order),
                false => self.b.push(Inst::StorePart(
                    address,
                    in_order,
                    Part {
                        first: 0,
                        bytes: 2 * lanes as u8,
                    },
                )),
            }
        }
        Some(())
    }

    /// The 16-bit lanes of `value`. Those of bytes are right once they are clamped.
    fn stored_halves(&mut self, value: Value) -> Option<Pieces> {
        let (ty, halves) = (self.ty(value), self.held[value].halves.clone());
        let saturated = if ty.bytes() == 1 { Ty::U8 } else { Ty::I16 };
        if !halves.is_empty() {
            let unsigned = if ty == Ty::I8 { Ty::U8 } else { Ty::U16 };
            return Some(self.map(&halves, |b, halves| normalize_halves(b, unsigned, halves)));
        }
        let pieces = match self.before_saturating(value, saturated) {
            Some(wide) => self.vector(wide),
            None if ty.bytes() == 2 => return None,
            None => {
                let bits = self.stored_bits(value);
                self.map(&bits, |b, bits| normalize(b, saturated, bits))
            }
        };
        Some(
            pieces
                .chunks(2)
                .map(|pair| self.b.binary(Binary::PackHalves, pair[0], pair[1]))
                .collect(),
        )
    }

    /// Each segment has a share of each of `count` registers. This brings a register's shares together.
    fn join_segments(&mut self, packed: Reg, count: usize) -> Reg {
        const WORDS: usize = SEGMENT_BYTES / 4;
        let (lanes, share) = (self.b.features().lanes as usize, WORDS / count);
        let source = |word: usize| {
            let (register, place) = (word / (lanes / count), word % (lanes / count));
            (place / share * WORDS + register * share + place % share) as u8
        };
        self.b.def(
            Type::MASK,
            Calc::Permute(packed, (0..lanes).map(source).collect()),
        )
    }

    /// A value that gives the bits of `value` once it is clamped to the range of `ty`.
    fn before_saturating(&self, value: Value, ty: Ty) -> Option<Value> {
        let (least, most) = ty.range();
        let fits = |value| {
            let (low, high) = self
                .definitions
                .facts(self.kernel, value)
                .limits(self.ty(value));
            least <= low && high <= most
        };
        let mut wide = match self.definitions.get(value) {
            Some(Expr::Cast(_, wide)) if matches!(self.ty(wide), Ty::I32 | Ty::U32) => wide,
            _ => value,
        };
        fits(wide).then_some(())?;
        while let Some(Expr::Binary(op @ (BinaryOp::Min | BinaryOp::Max), inner, edge)) =
            self.definitions.get(wide)
            && self.ty(inner) == Ty::I32
            && self
                .kernel
                .as_constant(edge)
                .map(|bits| Ty::I32.to_int(bits))
                == Some(if op == BinaryOp::Min { most } else { least })
        {
            wide = inner;
        }
        Some(wide)
    }
}
