//! Functions of `f16x2` and `bf16x2`.

use std::fmt::Debug;

use asc_ir::math::half::Unary;
use bytemuck::{Pod, cast};
use half::{bf16, f16};

use super::half::{apply, divide};
use crate::private::{KernelType, Parameter};
use crate::types::{Half, bf16x2, f16x2};

/// Seals [`HalfPair`], and gives the type of a pair's fields.
trait Sealed: Parameter {
    type Half: Half;
}

/// `f16x2` or `bf16x2`, which [`h2exp`](crate::prelude::h2exp) and its kin take.
#[diagnostic::on_unimplemented(message = "`{Self}` is not `f16x2` or `bf16x2`")]
#[expect(private_bounds, reason = "it is sealed")]
pub trait HalfPair: Sealed + KernelType + Pod + Debug + PartialEq + Send + Sync {}

impl Sealed for f16x2 {
    type Half = f16;
}

impl Sealed for bf16x2 {
    type Half = bf16;
}

impl HalfPair for f16x2 {}
impl HalfPair for bf16x2 {}

#[inline]
fn map<P: HalfPair>(function: Unary, pair: P) -> P {
    cast(cast::<P, [P::Half; 2]>(pair).map(|x| apply(function, x)))
}

#[inline]
fn zip<P: HalfPair>(x: P, y: P, operation: impl Fn(P::Half, P::Half) -> P::Half) -> P {
    let [x, y]: [[P::Half; 2]; 2] = [x, y].map(cast);
    cast([operation(x[0], y[0]), operation(x[1], y[1])])
}

macro_rules! pairs {
    ($($name:ident $function:ident $doc:literal)*) => {
        functions! {
            $(
                #[doc = concat!($doc, " of each half, correctly rounded.")]
                ///
                /// A subnormal argument or result becomes zero of the same sign.
                fn $name<P: HalfPair>(x: P) -> P {
                    kernel: |cx, call| math::half_unary(cx, call, math::Unary::$function),
                    host: map(Unary::$function, x),
                }
            )*

            /// [`__hadd`](crate::prelude::__hadd) of each half.
            fn __haddx2<P: HalfPair>(x: P, y: P) -> P {
                kernel: |cx, call| math::half_operator(cx, call, math::Operator::Add),
                host: zip(x, y, |x, y| x + y),
            }

            /// [`__hmul`](crate::prelude::__hmul) of each half.
            fn __hmulx2<P: HalfPair>(x: P, y: P) -> P {
                kernel: |cx, call| math::half_operator(cx, call, math::Operator::Mul),
                host: zip(x, y, |x, y| x * y),
            }

            /// [`__hdiv`](crate::prelude::__hdiv) of each half.
            fn __hdivx2<P: HalfPair>(x: P, y: P) -> P {
                kernel: math::half_divide,
                host: zip(x, y, divide),
            }
        }
    };
}

pairs! {
    h2exp Exp "`e` to the power"
    h2exp2 Exp2 "2 to the power"
    h2exp10 Exp10 "10 to the power"
    h2log Log "The natural logarithm"
    h2log2 Log2 "The logarithm to base 2"
    h2log10 Log10 "The logarithm to base 10"
    h2sqrt Sqrt "The square root"
    h2rsqrt Rsqrt "The reciprocal of the square root"
    h2tanh Tanh "The hyperbolic tangent"
}
