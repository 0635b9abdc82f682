//! Functions of integers.

functions! {
    /// The high 32 bits of the full product.
    fn __umulhi(x: u32, y: u32) -> u32 {
        kernel: |cx, call| math::multiply_high(cx, call, math::Scalar::U32),
        host: ((u64::from(x) * u64::from(y)) >> 32) as u32,
    }

    /// The high 64 bits of the full product.
    fn __umul64hi(x: u64, y: u64) -> u64 {
        kernel: |cx, call| math::multiply_high(cx, call, math::Scalar::U64),
        host: ((u128::from(x) * u128::from(y)) >> 64) as u64,
    }
}
