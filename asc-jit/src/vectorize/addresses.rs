//! The addresses of a gang's lanes, in the forms that accesses take them in.

use std::ops::Range;

use asc_ir::{BinaryOp, Expr, Param, Space, Ty, Value};

use super::patterns::Pattern;
use super::{Pieces, Vectorizer};
use crate::analysis::{Place, Root, Shape};
use crate::frame::GANG_BYTES;
use crate::lanes::{Address, Binary, Compare, Conversion, Elem, Reg, Shift};

/// The farthest apart that the lanes of a pattern may be, for their offsets to be displacements.
const WIDEST_PATTERN: i64 = 1 << 22;
/// The same where lanes that are off take part, as those stay within the frame's margins.
const WIDEST_MASKED: i64 = GANG_BYTES as i64 / 4;

/// `base + indices * scale + offset`, with signed 32-bit indices.
pub struct Indexed {
    pub base: Reg,
    pub indices: Pieces,
    pub scale: u8,
    pub offset: i32,
}

impl Vectorizer<'_> {
    /// Whether `pointer` points into the frame.
    pub(super) fn is_in_frame(&self, pointer: Value) -> bool {
        matches!(self.definitions.root(pointer), Root::Memory(memory) if !matches!(self.kernel.memories[memory].space, Space::Constant(_)))
    }

    /// Whether another worker may write there, so that two reads may differ. What is checked and what is
    /// used must then come from one.
    pub(super) fn may_race(&self, pointer: Value) -> bool {
        let root = self.definitions.root(pointer);
        !matches!(root, Root::Memory(_)) && !root.is_read_only(&self.kernel.params)
    }

    /// Whether the low 32 bits of its distance from its base, which is uniform, say where `pointer` is.
    pub(super) fn is_near(&self, pointer: Value) -> bool {
        (self.plan.has_small_buffers || matches!(self.definitions.root(pointer), Root::Memory(_)))
            && self.is_uniform(self.definitions.base(pointer))
    }

    /// The scalar `address`, which is near `pointer` but for multiples of 2^32, without those.
    pub(super) fn brought_near(&mut self, pointer: Value, address: Reg) -> Reg {
        let base = self.scalar(self.definitions.base(pointer));
        let distance = self.b.binary(Binary::Sub, address, base);
        let distance = self.b.convert(Conversion::Truncate, Elem::I32, distance);
        let distance = self.b.convert(Conversion::SignExtend, Elem::I64, distance);
        self.b.binary(Binary::Add, base, distance)
    }

    /// The address of each lane, if each register's lanes are at constant distances. With `is_masked`,
    /// a register with no lane on gets harmless addresses in the frame, which `pointer` must be in.
    pub(super) fn patterned_addresses(
        &mut self,
        pointer: Value,
        is_masked: bool,
    ) -> Option<Vec<Address>> {
        let patterns = self.patterns(pointer)?;
        let mut addresses = Vec::new();
        for Pattern {
            base,
            offsets,
            is_partial,
            ..
        } in patterns.iter()
        {
            let step = |offset: &u64| match offset.wrapping_sub(offsets[0]) {
                step if *is_partial => i64::from(step as i32),
                step => step as i64,
            };
            let widest = if is_masked {
                WIDEST_MASKED
            } else {
                WIDEST_PATTERN
            };
            let is_close = offsets
                .iter()
                .all(|offset| (-widest..=widest).contains(&step(offset)));
            (is_close && (!is_partial || self.is_near(pointer))).then_some(())?;
            let mut first = self.b.binary_imm(Binary::Add, *base, offsets[0]);
            if *is_partial {
                first = self.brought_near(pointer, first);
            }
            let first = if is_masked {
                self.kept_in_frame(first)
            } else {
                self.b.address(first)
            };
            addresses.extend(offsets.iter().map(|offset| first.plus(step(offset) as i32)));
        }
        Some(addresses)
    }

    /// A scalar 1 if the lanes that are off may load too: these `bytes` from each address lie inside
    /// the buffer that `pointer` is in. Where that is not known, all the lanes must be on.
    pub(super) fn may_all_load(
        &mut self,
        pointer: Value,
        addresses: &[Address],
        bytes: Range<i32>,
    ) -> Reg {
        let Root::Buffer(word) = self.definitions.root(pointer) else {
            return self.all(&self.mask.clone());
        };
        let Param::Buffer { element_size, .. } = self.kernel.params[word as usize] else {
            unreachable!("a pointer that is an argument is a buffer's");
        };
        let [start, length] = [word, word + 1].map(|word| self.params[word as usize]);
        let (size, mut is_inside) = (
            self.b.binary_imm(Binary::Mul, length, element_size.into()),
            self.b.i32(1),
        );
        for run in addresses.chunk_by(|a, b| (a.base, a.index) == (b.base, b.index)) {
            let offsets = || run.iter().map(|address| i64::from(address.offset));
            let low = offsets().fold(i64::MAX, i64::min) + i64::from(bytes.start);
            let high = offsets().fold(i64::MIN, i64::max) + i64::from(bytes.end);
            let b = &mut self.b;
            let from_start = b.binary(Binary::Sub, run[0].base, start);
            let mut distance = b.binary_imm(Binary::Add, from_start, low as u64);
            if let Some((index, scale)) = run[0].index {
                let scaled = b.binary_imm(Binary::Mul, index, scale.into());
                distance = b.binary(Binary::Add, distance, scaled);
            }
            let spare = b.i64((high - low - 1) as u64);
            let room = super::arithmetic::binary(b, BinaryOp::Max, Ty::U64, size, spare);
            let room = b.binary(Binary::Sub, room, spare);
            let fits = b.compare(Compare::Below, distance, room);
            is_inside = b.and(fits, is_inside);
        }
        is_inside
    }

    /// The scalar `pointer`, or if it is far from every allocation, some address that is not.
    fn kept_in_frame(&mut self, pointer: Reg) -> Address {
        let margin = 2 * WIDEST_MASKED as u32 + 16;
        let (lowest, room) = (margin, self.staging - 2 * margin);
        let address = self.b.address(pointer);
        if address == Address::new(self.frame, address.offset as u32)
            && (address.offset as u32).wrapping_sub(lowest) <= room
        {
            return address;
        }
        let start = self.b.binary_imm(Binary::Add, self.frame, lowest.into());
        let (distance, room) = (
            self.b.binary(Binary::Sub, pointer, start),
            self.b.i64(room.into()),
        );
        let is_inside = self.b.compare(Compare::Below, distance, room);
        let index = Some((self.b.select(is_inside, distance, room), 1));
        Address {
            index,
            ..Address::new(self.frame, lowest)
        }
    }

    /// A pointer that [`Self::is_near`], `bytes` on. With `from_base` the offset is in the indices.
    pub(super) fn indexed(&mut self, pointer: Value, bytes: i32, from_base: bool) -> Indexed {
        let mut place = Place::of(self.kernel, &self.definitions, pointer);
        place.offset = place.offset.wrapping_add(bytes as u64);
        let is_short = (place.offset as i64).unsigned_abs() < WIDEST_PATTERN as u64 && !from_base;
        let offset = if is_short {
            std::mem::take(&mut place.offset) as i32
        } else {
            0
        };
        let shift = place
            .terms
            .iter()
            .fold(place.offset | 8, |bits, term| bits | term.1)
            .trailing_zeros();
        place.terms.sort_by_key(|term| !self.is_uniform(term.0));
        let mut indices = self.constant_pieces(Elem::I32, |_| place.offset >> shift);
        for (term, factor) in place.terms {
            let term = self.low_bits(term, &mut 32);
            let factor = factor as i64 >> shift;
            let term = self.map(&term, |b, term| {
                b.binary_imm(Binary::Mul, term, factor.unsigned_abs())
            });
            indices = self.zip(
                if factor < 0 { Binary::Sub } else { Binary::Add },
                &indices,
                &term,
            );
        }
        Indexed {
            base: self.scalar(place.base),
            indices,
            scale: 1 << shift,
            offset,
        }
    }

    /// The low 32 bits of a 64-bit integer, without computing the rest if that can be avoided.
    pub(super) fn low_bits(&mut self, value: Value, budget: &mut u32) -> Pieces {
        *budget = budget.saturating_sub(1);
        if let Shape::Affine { stride, .. } | Shape::Likely { stride } = self.shape(value) {
            let first = self.scalar(value);
            let first = self.b.convert(Conversion::Truncate, Elem::I32, first);
            let first = self.splat(first);
            let steps = self.constant_pieces(Elem::I32, |lane| stride.wrapping_mul(lane.into()));
            return self.zip(Binary::Add, &first, &steps);
        }
        let is_small =
            |this: &Self, value| this.definitions.facts(this.kernel, value).max <= u32::MAX.into();
        match self.definitions.get(value).filter(|_| *budget > 0) {
            Some(Expr::Cast(_, narrow)) if self.ty(narrow).is_int() => match self.ty(narrow).bits()
            {
                64 => self.low_bits(narrow, budget),
                _ => self.vector(narrow),
            },
            Some(Expr::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr), a, by))
                if let Some(by @ 0..32) = self.kernel.as_constant(by)
                    && (op == BinaryOp::Shl || is_small(self, a)) =>
            {
                let (a, op) = (
                    self.low_bits(a, budget),
                    if op == BinaryOp::Shl {
                        Shift::Left
                    } else {
                        Shift::Right
                    },
                );
                self.map(&a, |b, a| b.shift_imm(op, a, by as u32))
            }
            Some(Expr::Binary(op, x, y))
                if matches!(
                    op,
                    BinaryOp::Add
                        | BinaryOp::Sub
                        | BinaryOp::Mul
                        | BinaryOp::And
                        | BinaryOp::Or
                        | BinaryOp::Xor
                ) || matches!(op, BinaryOp::Min | BinaryOp::Max)
                    && is_small(self, x)
                    && is_small(self, y) =>
            {
                let (x, y) = (self.low_bits(x, budget), self.low_bits(y, budget));
                self.build(x.len(), |b, piece| {
                    super::arithmetic::binary(b, op, Ty::U32, x[piece], y[piece])
                })
            }
            Some(Expr::Select(cond, x, y)) => {
                let (cond, x, y) = (
                    self.vector(cond),
                    self.low_bits(x, budget),
                    self.low_bits(y, budget),
                );
                self.select(&cond, &x, &y)
            }
            _ => {
                let wide = self.vector(value);
                self.narrow(Conversion::Truncate, Elem::I32, &wide)
            }
        }
    }
}
