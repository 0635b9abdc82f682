//! Shuffles within segments, packing, accesses to parts of a vector, and paired products.

use super::backends;
use super::builder::{Builder, Memory, vector};
use super::matrix::Case;
use super::matrix::Operand::Any;
use super::optional::backends_with;
use crate::backend::{Backend, Listings};
use crate::lanes::Elem::{F32, I32};
use crate::lanes::*;

const INTS: Type = vector(I32);

fn vector_bytes(backend: Backend) -> usize {
    4 * backend.features().lanes as usize
}

/// Every part of a vector.
fn parts(backend: Backend) -> impl Iterator<Item = Part> {
    [1, 2, 4, 8, 16].into_iter().flat_map(move |bytes| {
        let starts = (0..vector_bytes(backend) as u8).step_by(bytes.into());
        starts.map(move |first| Part { first, bytes })
    })
}

/// What the program makes of the memory, unless it is for another CPU.
fn run(b: &mut Builder, mut memory: Memory) -> Option<Memory> {
    memory.run(&b.finish(Listings::default())).map(|_| memory)
}

#[test]
fn shuffles_pick_within_each_segment() {
    let pairs = (0..=255u8).map(|bits| [0, 1, 2, 3].map(|at| (bits >> (2 * at)) % 4 + at / 2 * 4));
    let patterns = Vec::from_iter(pairs.chain([[0, 4, 1, 5], [2, 6, 3, 7]]));
    for backend in backends() {
        for (ty, patterns) in [INTS, vector(F32)]
            .into_iter()
            .cycle()
            .zip(patterns.chunks(11))
        {
            let mut b = Builder::new(backend);
            let (first, second) = (b.load(ty, 1), b.load(ty, 65));
            let memory = Memory::patterned();
            let mut expected = memory.clone();
            for (to, &lanes) in (128..).step_by(32).zip(patterns) {
                let picked = b.def(ty, Calc::Shuffle(first, second, lanes));
                b.store(to, picked);
                for lane in 0..vector_bytes(backend) / 4 {
                    let pick = usize::from(lanes[lane % 4]);
                    let from = [1, 65][pick / 4] + lane / 4 * SEGMENT_BYTES + pick % 4 * 4;
                    expected.write(to + 4 * lane, 4, memory.read(from, 4));
                }
            }
            if let Some(found) = run(&mut b, memory) {
                assert_eq!(found, expected, "\n{}", b.program);
            }
        }
        // An operand may also be a constant, or a load that the instruction absorbs.
        let case = Case {
            backend,
            operands: &[Any(INTS), Any(INTS)],
            result: INTS,
            calc: &|r| Calc::Shuffle(r[0], r[1], [0, 4, 1, 5]),
        };
        case.check(|v, lane| Some(v[lane % 2][lane / 4 * 4 + lane % 4 / 2]));
    }
}

#[test]
fn a_repeated_load_fills_the_vector_and_reads_no_further() {
    for backend in backends() {
        for Part { bytes, .. } in parts(backend).filter(|part| part.first == 0) {
            let (mut b, size) = (Builder::new(backend), usize::from(bytes));
            let memory = Memory::patterned();
            let mut expected = memory.clone();
            for (from, to) in [(3, 64), (Memory::BYTES - size, 128)] {
                let loaded = b.def(INTS, Calc::LoadRepeated(bytes, b.at(from)));
                b.store(to, loaded);
                for at in 0..vector_bytes(backend) {
                    expected.0[to + at] = memory.0[from + at % size];
                }
            }
            if let Some(found) = run(&mut b, memory) {
                assert_eq!(found, expected, "\n{}", b.program);
            }
        }
    }
}

#[test]
fn a_loaded_part_replaces_only_its_lanes() {
    for backend in backends() {
        for part in parts(backend).filter(|part| part.first % 4 == 0) {
            let (first, size) = (usize::from(part.first), usize::from(part.bytes));
            let (mut b, from) = (Builder::new(backend), Memory::BYTES - size);
            let old = b.load(INTS, 1);
            let new = b.def(INTS, Calc::LoadPart(old, part, b.at(from)));
            b.store(64, new);
            b.store(128, old);
            let Some(found) = run(&mut b, Memory::patterned()) else {
                continue;
            };
            let mut expected = Memory::patterned();
            for to in [64, 128] {
                expected.0.copy_within(1..1 + vector_bytes(backend), to);
            }
            expected.0.copy_within(from.., 64 + first);
            let unspecified = 64 + first + size..64 + first + size.max(4);
            expected.0[unspecified.clone()].copy_from_slice(&found.0[unspecified]);
            assert_eq!(found, expected, "\n{}", b.program);
        }
    }
}

