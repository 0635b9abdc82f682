//! What is left of typical kernels after `simplify`. The random kernels check that it is right.

use asc_ir::*;
use asc_jit::{Switches, simplify};
use fastrand::Rng;

use crate::case::{Case, Inputs, builder};
use crate::engines::{ENGINES, difference, interpret};
use crate::numbers;

/// A kernel that stores what `body` makes of a loaded `U32`.
fn kernel(mode: Mode, body: impl FnOnce(&mut Builder, Value) -> Value) -> Kernel {
    let (mut b, mut inputs) = (builder(KernelKind::GlobalVector), Inputs::new([1; 3]));
    let buffer = inputs.buffer(&mut b, Ty::U32, Vec::new(), true);
    b.threads(mode, [64, 1, 1], |b, _| {
        let thread = b.expr(Expr::ThreadIdx(0));
        let pointer = buffer.element(b, thread);
        let input = b.load(Ty::U32, pointer);
        let result = body(b, input);
        b.store(pointer, result);
    });
    b.finish()
}

/// The names of the operations that are left between that load and that store.
fn left(mode: Mode, body: impl FnOnce(&mut Builder, Value) -> Value) -> String {
    let mut kernel = kernel(mode, body);
    simplify(&mut kernel, &Switches::ALL);
    verify(&kernel).unwrap();
    let mut names = Vec::new();
    walk(&kernel.body, &mut |stmt| {
        let mut text = match &stmt.op {
            Op::Let(_, Expr::Binary(op, ..)) => format!("{op:?}"),
            Op::Let(_, Expr::Compare(op, ..)) => format!("{op:?}"),
            Op::Let(_, expr) => format!("{expr:?}"),
            op => format!("{op:?}"),
        };
        text.truncate(text.find(['(', ' ']).unwrap_or(text.len()));
        names.push(text);
    });
    let load = names.iter().position(|name| name == "Load").unwrap();
    names[load + 1..names.len() - 1].join(" ")
}

fn check_below(b: &mut Builder, index: Value, len: Value) {
    let inside = b.lt(index, len);
    let message = Message::new(|_| String::new());
    b.check(inside, FaultKind::OutOfBounds, message, &[]);
}

#[test]
fn a_callee_with_an_early_return_becomes_a_select() {
    let left = left(Mode::Simt, |b, x| {
        let (argument, result) = (b.var(x), b.new_var(Ty::U32));
        b.block(|b, callee| {
            let (x, limit) = (b.get(argument), b.u32(9));
            let is_small = b.lt(x, limit);
            b.if_then(is_small, |b| {
                b.set(result, limit);
                b.push(Op::Break(callee));
            });
            let square = b.mul(x, x);
            b.set(result, square);
            b.push(Op::Break(callee));
        });
        b.get(result)
    });
    assert_eq!(left, "Lt Mul Select");
}

#[test]
fn a_short_loop_over_a_local_array_leaves_only_its_arithmetic() {
    let left = left(Mode::Simt, |b, x| {
        let array = b.allocate(Space::Thread, 12, 4);
        let (reference, zero, len) = (b.var(array), b.u32(0), b.u32(3));
        let element = |b: &mut Builder, index| {
            check_below(b, index, len);
            let base = b.get(reference);
            b.element(base, index, 4)
        };
        b.for_range(zero, len, |b, index| {
            let (pointer, value) = (element(b, index), b.binary(BinaryOp::Shr, x, index));
            b.store(pointer, value);
        });
        let sum = b.var(zero);
        b.for_range(zero, len, |b, index| {
            let pointer = element(b, index);
            let (old, value) = (b.get(sum), b.load(Ty::U32, pointer));
            let new = b.add(old, value);
            b.set(sum, new);
        });
        b.get(sum)
    });
    assert_eq!(left, "Shr Shr Add Add");
}

