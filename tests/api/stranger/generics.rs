//! Kernels that are generic over each bound.

use asc_vf::bounds::{Addend, Indexed, Signed, Vote};
use asc_vf::prelude::*;
use asc_vf::{Error, ErrorKind, host};

#[test]
fn an_element_is_compared_shared_and_shuffled() -> Result<(), Error> {
    #[simt_vf]
    fn sort_pair<T: Element>(x: &mut [T], least: T) {
        let (t, staged) = (thread_idx().x, shared::<[T; 2]>());
        staged[t] = if x[t] < least { least } else { x[t] };
        let other = asc_shfl_xor(staged[t], 1);
        x[t] = if (other < staged[t]) == (t == 0) {
            other
        } else {
            staged[t]
        };
    }
    fn check<T: Element>([low, middle, high]: [T; 3]) -> Result<(), Error> {
        let mut x = [high, low];
        sort_pair::<T>(&mut x, middle).launch(1, 2)?;
        assert_eq!(x, [middle, high]);
        Ok(())
    }
    check([-1i64, 2, 3])?;
    check([-1.0, 2.0, 3.0].map(fp8_e4m3fn::from_f32))
}

#[test]
fn an_integer_indexes_votes_and_is_summed() -> Result<(), Error> {
    #[simt_vf]
    fn kernel<T: Int, A: Atomic>(total: &mut [A], table: &[A], keys: &[T]) {
        let key = keys[thread_idx().x];
        let votes = this_warp().reduce_add(asc_any(key) + key);
        asc_atomic_add(&mut total[0], table[key] * votes.cast::<A>());
        asc_atomic_max(&mut total[1], table[key].max(A::ONE));
    }
    let mut total = [0i64; 2];
    kernel(&mut total, &[10, 20, 30], &[0u8, 2]).launch(1, 2)?;
    assert_eq!(total, [160, 30]);
    Ok(())
}

#[test]
fn a_float_is_summed_and_a_half_has_math() -> Result<(), Error> {
    #[simt_vf]
    fn kernel<T: Float, H: Half>(total: &mut [T], x: &[H]) {
        let root = hsqrt::<H>(x[thread_idx().x]).cast::<T>();
        asc_atomic_add(&mut total[0], this_warp().reduce_max(root) + root);
    }
    let (mut total, x) = ([0f64], [4.0, 9.0].map(bf16::from_f32));
    kernel(&mut total, &x).launch(1, 2)?;
    assert_eq!(total, [11.0]);
    assert_eq!(host::hsqrt::<bf16>(x[1]), bf16::from_f32(3.0));
    Ok(())
}

#[simd_vf]
fn arithmetic<T: Lane>(x: &mut [T], one: T) {
    let (all, v) = (Mask::ALL, asc_load(x));
    let sum = asc_add(asc_mula(v, v, v, all), asc_arange(one), all);
    let result = asc_relu(asc_max_scalar(sum - v, one, all), all) * Vector::<T>::splat(one);
    x[0] = asc_reduce_sum(result, asc_create_mask_b32(Pattern::Vl2)).lane(0);
}

#[test]
fn a_lane_has_arithmetic() -> Result<(), Error> {
    let (mut integers, mut floats) = ([3u32, 4], [0.5f32, -2.0]);
    arithmetic(&mut integers, 1).launch()?;
    arithmetic(&mut floats, 1.0).launch()?;
    assert_eq!((integers[0], floats[0]), (28, 7.25));
    Ok(())
}

#[test]
fn arithmetic_on_fp8_lanes_is_refused_at_launch() {
    macro_rules! refused {
        ($(|$v:ident| $result:expr, $advice:literal;)*) => {$({
            #[simd_vf]
            fn kernel(x: &mut [fp8_e5m2]) {
                let $v = asc_load(x);
                x[0] = $result.lane(0);
            }
            let error = kernel(&mut [fp8_e5m2::from_bits(0)]).launch().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
            let text = error.to_string();
            assert!(text.contains("`fp8_e5m2`") && text.contains($advice), "{text}");
        })*};
    }
    refused! {
        |v| v * v, "no `*`";
        |v| asc_add(v, v, Mask::ALL), "asc_convert";
        |v| asc_min_scalar(v, v.lane(1), Mask::ALL), "asc_convert";
        |v| asc_mula(v, v, v, Mask::ALL), "asc_convert";
        |v| asc_relu(v, Mask::ALL), "asc_convert";
        |v| asc_reduce_max(v, Mask::ALL), "asc_convert";
        |v| asc_arange(v.lane(1)), "asc_convert";
    }
}

#[test]
fn a_lane_with_another_bound_has_the_rest() -> Result<(), Error> {
    #[simd_vf]
    fn kernel<I: Lane + Int, F: Lane + Float, H: Half>(i: &mut [I], f: &mut [F], h: &mut [H]) {
        let all = Mask::ALL;
        i[0] = asc_shiftleft_scalar(!asc_load(i), I::ONE, all).lane(0);
        f[0] = asc_neg(asc_sqrt(asc_abs(asc_load(f), all), all), all).lane(0);
        h[0] = (-asc_gather(h, Vector::<u16>::splat(1), all)).lane(0);
    }
    let (mut i, mut f, mut h) = ([0xF0u8], [-9f32], [f16::ZERO, f16::E]);
    kernel(&mut i, &mut f, &mut h).launch()?;
    assert_eq!((i[0], f[0], h[0]), (0x1E, -3.0, -f16::E));
    Ok(())
}

#[test]
fn the_bounds_of_single_functions_can_be_named() -> Result<(), Error> {
    #[simt_vf]
    fn tally<T: Addend, V: Vote>(total: &mut [T], amount: T, vote: V) {
        if asc_ballot(vote) == 0b11 {
            asc_atomic_add(&mut total[0], amount);
        }
    }
    #[simd_vf]
    fn pick<T: Indexed + Signed>(x: &mut [T], at: &[T::Index]) {
        x[0] = (-asc_gather(x, asc_load(at), Mask::ALL)).lane(0);
    }
    let mut x = [0.5f32, 7.0];
    pick(&mut x, &[1]).launch()?;
    tally(&mut x, 0.25, true).launch(1, 2)?;
    assert_eq!(x, [-6.5, 7.0]);
    Ok(())
}

#[test]
fn pod_is_bound_enough_for_buffers_shared_memory_and_views() -> Result<(), Error> {
    #[derive(Clone, Copy, KernelType)]
    struct Twice<T>(T);
    #[callee]
    impl<T: Pod> Twice<T> {
        fn write(self, bytes: &mut [u8]) {
            reinterpret_mut::<T>(bytes).fill(self.0);
        }
    }
    #[simt_vf]
    fn kernel<T>(bytes: &mut [u8], x: &[T])
    where
        T: Pod,
    {
        let (fixed, dynamic) = (shared::<T>(), dynamic_shared::<T>());
        *fixed = x[1];
        dynamic[0] = asc_shfl(*fixed, 0);
        Twice(dynamic[0]).write(bytes);
    }
    let mut bytes = [0; 5];
    kernel(&mut bytes, &[[1u8, 2], [3, 4]])
        .shared_bytes(2)
        .launch(1, 1)?;
    assert_eq!(bytes, [3, 4, 3, 4, 0]);
    Ok(())
}