#[test]
fn a_stored_part_touches_only_its_bytes() {
    for backend in backends() {
        for (part, ty) in parts(backend).flat_map(|part| [(part, INTS), (part, vector(F32))]) {
            let (first, size) = (usize::from(part.first), usize::from(part.bytes));
            let (mut b, mut expected) = (Builder::new(backend), Memory::patterned());
            let value = b.load(ty, 1);
            for to in [101, Memory::BYTES - size] {
                b.push(Inst::StorePart(b.at(to), value, part));
                expected.0.copy_within(1 + first..1 + first + size, to);
            }
            if let Some(found) = run(&mut b, Memory::patterned()) {
                assert_eq!(found, expected, "\n{}", b.program);
            }
        }
    }
}

#[test]
fn a_load_does_not_pass_a_stored_part() {
    for backend in backends() {
        let (mut b, memory) = (Builder::new(backend), Memory::patterned());
        let (old, new) = (b.load(INTS, 0), b.load(INTS, 64));
        b.push(Inst::StorePart(b.at(0), new, Part { first: 0, bytes: 4 }));
        let sum = b.def(INTS, Calc::Binary(Binary::Add, new, old));
        b.store(128, sum);
        let expected = (memory.read(0, 4) + memory.read(64, 4)) as u32;
        if let Some(found) = run(&mut b, memory) {
            assert_eq!(found.read(128, 4), expected.into(), "\n{}", b.program);
        }
    }
}

#[test]
fn picked_bytes_come_from_their_segment_or_are_zero() {
    let mut rng = fastrand::Rng::with_seed(4);
    for backend in backends() {
        for is_constant in [false, true].repeat(8) {
            let (mut b, mut memory) = (Builder::new(backend), Memory::patterned());
            let bytes = vector_bytes(backend);
            memory.0[64..][..bytes]
                .fill_with(|| if rng.u8(..5) == 0 { 0x80 } else { rng.u8(..16) });
            let lanes = Vec::from_iter((0..bytes).step_by(4).map(|at| memory.read(64 + at, 4)));
            let picks = if is_constant {
                b.constant(INTS, &lanes)
            } else {
                b.load(INTS, 64)
            };
            let source = b.load(INTS, 1);
            let picked = b.def(INTS, Calc::Binary(Binary::PickBytes, source, picks));
            b.store(128, picked);
            let mut expected = memory.clone();
            for at in 0..bytes {
                expected.0[128 + at] = match memory.0[64 + at] {
                    0x80 => 0,
                    pick => memory.0[1 + at / SEGMENT_BYTES * SEGMENT_BYTES + usize::from(pick)],
                };
            }
            if let Some(found) = run(&mut b, memory) {
                assert_eq!(found, expected, "\n{}", b.program);
            }
        }
    }
}

#[test]
fn picked_lanes_come_from_the_whole_vector() {
    for backend in backends_with(|target| target.gather) {
        let case = Case {
            backend,
            operands: &[Any(INTS), Any(INTS)],
            result: INTS,
            calc: &|r| Calc::Binary(Binary::PickLanes, r[0], r[1]),
        };
        case.check(|v, lane| Some(v[0][v[1][lane] as usize % v[0].len()]));
    }
}

