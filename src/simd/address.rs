//! Address registers.

use std::marker::PhantomData;
use std::ops;

use asc_ir::lower::library::simd::address::register_type;
use asc_macros::library;
use half::{bf16, f16};

use crate::private::{Index, KernelType, Visited, Visitor};
use crate::types::{fp8_e4m3fn, fp8_e5m2, fp8_e8m0};

/// An offset in elements of `BITS` bits, to use as the start of a range: `&src[a..]`.
#[derive(Clone, Copy)]
pub struct AddrReg<const BITS: u32>(());

impl<const BITS: u32> KernelType for AddrReg<BITS> {
    fn __visit(visitor: Visitor<'_, Self>) -> Visited<Self> {
        visitor.leaf(register_type(BITS), |_| [0; 2])
    }
}

#[diagnostic::do_not_recommend]
impl<const BITS: u32> Index for AddrReg<BITS> {
    fn position(self) -> usize {
        unreachable!("the host has no address registers")
    }
}

/// The strides of an address register: a `u32`, or an array of one to four.
#[diagnostic::on_unimplemented(
    message = "an address register takes one to four `u32` strides, not `{Self}`",
    label = "expected a `u32`, or an array of one to four"
)]
#[expect(private_bounds, reason = "it is sealed")]
pub trait Strides: Sealed {}

trait Sealed {}

macro_rules! implement {
    ($bound:ty: $($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl $bound for $ty {}
    )*};
}

implement!(Sealed: u32, [u32; 1], [u32; 2], [u32; 3], [u32; 4]);
implement!(Strides: u32, [u32; 1], [u32; 2], [u32; 3], [u32; 4]);

/// A lane of `BITS` bits.
#[diagnostic::on_unimplemented(
    message = "a `_b{BITS}` address register cannot index a slice of `{Self}`",
    label = "the elements are not scalars of {BITS} bits",
    note = "create it with the one of `_b8`, `_b16` and `_b32` that is the elements' width"
)]
pub trait Width<const BITS: u32> {}

implement!(Width<8>: i8, u8, fp8_e4m3fn, fp8_e5m2, fp8_e8m0);
implement!(Width<16>: i16, u16, f16, bf16);
implement!(Width<32>: i32, u32, f32);

/// An index that gives the whole of a `[T]`, by which rustc learns `T`.
pub struct Whole<T>(PhantomData<T>);

/// The checked body has `src[of_width::<_, 16>()][a..]` for `src[a..]`.
pub fn of_width<T: Width<BITS>, const BITS: u32>() -> Whole<T> {
    Whole(PhantomData)
}

impl<T> ops::Index<Whole<T>> for [T] {
    type Output = [T];

    fn index(&self, _: Whole<T>) -> &[T] {
        self
    }
}

impl<T> ops::IndexMut<Whole<T>> for [T] {
    fn index_mut(&mut self, _: Whole<T>) -> &mut [T] {
        self
    }
}

macro_rules! constructors {
    ($($bits:literal $name:ident $alias:ident $note:literal;)*) => {$(
        #[doc = concat!("An address register for ", $bits, "-bit elements.")]
        ///
        /// Its one to four strides pair with as many innermost `for` loops, outermost first, and
        /// its value is the sum of each loop's variable times its stride. Create it in the body of
        /// the innermost, and use it there as the start of a range: `&src[a..]`. Those loops may
        /// hold no `if` or `match`.
        #[library(Simd, |cx, call| simd::address::create(cx, call, $bits))]
        pub fn $name(strides: impl Strides) -> AddrReg<$bits>;

        #[doc = concat!("An older name for [`", stringify!($name), "`].")]
        #[deprecated(note = $note)]
        #[library(Simd, |cx, call| simd::address::create(cx, call, $bits))]
        pub fn $alias(strides: impl Strides) -> AddrReg<$bits>;
    )*};
}

constructors! {
    8 asc_create_addr_reg_b8 asc_create_iter_reg_b8 "use `asc_create_addr_reg_b8`";
    16 asc_create_addr_reg_b16 asc_create_iter_reg_b16 "use `asc_create_addr_reg_b16`";
    32 asc_create_addr_reg_b32 asc_create_iter_reg_b32 "use `asc_create_addr_reg_b32`";
}
