//! Calls from each kind of kernel, and from generic code.

use asc_vf::host;
use asc_vf::prelude::*;

use crate::common::{On, assert_output};

#[callee]
fn mixture(x: f32) -> f32 {
    let (remainder, quotient) = remquof(x, 2.0);
    let pair = h2sqrt(bf16x2::new(bf16::from_f32(x + 2.0), bf16::ONE));
    exp2f(x)
        + remainder
        + quotient as f32
        + pair.x.to_f32()
        + hlog2(f16::from_f32(x + 1.0)).to_f32()
}

#[test]
fn every_kind_of_kernel_can_call_math() {
    #[simt_vf]
    fn simt(out: &mut [f32], x: f32) {
        out[0] = mixture(x) + log2f(x + 9.0);
    }
    #[simd_vf]
    fn simd(out: &mut [f32], x: f32) {
        let mut count = 1;
        let value = Vector::<f32>::splat(mixture(x) + log2f(x + 9.0));
        asc_storealign(out, value, asc_update_mask_b32(&mut count));
    }
    #[global_vector]
    fn outer(out: &mut [f32], x: f32) {
        out[0] = mixture(x) + log2f(x + 9.0);
    }
    let expected = [128.0 - 1.0 + 4.0 + 3.0 + 3.0 + 4.0];
    assert_output(&expected, |out, on| simt(out, 7.0).on(on).launch(1, 1));
    assert_output(&expected, |out, on| simd(out, 7.0).on(on).launch());
    assert_output(&expected, |out, on| outer(out, 7.0).on(on).launch(1));
}

#[test]
fn generic_kernels_take_either_format() {
    #[simt_vf]
    fn one<T: Half>(out: &mut [T], x: T) {
        out[0] = __hfma(hexp2(x), hsqrt(__habs(x)), __hsub(__hdiv(x, x), x));
    }
    #[simt_vf]
    fn pair<P: HalfPair>(out: &mut [P], x: P) {
        out[0] = __hdivx2(__haddx2(h2exp2(x), __hmulx2(x, x)), h2sqrt(x));
    }
    macro_rules! check {
        ($($half:ident $pair:ident),*) => {$(
            let of = $half::from_f32;
            assert_output(&[of(5.125)], |out, on| one(out, of(-4.0)).on(on).launch(1, 1));
            let (x, expected) = ($pair::new(of(4.0), of(1.0)), $pair::new(of(16.0), of(3.0)));
            assert_output(&[expected], |out, on| pair(out, x).on(on).launch(1, 1));
        )*};
    }
    check!(f16 f16x2, bf16 bf16x2);
}

#[test]
fn high_products_are_those_of_wider_integers() {
    #[simt_vf]
    fn kernel(out: &mut [[u64; 2]], factors: &[[u64; 2]]) {
        let [x, y] = factors[global_id()];
        out[global_id()] = [__umul64hi(x, y), __umulhi(x as u32, y as u32) as u64];
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut factors = vec![[u64::MAX, u64::MAX], [0, u64::MAX], [1 << 32, 1 << 32]];
    factors.resize_with(256, || [rng.u64(..), rng.u64(..)]);
    let high = |[x, y]: [u64; 2], bits: u32| {
        let [x, y] = [x, y].map(|factor| u128::from(factor) % (1 << bits));
        ((x * y) >> bits) as u64
    };
    let expected: Vec<_> = factors
        .iter()
        .map(|&xy| [high(xy, 64), high(xy, 32)])
        .collect();
    assert_output(&expected, |out, on| {
        kernel(out, &factors).on(on).launch(1, 256)
    });
    for (&[x, y], expected) in factors.iter().zip(expected) {
        let narrow = host::__umulhi(x as u32, y as u32);
        assert_eq!([host::__umul64hi(x, y), narrow.into()], expected);
    }
}