#[test]
fn packing_saturates_within_each_segment() {
    let numbers = [
        0,
        1,
        -1,
        127,
        128,
        255,
        256,
        -129,
        32_767,
        32_768,
        -32_768,
        -32_769,
        i32::MAX,
        i32::MIN,
        70_000,
    ];
    let ops = [
        (Binary::PackHalves, 4, -32_768, 32_767),
        (Binary::PackBytes, 2, 0, 255),
    ];
    for (backend, (op, bytes, least, most)) in
        backends().flat_map(|backend| ops.map(|op| (backend, op)))
    {
        let (mut b, mut memory) = (Builder::new(backend), Memory::patterned());
        let number =
            |at: usize| numbers[at / bytes % numbers.len()] << (32 - 8 * bytes) >> (32 - 8 * bytes);
        (0..64)
            .step_by(bytes)
            .for_each(|at| memory.write(at, bytes, number(at) as u64));
        let (first, second) = (b.load(INTS, 0), b.load(INTS, 32));
        let packed = b.def(INTS, Calc::Binary(op, first, second));
        b.store(64, packed);
        let mut expected = memory.clone();
        for to in (0..vector_bytes(backend)).step_by(bytes / 2) {
            let from =
                to % SEGMENT_BYTES / 8 * 32 + to / SEGMENT_BYTES * SEGMENT_BYTES + to % 8 * 2;
            expected.write(64 + to, bytes / 2, number(from).clamp(least, most) as u64);
        }
        assert!(
            run(&mut b, memory).is_none_or(|found| found == expected),
            "{op:?} on {backend:?}"
        );
    }
}

#[test]
fn paired_products_are_signed() {
    let sum = |a: u64, b: u64| {
        let product = |shift: u32| i64::from((a >> shift) as i16) * i64::from((b >> shift) as i16);
        Some((product(0) + product(16)) as u64)
    };
    for backend in backends_with(|target| target.paired_products) {
        let case = Case {
            backend,
            operands: &[Any(INTS), Any(INTS)],
            result: INTS,
            calc: &|r| Calc::Binary(Binary::MulAddHalves, r[0], r[1]),
        };
        case.check_lanewise(|v| sum(v[0], v[1]));

        // The one sum that does not fit wraps.
        let (mut b, mut memory) = (Builder::new(backend), Memory::patterned());
        memory.write(0, 4, 0x8000_8000);
        let least = b.load(INTS, 0);
        let both = b.def(INTS, Calc::Binary(Binary::MulAddHalves, least, least));
        b.store(64, both);
        if let Some(found) = run(&mut b, memory) {
            assert_eq!(found.read(64, 4), 1 << 31);
        }
    }
}

#[test]
fn the_halves_of_a_lane_do_not_mix() {
    let on_halves = |operands: &[u64], op: &dyn Fn(i16, i16) -> i16| {
        let half = |shift: u32| {
            u64::from(op((operands[0] >> shift) as i16, (operands[1] >> shift) as i16) as u16)
                << shift
        };
        Some(half(0) | half(16))
    };
    type Expected = fn(i16, i16) -> i16;
    let binary: [(HalfOp, Expected); 9] = [
        (HalfOp::Add, i16::wrapping_add),
        (HalfOp::Sub, i16::wrapping_sub),
        (HalfOp::Mul, i16::wrapping_mul),
        (HalfOp::Min, i16::min),
        (HalfOp::Max, i16::max),
        (HalfOp::UnsignedMin, |a, b| (a as u16).min(b as u16) as i16),
        (HalfOp::UnsignedMax, |a, b| (a as u16).max(b as u16) as i16),
        (HalfOp::Eq, |a, b| -i16::from(a == b)),
        (HalfOp::Greater, |a, b| -i16::from(a > b)),
    ];
    let shifts: [(Shift, Expected); 3] = [
        (Shift::Left, |a, by| a << by),
        (Shift::Right, |a, by| (a as u16 >> by) as i16),
        (Shift::RightSigned, |a, by| a >> by),
    ];
    for backend in backends() {
        let check = |calc: &dyn Fn(&[Reg]) -> Calc, expected: &dyn Fn(i16, i16) -> i16| {
            let operands = &[Any(INTS), Any(INTS)];
            Case {
                backend,
                operands,
                result: INTS,
                calc,
            }
            .check_lanewise(|v| on_halves(v, expected));
        };
        for (op, expected) in binary {
            check(&|v| Calc::Binary(Binary::Halves(op), v[0], v[1]), &expected);
        }
        for (op, expected) in shifts {
            for by in [0, 1, 8, 15] {
                check(
                    &|v| Calc::Unary(Unary::ShiftHalves(op, by), v[0]),
                    &|a, _| expected(a, by.into()),
                );
            }
        }
    }
}
