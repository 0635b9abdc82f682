//! Loads, stores, atomics and calls. Each test compares the whole memory, to catch stray writes.

use super::backends;
use super::builder::{Builder, INT, LONG, Memory, lane_count, vector};
use crate::backend::{CompileError, Listings, compile};
use crate::lanes::*;

fn assert_turns(mut b: Builder, mut memory: Memory, expected: &Memory) {
    if memory.run(&b.finish(Listings::default())).is_some() {
        assert_eq!(&memory, expected, "\n{}", b.program);
    }
}

#[test]
fn narrow_loads_extend_and_narrow_stores_truncate() {
    let formats = [
        (Storage::U8, 1, (|bits| bits) as fn(u64) -> u64),
        (Storage::I8, 1, |bits| bits as i8 as u64),
        (Storage::U16, 2, |bits| bits),
        (Storage::I16, 2, |bits| bits as i16 as u64),
    ];
    for backend in backends() {
        for ty in [INT, vector(Elem::I32)] {
            for (storage, bytes, extend) in formats {
                let mut b = Builder::new(backend);
                let starts = [0, 1, Memory::BYTES - lane_count(backend, ty) * bytes];
                for (index, start) in starts.into_iter().enumerate() {
                    let loaded = b.def(ty, Calc::Load(storage, b.at(start)));
                    b.store(64 + 32 * index, loaded);
                }
                let whole = b.load(ty, 3);
                b.push(Inst::Store(storage, b.at(201), whole));

                let memory = Memory::patterned();
                let mut expected = memory.clone();
                for lane in 0..lane_count(backend, ty) {
                    for (index, start) in starts.into_iter().enumerate() {
                        let loaded = extend(memory.read(start + lane * bytes, bytes));
                        expected.write(64 + 32 * index + lane * 4, 4, loaded);
                    }
                    expected.write(201 + lane * bytes, bytes, memory.read(3 + lane * 4, 4));
                }
                assert_turns(b, memory, &expected);
            }
        }
    }
}

#[test]
fn addresses_scale_a_signed_index() {
    for backend in backends() {
        for scale in [1, 2, 4, 8] {
            for (index, offset, constant) in [(9, -5, false), (-3, 99, false), (-3, 99, true)] {
                let mut b = Builder::new(backend);
                let reg = match constant {
                    true => b.constant(LONG, &[index as u64]),
                    false => b.load(LONG, 400),
                };
                let from = Address {
                    index: Some((reg, scale)),
                    offset,
                    ..b.at(0)
                };
                let value = b.def(LONG, Calc::Load(Storage::Whole, from));
                let to = Address {
                    offset: offset + 200,
                    ..from
                };
                b.push(Inst::Store(Storage::Whole, to, value));

                let mut memory = Memory::patterned();
                memory.write(400, 8, index as u64);
                let from = (index * i32::from(scale) + offset) as usize;
                let mut expected = memory.clone();
                expected.write(from + 200, 8, memory.read(from, 8));
                assert_turns(b, memory, &expected);
            }
        }
    }
}

#[test]
fn atomics_give_the_old_value() {
    for backend in backends() {
        for (ty, storage, bytes) in [
            (INT, Storage::U16, 2),
            (INT, Storage::Whole, 4),
            (LONG, Storage::Whole, 8),
        ] {
            let memory = Memory::patterned();
            let mut expected = memory.clone();
            let mut b = Builder::new(backend);
            let size = ty.elem.bytes() as usize;
            let mut run = |b: &mut Builder, offset, calc| {
                let old = b.def(ty, calc);
                b.store(offset + 128, old);
                expected.write(offset + 128, size, memory.read(offset, bytes));
            };
            let new = b.constant(ty, &[0x8765]);
            let load = Calc::AtomicLoad(storage, b.at(0));
            run(&mut b, 0, load);
            b.push(Inst::Fence);
            for (offset, error) in [(8, 0), (16, 1)] {
                let exchange = Calc::CompareExchange {
                    storage,
                    address: b.at(offset),
                    expected: b.constant(ty, &[memory.read(offset, bytes) ^ error]),
                    new,
                };
                run(&mut b, offset, exchange);
            }
            if storage == Storage::Whole {
                let add = Calc::AtomicAdd(b.at(24), new);
                run(&mut b, 24, add.clone());
                // It runs even though nothing uses its result.
                b.def(ty, add);
                expected.write(24, bytes, memory.read(24, bytes) + 2 * 0x8765);
            }
            expected.write(8, bytes, 0x8765);
            assert_turns(b, memory, &expected);
        }
    }
}

#[test]
fn vectors_survive_a_call() {
    extern "C" fn square(address: u64) {
        // SAFETY: the program passes its memory, which is aligned, and waits for this call.
        unsafe { *(address as *mut f64) *= *(address as *const f64) }
    }
    for backend in backends() {
        let mut b = Builder::new(backend);
        let kept = b.load(vector(Elem::I32), 64);
        b.push(Inst::Call(square as *const () as u64, b.at(0).base));
        b.store(128, kept);

        let mut memory = Memory::patterned();
        memory.write(0, 8, 3f64.to_bits());
        let mut expected = memory.clone();
        expected.write(0, 8, 9f64.to_bits());
        let bytes = 4 * backend.features().lanes as usize;
        expected.0.copy_within(64..64 + bytes, 128);
        assert_turns(b, memory, &expected);
    }
}

#[test]
fn what_a_target_lacks_is_an_error() {
    let ints = vector(Elem::I32);
    for backend in backends() {
        let target = backend.features();
        let check = |offered: bool, ty, calc: &dyn Fn(Address, Reg) -> Calc| {
            let mut b = Builder::new(backend);
            let operand = b.load(ints, 0);
            let result = b.def(ty, calc(b.at(0), operand));
            b.store(0, result);
            b.push(Inst::Return(0));
            let code = compile(&b.program, backend, Listings::default());
            assert_eq!(matches!(code, Err(CompileError::Invalid(_))), !offered);
        };
        check(target.masked_memory, ints, &Calc::MaskedLoad);
        check(target.lane_shifts, ints, &|_, a| {
            Calc::Shift(Shift::Left, a, a)
        });
        check(target.half_floats, vector(Elem::F32), &|_, a| {
            Calc::Unary(Unary::HalfToFloat, a)
        });
        check(target.gather, ints, &|address, indices| Calc::Gather {
            base: address.base,
            indices,
            scale: 4,
            offset: 0,
            mask: None,
        });
    }
}
