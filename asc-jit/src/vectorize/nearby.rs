//! Loads at indices that creep along with the thread's position, as those of a resize do.
//!
//! Where a register's lanes turn out to lie within two vectors of the first, they are picked from those.

use asc_ir::{BinaryOp, Expr, Ty, UnaryOp, Value};

use super::notes::Access;
use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::{Place, Root, signed_stride};
use crate::lanes::{
    Address, Binary, Builder, Calc, Compare, Conversion, Elem, Reg, SEGMENT_BYTES, Shift, Storage,
    Type,
};

/// The most that an index may be known to gain from one lane to the next.
const STEEPEST: u64 = 4;

/// The lanes of one register: a scalar address, and how many units past it each lies.
struct Window {
    start: Address,
    steps: Reg,
}

impl Vectorizer<'_> {
    /// Whether `value` probably rises slowly from lane to lane. `is_divided` allows for a steep factor.
    fn creeps(&self, value: Value, is_divided: bool, budget: &mut u32) -> bool {
        use BinaryOp::*;
        *budget = budget.saturating_sub(1);
        let ty = self.ty(value);
        if let Some(stride) = self.shape(value).stride() {
            return stride == 0
                || is_divided
                || (0..=STEEPEST as i64).contains(&signed_stride(ty, stride));
        }
        let is_small = |by| self.kernel.as_constant(by).is_some_and(|by| by <= STEEPEST);
        let (operands, is_divided) = match self.definitions.get(value).filter(|_| *budget > 0) {
            Some(
                Expr::Cast(_, a)
                | Expr::Unary(UnaryOp::Floor | UnaryOp::Trunc | UnaryOp::RoundEven, a),
            ) => ([a; 2], is_divided),
            Some(Expr::Binary(Add | Min | Max, a, b) | Expr::Select(_, a, b)) => {
                ([a, b], is_divided)
            }
            Some(Expr::Binary(Sub, a, b)) if self.is_uniform(b) => ([a; 2], is_divided),
            Some(Expr::Binary(Div | Shr, a, by)) if self.is_uniform(by) => ([a; 2], true),
            Some(Expr::Binary(Mul, a, b))
                if (self.is_uniform(a) || self.is_uniform(b))
                    && (ty.is_float() || is_divided || is_small(b)) =>
            {
                ([a, b], is_divided)
            }
            Some(Expr::Get(var)) if let Some(start) = self.definitions.start_of(var) => {
                ([start; 2], is_divided)
            }
            Some(Expr::Fma(a, b, c)) if self.is_uniform(b) && self.is_uniform(c) => {
                ([a; 2], is_divided)
            }
            _ => return false,
        };
        self.creeps(operands[0], is_divided, budget)
            && (operands[0] == operands[1] || self.creeps(operands[1], is_divided, budget))
    }

    /// The registers of each member, by `anywhere` if the lanes lie too far apart. Those that are off count too.
    pub(super) fn gather_nearby(
        &mut self,
        pointer: Value,
        members: &[(i32, Ty)],
        anywhere: impl Fn(&mut Self) -> Vec<Pieces>,
    ) -> Vec<Pieces> {
        let (place, bytes) = (
            Place::of(self.kernel, &self.definitions, pointer),
            members[0].1.bytes(),
        );
        let (fixed, moving): (Vec<_>, Vec<_>) =
            place.terms.iter().partition(|term| self.is_uniform(term.0));
        let is_words = bytes == 4 && self.b.features().gather;
        let (unit, reach) = if is_words {
            (4, 2 * self.b.features().lanes)
        } else {
            (1, 2 * SEGMENT_BYTES as u32)
        };
        let suits = self.options.shuffle
            && bytes <= 4
            && (matches!(place.root, Root::Buffer(_)) || self.is_in_frame(pointer))
            && self.is_near(pointer);
        let &[&(term, factor)] = &moving[..] else {
            return anywhere(self);
        };
        // At the usual one element a lane, they must fit.
        let is_dense =
            factor % unit == 0 && factor / unit <= u64::from(reach / self.b.features().lanes);
        if !(suits && is_dense && self.creeps(term, false, &mut 32)) {
            return anywhere(self);
        }
        let mut origin = self.scalar(place.base);
        for &(term, factor) in fixed {
            let term = self.scalar(term);
            let term = self.b.binary_imm(Binary::Mul, term, factor);
            origin = self.b.binary(Binary::Add, origin, term);
        }
        let origin = self.b.binary_imm(Binary::Add, origin, place.offset);
        let (mut windows, mut all_steps) = (Vec::new(), self.b.constant(Type::MASK, 0));
        for indices in self.low_bits(term, &mut 32) {
            let indices = self.b.binary_imm(Binary::Mul, indices, factor / unit);
            let first = self.b.first_lane(indices);
            let firsts = self.b.splat(first);
            let steps = self.b.binary(Binary::Sub, indices, firsts);
            let last_bytes = self
                .b
                .binary_imm(Binary::Add, steps, u64::from(bytes) / unit - 1);
            all_steps = [steps, last_bytes]
                .into_iter()
                .fold(all_steps, |all, steps| self.b.or(all, steps));
            let first = self.b.convert(Conversion::SignExtend, Elem::I64, first);
            let ahead = self.b.binary_imm(Binary::Mul, first, unit);
            let mut start = self.b.binary(Binary::Add, origin, ahead);
            // Terms beyond 32 bits may cancel. In a buffer, the test that the window lies inside sees to that.
            if self.is_in_frame(pointer) {
                start = self.brought_near(pointer, start);
            }
            windows.push(Window {
                start: self.b.address(start),
                steps,
            });
        }
        let beyond = self
            .b
            .binary_imm(Binary::And, all_steps, u64::from(reach).wrapping_neg());
        let is_within = self.b.compare_imm(Compare::Eq, beyond, 0);
        let offsets = || members.iter().map(|member| member.0);
        let extent = offsets().fold(i32::MAX, i32::min)
            ..offsets().fold(i32::MIN, i32::max) + (reach * unit as u32) as i32;
        let starts = Vec::from_iter(windows.iter().map(|window| window.start));
        let (are_within, is_inside) = (
            self.all(&[is_within]),
            self.may_all_load(pointer, &starts, extent),
        );
        let is_possible = self.b.and(are_within, is_inside);
        let pick = if is_words { pick_words } else { pick_narrow };
        let picked = |this: &mut Self| {
            this.note_access(pointer, false, Access::Nearby);
            let member = |&(offset, ty): &(i32, Ty)| {
                let piece = |window: &Window| {
                    let bits = pick(&mut this.b, window.start.plus(offset), window.steps, ty);
                    this.b.bitcast(elem_of(ty), bits)
                };
                windows.iter().map(piece).collect()
            };
            members.iter().map(member).collect()
        };
        self.usually(is_possible, picked, anywhere)
    }
}

