//! Loads from addresses that are not consecutive.

use asc_ir::{BinaryOp, Expr, Param, Ty, Value};

use super::collectives::pick_lanes;
use super::memory::storage_of;
use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::{Root, Shape};
use crate::lanes::{Address, Binary, Calc, Compare, Conversion, Elem, Reg, Shift, Storage, Type};

/// Offsets below this fit the signed lanes of a gather.
const REACH: u64 = 1 << 31;
/// Up to this stride, in elements, loading whole vectors and picking from them beats a gather.
const LONGEST_SKIP: u64 = 4;

impl Vectorizer<'_> {
    pub(super) fn gather(&mut self, ty: Ty, pointer: Value) -> Pieces {
        let mask = self.mask.clone();
        if ty.bytes() == 8 || self.b.features().gather && ty.bytes() != 4 {
            return self.load_each(ty, pointer, true);
        }
        if let Shape::Affine { stride, .. } = self.shape(pointer)
            && ty.bytes() == 4
            && stride % 4 == 0
            && (stride as i64 / 4).unsigned_abs() <= LONGEST_SKIP
            && self.is_full(&mask)
        {
            return self.load_skipping(ty, pointer, stride as i64 / 4);
        }
        if let Shape::Affine { stride, .. } = self.shape(pointer)
            && (stride as i64).unsigned_abs() < 1 << 24
            && (self.b.features().gather || self.is_full(&mask))
        {
            let (first, steps) = (
                self.scalar(pointer),
                self.constant_pieces(Elem::I32, |lane| stride.wrapping_mul(lane.into())),
            );
            self.order_access(pointer, ty, false);
            return self.gather_from(ty, first, &steps, 1, &mask);
        }
        let within_reach = match self.definitions.root(pointer) {
            Root::Memory(_) => self.b.i32(1),
            Root::Buffer(word)
                if let Param::Buffer { element_size, .. } = self.kernel.params[word as usize] =>
            {
                self.b.compare_imm(
                    Compare::Below,
                    self.params[word as usize + 1],
                    REACH / u64::from(element_size.max(1)),
                )
            }
            _ => self.b.i32(0),
        };
        let by_offsets = |this: &mut Self| {
            let base = this.definitions.base(pointer);
            let (indices, scale) = match this.definitions.get(pointer) {
                Some(Expr::Offset(from, bytes))
                    if from == base
                        && let Some(Expr::Binary(BinaryOp::Shl, index, by)) =
                            this.definitions.get(bytes)
                        && let Some(by @ 1..=3) = this.kernel.as_constant(by) =>
                {
                    (this.low_bits(index, &mut 32), 1 << by)
                }
                _ => (this.low_bits(pointer, &mut 32), 1),
            };
            let base = this.scalar(base);
            this.order_access(pointer, ty, false);
            this.gather_from(ty, base, &indices, scale, &mask)
        };
        self.usually(within_reach, elem_of(ty), by_offsets, |this| {
            this.load_each(ty, pointer, false)
        })
    }

    /// Loads every `step`th 32-bit element, reading nothing beyond the first and the last.
    fn load_skipping(&mut self, ty: Ty, pointer: Value, step: i64) -> Pieces {
        let (first, vector) = (self.scalar(pointer), Type::vector(elem_of(ty)));
        let (address, lanes) = (self.b.address(first), i64::from(self.b.features().lanes));
        let span = step.abs() * (lanes - 1) + 1;
        let lowest = step.min(0) * (lanes - 1);
        let starts: Vec<i64> = (0..step.abs())
            .map(|part| (part * lanes).min(span - lanes))
            .collect();
        let position = |element: i64| {
            let part = element / lanes;
            (part * lanes + element - starts[part as usize]) as usize
        };
        let sources: Vec<usize> = (0..lanes)
            .map(|lane| position(lane * step - lowest))
            .collect();
        self.order_access(pointer, ty, false);
        self.build(self.piece_count(vector.elem), |b, piece| {
            let base = piece as i64 * lanes * step + lowest;
            let load = |start| {
                b.load(
                    vector,
                    Storage::Whole,
                    address.plus(4 * (base + start) as i32),
                )
            };
            let parts: Pieces = starts.iter().map(load).collect();
            pick_lanes(b, &parts, &sources)
        })
    }

    /// The low 32 bits of a 64-bit integer, or of a pointer's distance from its base.
    fn low_bits(&mut self, value: Value, budget: &mut u32) -> Pieces {
        *budget = budget.saturating_sub(1);
        match self.definitions.get(value) {
            Some(Expr::Offset(base, bytes)) => {
                let (base, bytes) = (self.low_bits(base, budget), self.low_bits(bytes, budget));
                return self.zip(Binary::Add, &base, &bytes);
            }
            _ if self.ty(value) == Ty::Ptr => return self.constant_pieces(Elem::I32, |_| 0),
            _ if let Shape::Affine { stride, .. } = self.shape(value) => {
                let first = self.scalar(value);
                let first = self.b.convert(Conversion::Truncate, Elem::I32, first);
                let (first, steps) = (
                    self.splat(first),
                    self.constant_pieces(Elem::I32, |lane| stride.wrapping_mul(lane.into())),
                );
                return self.zip(Binary::Add, &first, &steps);
            }
            _ if *budget == 0 || !self.is_deferred(value) => {}
            Some(Expr::Cast(_, narrow)) if self.ty(narrow).bits() <= 32 => {
                return self.vector(narrow);
            }
            Some(Expr::Cast(_, wide)) if self.ty(wide).is_int() => {
                return self.low_bits(wide, budget);
            }
            Some(Expr::Binary(BinaryOp::Shl, a, by))
                if let Some(by @ 0..32) = self.kernel.as_constant(by) =>
            {
                let a = self.low_bits(a, budget);
                return self.map(&a, |b, a| b.shift_imm(Shift::Left, a, by as u32));
            }
            Some(Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), x, y)) => {
                let (x, y) = (self.low_bits(x, budget), self.low_bits(y, budget));
                return self.build(x.len(), |b, piece| {
                    super::arithmetic::binary(b, op, Ty::U32, x[piece], y[piece])
                });
            }
            _ => {}
        }
        let wide = self.vector(value);
        self.narrow(Conversion::Truncate, Elem::I32, &wide)
    }

    /// Loads from `base + indices * scale`. On a target that does not gather, lanes that are off
    /// read at `base`.
    pub(super) fn gather_from(
        &mut self,
        ty: Ty,
        base: Reg,
        indices: &[Reg],
        scale: u8,
        mask: &[Reg],
    ) -> Pieces {
        let (vector, features) = (Type::vector(elem_of(ty)), self.b.features());
        self.build(indices.len(), |b, piece| {
            if features.gather {
                let mask = Some(mask[piece]).filter(|&mask| !b.is_all(mask, u64::MAX));
                return b.def(
                    vector,
                    Calc::Gather {
                        base,
                        indices: indices[piece],
                        scale,
                        offset: 0,
                        mask,
                    },
                );
            }
            let indices = b.and(indices[piece], mask[piece]);
            (0..features.lanes as u8).fold(b.constant(vector, 0), |gathered, lane| {
                let index = b.def(Type::I32, Calc::Extract(indices, lane));
                let address = match b.program.splat_constant(index) {
                    Some(index) => Address::new(base, (index as u32).wrapping_mul(scale.into())),
                    None => Address {
                        base,
                        index: Some((b.convert(Conversion::SignExtend, Elem::I64, index), scale)),
                        offset: 0,
                    },
                };
                let value = b.load(Type::scalar(vector.elem), storage_of(ty), address);
                b.def(vector, Calc::Insert(gathered, lane, value))
            })
        })
    }
}
