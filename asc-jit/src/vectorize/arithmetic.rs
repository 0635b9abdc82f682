//! Arithmetic, on scalars and vectors alike.

use asc_ir::{BinaryOp, CompareOp, Expr, Ty, UnaryOp, Value};
use smallvec::SmallVec;

use super::extremes::{extreme, extreme_of_known};
use super::{Note, Pieces, Vectorizer, elem_of};
use crate::analysis::Numbers;
use crate::lanes::{Binary, Builder, Calc, Compare, Conversion, Elem, Reg, Shift, Unary};
use crate::simplify::LARGEST_FLOAT_DIVIDEND;

/// Extends the low bits of a narrow integer over its lane.
pub fn normalize(b: &mut Builder, ty: Ty, a: Reg) -> Reg {
    match ty {
        Ty::U8 | Ty::U16 => b.binary_imm(Binary::And, a, ty.truncate(u64::MAX)),
        Ty::I8 | Ty::I16 => {
            let high = b.shift_imm(Shift::Left, a, 32 - ty.bits());
            b.shift_imm(Shift::RightSigned, high, 32 - ty.bits())
        }
        _ => a,
    }
}

/// A register with the same low bits as a narrow integer, which is all that a wrapping operation reads.
fn before_normalizing(b: &Builder, ty: Ty, a: Reg) -> Reg {
    let is_spare = |amount| b.is_all(amount, (32 - ty.bits()).into());
    match b
        .calc_of(a)
        .filter(|_| b.takes_shortcuts && ty.is_int() && ty.bits() < 32)
    {
        Some(&Calc::Binary(Binary::And, wide, low)) if b.is_all(low, ty.truncate(u64::MAX)) => wide,
        Some(&Calc::Shift(Shift::RightSigned, high, down))
            if let Some(&Calc::Shift(Shift::Left, wide, up)) = b.calc_of(high)
                && is_spare(up)
                && is_spare(down) =>
        {
            wide
        }
        _ => a,
    }
}

/// Counts the set bits of each lane of a vector, by sums of ever wider fields.
fn count_ones(b: &mut Builder, a: Reg) -> Reg {
    let field = |b: &mut Builder, a, shift, mask| {
        let shifted = b.shift_imm(Shift::Right, a, shift);
        b.binary_imm(Binary::And, shifted, mask)
    };
    let odd = field(b, a, 1, u64::MAX / 3);
    let pairs = b.binary(Binary::Sub, a, odd);
    let [low, high] = [0, 2].map(|shift| field(b, pairs, shift, u64::MAX / 5));
    let mut sum = b.binary(Binary::Add, low, high);
    for step in 2..(8 * b.ty(a).elem.bytes()).ilog2() {
        let shifted = b.shift_imm(Shift::Right, sum, 1 << step);
        sum = b.binary(Binary::Add, sum, shifted);
        if step == 2 {
            sum = b.binary_imm(Binary::And, sum, u64::MAX / 17);
        }
    }
    b.binary_imm(Binary::And, sum, 0x7F)
}

/// A count of bits over a whole lane.
fn count_bits(b: &mut Builder, op: Unary, a: Reg) -> Reg {
    let counted = match op {
        _ if !b.ty(a).vector => return b.unary(op, a),
        Unary::LeadingZeros => {
            let smeared = (0..(8 * b.ty(a).elem.bytes()).ilog2()).fold(a, |bits, step| {
                let shifted = b.shift_imm(Shift::Right, bits, 1 << step);
                b.or(bits, shifted)
            });
            b.not(smeared)
        }
        Unary::TrailingZeros => {
            let below = b.binary_imm(Binary::Sub, a, 1);
            b.binary(Binary::AndNot, below, a)
        }
        _ => a,
    };
    count_ones(b, counted)
}

