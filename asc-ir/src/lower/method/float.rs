//! The methods of `f32`, `f64`, `f16` and `bf16`.

use std::f64::consts::PI;

use super::{bits, choose, holds, power};
use crate::lower::library::math::float_method;
use crate::lower::{Lowered, Lowering, Num, Val};
use crate::math::emit;
use crate::tree::Operator::{self, Add, Div, Eq, Gt, Lt, Mul, Ne, Rem, Sub};
use crate::tree::Scalar;
use crate::{BinaryOp, Expr, Ty, UnaryOp, Value};

pub fn method(cx: &mut Lowering, name: &str, x: Num, rest: &[Num]) -> Lowered<Option<Val>> {
    if rest.is_empty()
        && let Some(answer) = classify(cx, name, x)?
    {
        return Ok(Some(Val::bool(answer)));
    }
    let (zero, one) = (cx.float(x.ty, 0.0)?, cx.float(x.ty, 1.0)?);
    let number = match (name, rest) {
        ("abs", []) => cx.unary(UnaryOp::Abs, x)?,
        ("sqrt", []) => cx.unary(UnaryOp::Sqrt, x)?,
        ("mul_add", &[y, z]) if y.ty == x.ty && z.ty == x.ty => cx.fused_multiply_add(x, y, z)?,
        ("copysign", &[sign]) if sign.ty == x.ty => copy_sign(cx, x, sign),
        ("signum", []) => {
            let (is_nan, unit) = (holds(cx, x, Ne, x)?, copy_sign(cx, one, x));
            choose(cx, is_nan, x, unit)?
        }
        _ if x.ty.is_half() => return Ok(None),
        ("floor", []) => cx.unary(UnaryOp::Floor, x)?,
        ("ceil", []) => cx.unary(UnaryOp::Ceil, x)?,
        ("trunc", []) => cx.unary(UnaryOp::Trunc, x)?,
        ("round_ties_even", []) => cx.unary(UnaryOp::RoundEven, x)?,
        ("round", []) if x.ty == Scalar::F32 => x.with(emit::roundf(&mut cx.b, x.value)),
        ("round", []) => x.with(emit::round(&mut cx.b, x.value)),
        ("fract", []) => {
            let whole = cx.unary(UnaryOp::Trunc, x)?;
            cx.wrapping(Sub, x, whole)?
        }
        ("recip", []) => cx.wrapping(Div, one, x)?,
        ("to_degrees", []) => scale(cx, x, 180.0 / PI)?,
        ("to_radians", []) if x.ty == Scalar::F32 => scale(cx, x, (PI as f32 / 180.0).into())?,
        ("to_radians", []) => scale(cx, x, PI / 180.0)?,
        ("powi", &[n]) if n.ty == Scalar::I32 => {
            let (count, origin) = (cx.unary(UnaryOp::Abs, n)?, cx.b.constant(Ty::I32, 0));
            let count = cx.cast(Ty::U32, count.value);
            let product = power(cx, one, x, count, Lowering::wrapping)?;
            let is_inverse = holds(cx, n, Lt, n.with(origin))?;
            let inverse = cx.wrapping(Div, one, product)?;
            choose(cx, is_inverse, inverse, product)?
        }
        ("rem_euclid", &[y]) => {
            let (rest, size) = (cx.wrapping(Rem, x, y)?, cx.unary(UnaryOp::Abs, y)?);
            let (is_negative, raised) = (holds(cx, rest, Lt, zero)?, cx.wrapping(Add, rest, size)?);
            choose(cx, is_negative, raised, rest)?
        }
        ("div_euclid", &[y]) => {
            let (exact, rest) = (cx.wrapping(Div, x, y)?, cx.wrapping(Rem, x, y)?);
            let whole = cx.unary(UnaryOp::Trunc, exact)?;
            let (down, up) = (cx.wrapping(Sub, whole, one)?, cx.wrapping(Add, whole, one)?);
            let (is_negative, goes_down) = (holds(cx, rest, Lt, zero)?, holds(cx, y, Gt, zero)?);
            let moved = choose(cx, goes_down, down, up)?;
            choose(cx, is_negative, moved, whole)?
        }
        ("sin_cos", []) => {
            let both = float_method(cx, "sin", x, rest)?.zip(float_method(cx, "cos", x, rest)?);
            return both.map(|(sin, cos)| cx.tuple(vec![sin, cos])).transpose();
        }
        _ => return float_method(cx, name, x, rest),
    };
    Ok(Some(number.into()))
}

fn scale(cx: &mut Lowering, x: Num, factor: f64) -> Lowered<Num> {
    let factor = cx.float(x.ty, factor)?;
    cx.wrapping(Mul, x, factor)
}

fn sign_bit(ty: Scalar) -> u64 {
    1 << (ty.ty().bits() - 1)
}

fn copy_sign(cx: &mut Lowering, x: Num, sign: Num) -> Num {
    let (size, sign) = (bits(cx, x).value, bits(cx, sign).value);
    let size = cx.b.binary_imm(BinaryOp::And, size, sign_bit(x.ty) - 1);
    let sign = cx.b.binary_imm(BinaryOp::And, sign, sign_bit(x.ty));
    let both = cx.b.or(size, sign);
    x.with(cx.b.bitcast(x.ty.ty(), both))
}

/// The `is_*` methods, which compare the number's bits.
fn classify(cx: &mut Lowering, name: &str, x: Num) -> Lowered<Option<Value>> {
    let least_normal: u64 = 1
        << match x.ty {
            Scalar::Bf16 => 7,
            Scalar::F16 => 10,
            Scalar::F32 => 23,
            _ => 52,
        };
    let (sign, size) = (sign_bit(x.ty), sign_bit(x.ty) - 1);
    let infinity = size & !(least_normal - 1);
    let tests: &[(u64, Operator, u64)] = match name {
        "is_nan" if !x.ty.is_half() => return holds(cx, x, Ne, x).map(Some),
        "is_nan" => &[(size, Gt, infinity)],
        "is_infinite" => &[(size, Eq, infinity)],
        "is_finite" => &[(size, Lt, infinity)],
        "is_normal" => &[(size, Gt, least_normal - 1), (size, Lt, infinity)],
        "is_subnormal" => &[(size, Gt, 0), (size, Lt, least_normal)],
        "is_sign_negative" => &[(sign, Ne, 0)],
        "is_sign_positive" => &[(sign, Eq, 0)],
        _ => return Ok(None),
    };
    let (word, mut all) = (bits(cx, x), cx.b.bool(true));
    for &(mask, op, bound) in tests {
        let masked = word.with(cx.b.binary_imm(BinaryOp::And, word.value, mask));
        let bound = word.with(cx.b.constant(word.ty.ty(), bound));
        let passes = holds(cx, masked, op, bound)?;
        all = cx.both(all, passes);
    }
    Ok(Some(all))
}

impl Lowering {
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
