//! Integer arithmetic in 16-bit lanes, for the values that [`plan_halves`](super::half_plan::plan_halves) chose.
//!
//! A register of *halves* stands for two of a gang's, in the order that [`Binary::PackHalves`] gives. A value
//! is computed in both forms, and the one that nothing uses is dropped with other dead code.

use asc_ir::{BinaryOp, CompareOp, Expr, Ty, UnaryOp, Value};

use super::arithmetic::normalize;
use super::half_plan::{Ranges, Sign};
use super::shuffles::{Source, pick_bytes};
use super::{Pieces, Vectorizer};
use crate::lanes::{
    Address, Binary, Builder, Calc, HalfOp, Reg, SEGMENT_BYTES, Shift, Storage, Type, Unary,
};

/// The 16-bit lanes that a segment has from each register.
const SHARE: usize = SEGMENT_BYTES / 4;

fn repeated(b: &mut Builder, half: u64) -> Reg {
    b.constant(Type::MASK, (half & 0xFFFF) * 0x1_0001)
}

fn shift(b: &mut Builder, op: Shift, a: Reg, by: u8) -> Reg {
    b.unary(Unary::ShiftHalves(op, by), a)
}

/// Extends an 8-bit `ty` over its half.
pub fn normalize_halves(b: &mut Builder, ty: Ty, a: Reg) -> Reg {
    match ty {
        Ty::U8 => {
            let low = repeated(b, 0xFF);
            b.and(a, low)
        }
        Ty::I8 => {
            let high = shift(b, Shift::Left, a, 8);
            shift(b, Shift::RightSigned, high, 8)
        }
        _ => a,
    }
}

/// The lane, of the two registers', that is in this 16-bit lane.
fn lane_in(b: &Builder, half: usize) -> usize {
    half / SHARE % 2 * b.features().lanes as usize + half / (2 * SHARE) * SHARE + half % SHARE
}

/// The halves of consecutive elements.
fn load(b: &mut Builder, ty: Ty, start: Address) -> Reg {
    let lanes = b.features().lanes as usize;
    if ty.bytes() == 2 {
        let words = (0..lanes)
            .map(|word| (lane_in(b, 2 * word) / 2) as u8)
            .collect();
        let loaded = b.load(Type::MASK, Storage::Whole, start);
        return b.def(Type::MASK, Calc::Permute(loaded, words));
    }
    let loaded = b.def(Type::MASK, Calc::LoadRepeated(2 * lanes as u8, start));
    let kept = usize::from(ty.is_signed());
    let byte = |at: usize| (at % 2 == kept).then(|| (loaded, lane_in(b, at / 2) as u8));
    let bytes = Vec::from_iter((0..4 * lanes).map(byte));
    let picked = pick_bytes(b, &bytes);
    if ty.is_signed() {
        shift(b, Shift::RightSigned, picked, 8)
    } else {
        picked
    }
}

/// One of the two registers that `halves` stands for.
fn unpack(b: &mut Builder, ty: Ty, sign: Sign, halves: Reg, second: bool) -> Reg {
    let byte = |at: usize| -> Source {
        let is_kept = ty == Ty::Bool || (at % 4 >= 2) == (sign == Sign::Signed);
        let half = usize::from(second) * SHARE + at / 4 % SHARE;
        is_kept.then_some((halves, (2 * half + at % 2) as u8))
    };
    let picked = pick_bytes(
        b,
        &Vec::from_iter((0..4 * b.features().lanes as usize).map(byte)),
    );
    match sign == Sign::Signed && ty != Ty::Bool {
        true => b.shift_imm(Shift::RightSigned, picked, 16),
        false => picked,
    }
}

fn compare(b: &mut Builder, op: CompareOp, sign: Option<Sign>, x: Reg, y: Reg) -> Reg {
    let is_ordered = matches!(op, CompareOp::Lt | CompareOp::Le);
    let bias = repeated(
        b,
        if is_ordered && sign == Some(Sign::Unsigned) {
            0x8000
        } else {
            0
        },
    );
    let [x, y] = [x, y].map(|a| b.binary(Binary::Xor, a, bias));
    let mask = match op {
        CompareOp::Lt => b.binary(Binary::Halves(HalfOp::Greater), y, x),
        CompareOp::Le => b.binary(Binary::Halves(HalfOp::Greater), x, y),
        _ => b.binary(Binary::Halves(HalfOp::Eq), x, y),
    };
    if matches!(op, CompareOp::Le | CompareOp::Ne) {
        b.not(mask)
    } else {
        mask
    }
}