pub fn unary(b: &mut Builder, op: UnaryOp, ty: Ty, a: Reg) -> Reg {
    let sign = 1 << (ty.bits() - 1);
    let spare = u64::from(8 * b.ty(a).elem.bytes() - ty.bits());
    let result = match op {
        UnaryOp::Neg if ty.is_float() => b.binary_imm(Binary::Xor, a, sign),
        UnaryOp::Abs if ty.is_float() => b.binary_imm(Binary::And, a, !sign),
        UnaryOp::Neg | UnaryOp::Abs => {
            let zero = b.like(a, 0);
            let negated = b.binary(Binary::Sub, zero, a);
            if op == UnaryOp::Neg {
                negated
            } else {
                extreme(b, BinaryOp::Max, ty, a, negated)
            }
        }
        UnaryOp::Not if ty == Ty::Bool => b.not(a),
        UnaryOp::Not => b.binary_imm(Binary::Xor, a, u64::MAX),
        UnaryOp::Sqrt => b.unary(Unary::Sqrt, a),
        UnaryOp::Floor => b.unary(Unary::Floor, a),
        UnaryOp::Ceil => b.unary(Unary::Ceil, a),
        UnaryOp::Trunc => b.unary(Unary::Trunc, a),
        UnaryOp::RoundEven => b.unary(Unary::RoundEven, a),
        UnaryOp::CountOnes => {
            let bits = normalize(b, ty.unsigned(), a);
            return count_bits(b, Unary::CountOnes, bits);
        }
        UnaryOp::LeadingZeros => {
            let bits = normalize(b, ty.unsigned(), a);
            let zeros = count_bits(b, Unary::LeadingZeros, bits);
            return b.binary_imm(Binary::Sub, zeros, spare);
        }
        UnaryOp::TrailingZeros => {
            let bounded = b.binary_imm(Binary::Or, a, !ty.truncate(u64::MAX));
            return count_bits(b, Unary::TrailingZeros, bounded);
        }
        UnaryOp::F16ToF32 => {
            return b.def(b.ty(a).with(Elem::F32), Calc::Unary(Unary::HalfToFloat, a));
        }
        UnaryOp::F32ToF16 => {
            return b.def(b.ty(a).with(Elem::I32), Calc::Unary(Unary::FloatToHalf, a));
        }
    };
    normalize(b, ty, result)
}

/// Narrow unsigned values leave the sign bit clear, and signed comparisons are the cheaper ones.
pub fn needs_unsigned(ty: Ty) -> bool {
    matches!(ty, Ty::U32 | Ty::U64 | Ty::Ptr)
}

pub fn compare(b: &mut Builder, op: CompareOp, ty: Ty, x: Reg, y: Reg) -> Reg {
    let op = match (op, needs_unsigned(ty)) {
        (CompareOp::Eq, _) => Compare::Eq,
        (CompareOp::Ne, _) => Compare::Ne,
        (CompareOp::Lt, false) => Compare::Lt,
        (CompareOp::Le, false) => Compare::Le,
        (CompareOp::Lt, true) => Compare::Below,
        (CompareOp::Le, true) => Compare::BelowOrEq,
    };
    // In a mask true is -1, and so the lesser.
    if ty == Ty::Bool && b.ty(x).vector {
        b.compare(op, y, x)
    } else {
        b.compare(op, x, y)
    }
}

fn multiply(b: &mut Builder, x: Reg, y: Reg) -> Reg {
    let by_power_of_two = b
        .program
        .splat_constant(y)
        .is_some_and(u64::is_power_of_two);
    if b.ty(x) != crate::lanes::Type::vector(Elem::I64) || by_power_of_two {
        return b.binary(Binary::Mul, x, y);
    }
    let (x_high, y_high) = (
        b.shift_imm(Shift::Right, x, 32),
        b.shift_imm(Shift::Right, y, 32),
    );
    let [low, cross, other] =
        [(x, y), (x_high, y), (x, y_high)].map(|(x, y)| b.binary(Binary::MulLowHalves, x, y));
    let cross = b.binary(Binary::Add, cross, other);
    let cross = b.shift_imm(Shift::Left, cross, 32);
    b.binary(Binary::Add, low, cross)
}

fn multiply_high(b: &mut Builder, ty: Ty, x: Reg, y: Reg) -> Reg {
    if ty == Ty::U64 {
        return b.binary(Binary::MulHigh, x, y);
    } else if !b.ty(x).vector {
        let [x, y] = [x, y].map(|a| b.convert(Conversion::ZeroExtend, Elem::I64, a));
        let product = b.binary(Binary::Mul, x, y);
        let high = b.shift_imm(Shift::Right, product, 32);
        return b.convert(Conversion::Truncate, Elem::I32, high);
    }
    let [x, y] = [x, y].map(|a| b.bitcast(Elem::I64, a));
    let even = b.binary(Binary::MulLowHalves, x, y);
    let even = b.shift_imm(Shift::Right, even, 32);
    let [x, y] = [x, y].map(|a| b.shift_imm(Shift::Right, a, 32));
    let odd = b.binary(Binary::MulLowHalves, x, y);
    let [even, odd] = [even, odd].map(|a| b.bitcast(Elem::I32, a));
    let is_odd = b.table(
        Elem::I32,
        (0..b.features().lanes).map(|lane| u64::from(lane % 2).wrapping_neg()),
    );
    b.select(is_odd, odd, even)
}

