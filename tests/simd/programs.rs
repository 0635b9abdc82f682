//! Runs programs made of all the operations: from a buffer, and as straight-line code.

use std::ops::Neg;

use asc_vf::Error;
use asc_vf::prelude::*;
use fastrand::Rng;

use crate::common::{ENGINES, Engine, On};
use crate::model::*;
use crate::operations::*;

/// The elements that programs load from. A load from the last 256 may be a tail.
const DATA: u32 = 1500;

/// Loads register `a` from `data[offset..]`, unless `offset` is past the end. Then it makes a mask,
/// and under that mask makes register `c`. Its scalar is `data[n]`.
#[derive(Clone, Copy, Debug, KernelType, Pod, asc_vf::bytemuck::Zeroable)]
#[bytemuck(crate = "asc_vf::bytemuck")]
#[repr(C)]
struct Step {
    op: u32,
    mask_op: u32,
    a: u32,
    b: u32,
    c: u32,
    offset: u32,
    n: u32,
}

impl Step {
    /// The step that a seed stands for, of the first `operations`.
    const fn random(seed: u64, operations: u32) -> Step {
        const fn below(seed: u64, field: u64, end: u32) -> u32 {
            let x = (seed * 8 + field).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            ((x ^ (x >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32 % end
        }
        Step {
            op: below(seed, 0, operations),
            mask_op: below(seed, 1, MASK_OPERATIONS),
            a: below(seed, 2, 3),
            b: below(seed, 3, 3),
            c: below(seed, 4, 3),
            offset: below(seed, 5, 2 * DATA),
            n: below(seed, 6, 300),
        }
    }
}

/// Step `at` of a chain. It writes the registers in turn, and reads the one written last: as `a` in
/// a step that loads nothing, or else as `b`.
const fn link<T>(seed: u64, at: u32, operations: u32) -> Step {
    let seed = (seed * 8 + size_of::<T>() as u64) * 1000 + (operations * 10 + at) as u64;
    let mut step = Step::random(seed, operations);
    let last = (at + 2) % 3;
    if step.offset > DATA {
        step.a = last;
    } else {
        (step.a, step.b) = ((at + 1) % 3, last);
    }
    Step { c: at % 3, ..step }
}

/// Every operation under each kind of mask, and then random ones.
fn program(operations: u32) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut push = |op, mask_op| {
        let random = Step::random(steps.len() as u64, operations);
        let (a, b, c, offset) = (
            steps.len() as u32 % 2,
            1 - steps.len() as u32 % 2,
            2,
            random.offset / 2,
        );
        steps.push(Step {
            op,
            mask_op,
            a,
            b,
            c,
            offset,
            ..random
        });
    };
    for kind in 0..4 {
        (0..operations).for_each(|op| push(op, kind));
        for mask_op in 4..MASK_OPERATIONS {
            push(0, kind);
            push(0, mask_op);
        }
    }
    steps.extend((1000..1150).map(|seed| Step::random(seed, operations)));
    steps
}

/// The registers and the two latest masks.
type State<T> = ([Vector<T>; 3], [Mask; 2]);

#[simd_callee]
fn start<T: Lane>(data: &[T]) -> State<T> {
    let registers = [
        asc_load(data),
        asc_load(&data[300..]),
        asc_load(&data[600..]),
    ];
    (registers, [Mask::ALL; 2])
}

#[simd_callee]
fn record<T: Lane>(row: usize, lanes: &mut [T], bits: &mut [u8], v: Vector<T>, mask: Mask) {
    asc_store(
        &mut lanes[row * Vector::<T>::LANES as usize..],
        v,
        Mask::ALL,
    );
    asc_store(
        &mut bits[row * 256..],
        asc_duplicate_scalar(1, mask),
        Mask::ALL,
    );
}

type Model<T> = fn(u32, [&[T]; 3], T, &[u8]) -> Vec<T>;

/// Compares what `launch` records after each step with the model.
fn check<T: Sample>(
    steps: &[Step],
    (model, nan): (Model<T>, Nan),
    launch: impl Fn(&mut [T], &mut [u8], &[T], &[u8], Engine) -> Result<(), Error>,
) {
    let mut rng = Rng::with_seed(steps.len() as u64);
    let data = samples::<T>(&mut rng, DATA as usize);
    let noise: Bits = (0..600).map(|_| rng.u8(..2)).collect();
    let mut registers = [0, 300, 600].map(|at| padded(&data[at..]));
    let mut masks = [vec![1; 256], vec![1; 256]];
    let expected = steps.iter().map(|step| {
        if step.offset <= DATA {
            registers[step.a as usize] = padded(&data[step.offset as usize..]);
        }
        let [a, b, c] = [step.a, step.b, step.c].map(|at| &registers[at as usize][..]);
        let x = data[step.n as usize];
        let mask = model_mask(
            step.mask_op,
            [a, b],
            x,
            [&masks[0], &masks[1]],
            step.n,
            &noise,
        );
        registers[step.c as usize] = model(step.op, [a, b, c], x, &mask);
        masks = [mask.clone(), masks[0].clone()];
        (registers[step.c as usize].clone(), mask)
    });
    let expected: Vec<_> = expected.collect();

    for engine in ENGINES {
        let mut lanes = vec![T::wrap(77); steps.len() * T::LANES];
        let mut bits = vec![77; steps.len() * 256];
        launch(&mut lanes, &mut bits, &data, &noise, engine).unwrap();
        let found = lanes.chunks(T::LANES).zip(bits.chunks(256));
        for ((step, found), expected) in steps.iter().zip(found).zip(&expected) {
            assert_lanes(
                found.1,
                &expected.1,
                nan,
                format_args!("mask of {step:?} on {engine:?}"),
            );
            assert_lanes(
                found.0,
                &expected.0,
                nan,
                format_args!("{step:?} on {engine:?}"),
            );
        }
    }
}

macro_rules! machines {
    ($($machine:ident: $callee:ident, $model:ident, [$($bound:tt)*], $count:ident, $nan:ident for $($ty:ident)*;)*) => {$(
        mod $machine {
            use super::*;

            #[simd_callee]
            fn execute<T: $($bound)*>(step: Step, (mut v, masks): State<T>, data: &[T], noise: &[u8]) -> State<T> {
                if step.offset <= DATA {
                    v[step.a] = asc_load(&data[step.offset..]);
                }
                let (a, b, x) = (v[step.a], v[step.b], data[step.n]);
                let mask = make_mask(step.mask_op, [a, b], x, masks, step.n, noise);
                v[step.c] = $callee(step.op, [a, b, v[step.c]], x, mask);
                (v, [mask, masks[0]])
            }

            #[simd_vf]
            fn interpret<T: $($bound)*>(lanes: &mut [T], bits: &mut [u8], data: &[T], noise: &[u8], steps: &[Step]) {
                let mut state = start(data);
                for at in 0..steps.len() {
                    state = execute(steps[at], state, data, noise);
                    record(at, lanes, bits, state.0[steps[at].c], state.1[0]);
                }
            }

            /// Its steps are constants, so the JIT sees one chain of operations to fold and fuse.
            #[simd_vf]
            fn chain<T: $($bound)*, const SEED: u64>(lanes: &mut [T], bits: &mut [u8], data: &[T], noise: &[u8]) {
                let s0 = execute(const { link::<T>(SEED, 0, $count) }, start(data), data, noise);
                let s1 = execute(const { link::<T>(SEED, 1, $count) }, s0, data, noise);
                let s2 = execute(const { link::<T>(SEED, 2, $count) }, s1, data, noise);
                let s3 = execute(const { link::<T>(SEED, 3, $count) }, s2, data, noise);
                let s4 = execute(const { link::<T>(SEED, 4, $count) }, s3, data, noise);
                record(0, lanes, bits, s0.0[0], s0.1[0]);
                record(1, lanes, bits, s1.0[1], s1.1[0]);
                record(2, lanes, bits, s2.0[2], s2.1[0]);
                record(3, lanes, bits, s3.0[0], s3.1[0]);
                record(4, lanes, bits, s4.0[1], s4.1[0]);
            }

            fn from_a_buffer<T: Sample + $($bound)*>() {
                let steps = program($count);
                check::<T>(&steps, ($model, Nan::$nan), |lanes, bits, data, noise, engine| {
                    interpret(lanes, bits, data, noise, &steps).on(engine).launch()
                });
            }

            fn one_line<T: Sample + $($bound)*, const SEED: u64>() {
                let steps = [0, 1, 2, 3, 4].map(|at| link::<T>(SEED, at, $count));
                check::<T>(&steps, ($model, Nan::$nan), |lanes, bits, data, noise, engine| {
                    chain::<T, SEED>(lanes, bits, data, noise).on(engine).launch()
                });
            }

            fn in_a_line<T: Sample + $($bound)*>() {
                one_line::<T, 0>();
                one_line::<T, 1>();
            }

            for_types!(interpreted: from_a_buffer for $($ty)*);
            for_types!(chained: in_a_line for $($ty)*);
        }
    )*};
}

machines! {
    any_lanes: moves, model_moves, [Lane], MOVES, SameBits
        for f16 bf16 f32 fp8_e4m3fn fp8_e5m2 fp8_e8m0;
    unsigned_lanes: ints, model_ints, [Lane + Int], INT_OPERATIONS, SameBits for u8 u16 u32;
    signed_lanes: signed, model_signed, [Lane + Int + Neg<Output = T>], SIGNED_OPERATIONS, SameBits
        for i8 i16 i32;
    float_lanes: floats, model_floats, [Lane + Float], FLOAT_OPERATIONS, Any for f16 bf16 f32;
}
