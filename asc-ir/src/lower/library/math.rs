//! Calls into [`crate::math`].

use crate::lower::{Call, Lowered, Lowering, Num, Val};
use crate::math::FUNCTIONS;
use crate::tree::Scalar;
use crate::{Builder, Value};

pub use crate::math::emit;

/// A function from `f32` to `f32`.
pub fn unary(
    cx: &mut Lowering,
    call: &Call,
    emit: fn(&mut Builder, Value) -> Value,
) -> Lowered<Val> {
    let x = call.scalar(0, Scalar::F32)?;
    Ok(Val::scalar(Scalar::F32, emit(&mut cx.b, x)))
}

/// A method of a float, if the math library has it: `x.exp()` on an `f32` is its `f32_exp`.
pub(crate) fn float_method(
    cx: &mut Lowering,
    name: &str,
    x: Num,
    rest: &[Num],
) -> Lowered<Option<Val>> {
    let name = format!("{}_{name}", x.ty);
    let arguments: Vec<Value> = [x].iter().chain(rest).map(|x| x.value).collect();
    let types: Vec<_> = arguments.iter().map(|&x| cx.b.ty(x)).collect();
    let mut known = FUNCTIONS.iter();
    let function = known.find(|f| f.name == name && f.params == types && f.result == x.ty.ty());
    Ok(function.map(|f| x.with((f.emit)(&mut cx.b, &arguments)).into()))
}