/// `amount` is a scalar, or a vector of the same type.
fn shift(b: &mut Builder, op: BinaryOp, ty: Ty, a: Reg, mut amount: Reg) -> Reg {
    if b.ty(amount) == crate::lanes::Type::I64 {
        amount = b.convert(Conversion::Truncate, Elem::I32, amount);
    }
    let amount = b.binary_imm(Binary::And, amount, u64::from(ty.bits() - 1));
    if op == BinaryOp::Shl {
        let shifted = b.shift(Shift::Left, a, amount);
        normalize(b, ty, shifted)
    } else if ty == Ty::I64 && b.ty(a).vector {
        let sign = b.like(a, 1 << 63);
        let biased = b.binary(Binary::Xor, a, sign);
        let [biased, bias] = [biased, sign].map(|a| b.shift(Shift::Right, a, amount));
        b.binary(Binary::Sub, biased, bias)
    } else {
        b.shift(
            if ty.is_signed() {
                Shift::RightSigned
            } else {
                Shift::Right
            },
            a,
            amount,
        )
    }
}

pub fn binary(b: &mut Builder, op: BinaryOp, ty: Ty, x: Reg, y: Reg) -> Reg {
    let [x, y] = [x, y].map(|a| {
        if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) {
            before_normalizing(b, ty, a)
        } else {
            a
        }
    });
    let wrapping = match op {
        BinaryOp::Add => b.binary(Binary::Add, x, y),
        BinaryOp::Sub => b.binary(Binary::Sub, x, y),
        BinaryOp::Mul => multiply(b, x, y),
        BinaryOp::Div | BinaryOp::Rem => b.binary(Binary::Div, x, y),
        BinaryOp::MulHigh => return multiply_high(b, ty, x, y),
        BinaryOp::And => return b.and(x, y),
        BinaryOp::Or => return b.or(x, y),
        BinaryOp::Xor => return b.binary(Binary::Xor, x, y),
        BinaryOp::Shl | BinaryOp::Shr => return shift(b, op, ty, x, y),
        BinaryOp::Min | BinaryOp::Max => return extreme(b, op, ty, x, y),
    };
    normalize(b, ty, wrapping)
}

