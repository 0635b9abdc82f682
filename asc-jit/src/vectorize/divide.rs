//! Integer division, which is total: a divisor of zero counts as one, and `MIN / -1` is `MIN`.

use asc_ir::{BinaryOp, Ty, UnaryOp};

use super::arithmetic::{binary, unary};
use super::{Pieces, Vectorizer};
use crate::lanes::{Binary, Builder, Compare, Conversion, Elem, Reg, Shift, Unary};
use crate::simplify::LARGEST_FLOAT_DIVIDEND;

/// What divides any `U32` by one scalar through a multiplication, by Granlund and Montgomery's method.
struct Reciprocal {
    factor: Reg,
    shifts: [Reg; 2],
}

impl Reciprocal {
    /// `divisor` is not zero.
    fn of(b: &mut Builder, divisor: Reg) -> Reciprocal {
        let (below, bits, one) = (b.binary_imm(Binary::Sub, divisor, 1), b.i32(32), b.i64(1));
        let zeros = b.unary(Unary::LeadingZeros, below);
        let log = b.binary(Binary::Sub, bits, zeros);
        let (power, wide) = (
            b.shift(Shift::Left, one, log),
            b.convert(Conversion::ZeroExtend, Elem::I64, divisor),
        );
        let excess = b.binary(Binary::Sub, power, wide);
        let excess = b.shift_imm(Shift::Left, excess, 32);
        let factor = b.binary(Binary::UnsignedDiv, excess, wide);
        let factor = b.convert(Conversion::Truncate, Elem::I32, factor);
        let factor = b.binary_imm(Binary::Add, factor, 1);
        let first = b.compare_imm(Compare::Ne, log, 0);
        Reciprocal {
            factor: b.splat(factor),
            shifts: [first, b.binary(Binary::Sub, log, first)],
        }
    }

    fn divide(&self, b: &mut Builder, x: Reg) -> Reg {
        let high = binary(b, BinaryOp::MulHigh, Ty::U32, x, self.factor);
        let gap = b.binary(Binary::Sub, x, high);
        let gap = b.shift(Shift::Right, gap, self.shifts[0]);
        let sum = b.binary(Binary::Add, high, gap);
        b.shift(Shift::Right, sum, self.shifts[1])
    }
}

impl Vectorizer<'_> {
    /// `y` may be one scalar although `x` is vectors.
    pub(super) fn divide(&mut self, op: BinaryOp, ty: Ty, x: &[Reg], y: &[Reg]) -> Pieces {
        // With 0 and -1 out of the way nothing traps, and the quotient fits.
        let mut divisor = self.map(y, |b, y| {
            let one = b.like(y, 1);
            let mut is_odd = b.compare_imm(Compare::Eq, y, 0);
            if ty.is_signed() {
                let is_minus_one = b.compare_imm(Compare::Eq, y, u64::MAX);
                is_odd = b.or(is_odd, is_minus_one);
            }
            b.select(is_odd, one, y)
        });
        let mut y = Pieces::from(y);
        let quotient = if !self.is_vector(x) {
            self.zip(
                if ty.is_signed() {
                    Binary::Div
                } else {
                    Binary::UnsignedDiv
                },
                x,
                &divisor,
            )
        } else if self.is_vector(&y) {
            // No quotient of 32-bit integers is so near a whole number that `f64` rounds up to it.
            let (x, y) = (self.cast(ty, Ty::F64, x), self.cast(ty, Ty::F64, &divisor));
            let quotient = self.zip(Binary::Div, &x, &y);
            self.double_to_int(ty, &quotient)
        } else {
            let quotient = self.divide_by_scalar(ty, x, divisor[0]);
            (divisor, y) = (self.splat(divisor[0]), self.splat(y[0]));
            quotient
        };
        self.build(x.len(), |b, piece| {
            let quotient = quotient[piece];
            if op == BinaryOp::Rem {
                let multiple = b.binary(Binary::Mul, quotient, divisor[piece]);
                b.binary(Binary::Sub, x[piece], multiple)
            } else if ty.is_signed() {
                let (flips, negated) = (
                    b.compare_imm(Compare::Eq, y[piece], u64::MAX),
                    unary(b, UnaryOp::Neg, ty, quotient),
                );
                b.select(flips, negated, quotient)
            } else {
                quotient
            }
        })
    }

    /// Divides values under [`LARGEST_FLOAT_DIVIDEND`] by a `U32` scalar. With a half added, a quotient is
    /// further from any whole number than two roundings can move it.
    pub(super) fn divide_small(&mut self, op: BinaryOp, x: &[Reg], divisor: Reg) -> Pieces {
        let b = &mut self.b;
        let (least, most) = (b.i32(1), b.i32(LARGEST_FLOAT_DIVIDEND as u32));
        let divisor = binary(b, BinaryOp::Max, Ty::U32, divisor, least);
        let divisor = binary(b, BinaryOp::Min, Ty::U32, divisor, most);
        let float = b.convert(Conversion::IntToFloat, Elem::F32, divisor);
        let one = b.like(float, 1_f32.to_bits().into());
        let reciprocal = b.binary(Binary::Div, one, float);
        let (reciprocal, divisor) = (b.splat(reciprocal), b.splat(divisor));
        self.map(x, |b, x| {
            let float = b.convert(Conversion::IntToFloat, Elem::F32, x);
            let centred = b.binary_imm(Binary::Add, float, 0.5_f32.to_bits().into());
            let quotient = b.binary(Binary::Mul, centred, reciprocal);
            let quotient = b.convert(Conversion::FloatToInt, Elem::I32, quotient);
            if op == BinaryOp::Div {
                return quotient;
            }
            let multiple = b.binary(Binary::Mul, quotient, divisor);
            b.binary(Binary::Sub, x, multiple)
        })
    }

    fn divide_by_scalar(&mut self, ty: Ty, x: &[Reg], divisor: Reg) -> Pieces {
        if !ty.is_signed() {
            let reciprocal = Reciprocal::of(&mut self.b, divisor);
            return self.map(x, |b, x| reciprocal.divide(b, x));
        }
        let magnitude = unary(&mut self.b, UnaryOp::Abs, Ty::I32, divisor);
        let (reciprocal, divisor) = (
            Reciprocal::of(&mut self.b, magnitude),
            self.b.splat(divisor),
        );
        self.map(x, |b, x| {
            let magnitude = unary(b, UnaryOp::Abs, Ty::I32, x);
            let (quotient, signs) = (
                reciprocal.divide(b, magnitude),
                b.binary(Binary::Xor, x, divisor),
            );
            let sign = b.shift_imm(Shift::RightSigned, signs, 31);
            let flipped = b.binary(Binary::Xor, quotient, sign);
            b.binary(Binary::Sub, flipped, sign)
        })
    }
}
