use crate::*;

#[track_caller]
fn refuses(kernel: Kernel, reason: &str) {
    let error = verify(&kernel).expect_err(reason).to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn an_error_names_the_line_and_the_statement() {
    let kernel = simt(1, |b, t| {
        b.at(line(9));
        b.add(t.index, t.out);
    });
    refuses(
        kernel,
        "kernel.rs:9: expected u32, but v0 is ptr, in `v3: u32 = add v2, v0`",
    );
}

#[test]
fn operands_have_the_documented_types() {
    type Build = fn([Value; 4]) -> Expr;
    let wrong: [Build; 16] = [
        |[int, _, _, ptr]| Expr::Offset(ptr, int),
        |[int, ..]| Expr::Unary(UnaryOp::Sqrt, int),
        |[_, float, ..]| Expr::Binary(BinaryOp::Rem, float, float),
        |[.., ptr]| Expr::Compare(CompareOp::Eq, ptr, ptr),
        |[int, ..]| Expr::Fma(int, int, int),
        |[int, float, flag, _]| Expr::Select(flag, int, float),
        |[_, _, flag, _]| Expr::Cast(Ty::F32, flag),
        |[int, ..]| Expr::Cast(Ty::Ptr, int),
        |[int, ..]| Expr::Bitcast(Ty::F64, int),
        |[.., ptr]| Expr::Load(Ty::Bool, ptr),
        |[.., ptr]| Expr::AtomicLoad(Ty::U8, ptr),
        |[_, float, _, ptr]| Expr::Atomic(AtomicOp::And, ptr, float),
        |[_, float, _, ptr]| Expr::CompareExchange(ptr, float, float),
        |[int, ..]| Expr::Ballot(int),
        |[int, float, ..]| Expr::Shuffle(int, float),
        |[int, ..]| Expr::BarrierCount(int),
    ];
    for build in wrong {
        let kernel = simt(1, |b, t| {
            let expr = build([t.index, b.f32(1.0), b.bool(true), t.out]);
            b.expr(expr);
        });
        assert!(verify(&kernel).is_err(), "{kernel}");
    }
    refuses(simt(1, |b, t| b.store(t.index, t.index)), "expected ptr");
    refuses(simt(1, |b, t| b.if_then(t.index, |_| {})), "expected bool");
    refuses(simt(1, |b, _| b.push(Op::TileSync(3))), "power of two");
}

#[test]
fn handles_and_declarations_are_checked() {
    let missing = [
        Op::Break(Label::from_u32(9)),
        Op::Set(Var::from_u32(9), Value::from_u32(0)),
        Op::Store(Value::from_u32(99), Value::from_u32(0)),
        Op::Let(Value::from_u32(0), Expr::Param(2)),
        Op::Let(Value::from_u32(0), Expr::GridDim(3)),
        Op::Let(Value::from_u32(0), Expr::Address(Memory::from_u32(0))),
    ];
    for op in missing {
        refuses(kernel(|b, _| b.push(op)), "does not exist");
    }
    let declare = |space, size, align| kernel(|b, _| _ = b.allocate(space, size, align));
    refuses(declare(Space::Shared, 6, 3), "alignment of 3");
    refuses(declare(Space::Constant([1].into()), 2, 1), "holds 1");
    refuses(declare(Space::DynamicShared, 4, 4), "declares a size");
    let mut no_length = builder().finish();
    no_length.params.push(declare(Space::Block, 1, 1).params[0]);
    refuses(no_length, "not followed by its length");
    for (word, offset, writable) in [(0, 5, false), (0, 0, true), (1, 0, false), (2, 0, false)] {
        let mut stray = builder().finish();
        stray.params = vec![
            Param::Buffer {
                element_size: 8,
                writable,
            },
            Param::Scalar(Ty::U64),
        ];
        stray.integer_fields.push((word, offset, Ty::U32));
        refuses(stray, "has no fixed u32");
    }
}

#[test]
fn a_value_is_defined_once_and_used_in_its_scope() {
    let escapes = simt(1, |b, t| {
        let mut inner = t.index;
        b.block(|b, _| inner = b.expr(Expr::Lane));
        t.give(b, inner);
    });
    refuses(escapes, "not visible");
    let twice = simt(1, |b, t| b.push(Op::Let(t.index, Expr::Lane)));
    refuses(twice, "defined twice");
}

#[test]
fn a_variable_stays_in_its_region() {
    let set_in_both = kernel(|b, out| {
        let var = b.var(out);
        b.threads(Mode::Simt, [1; 3], |b, _| b.set(var, out));
    });
    refuses(set_in_both, "both inside and outside");
    let read_after = kernel(|b, out| {
        let var = b.new_var(Ty::Ptr);
        b.threads(Mode::Simt, [1; 3], |b, _| b.set(var, out));
        b.get(var);
    });
    refuses(read_after, "read outside its region");
}

#[test]
fn a_break_ends_its_list_and_leaves_an_enclosing_label() {
    let stray = kernel(|b, _| {
        let label = b.new_label();
        b.push(Op::Break(label));
    });
    refuses(stray, "does not enclose");
    let too_far = kernel(|b, _| {
        b.block(|b, label| b.threads(Mode::Simt, [1; 3], |b, _| b.push(Op::Break(label))));
    });
    refuses(too_far, "past a region");
    let reused = simt(1, |b, t| b.push(Op::Block(t.exit, Vec::new())));
    refuses(reused, "label0 is defined twice");
    let not_last = kernel(|b, _| {
        let label = b.new_label();
        let mut body = b.nested(|b| b.push(Op::Break(label)));
        body.extend(b.nested(|b| b.push(Op::Fence)));
        b.push(Op::Block(label, body));
    });
    refuses(not_last, "follows a break");
}

#[test]
fn regions_have_legal_shapes_and_contents() {
    refuses(simt(2049, |_, _| {}), "from 1 to 2048");
    refuses(region(Mode::Lockstep, 32, |_, _| {}), "64 by 1 by 1");
    let nested = simt(1, |b, _| b.threads(Mode::Simt, [1; 3], |_, _| {}));
    refuses(nested, "do not nest");
    refuses(kernel(|b, _| _ = b.expr(Expr::Lane)), "needs a region");
    let barrier = region(Mode::Lockstep, 64, |b, _| b.push(Op::Barrier));
    refuses(barrier, "needs a SIMT region");
    let local = kernel(|b, _| _ = b.allocate(Space::Thread, 4, 4));
    refuses(local, "needs a SIMT region");
}
