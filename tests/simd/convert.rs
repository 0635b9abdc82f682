//! Conversions between every two types of lane: in registers, in loads and in stores.

use asc_vf::bytemuck::cast_slice;
use asc_vf::prelude::*;
use fastrand::Rng;

use crate::common::{ENGINES, On};
use crate::model::*;

/// Two registers, and room for 256 elements.
type Results = [u32; 384];
const UNTOUCHED: u32 = 0x4D4D_4D4D;

#[simd_callee]
fn convert_to<T: Lane, U: Lane>(results: &mut [u32], source: &[T], mask: Mask) {
    let v = asc_load(source);
    asc_store(results, asc_convert::<U>(v, mask).reinterpret(), Mask::ALL);
    asc_store(
        &mut results[64..],
        asc_load_convert::<U>(source).reinterpret(),
        Mask::ALL,
    );
    asc_store_convert(reinterpret_mut::<U>(&mut results[128..]), v, mask);
}

fn compare<T: Sample, U: Sample>(results: &Results, source: &[T], mask: &[u8]) {
    let (v, wide) = (padded(source), size_of::<T>().max(size_of::<U>()));
    let converted = register::<U>(|lane| match lane * size_of::<U>() {
        byte if byte % wide == 0 && mask[byte] == 1 => v[byte / size_of::<T>()].convert(),
        _ => U::zero(),
    });
    let loaded = register::<U>(|lane| source.get(lane).map_or(U::zero(), |x| x.convert()));
    let mut stored: Vec<U> = cast_slice(&[UNTOUCHED; 256]).to_vec();
    for lane in (0..T::LANES).filter(|&lane| is_on::<T>(mask, lane)) {
        stored[lane] = v[lane].convert();
    }
    let (name, len) = (std::any::type_name::<U>(), source.len());
    let expected = [converted, loaded, stored].concat();
    assert_lanes(
        cast_slice(results),
        &expected,
        Nan::Any,
        format_args!("{len} to {name}"),
    );
}

macro_rules! targets {
    ($($at:literal $ty:ident)*) => {
        #[simd_vf]
        fn convert_to_all<T: Lane>(results: &mut [Results], source: &[T], bits: &[u8]) {
            let mask = mask_of(bits);
            $(convert_to::<T, $ty>(&mut results[$at], source, mask);)*
        }

        fn compare_all<T: Sample>(results: &[Results], source: &[T], mask: &[u8]) {
            $(compare::<T, $ty>(&results[$at], source, mask);)*
        }
    };
}

targets! {
    0 i8 1 u8 2 i16 3 u16 4 i32 5 u32 6 f16 7 bf16 8 f32 9 fp8_e4m3fn 10 fp8_e5m2 11 fp8_e8m0
}

fn converts_to_all<T: Sample>() {
    let mut rng = Rng::with_seed(5);
    let masks = masks(&mut rng);
    for (mask, len) in [(0, 256), (1, 0), (3, 41), (6, 300)] {
        let (source, mask) = (samples::<T>(&mut rng, len), &masks[mask]);
        for engine in ENGINES {
            let mut results = vec![[UNTOUCHED; 384]; 12];
            convert_to_all(&mut results, &source, mask)
                .on(engine)
                .launch()
                .unwrap();
            compare_all(&results, &source, mask);
        }
    }
}

for_types!(from: converts_to_all);

#[test]
fn memory_may_hold_64_bit_elements() {
    #[simd_vf]
    fn through_halves(out: &mut [i64], x: &[f64], mut count: u32) {
        let v = asc_load_convert::<f16>(x);
        asc_store_convert(out, v, asc_update_mask_b16(&mut count));
    }

    let x: Vec<f64> = (0..101).map(|at| f64::from(at) * -2.5).collect();
    let expected: Vec<i64> = x.iter().map(|&x| x as i64).collect();
    crate::common::assert_output(&expected, |out, engine| {
        through_halves(out, &x, 101).on(engine).launch()
    });
}