impl Vectorizer<'_> {
    pub(super) fn compute_scalar(&mut self, expr: Expr, operands: &[Reg]) -> Reg {
        let operands: SmallVec<[Pieces; 3]> = operands
            .iter()
            .map(|&reg| Pieces::from_elem(reg, 1))
            .collect();
        self.compute(expr, &operands)[0]
    }

    pub(super) fn compute_vector(&mut self, expr: Expr) -> Pieces {
        match expr {
            Expr::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr), a, by) if self.is_uniform(by) => {
                let mut ty = self.ty(a);
                if let Some(by) = self
                    .kernel
                    .as_constant(by)
                    .filter(|&by| by < ty.bits().into() && ty.bits() < 32)
                    && self.holds(ty, u128::from(self.greatest(a)) << by)
                {
                    ty = Ty::U32;
                }
                let (a, by) = (self.vector(a), self.scalar(by));
                return self.map(&a, |b, a| shift(b, op, ty, a, by));
            }
            Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, by)
                if self.ty(a).is_int()
                    && self.ty(a).bits() <= 32
                    && self.is_uniform(by)
                    && self.options.narrow_lanes =>
            {
                let is_natural = self
                    .definitions
                    .facts(self.kernel, by)
                    .is_natural(self.ty(by));
                let (x, by) = (self.vector(a), self.scalar(by));
                let is_small = self.definitions.facts(self.kernel, a).max < LARGEST_FLOAT_DIVIDEND
                    && self.ty(a).bits() == 32;
                return match is_small && (is_natural || !self.ty(a).is_signed()) {
                    true => self.divide_small(op, &x, by),
                    false => self.divide(op, self.ty(a), &x, &[by]),
                };
            }
            _ if let Some(pieces) = self.narrowed(expr) => return pieces,
            _ => {}
        }
        let mut values = SmallVec::<[Value; 3]>::new();
        expr.for_each_operand(|operand| values.push(operand));
        if !self.has_vector_form(expr) {
            let every_lane = self.constant_pieces(Elem::I32, |_| u64::MAX);
            let ty = self.kernel.result_ty(&expr);
            let each_lane = |this: &mut Self| {
                this.note(Note::LaneByLane);
                this.gather_lanes(
                    &every_lane,
                    &values,
                    ty,
                    !this.b.is_cold(),
                    |this, operands| this.compute_scalar(expr, operands),
                )
            };
            return self.narrowed_if_small(expr, each_lane);
        }
        let operands: SmallVec<[Pieces; 3]> =
            values.iter().map(|&operand| self.vector(operand)).collect();
        self.compute(expr, &operands)
    }

    fn has_vector_form(&self, expr: Expr) -> bool {
        let is_wide_int = |ty: Ty| ty.is_int() && ty.bits() == 64;
        match expr {
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem | BinaryOp::MulHigh, a, _) => {
                !is_wide_int(self.ty(a))
            }
            Expr::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) => self.b.features().lane_shifts,
            Expr::Cast(to, a) => {
                !(is_wide_int(to) && self.ty(a).is_float()
                    || to.is_float() && is_wide_int(self.ty(a)))
            }
            _ => true,
        }
    }

    fn compute(&mut self, expr: Expr, operands: &[Pieces]) -> Pieces {
        let (x, count) = (&operands[0], operands[0].len());
        match expr {
            Expr::Offset(..) => self.zip(Binary::Add, x, &operands[1]),
            Expr::Unary(op, a) => {
                let ty = self.ty(a);
                self.map(x, |b, a| unary(b, op, ty, a))
            }
            Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, _) if self.ty(a).is_int() => {
                self.divide(op, self.ty(a), x, &operands[1])
            }
            Expr::Binary(op @ (BinaryOp::Min | BinaryOp::Max), a, b)
                if self.ty(a).is_float()
                    && self.kernel.as_constant(b).is_none()
                    && self.options.passes.ranges
                    && let numbers = self.numbers.get_or_init(|| Numbers::of(self.kernel))
                    && let never = [a, b].map(|value| numbers.never(self.kernel, value))
                    && never.iter().any(|never| never.nan || never.minus_zero) =>
            {
                self.build(count, |b, piece| {
                    extreme_of_known(b, op, [x[piece], operands[1][piece]], never)
                })
            }
            // What is tested of the second operand is then tested once.
            Expr::Binary(op @ (BinaryOp::Min | BinaryOp::Max), a, _)
                if self.ty(a).is_float() && self.is_vector(x) && self.is_uniform(a) =>
            {
                let ty = self.ty(a);
                self.build(count, |b, piece| {
                    extreme(b, op, ty, operands[1][piece], x[piece])
                })
            }
            Expr::Binary(op, a, _) => {
                let ty = self.ty(a);
                self.build(count, |b, piece| {
                    binary(b, op, ty, x[piece], operands[1][piece])
                })
            }
            Expr::Compare(op, a, _) => {
                let ty = self.ty(a);
                let mask = self.build(count, |b, piece| {
                    compare(b, op, ty, x[piece], operands[1][piece])
                });
                if ty.bits() == 64 && self.is_vector(x) {
                    self.narrow(Conversion::Truncate, Elem::I32, &mask)
                } else {
                    mask
                }
            }
            Expr::Fma(..) => self.build(count, |b, piece| {
                b.def(
                    b.ty(x[piece]),
                    Calc::Fma(x[piece], operands[1][piece], operands[2][piece]),
                )
            }),
            Expr::Select(..) => self.select(x, &operands[1], &operands[2]),
            Expr::Cast(to, a) => self.cast(self.ty(a), to, x),
            Expr::Bitcast(to, _) => self.map(x, |b, a| {
                let bits = b.bitcast(elem_of(to), a);
                normalize(b, to, bits)
            }),
            _ => unreachable!("{expr:?} is not arithmetic"),
        }
    }
}
