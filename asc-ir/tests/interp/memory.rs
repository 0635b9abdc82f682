use crate::*;

fn offset(b: &mut Builder, pointer: Value, bytes: i64) -> Value {
    let bytes = b.u64(bytes as u64);
    b.expr(Expr::Offset(pointer, bytes))
}

#[test]
fn threads_share_block_memory_but_not_their_own() {
    for (space, size, shared) in [
        (Space::Thread, 64, false),
        (Space::Shared, 64, true),
        (Space::Block, 64, true),
        (Space::DynamicShared, 0, true),
    ] {
        let kernel = simt(16, |b, t| {
            let array = b.allocate(space.clone(), size, 4);
            b.store(array, t.index);
            let got = b.load(Ty::U32, array);
            t.give(b, got);
        });
        let expected = each(16, |t| if shared { 15 } else { t });
        assert_eq!(run(&kernel, 16), expected, "{space:?}");
    }
}

#[test]
fn allocations_are_aligned_and_tables_hold_their_bytes() {
    let kernel = simt(3, |b, t| {
        b.allocate(Space::Thread, 3, 1);
        let table = b.allocate(Space::Constant([5, 6, 7].into()), 3, 1);
        let address = b.cast(Ty::U64, table);
        let skew = b.binary_imm(BinaryOp::Rem, address, 64);
        let entry = b.element(table, t.index, 1);
        let entry = b.load(Ty::U8, entry);
        let entry = b.cast(Ty::U64, entry);
        let sum = b.add(skew, entry);
        t.give(b, sum);
    });
    assert_eq!(run(&kernel, 3), Ok(vec![5, 6, 7]));
}

#[test]
fn plain_accesses_need_no_alignment() {
    let kernel = kernel(|b, out| {
        let (odd, value) = (offset(b, out, 5), b.u32(0x0403_0201));
        b.store(odd, value);
        let (last, got) = (offset(b, out, 16), b.load(Ty::U32, odd));
        b.store(last, got);
    });
    let out = run(&kernel, 3).unwrap();
    let bytes: Vec<_> = out.into_iter().flat_map(u64::to_ne_bytes).collect();
    let mut expected = [0; 24];
    for start in [5, 16] {
        expected[start..][..4].copy_from_slice(&0x0403_0201_u32.to_ne_bytes());
    }
    assert_eq!(bytes, expected);
}

#[test]
fn an_access_outside_its_memory_is_a_fault() {
    for space in [None, Some(Space::Thread), Some(Space::Shared)] {
        for (start, fits) in [(0, true), (12, true), (13, false), (-1, false), (16, false)] {
            let kernel = simt(2, |b, t| {
                let base = space
                    .clone()
                    .map_or(t.out, |space| b.allocate(space, 16, 4));
                b.allocate(Space::Shared, 16, 4);
                let pointer = offset(b, base, start);
                b.store(pointer, t.index);
            });
            let mut out = [0; 4];
            let outcome = launch(&kernel, &mut out[1..3], [1; 3], Checks::None, &false.into());
            let expected = (!fits).then_some(FaultKind::OutOfBounds);
            assert_eq!(outcome.err().map(|f| f.kind), expected, "{space:?} {start}");
            assert_eq!([out[0], out[3]], [0, 0]);
        }
    }
}

#[test]
fn read_only_memory_is_not_written() {
    let mut buffer = simt(1, |b, t| t.give(b, t.index));
    buffer.params[0] = Param::Buffer {
        element_size: 8,
        writable: false,
    };
    let table = simt(1, |b, t| {
        let table = b.allocate(Space::Constant([0; 4].into()), 4, 4);
        b.expr(Expr::Atomic(AtomicOp::Add, table, t.index));
    });
    for kernel in [buffer, table] {
        assert!(run(&kernel, 1).unwrap_err().message.contains("read-only"));
    }
}

#[test]
fn a_misaligned_atomic_is_a_fault() {
    let kernel = kernel(|b, out| {
        let odd = offset(b, out, 2);
        b.expr(Expr::AtomicLoad(Ty::U32, odd));
    });
    assert_eq!(run(&kernel, 2).unwrap_err().kind, FaultKind::Misaligned);
}

/// The bits that `atomic` gives on a cell that holds `old`, and those that it leaves there.
fn apply(ty: Ty, old: u64, atomic: impl FnOnce(&mut Builder, Value) -> Expr) -> Vec<u64> {
    let kernel = kernel(|b, out| {
        let (cell, old) = (b.allocate(Space::Shared, 8, 8), b.constant(ty, old));
        b.store(cell, old);
        let atomic = atomic(b, cell);
        for (start, expr) in [(0, atomic), (8, Expr::AtomicLoad(ty, cell))] {
            let value = b.expr(expr);
            let bits = b.bitcast(ty.unsigned(), value);
            let (slot, bits) = (offset(b, out, start), b.cast(Ty::U64, bits));
            b.store(slot, bits);
        }
    });
    run(&kernel, 2).unwrap()
}

#[test]
fn atomics_give_the_old_value_and_leave_the_new() {
    let minus_two = 0xFFFF_FFFE;
    let [half, one, sum] = [0.5, 1.0, 1.5].map(f64::to_bits);
    for (op, ty, old, operand, new) in [
        (AtomicOp::Add, Ty::U32, minus_two, 5, 3),
        (AtomicOp::Add, Ty::F64, half, one, sum),
        (AtomicOp::Min, Ty::I32, 1, minus_two, minus_two),
        (AtomicOp::Min, Ty::U32, 1, minus_two, 1),
        (AtomicOp::Max, Ty::I64, u64::MAX, 4, 4),
        (AtomicOp::And, Ty::U64, 12, 10, 8),
        (AtomicOp::Or, Ty::U64, 12, 10, 14),
        (AtomicOp::Xor, Ty::U64, 12, 10, 6),
        (AtomicOp::Exchange, Ty::U16, 12, 10, 10),
    ] {
        let atomic = |b: &mut Builder, cell| Expr::Atomic(op, cell, b.constant(ty, operand));
        assert_eq!(apply(ty, old, atomic), [old, new], "{op:?} {ty}");
    }
    for (expected, new) in [(7, 9), (8, 7)] {
        let swap = |b: &mut Builder, cell| Expr::CompareExchange(cell, b.u32(expected), b.u32(9));
        assert_eq!(apply(Ty::U32, 7, swap), [7, new]);
    }
}