#[test]
fn a_row_of_lockstep_code_becomes_a_variable() {
    let left = left(Mode::Lockstep, |b, x| {
        let (row, lane) = (b.allocate(Space::Block, 260, 4), b.expr(Expr::Lane));
        let (last, three) = (b.u32(64), b.u32(3));
        let (own, common) = (b.element(row, lane, 4), b.element(row, last, 4));
        b.store(own, x);
        b.store(common, three);
        let (x, factor) = (b.load(Ty::U32, own), b.load(Ty::U32, common));
        b.mul(x, factor)
    });
    assert_eq!(left, "Mul");
}

#[test]
fn a_cell_that_lanes_race_for_stays_in_memory() {
    let left = left(Mode::Lockstep, |b, x| {
        let cell = b.allocate(Space::Block, 4, 4);
        b.store(cell, x);
        b.load(Ty::U32, cell)
    });
    assert_eq!(left, "Address Store Load");
}

#[test]
fn unpacking_undoes_packing() {
    for part in [Ty::U8, Ty::U16] {
        let shifts = || (0..32).step_by(part.bits() as usize);
        for wanted in shifts() {
            let left = left(Mode::Simt, |b, x| {
                let x = b.cast(part, x);
                let packed = shifts().fold(b.u32(0), |packed, shift| {
                    let value = b.binary_imm(BinaryOp::Xor, x, shift + 1);
                    let wide = b.cast(Ty::U32, value);
                    let placed = b.binary_imm(BinaryOp::Shl, wide, shift);
                    b.or(packed, placed)
                });
                let shifted = b.binary_imm(BinaryOp::Shr, packed, wanted);
                b.cast(part, shifted)
            });
            assert_eq!(left, "Cast Xor", "the {part} at bit {wanted}");
        }
    }
}

#[test]
fn checks_that_are_known_to_hold_vanish() {
    let left = left(Mode::Simt, |b, x| {
        let (len, ten) = (b.expr(Expr::GridDim(0)), b.u32(10));
        check_below(b, x, len);
        check_below(b, x, len);
        let digit = b.binary(BinaryOp::Rem, x, ten);
        check_below(b, digit, ten);
        x
    });
    assert_eq!(left, "GridDim Lt Check");
}

#[test]
fn division_by_a_constant_multiplies() {
    let left = left(Mode::Simt, |b, x| b.binary_imm(BinaryOp::Div, x, 10));
    assert_eq!(left, "MulHigh Shr");
}

#[test]
fn division_by_a_constant_is_exact_next_to_its_multiples() {
    let mut rng = Rng::with_seed(1);
    for ty in [Ty::U32, Ty::I32] {
        let (mut b, mut inputs) = (builder(KernelKind::Simt), Inputs::new([1; 3]));
        let divisors = (2..50).chain(numbers::random(&mut rng, ty, 100));
        b.threads(Mode::Simt, [16, 1, 1], |b, _| {
            let thread = b.expr(Expr::ThreadIdx(0));
            for divisor in divisors {
                let step = divisor.min(divisor.wrapping_neg() & 0xFFFF_FFFF).max(1);
                let multiples = [
                    step,
                    (1 << 31) / step * step,
                    0xFFFF_FFFF / step * step,
                    1 << 31,
                ];
                let near =
                    multiples.map(|at| [at - 1, at, at.wrapping_neg(), 1_u64.wrapping_sub(at)]);
                let dividends = near.concat().into_iter().map(|bits| ty.truncate(bits));
                let buffer = inputs.buffer(b, ty, dividends.collect(), true);
                let pointer = buffer.element(b, thread);
                let dividend = b.load(ty, pointer);
                let quotient = b.binary_imm(BinaryOp::Div, dividend, divisor);
                b.store(pointer, quotient);
            }
        });
        let kernel = b.finish();
        let expected = interpret(&kernel, &inputs);
        assert!(expected.is_ok());
        let case = Case { kernel, inputs };
        for &(name, engine) in ENGINES {
            assert_eq!(difference(&case, &expected, engine, 0), None, "on {name}");
        }
    }
}
