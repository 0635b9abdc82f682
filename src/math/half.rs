//! Functions of `f16` and `bf16`.

use asc_ir::math::half::{HalfType, Unary, host_divide};

use crate::types::Half;

fn format<T: Half>() -> HalfType {
    const { HalfType::of(T::SCALAR).unwrap() }
}

#[inline]
pub(super) fn apply<T: Half>(function: Unary, x: T) -> T {
    T::from_word(function.host(format::<T>(), x.to_word() as u16).into())
}

#[inline]
pub(super) fn divide<T: Half>(x: T, y: T) -> T {
    let [x, y] = [x, y].map(|number| number.to_word() as u16);
    T::from_word(host_divide(format::<T>(), x, y).into())
}

macro_rules! halves {
    ($($name:ident $function:ident $doc:literal)*) => {
        functions! {
            /// `e^x`, correctly rounded.
            ///
            /// A subnormal result is kept in `f16`, and becomes zero in `bf16`.
            fn hexp<T: Half>(x: T) -> T {
                kernel: |cx, call| math::half_unary(cx, call, math::Unary::ExpKeepingF16),
                host: apply(Unary::ExpKeepingF16, x),
            }

            $(
                #[doc = concat!($doc, ", correctly rounded.")]
                ///
                /// A subnormal argument or result becomes zero of the same sign.
                fn $name<T: Half>(x: T) -> T {
                    kernel: |cx, call| math::half_unary(cx, call, math::Unary::$function),
                    host: apply(Unary::$function, x),
                }
            )*

            /// The absolute value. It keeps subnormals.
            fn __habs<T: Half>(x: T) -> T {
                kernel: math::half_abs,
                host: x.abs(),
            }

            /// `x + y`, correctly rounded. It keeps subnormals.
            fn __hadd<T: Half>(x: T, y: T) -> T {
                kernel: |cx, call| math::half_operator(cx, call, math::Operator::Add),
                host: x + y,
            }

            /// `x - y`, correctly rounded. It keeps subnormals.
            fn __hsub<T: Half>(x: T, y: T) -> T {
                kernel: |cx, call| math::half_operator(cx, call, math::Operator::Sub),
                host: x - y,
            }

            /// `x * y`, correctly rounded. It keeps subnormals.
            fn __hmul<T: Half>(x: T, y: T) -> T {
                kernel: |cx, call| math::half_operator(cx, call, math::Operator::Mul),
                host: x * y,
            }

            /// `x / y`, correctly rounded.
            ///
            /// Unlike with the operator, a subnormal argument or result becomes zero of the same sign.
            fn __hdiv<T: Half>(x: T, y: T) -> T {
                kernel: math::half_divide,
                host: divide(x, y),
            }

            /// `x * y + z`, rounded once. It keeps subnormals.
            fn __hfma<T: Half>(x: T, y: T, z: T) -> T {
                kernel: math::half_fma,
                host: x.mul_add(y, z),
            }
        }
    };
}

halves! {
    hexp2 Exp2 "`2^x`"
    hexp10 Exp10 "`10^x`"
    hlog Log "The natural logarithm"
    hlog2 Log2 "The logarithm to base 2"
    hlog10 Log10 "The logarithm to base 10"
    hsqrt Sqrt "The square root"
    hrsqrt Rsqrt "The reciprocal of the square root"
    htanh Tanh "The hyperbolic tangent"
}
