//! What only some targets have.

use super::backends;
use super::builder::{Builder, INT, Memory, lane_count, scalar, vector};
use super::matrix::Operand::{Any, Below};
use super::matrix::{Case, float, float_bits, signed};
use super::skip::has_avx2;
use crate::backend::{Backend, Listings};
use crate::lanes::Elem::{F32, F64, I32, I64};
use crate::lanes::*;

/// With AVX2 there is at least one for each feature.
pub fn backends_with(feature: fn(Features) -> bool) -> Vec<Backend> {
    let found = Vec::from_iter(backends().filter(|backend| feature(backend.features())));
    assert!(!found.is_empty() || !has_avx2(), "no back end has it");
    found
}

#[test]
fn shifts_by_lane() {
    for backend in backends_with(|target| target.lane_shifts) {
        for ty in [vector(I32), vector(I64)] {
            let shift = |op, expect: &dyn Fn(u64, u64) -> u64| {
                let case = Case {
                    backend,
                    operands: &[Any(ty), Below(ty, u64::from(8 * ty.elem.bytes()))],
                    result: ty,
                    calc: &|r| Calc::Shift(op, r[0], r[1]),
                };
                case.check_lanewise(|v| Some(expect(v[0], v[1])));
            };
            shift(Shift::Left, &|a, n| a << n);
            shift(Shift::Right, &|a, n| a >> n);
            if ty.elem == I32 {
                shift(Shift::RightSigned, &|a, n| (signed(I32, a) >> n) as u64);
            }
        }
    }
}

/// The value of an `f16`, by its definition.
fn half_value(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10) as i32 & 31, (bits & 1023) as f64 / 1024.0);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

/// The nearest `f16`, by a search of the midpoints.
fn nearest_half(value: f64) -> u64 {
    let finite: [u16; 0x7c00] = std::array::from_fn(|bits| bits as u16);
    let magnitude = finite.partition_point(|&bits| {
        let next = half_value(u64::from(bits) + 1).min(65536.0);
        let midpoint = half_value(bits.into()).midpoint(next);
        value.abs() > midpoint || (value.abs() == midpoint && bits % 2 == 1)
    });
    (u64::from(value.is_sign_negative()) << 15) | magnitude as u64
}

#[test]
fn half_floats() {
    for backend in backends_with(|target| target.half_floats) {
        for (ints, floats) in [(INT, scalar(F32)), (vector(I32), vector(F32))] {
            let widen = Case {
                backend,
                operands: &[Below(ints, 1 << 16)],
                result: floats,
                calc: &|r| Calc::Unary(Unary::HalfToFloat, r[0]),
            };
            widen.check_lanewise(|v| Some(float_bits(F32, half_value(v[0]))));
            let narrow = Case {
                backend,
                operands: &[Any(floats)],
                result: ints,
                calc: &|r| Calc::Unary(Unary::FloatToHalf, r[0]),
            };
            narrow.check_lanewise(|v| {
                Some(float(F32, v[0]))
                    .filter(|x| !x.is_nan())
                    .map(nearest_half)
            });
        }
    }
}

/// A mask at this offset, with the lanes on whose bits are set.
fn write_mask(memory: &mut Memory, offset: usize, lanes: usize, bytes: usize, on: usize) {
    for lane in 0..lanes {
        memory.write(
            offset + lane * bytes,
            bytes,
            ((on >> lane) as u64 & 1).wrapping_neg(),
        );
    }
}

#[test]
fn masked_accesses_touch_only_their_lanes() {
    for backend in backends_with(|target| target.masked_memory) {
        for ty in [I32, I64, F32, F64].map(vector) {
            let (lanes, bytes) = (lane_count(backend, ty), ty.elem.bytes() as usize);
            // The other lanes lie in the guard page.
            for inside in 0..=lanes {
                let start = Memory::BYTES - inside * bytes;
                let mut b = Builder::new(backend);
                let (mask, new) = (b.load(vector(ty.elem.int()), 0), b.load(ty, 64));
                let old = b.def(ty, Calc::MaskedLoad(b.at(start), mask));
                b.push(Inst::MaskedStore(b.at(start), new, mask));
                b.store(128, old);
                let code = b.finish(Listings::default());
                for on in 0..1 << inside {
                    let mut memory = Memory::patterned();
                    write_mask(&mut memory, 0, lanes, bytes, on);
                    let mut expected = memory.clone();
                    expected.0[128..][..lanes * bytes].fill(0);
                    for at in (0..lanes)
                        .filter(|lane| (on >> lane) & 1 == 1)
                        .map(|lane| lane * bytes)
                    {
                        expected.write(128 + at, bytes, memory.read(start + at, bytes));
                        expected.write(start + at, bytes, memory.read(64 + at, bytes));
                    }
                    memory.run(&code);
                    assert_eq!(memory, expected, "{}", b.program);
                }
            }
        }
    }
}

#[test]
fn gathers_read_only_their_lanes() {
    let mut rng = fastrand::Rng::with_seed(3);
    for backend in backends_with(|target| target.gather) {
        let lanes = backend.features().lanes as usize;
        for (scale, elem, masked) in [
            (1, I32, true),
            (2, F32, false),
            (4, F32, true),
            (8, I32, false),
        ] {
            let mut b = Builder::new(backend);
            let (indices, mask) = (b.load(vector(I32), 0), b.load(vector(I32), 64));
            let gather = Calc::Gather {
                base: b.at(0).base,
                indices,
                scale,
                offset: 320,
                mask: masked.then_some(mask),
            };
            let gathered = b.def(vector(elem), gather);
            b.store(128, gathered);
            // The instruction destroys its mask, but the value must live on.
            b.store(64, mask);
            let code = b.finish(Listings::default());
            for on in 0..1 << lanes {
                let mut memory = Memory::patterned();
                write_mask(&mut memory, 64, lanes, 4, on);
                let mut expected = memory.clone();
                for lane in 0..lanes {
                    let reads = !masked || (on >> lane) & 1 == 1;
                    let index = if reads { rng.i32(-16..16) } else { 1000 };
                    let from = (320 + index * i32::from(scale)) as usize;
                    expected.write(
                        128 + 4 * lane,
                        4,
                        if reads { memory.read(from, 4) } else { 0 },
                    );
                    memory.write(4 * lane, 4, index as u64);
                    expected.write(4 * lane, 4, index as u64);
                }
                memory.run(&code);
                assert_eq!(memory, expected, "{}", b.program);
            }
        }
    }
}