fn pick_words(b: &mut Builder, start: Address, steps: Reg, _: Ty) -> Reg {
    let lanes = b.features().lanes;
    let [low, high] = [0, 4 * lanes as i32].map(|offset| {
        let words = b.load(Type::MASK, Storage::Whole, start.plus(offset));
        b.binary(Binary::PickLanes, words, steps)
    });
    let last = b.like(steps, (lanes - 1).into());
    let is_high = b.compare(Compare::Lt, last, steps);
    b.select(is_high, high, low)
}

/// Picks a lane's bytes one by one. They are the same in each segment, so any lane can reach any.
fn pick_narrow(b: &mut Builder, start: Address, steps: Reg, ty: Ty) -> Reg {
    const EACH_BYTE: u64 = 0x0101_0101;
    let places = b.binary_imm(Binary::Mul, steps, EACH_BYTE);
    let places = b.binary_imm(Binary::Add, places, 0x0302_0100);
    // Bit 4 says which half has a byte. Moved up to bit 7, it asks for a zero from the other.
    let halves = b.binary_imm(Binary::And, places, SEGMENT_BYTES as u64 * EACH_BYTE);
    let (not_low, own) = (
        b.shift_imm(Shift::Left, halves, 3),
        b.binary_imm(Binary::And, places, 0x0F * EACH_BYTE),
    );
    let not_high = b.binary_imm(Binary::Xor, not_low, 0x80 * EACH_BYTE);
    let [low, high] = [(0, not_low), (SEGMENT_BYTES as i32, not_high)].map(|(offset, skipped)| {
        let bytes = b.def(
            Type::MASK,
            Calc::LoadRepeated(SEGMENT_BYTES as u8, start.plus(offset)),
        );
        let indices = b.or(own, skipped);
        b.binary(Binary::PickBytes, bytes, indices)
    });
    let bits = b.or(low, high);
    super::arithmetic::normalize(b, ty, bits)
}