/// One register of `expr`, whose result is a `ty`.
fn compute(b: &mut Builder, ranges: Ranges, expr: Expr, ty: Ty, operands: &[Reg]) -> Reg {
    let (x, y, zero) = (operands[0], operands[operands.len() - 1], repeated(b, 0));
    let mut apply = |op, x, y| b.binary(Binary::Halves(op), x, y);
    let amount = |by| {
        ranges
            .0
            .as_constant(by)
            .expect("only shifts by constants are planned") as u8
    };
    let wrapping = match expr {
        Expr::Binary(BinaryOp::Add, ..) => apply(HalfOp::Add, x, y),
        Expr::Binary(BinaryOp::Sub, ..) => apply(HalfOp::Sub, x, y),
        Expr::Binary(BinaryOp::Mul, ..) => apply(HalfOp::Mul, x, y),
        Expr::Binary(BinaryOp::Shl, _, by) => shift(b, Shift::Left, x, amount(by)),
        Expr::Unary(UnaryOp::Neg, _) => apply(HalfOp::Sub, zero, x),
        Expr::Unary(UnaryOp::Not, _) => b.not(x),
        Expr::Unary(UnaryOp::Abs, _) => {
            let negated = apply(HalfOp::Sub, zero, x);
            apply(HalfOp::Max, x, negated)
        }
        Expr::Cast(_, a) if ranges.0.ty(a) == Ty::Bool => return shift(b, Shift::Right, x, 15),
        Expr::Cast(_, a) => match ranges.limits(a) {
            (least, most) if ty.range().0 <= least && most <= ty.range().1 => return x,
            _ => x,
        },
        Expr::Binary(BinaryOp::And, ..) => return b.and(x, y),
        Expr::Binary(BinaryOp::Or, ..) => return b.or(x, y),
        Expr::Binary(BinaryOp::Xor, ..) => return b.binary(Binary::Xor, x, y),
        Expr::Binary(BinaryOp::Shr, a, by) => {
            let op = if ranges.limits(a).0 < 0 {
                Shift::RightSigned
            } else {
                Shift::Right
            };
            return shift(b, op, x, amount(by));
        }
        Expr::Binary(op, first, second) => {
            let op = match (op, ranges.order(first, second)) {
                (BinaryOp::Min, Some(Sign::Signed)) => HalfOp::Min,
                (BinaryOp::Min, _) => HalfOp::UnsignedMin,
                (_, Some(Sign::Signed)) => HalfOp::Max,
                _ => HalfOp::UnsignedMax,
            };
            return apply(op, x, y);
        }
        Expr::Compare(op, first, second) => {
            return compare(b, op, ranges.order(first, second), x, y);
        }
        Expr::Select(..) => {
            let (taken, others) = (b.and(operands[1], x), b.binary(Binary::AndNot, y, x));
            return b.or(taken, others);
        }
        _ => unreachable!("{expr:?} is not planned in halves"),
    };
    normalize_halves(b, ty, wrapping)
}

impl Vectorizer<'_> {
    /// Gives a value that has just been defined its halves, if that was planned.
    pub(super) fn define_halves(&mut self, value: Value, expr: Expr) {
        if !self
            .gang
            .as_ref()
            .is_some_and(|gang| gang.halved.contains(&value))
        {
            return;
        }
        let (ty, extension) = (
            self.ty(value),
            Ranges(self.kernel, &self.definitions).extension(value),
        );
        let (halves, is_only_form) = match expr {
            Expr::Load(_, pointer) => {
                let Some(starts) = self.starts_of_pairs(pointer, ty) else {
                    return;
                };
                (
                    self.build(starts.len(), |b, pair| load(b, ty, starts[pair])),
                    self.may_race(pointer),
                )
            }
            _ => (self.compute_halves(expr, ty), true),
        };
        if let Some(sign) = extension.filter(|_| is_only_form) {
            let pieces = self.build(2 * halves.len(), |b, piece| {
                unpack(b, ty, sign, halves[piece / 2], piece % 2 == 1)
            });
            self.hold(value, pieces);
        }
        self.held[value].halves = halves;
    }

    fn compute_halves(&mut self, expr: Expr, ty: Ty) -> Pieces {
        let mut operands = Vec::new();
        expr.for_each_operand(|operand| operands.push(self.halves(operand)));
        // They are borrowed while registers are built.
        let definitions = std::mem::take(&mut self.definitions);
        let ranges = Ranges(self.kernel, &definitions);
        let halves = self.build(operands[0].len(), |b, pair| {
            compute(
                b,
                ranges,
                expr,
                ty,
                &Vec::from_iter(operands.iter().map(|all| all[pair])),
            )
        });
        self.definitions = definitions;
        halves
    }

    /// The low 16 bits of each lane of `value`.
    fn halves(&mut self, value: Value) -> Pieces {
        if !self.held[value].halves.is_empty() {
            return self.held[value].halves.clone();
        }
        let fits = Ranges(self.kernel, &self.definitions).fits_signed(value);
        let pieces = self.vector(value);
        self.build(pieces.len() / 2, |b, pair| {
            let [low, high] = [2 * pair, 2 * pair + 1]
                .map(|at| normalize(b, if fits { Ty::I32 } else { Ty::I16 }, pieces[at]));
            match b.program.splat_constant(low).filter(|_| low == high) {
                Some(bits) => repeated(b, bits),
                None => b.binary(Binary::PackHalves, low, high),
            }
        })
    }
}
