//! Conversions between numbers.

use super::{Lowered, Lowering, Num, malformed};
use crate::math::{FUNCTIONS, Function};
use crate::types::Scalar;
use crate::{Expr, Ty, UnaryOp, eval};

/// One step of a conversion.
enum Step {
    Cast(Ty),
    Unary(UnaryOp),
    Math(&'static Function),
}

/// The steps that convert a number as `as` would, rounding once.
fn steps(from: Scalar, to: Scalar) -> Option<Vec<Step>> {
    let math = |name: String| FUNCTIONS.iter().find(|f| f.name == name).map(Step::Math);
    let is_narrow = |ty: Scalar| ty.is_half() || ty.is_fp8();
    let mut steps = Vec::new();
    if from == to {
        return Some(steps);
    }
    if to == Scalar::Bool || (from == Scalar::Bool && !to.is_int()) {
        return None;
    }
    // Every narrow float is exactly an `f32`.
    let mut wide = if is_narrow(from) { Scalar::F32 } else { from };
    match from {
        Scalar::F16 => steps.push(Step::Unary(UnaryOp::F16ToF32)),
        _ if is_narrow(from) => steps.push(math(format!("{from}_to_f32"))?),
        _ => {}
    }
    if !is_narrow(to) {
        steps.push(Step::Cast(to.ty()));
        return Some(steps);
    }
    // So is a short integer. fp8 is only ever made from an `f32`.
    if wide.bytes() < 4 || to.is_fp8() {
        steps.push(Step::Cast(Ty::F32));
        wide = Scalar::F32;
    }
    steps.push(match (wide, to) {
        (Scalar::F32, Scalar::F16) => Step::Unary(UnaryOp::F32ToF16),
        _ => math(format!("{to}_from_{wide}"))?,
    });
    Some(steps)
}

/// What [`Lowering::convert`] makes of the number with these bits, if there is such a conversion.
pub fn convert_on_host(from: Scalar, to: Scalar, mut bits: u64) -> Option<u64> {
    let mut ty = from.ty();
    for step in steps(from, to)? {
        (bits, ty) = match step {
            Step::Cast(to) if to == ty => (bits, ty),
            Step::Cast(to) => (eval::cast(ty, to, bits), to),
            Step::Unary(op) => (eval::unary(op, ty, bits), op.result_ty(ty)),
            Step::Math(function) => ((function.host)(&[bits]), function.result),
        };
    }
    Some(bits)
}

impl Lowering {
    /// Converts between any two numbers as `as` would, rounding once, or from `bool` to an integer.
    pub fn convert(&mut self, number: Num, to: Scalar) -> Lowered<Num> {
        let Some(steps) = steps(number.ty, to) else {
            return malformed(format_args!("a cast from `{}` to `{to}`", number.ty));
        };
        let value = steps.iter().fold(number.value, |value, step| match *step {
            Step::Cast(ty) => self.cast(ty, value),
            Step::Unary(op) => self.fold(Expr::Unary(op, value)),
            Step::Math(function) => match self.known(value) {
                Some(bits) => self.b.constant(function.result, (function.host)(&[bits])),
                None => (function.emit)(&mut self.b, &[value]),
            },
        });
        Ok(Num::new(to, value))
    }

    /// An `f16`, `bf16` or fp8 as an `f32`, in which its arithmetic is done. Any other as it is.
    pub fn widen(&mut self, number: Num) -> Lowered<Num> {
        match number.ty.is_half() || number.ty.is_fp8() {
            true => self.convert(number, Scalar::F32),
            false => Ok(number),
        }
    }

    /// The float of type `ty` that is nearest to `value`.
    pub fn float(&mut self, ty: Scalar, value: f64) -> Lowered<Num> {
        let wide = Num::new(Scalar::F64, self.b.constant(Ty::F64, value.to_bits()));
        self.convert(wide, ty)
    }

    /// `x * y + z`, rounded once, for three floats of one type.
    pub fn fused_multiply_add(&mut self, x: Num, y: Num, z: Num) -> Lowered<Num> {
        if !x.ty.is_half() {
            return Ok(x.with(self.b.expr(Expr::Fma(x.value, y.value, z.value))));
        }
        // The product is exact in `f64`. Rounding the sum to odd makes the second rounding harmless.
        let mut wide = |x| self.convert(x, Scalar::F64).map(|x| x.value);
        let (a, c, addend) = (wide(x)?, wide(y)?, wide(z)?);
        let b = &mut self.b;
        let product = b.mul(a, c);
        let sum = b.add(product, addend);
        let added = b.sub(sum, product);
        let kept = b.sub(sum, added);
        let (lost, also_lost) = (b.sub(product, kept), b.sub(addend, added));
        let error = b.add(lost, also_lost);
        let (lean, zero) = (b.mul(error, sum), b.constant(Ty::F64, 0));
        let (is_over, is_under) = (b.lt(lean, zero), b.lt(zero, lean));
        let (is_inexact, word) = (b.or(is_over, is_under), b.bitcast(Ty::U64, sum));
        let (back, sticky) = (b.cast(Ty::U64, is_over), b.cast(Ty::U64, is_inexact));
        let truncated = b.sub(word, back);
        let odd = b.or(truncated, sticky);
        let odd = b.bitcast(Ty::F64, odd);
        self.convert(Num::new(Scalar::F64, odd), x.ty)
    }
}
