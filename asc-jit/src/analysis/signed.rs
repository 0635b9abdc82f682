//! Bounds on an integer's bits read as a signed number, which survive a dip below zero.

use asc_ir::{BinaryOp, Expr, Kernel, Ty, UnaryOp, Value};

use super::{Facts, all_bits};

type Limits = (i128, i128);

fn signed_range(ty: Ty) -> Limits {
    let most = i128::from(all_bits(ty) >> 1);
    (-most - 1, most)
}

impl Facts {
    /// The least and greatest that the bits of a `ty` can be, read as signed.
    pub fn signed_limits(self, ty: Ty) -> Limits {
        let ((least, most), (min, max)) = (signed_range(ty), (self.min.into(), self.max.into()));
        let (low, high) = match () {
            _ if max <= most => (min, max),
            _ if min > most => (min + 2 * least, max + 2 * least),
            _ => (least, most),
        };
        let known = self
            .signed
            .map(|known| (low.max(known.0.into()), high.min(known.1.into())));
        known
            .filter(|(low, high)| low <= high)
            .unwrap_or((low, high))
    }

    /// What holds of a `ty` if either does, read as signed too.
    pub fn or_signed(self, other: Facts, ty: Ty) -> Facts {
        let (a, b) = (self.signed_limits(ty), other.signed_limits(ty));
        self.or(other).with_signed(ty, (a.0.min(b.0), a.1.max(b.1)))
    }

    /// What follows if the bits of a `ty`, read as signed, are also within these limits.
    pub fn with_signed(self, ty: Ty, (low, high): Limits) -> Facts {
        let known = self.signed_limits(ty);
        let (low, high) = (low.max(known.0), high.min(known.1));
        match () {
            _ if low > high => self,
            _ if low < 0 && high >= 0 => Facts {
                signed: Some((low as i64, high as i64)),
                ..self
            },
            _ => self.and(Facts::between(
                ty.truncate(low as u64),
                ty.truncate(high as u64),
            )),
        }
    }
}

/// The signed limits of an integer `expr`, if it is sure not to wrap.
pub fn bounds(kernel: &Kernel, expr: Expr, facts: impl Fn(Value) -> Facts) -> Option<Limits> {
    use BinaryOp::*;
    let ty = kernel.result_ty(&expr);
    let of = |value| facts(value).signed_limits(kernel.ty(value));
    let corners = |a: Limits, b: Limits, op: fn(i128, i128) -> i128| {
        let all = [op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1)];
        (
            all.into_iter().fold(i128::MAX, i128::min),
            all.into_iter().fold(i128::MIN, i128::max),
        )
    };
    let (low, high) = match expr {
        Expr::Cast(_, a) if kernel.ty(a).is_int() && kernel.ty(a).bits() >= ty.bits() => of(a),
        Expr::Cast(_, a) if kernel.ty(a).is_int() => facts(a).limits(kernel.ty(a)),
        Expr::Select(_, a, b) => (of(a).0.min(of(b).0), of(a).1.max(of(b).1)),
        Expr::Unary(UnaryOp::Neg, a) => (-of(a).1, -of(a).0),
        Expr::Unary(UnaryOp::Abs, a) if ty.is_signed() => (0, of(a).1.max(-of(a).0)),
        Expr::Binary(op, a, b) => {
            let (a, b) = (of(a), of(b));
            let is_amount = 0 <= b.0 && b.1 < ty.bits().into();
            match op {
                Add => (a.0 + b.0, a.1 + b.1),
                Sub => (a.0 - b.1, a.1 - b.0),
                Mul => corners(a, b, |a, b| a * b),
                Shl if is_amount => corners(a, b, |a, b| a << b),
                _ if !ty.is_signed() => return None,
                Shr if is_amount => corners(a, b, |a, b| a >> b),
                Div if b.0 > 0 => corners(a, b, |a, b| a / b),
                Rem if b.0 > 0 => (a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1)),
                Min => (a.0.min(b.0), a.1.min(b.1)),
                Max => (a.0.max(b.0), a.1.max(b.1)),
                _ => return None,
            }
        }
        _ => return None,
    };
    let (least, most) = signed_range(ty);
    (least <= low && high <= most).then_some((low, high))
}
