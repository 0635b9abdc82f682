//! Math functions, for every kind of kernel and for the host.

/// Declares each function twice: in `kernel`, with its definition in `asc_ir`, and in `host`, with
/// its body.
macro_rules! functions {
    ($(
        $(#[doc = $doc:expr])*
        fn $name:ident $(<$generic:ident: $bound:ident>)? ($($arg:ident: $ty:ty),*) -> $result:ty {
            kernel: $definition:expr,
            host: $body:expr $(,)?
        }
    )*) => {
        pub mod kernel {
            #[allow(unused_imports, reason = "only generic functions name anything")]
            use super::*;

            $(
                $(#[doc = $doc])*
                #[asc_macros::library(Scalar, $definition)]
                pub fn $name $(<$generic: $bound>)? ($($arg: $ty),*) -> $result {
                    super::host::$name($($arg),*)
                }
            )*
        }

        pub mod host {
            #[allow(unused_imports, reason = "a body may name nothing")]
            use super::*;

            $(
                $(#[doc = $doc])*
                #[inline]
                #[must_use]
                pub fn $name $(<$generic: $bound>)? ($($arg: $ty),*) -> $result {
                    $body
                }
            )*
        }
    };
}

mod half;
mod integer;
mod pair;
mod single;

/// What the prelude has.
pub mod kernel {
    pub use super::pair::HalfPair;
    pub use super::{half::kernel::*, integer::kernel::*, pair::kernel::*, single::kernel::*};
}

/// The math functions of the [`prelude`](crate::prelude), as plain Rust.
///
/// Each gives the bits that it gives in a kernel, but for the sign and payload of a NaN.
///
/// ```
/// use asc_vf::half::f16;
///
/// assert_eq!(asc_vf::host::exp2f(10.0), 1024.0);
/// assert_eq!(asc_vf::host::hexp(f16::ONE), f16::E);
/// ```
pub mod host {
    pub use super::{half::host::*, integer::host::*, pair::host::*, single::host::*};
}
