//! The library's types in a program's own signatures, and the program's types in the library's.

use asc_vf::Error;
use asc_vf::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, KernelType, Pod, Zeroable)]
#[bytemuck(crate = "asc_vf::bytemuck")]
#[repr(C)]
struct Sample {
    weights: f16x2,
    count: u32,
}

#[test]
fn a_derived_struct_is_shared_shuffled_and_viewed() -> Result<(), Error> {
    #[simt_vf]
    fn kernel(words: &mut [u32], samples: &[Sample]) {
        let (fixed, dynamic) = (shared::<[Sample; 2]>(), dynamic_shared::<Sample>());
        let t = thread_idx().x;
        fixed[t] = samples[t];
        dynamic[t] = asc_shfl_xor(fixed[t], 1);
        dynamic[t].count += reinterpret::<u32>(samples)[2 * t + 1] * 10;
        reinterpret_mut::<Sample>(words)[t] = dynamic[t];
    }
    let sample = |x, count| Sample {
        weights: f16x2::new(x, f16::ONE),
        count,
    };
    let (samples, mut words) = ([sample(f16::E, 1), sample(f16::PI, 2)], [0; 4]);
    kernel(&mut words, &samples).shared_bytes(16).launch(1, 2)?;
    let found: [Sample; 2] = asc_vf::bytemuck::cast(words);
    assert_eq!(found, [sample(f16::PI, 12), sample(f16::E, 21)]);
    Ok(())
}

#[test]
fn a_callee_names_shapes_and_groups() -> Result<(), Error> {
    #[callee]
    fn rank(at: Dim3, extents: &Dim3) -> u32 {
        (at.z * extents.y + at.y) * extents.x + at.x
    }
    #[simt_callee]
    fn split<const N: u32>(block: ThreadBlock) -> Tile<N> {
        tiled_partition::<N>(block)
    }
    #[simt_callee]
    fn total<const N: u32>(tile: Tile<N>, x: u32) -> u32 {
        tile.reduce_add(x)
    }
    #[simt_vf]
    fn kernel(out: &mut [[u32; 2]], extents: Dim3) {
        let t = rank(thread_idx(), &extents);
        let pair: Tile<2> = split(this_thread_block());
        out[t] = [total(pair, t), total::<WARP_SIZE>(this_warp(), t)];
    }
    let (mut out, block) = ([[0; 2]; 4], dim3((2, 1, 2)));
    kernel(&mut out, block).launch(1, block)?;
    assert_eq!(out, [[1, 6], [1, 6], [5, 6], [5, 6]]);
    Ok(())
}

#[test]
fn a_callee_names_registers_masks_and_patterns() -> Result<(), Error> {
    #[simd_callee]
    fn first(pattern: Pattern) -> Mask {
        asc_create_mask_b32(pattern)
    }
    #[simd_callee]
    fn halve(v: &mut Vector<f32>, mask: Mask) {
        *v = asc_select(asc_mul_scalar(*v, 0.5, mask), *v, mask);
    }
    #[simd_vf]
    fn kernel(out: &mut [f32], x: &[i16], pattern: Pattern) {
        let mut v = asc_load_convert::<f32>(x);
        halve(&mut v, first(pattern));
        let whole = asc_convert::<i32>(v, Mask::ALL).reinterpret::<u32>();
        asc_store_convert(out, whole, first(Pattern::Vl4));
        out[4] = (Vector::<u8>::LANES + first(pattern).count::<f32>() + whole.lane(0)) as f32;
    }
    let mut out = [0.0; 5];
    kernel(&mut out, &[10, 21, 30, 40], Pattern::Vl2).launch()?;
    assert_eq!(out, [5.0, 10.0, 30.0, 40.0, 263.0]);
    Ok(())
}
