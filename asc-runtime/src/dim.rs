//! The shapes of grids and blocks.

/// Extents or a position along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The axis along which threads and blocks are numbered first.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

/// A shape: any integer, a tuple of two or three, or a [`Dim3`]. Missing extents are one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shape of a grid or block",
    label = "expected an integer, a tuple of two or three integers, or a `Dim3`"
)]
#[expect(private_bounds, reason = "it is sealed")]
pub trait IntoDim3: Shape {}

/// Extents as the user gave them, before any limit is applied.
pub(crate) type Extents = [i128; 3];

/// What [`dim3`] makes of an extent that is no `u32`. It is beyond every limit.
pub(crate) const UNREPRESENTABLE: u32 = u32::MAX;

/// Makes a [`Dim3`], as in `dim3(256)` or `dim3((16, 16))`.
///
/// An extent that is negative or too large for a `u32` becomes `u32::MAX`, which every launch
/// refuses.
#[inline]
pub fn dim3(shape: impl IntoDim3) -> Dim3 {
    let narrow = |extent| u32::try_from(extent).unwrap_or(UNREPRESENTABLE);
    let [x, y, z] = shape.extents();
    Dim3 {
        x: narrow(x),
        y: narrow(y),
        z: narrow(z),
    }
}

/// Seals [`IntoDim3`]. Were it public, its method would show through that bound.
pub(crate) trait Shape {
    fn extents(self) -> Extents;
}

/// An integer of any type.
trait Extent {
    fn widen(self) -> i128;
}

macro_rules! integer_shapes {
    ($($int:ty)*) => {$(
        impl Extent for $int {
            #[inline(always)]
            fn widen(self) -> i128 {
                // Only a `u128` can change sign here.
                if self > 0 && (self as i128) < 0 { i128::MAX } else { self as i128 }
            }
        }

        impl Shape for $int {
            #[inline(always)]
            fn extents(self) -> Extents {
                [self.widen(), 1, 1]
            }
        }

        impl IntoDim3 for $int {}
    )*};
}

integer_shapes!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<X: Extent, Y: Extent> Shape for (X, Y) {
    #[inline(always)]
    fn extents(self) -> Extents {
        [self.0.widen(), self.1.widen(), 1]
    }
}

impl<X: Extent, Y: Extent, Z: Extent> Shape for (X, Y, Z) {
    #[inline(always)]
    fn extents(self) -> Extents {
        [self.0.widen(), self.1.widen(), self.2.widen()]
    }
}

impl Shape for Dim3 {
    #[inline(always)]
    fn extents(self) -> Extents {
        (self.x, self.y, self.z).extents()
    }
}

impl<X: Extent, Y: Extent> IntoDim3 for (X, Y) {}
impl<X: Extent, Y: Extent, Z: Extent> IntoDim3 for (X, Y, Z) {}
impl IntoDim3 for Dim3 {}
