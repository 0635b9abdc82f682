//! Scalar code for one lane at a time, where vectors cannot do the work.

use asc_ir::{Ty, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arithmetic::normalize;
use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::Shape;
use crate::frame::GANG_BYTES;
use crate::lanes::{
    Address, Binary, Cold, Compare, Conversion, Elem, Flow, Reg, Storage, Type, Unary,
};

/// Larger gangs are looped over.
const MOST_UNROLLED: u32 = 32;

/// Where the pieces of varying values have been put.
#[derive(Default)]
pub struct Staged {
    /// Whether each lane will be named by a constant, so that patterns serve.
    is_unrolled: bool,
    rows: FxHashMap<Value, Option<Address>>,
    used: u32,
}

impl Vectorizer<'_> {
    /// A stretch of the frame that holds one value of a gang, until the next operation.
    pub(super) fn staging_row(&mut self, row: u32) -> Address {
        self.staging_bytes = self.staging_bytes.max((row + 1) * GANG_BYTES);
        Address::new(self.frame, self.staging + row * GANG_BYTES)
    }

    pub(super) fn put_row(&mut self, row: Address, pieces: &[Reg]) {
        let bytes = 4 * self.b.features().lanes as i32;
        for (piece, &value) in (0..).zip(pieces) {
            self.b.store(Storage::Whole, row.plus(piece * bytes), value);
        }
    }

    pub(super) fn take_row(&mut self, row: Address, elem: Elem) -> Pieces {
        let (bytes, count) = (
            4 * self.b.features().lanes as i32,
            self.piece_count(elem) as i32,
        );
        (0..count)
            .map(|piece| {
                self.b
                    .load(Type::vector(elem), Storage::Whole, row.plus(piece * bytes))
            })
            .collect()
    }

    /// Where the `I64` lane is in a row.
    pub(super) fn in_row(&self, row: Address, elem: Elem, lane: Reg) -> Address {
        match self.b.program.splat_constant(lane) {
            Some(lane) => row.plus(lane as i32 * elem.bytes() as i32),
            None => Address {
                index: Some((lane, elem.bytes() as u8)),
                ..row
            },
        }
    }

    fn has_whole_patterns(&self, value: Value) -> bool {
        let patterns = self.held[value]
            .patterns
            .as_ref()
            .filter(|_| self.shape(value) == Shape::Varying);
        patterns.is_some_and(|all| all.iter().all(|pattern| !pattern.is_partial))
    }

    /// Whether scalar code can compute each lane of `value` without taking a vector apart.
    pub(super) fn is_scalar_in_each_lane(&self, value: Value, budget: &mut u32) -> bool {
        *budget = budget.saturating_sub(1);
        if matches!(self.shape(value), Shape::Affine { .. }) || self.has_whole_patterns(value) {
            return true;
        }
        let mut is_scalar = self.is_deferred(value) && *budget > 0;
        if let Some(expr) = self.definitions.get(value) {
            expr.for_each_operand(|operand| {
                is_scalar = is_scalar && self.is_scalar_in_each_lane(operand, budget)
            });
        }
        is_scalar
    }

    /// Prepares for [`Self::lane_addresses`].
    pub(super) fn stage_unrolled(&mut self, pointer: Value) -> Staged {
        let mut staged = Staged {
            is_unrolled: true,
            ..Staged::default()
        };
        self.stage(pointer, &mut staged);
        staged
    }

    pub(super) fn lane_addresses(
        &mut self,
        pointer: Value,
        staged: &Staged,
        first: usize,
        count: usize,
    ) -> Vec<Option<Address>> {
        let address = |lane: usize| {
            let lane = self.b.i64(lane as u64);
            let scalar = self.lane_of(pointer, lane, staged, &mut FxHashMap::default());
            Some(self.b.address(scalar))
        };
        (first..first + count).map(address).collect()
    }

    fn stage(&mut self, value: Value, staged: &mut Staged) {
        let is_patterned = staged.is_unrolled && self.has_whole_patterns(value);
        if is_patterned
            || matches!(self.shape(value), Shape::Affine { .. })
            || staged.rows.contains_key(&value)
        {
            return;
        }
        let row = match self
            .definitions
            .get(value)
            .filter(|_| self.is_deferred(value))
        {
            Some(expr) => {
                expr.for_each_operand(|operand| self.stage(operand, staged));
                None
            }
            None => {
                // Code that seldom runs should not keep vectors alive that the rest has no use for.
                let pieces = match self.b.is_cold()
                    && self.has_whole_patterns(value)
                    && matches!(self.ty(value), Ty::I32 | Ty::U32)
                {
                    true => self.pieces_of_patterns(value),
                    false => self.vector(value),
                };
                let row = self.staging_row(staged.used);
                staged.used += 1;
                self.put_row(row, &pieces);
                Some(row)
            }
        };
        staged.rows.insert(value, row);
    }

    fn lane_of(
        &mut self,
        value: Value,
        lane: Reg,
        staged: &Staged,
        known: &mut FxHashMap<Value, Reg>,
    ) -> Reg {
        if let Some(&reg) = known.get(&value) {
            return reg;
        }
        let (ty, elem) = (self.ty(value), elem_of(self.ty(value)));
        let reg = match (
            self.shape(value),
            staged.rows.get(&value).copied().flatten(),
        ) {
            (Shape::Affine { stride: 0, .. }, _) => self.scalar(value),
            (Shape::Affine { stride, .. }, _) => {
                let lane = if elem == Elem::I32 {
                    self.b.convert(Conversion::Truncate, elem, lane)
                } else {
                    lane
                };
                let (first, step) = (
                    self.scalar(value),
                    self.b.binary_imm(Binary::Mul, lane, stride),
                );
                let sum = self.b.binary(Binary::Add, first, step);
                normalize(&mut self.b, ty, sum)
            }
            _ if staged.is_unrolled && self.has_whole_patterns(value) => {
                let lane = self
                    .b
                    .program
                    .splat_constant(lane)
                    .expect("the lanes are unrolled") as usize;
                let (patterns, lanes) = (
                    self.patterns(value).expect("it has them"),
                    self.b.features().lanes as usize,
                );
                let pattern = &patterns[lane / lanes];
                self.b
                    .binary_imm(Binary::Add, pattern.base, pattern.offsets[lane % lanes])
            }
            (_, Some(row)) => {
                let bits = self.b.load(
                    Type::scalar(elem),
                    Storage::Whole,
                    self.in_row(row, elem, lane),
                );
                if ty == Ty::Bool {
                    self.b.binary_imm(Binary::And, bits, 1)
                } else {
                    bits
                }
            }
            (_, None) => {
                let expr = self
                    .definitions
                    .get(value)
                    .expect("a deferred value has a definition");
                let mut operands = SmallVec::<[Reg; 3]>::new();
                expr.for_each_operand(|operand| {
                    operands.push(self.lane_of(operand, lane, staged, known))
                });
                self.compute_scalar(expr, &operands)
            }
        };
        known.insert(value, reg);
        reg
    }

    /// Runs `body` on the `I64` number of each lane of `mask`, lowest first. There must be one.
    pub(super) fn for_lanes(
        &mut self,
        mask: &[Reg],
        unroll: bool,
        mut body: impl FnMut(&mut Self, Reg),
    ) {
        let bits = self.lane_bits(mask);
        let known = self.b.program.splat_constant(bits);
        if let Some(bits) =
            known.filter(|bits| bits.count_ones() <= if unroll { MOST_UNROLLED } else { 1 })
        {
            for lane in (0..64).filter(|lane| bits >> lane & 1 == 1) {
                let lane = self.b.i64(lane);
                body(self, lane);
                if self.b.has_ended() {
                    break;
                }
            }
            return;
        }
        let left = self.b.variable_of(bits);
        self.repeat(|this, done| {
            let bits = this.b.get(left);
            let lane = this.b.unary(Unary::TrailingZeros, bits);
            let below = this.b.binary_imm(Binary::Sub, bits, 1);
            let rest = this.b.and(bits, below);
            this.b.set(left, rest);
            body(this, lane);
            let is_last = this.b.compare_imm(Compare::Eq, rest, 0);
            this.when(is_last, Cold::Neither, |this| {
                this.b.push(crate::lanes::Inst::Break(done))
            });
        });
    }

    /// Runs `body` on the scalars that each lane of `mask` has for `values`, with that lane and a
    /// row that it may write. Scalar code counts as one lane.
    fn with_lanes(
        &mut self,
        mask: &[Reg],
        values: &[Value],
        unroll: bool,
        mut body: impl FnMut(&mut Self, &[Reg], Reg, Address),
    ) -> Address {
        let mut staged = Staged::default();
        values
            .iter()
            .for_each(|&value| self.stage(value, &mut staged));
        let spare = self.staging_row(staged.used);
        let mut run = |this: &mut Self, lane| {
            let mut known = FxHashMap::default();
            let scalars: SmallVec<[Reg; 4]> = values
                .iter()
                .map(|&value| this.lane_of(value, lane, &staged, &mut known))
                .collect();
            body(this, &scalars, lane, spare);
        };
        match mask.is_empty() {
            true => {
                let lane = self.b.i64(0);
                run(self, lane);
            }
            false => self.for_lanes(mask, unroll, run),
        }
        spare
    }

    /// Runs `body` on the scalars that each lane of `mask` has for `values`. It is also given the
    /// start of staging memory that is free.
    pub(super) fn each_lane(
        &mut self,
        mask: &[Reg],
        values: &[Value],
        unroll: bool,
        mut body: impl FnMut(&mut Self, &[Reg], Address),
    ) {
        self.with_lanes(mask, values, unroll, |this, scalars, _, spare| {
            body(this, scalars, spare)
        });
    }

    /// [`Self::each_lane`], with the `ty` that `body` gives for each lane put together again.
    pub(super) fn gather_lanes(
        &mut self,
        mask: &[Reg],
        values: &[Value],
        ty: Ty,
        unroll: bool,
        mut body: impl FnMut(&mut Self, &[Reg]) -> Reg,
    ) -> Pieces {
        let elem = elem_of(ty);
        let row = self.with_lanes(mask, values, unroll, |this, scalars, lane, row| {
            let result = body(this, scalars);
            this.b
                .store(Storage::Whole, this.in_row(row, elem, lane), result);
        });
        self.take_row(row, elem)
    }
}
