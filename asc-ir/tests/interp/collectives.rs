use crate::*;

#[test]
fn a_ballot_covers_the_active_lanes_of_a_partial_warp() {
    let kernel = simt(72, |b, t| {
        let (odd, zero) = (b.binary_imm(BinaryOp::And, t.index, 1), b.u32(0));
        let even = b.eq(odd, zero);
        b.if_then(even, |b| {
            let vote = t.below(b, 70);
            let ballot = b.expr(Expr::Ballot(vote));
            t.give(b, ballot);
        });
    });
    let expected = |t| match t {
        _ if t % 2 == 1 => 0,
        ..64 => 0x5555_5555,
        _ => 0b01_0101,
    };
    assert_eq!(run(&kernel, 72), each(72, expected));
}

#[test]
fn a_shuffle_wraps_in_its_warp_and_skips_inactive_lanes() {
    for (mode, warp) in [(Mode::Simt, 32), (Mode::Lockstep, 64)] {
        let kernel = region(mode, 64, |b, t| {
            let active = t.below(b, 60);
            b.if_then(active, |b| {
                let value = b.binary_imm(BinaryOp::Add, t.index, 100);
                let lane = b.expr(Expr::Lane);
                let source = b.binary_imm(BinaryOp::Add, lane, 30);
                let got = b.expr(Expr::Shuffle(value, source));
                t.give(b, got);
            });
        });
        let expected = |t: u64| match t / warp * warp + (t + 30) % warp {
            _ if t >= 60 => 0,
            60.. => 100 + t,
            source => 100 + source,
        };
        assert_eq!(run(&kernel, 64), each(64, expected), "{mode:?}");
    }
}

#[test]
fn the_highest_lockstep_lane_wins_a_store() {
    let kernel = region(Mode::Lockstep, 64, |b, t| {
        let lane = b.cast(Ty::U64, t.index);
        b.store(t.out, lane);
    });
    assert_eq!(run(&kernel, 1), Ok(vec![63]));
}

#[test]
fn a_barrier_does_not_wait_for_threads_that_returned() {
    let kernel = simt(100, |b, t| {
        let stays = t.below(b, 70);
        let leaves = b.not(stays);
        b.break_if(leaves, t.exit);
        b.push(Op::Barrier);
        b.push(Op::TileSync(8));
        b.push(Op::Fence);
        let vote = t.below(b, 9);
        let count = b.expr(Expr::BarrierCount(vote));
        t.give(b, count);
    });
    assert_eq!(run(&kernel, 100), each(100, |t| if t < 70 { 9 } else { 0 }));
}

#[test]
fn a_barrier_that_some_threads_miss_is_a_fault() {
    let kernel = simt(64, |b, t| {
        let few = t.below(b, 5);
        b.if_then(few, |b| {
            b.at(line(7));
            b.push(Op::Barrier);
        });
        t.give(b, t.index);
    });
    let fault = run(&kernel, 64).unwrap_err();
    assert_eq!(fault.kind, FaultKind::DivergentBarrier);
    assert_eq!(fault.location, line(7));
    assert_eq!(
        fault.message,
        "only 5 of 64 threads reached this barrier; thread (5, 0, 0) did not"
    );
}
