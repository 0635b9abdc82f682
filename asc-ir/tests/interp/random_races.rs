//! The checker against vector clocks, on random programs that grow until they race.

use std::collections::HashMap;

use super::*;

const BLOCKS: usize = 3;
/// The threads that take part: neighbours in tiles of each size, and one in another warp.
const THREADS: [usize; 6] = [0, 1, 2, 9, 31, 32];
const ACTORS: usize = BLOCKS * THREADS.len();
/// Of shared memory, and of the buffer.
const BYTES: usize = 24;
/// The checker may forget some of a byte's reads once it has more than this.
const EXACT_READS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Read,
    Write,
    AtomicLoad,
    AtomicAdd,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Barrier,
    TileSync(u32),
    /// Whether in shared memory, the offset, and the type.
    Access(Verb, bool, usize, Ty),
}

/// An action, and a bit for each actor that takes it.
type Step = (Action, u32);

fn random_step(rng: &mut fastrand::Rng) -> Step {
    let (one, many) = (1 << rng.usize(..ACTORS), rng.u32(..) | rng.u32(..));
    let (is_shared, ty) = (rng.bool(), [Ty::U8, Ty::U16, Ty::U64][rng.usize(..3)]);
    let plain = |verb, offset| Action::Access(verb, is_shared, offset, ty);
    let atomic = |verb, cell: usize| Action::Access(verb, is_shared, 4 * cell, Ty::U32);
    match rng.u32(..20) {
        0 => (Action::Barrier, u32::MAX),
        1..4 => (Action::TileSync(2 << rng.u32(..5)), many),
        4..8 => (plain(Verb::Read, rng.usize(..6)), one),
        8..12 => (plain(Verb::Write, rng.usize(..6)), one),
        12..14 => (
            atomic(Verb::AtomicLoad, rng.usize(2..6)),
            many & rng.u32(..),
        ),
        _ => (atomic(Verb::AtomicAdd, rng.usize(2..6)), many & rng.u32(..)),
    }
}

fn build(steps: &[Step]) -> Kernel {
    simt(33, |b, thread| {
        let (shared, zero) = (b.allocate(Space::Shared, BYTES as u32, 8), b.u64(0));
        let is_first = thread.below(b, 1);
        b.if_then(is_first, |b| {
            for word in 0..BYTES as u64 / 8 {
                let word = b.u64(word);
                let pointer = b.element(shared, word, 8);
                b.store(pointer, zero);
            }
        });
        b.push(Op::Barrier);
        let mut bit = b.u32(0);
        for (rank, &index) in THREADS.iter().enumerate() {
            let (index, own) = (b.u32(index as u32), b.u32(1 << rank));
            let is_own = b.eq(thread.index, index);
            bit = b.select(is_own, own, bit);
        }
        let block = b.expr(Expr::BlockIdx(0));
        let shift = b.binary_imm(BinaryOp::Mul, block, THREADS.len() as u64);
        let bit = b.binary(BinaryOp::Shl, bit, shift);
        for &(action, actors) in steps {
            let (chosen, none) = (b.binary_imm(BinaryOp::And, bit, actors.into()), b.u32(0));
            let acts = b.ne(chosen, none);
            match action {
                Action::Barrier => b.push(Op::Barrier),
                Action::TileSync(size) => b.if_then(acts, |b| b.push(Op::TileSync(size))),
                Action::Access(verb, is_shared, offset, ty) => b.if_then(acts, |b| {
                    let (offset, one) = (b.u64(offset as u64), b.constant(ty, 1));
                    let at = b.element(if is_shared { shared } else { thread.out }, offset, 1);
                    match verb {
                        Verb::Read => _ = b.load(ty, at),
                        Verb::Write => b.store(at, one),
                        Verb::AtomicLoad => _ = b.expr(Expr::AtomicLoad(ty, at)),
                        Verb::AtomicAdd => _ = b.expr(Expr::Atomic(AtomicOp::Add, at, one)),
                    }
                }),
            }
        }
    })
}

type Clock = [u32; ACTORS];

fn join(a: Clock, b: Clock) -> Clock {
    std::array::from_fn(|actor| a[actor].max(b[actor]))
}

#[derive(Default)]
struct Byte {
    /// The verb, the actor and its clock, for every access.
    accesses: Vec<(Verb, usize, u32)>,
    released: Clock,
}

/// Whether the program races, and whether the checker has room to be sure of that.
fn oracle(steps: &[Step]) -> (bool, bool) {
    let mut clocks = [[0; ACTORS]; ACTORS];
    let mut memory = HashMap::<_, Byte>::new();
    for (block, &(action, actors)) in (0..BLOCKS).flat_map(|b| steps.iter().map(move |s| (b, s))) {
        let members = block * THREADS.len()..(block + 1) * THREADS.len();
        let members = members.filter(|actor| actors >> actor & 1 != 0);
        let before = clocks;
        for actor in members.clone() {
            let tile = |actor: usize| match action {
                Action::TileSync(size) => THREADS[actor % THREADS.len()] / size as usize,
                _ => 0,
            };
            let Action::Access(verb, is_shared, offset, ty) = action else {
                let peers = members.clone().filter(|&peer| tile(peer) == tile(actor));
                clocks[actor] = peers.map(|peer| before[peer]).fold([0; ACTORS], join);
                continue;
            };
            let (clock, space) = (&mut clocks[actor], is_shared.then_some(block));
            clock[actor] += 1;
            for offset in offset..offset + ty.bytes() as usize {
                let accesses = &mut memory.entry((space, offset)).or_default().accesses;
                if accesses.iter().any(|&(earlier, other, time)| {
                    [earlier, verb].contains(&Verb::Write) && clock[other] < time
                }) {
                    let reads = accesses.iter().rev().take_while(|a| a.0 != Verb::Write);
                    return (true, verb != Verb::Write || reads.count() <= EXACT_READS);
                }
                accesses.push((verb, actor, clock[actor]));
            }
            let cell = memory.entry((space, offset)).or_default();
            if matches!(verb, Verb::AtomicLoad | Verb::AtomicAdd) {
                *clock = join(*clock, cell.released);
            }
            if verb == Verb::AtomicAdd {
                cell.released = *clock;
            }
        }
    }
    (false, true)
}

#[test]
fn the_checker_agrees_with_vector_clocks() {
    let mut races = 0;
    for seed in 0..16 {
        let (mut rng, mut steps) = (fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..50 {
            steps.push(random_step(&mut rng));
            let (is_race, is_sure) = oracle(&steps);
            let (out, grid) = (&mut [0; BYTES / 8], [BLOCKS as u32, 1, 1]);
            let outcome = launch(&build(&steps), out, grid, Checks::All, &false.into());
            if is_sure {
                let expected = is_race.then_some(FaultKind::Race);
                let found = outcome.err().map(|fault| fault.kind);
                assert_eq!(found, expected, "seed {seed}: {steps:?}");
            }
            if is_race {
                races += 1;
                steps.pop();
            }
        }
    }
    assert!((80..720).contains(&races), "{races} programs raced");
}
