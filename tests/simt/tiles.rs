//! Groups, votes and shuffles, against a plain model under random divergence.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};
use crate::random;
use crate::warps::{BLOCKS, Divergence, EVEN, RAGGED, ROUNDS};

#[simt_callee]
pub fn grid_rank() -> u32 {
    let block = this_thread_block();
    block_idx().x * block.size() + block.thread_rank()
}

/// An input is a value, a shuffle's operand, and a vote.
#[simt_vf]
fn exchange<const N: u32>(out: &mut [[u32; 13]], inputs: &[[u32; 3]], rounds: &[u32]) {
    let (at, tile) = (grid_rank(), tiled_partition::<N>(this_thread_block()));
    let [value, operand, vote] = inputs[at];
    for round in 0..ROUNDS {
        if rounds[at] == round {
            out[at] = [
                tile.any(vote != 0) as u32,
                tile.all(vote),
                tile.ballot(vote != 0),
                tile.shfl(value, operand),
                tile.shfl_up(value, operand),
                tile.shfl_down(value, operand),
                tile.shfl_xor(value, operand),
                tile.shfl(value, 5),
                tile.shfl_up(value, 1),
                tile.shfl_down(value, 3),
                tile.shfl_xor(value, 6),
                tile.shfl(value, round),
                tile.ballot(true),
            ];
        }
    }
}

#[simt_vf]
fn shorthands(out: &mut [[u32; 13]], inputs: &[[u32; 3]], rounds: &[u32]) {
    let at = grid_rank();
    let [value, operand, vote] = inputs[at];
    let mut round = 0;
    while round < ROUNDS {
        if rounds[at] == round {
            out[at] = [
                asc_any(vote),
                asc_all(vote != 0) as u32,
                asc_ballot(vote),
                asc_shfl(value, operand),
                asc_shfl_up(value, operand),
                asc_shfl_down(value, operand),
                asc_shfl_xor(value, operand),
                asc_shfl(value, 5),
                asc_shfl_up(value, 1),
                asc_shfl_down(value, 3),
                asc_shfl_xor(value, 6),
                asc_shfl(value, round),
                asc_activemask(),
            ];
            // What stands ahead of a `break` runs in its own trip.
            break;
        }
        round += 1;
    }
}

fn exchanged(rank: usize, tile: &[Option<([u32; 3], u32)>]) -> [u32; 13] {
    let ([own, operand, _], round) = tile[rank].unwrap();
    let (rank, operand, size) = (rank as i64, i64::from(operand), tile.len() as i64);
    let from = |source: i64| match usize::try_from(source).map(|source| tile.get(source)) {
        Ok(Some(Some(([value, ..], _)))) => *value,
        _ => own,
    };
    let bits = |holds: fn(u32) -> bool| {
        let votes = tile.iter().rev().map(|x| x.is_some_and(|x| holds(x.0[2])));
        votes.fold(0, |bits, vote| bits << 1 | u32::from(vote))
    };
    let (ayes, active) = (bits(|vote| vote != 0), bits(|_| true));
    [
        (ayes != 0).into(),
        (ayes == active).into(),
        ayes,
        from(operand % size),
        from(rank - operand),
        from(rank + operand),
        from(rank ^ operand),
        from(5 % size),
        from(rank - 1),
        from(rank + 3),
        from(rank ^ 6),
        from(i64::from(round) % size),
        active,
    ]
}

macro_rules! exchanges {
    ($($name:ident: $kernel:expr, $size:expr, $shape:expr;)*) => {$(
        #[test]
        fn $name() {
            let divergence = Divergence::new($shape, $size);
            let rounds = &divergence.rounds;
            let mut inputs = random(rounds.len(), |rng| {
                let operands = [rng.u32(..$size), rng.u32(..4), rng.u32(..70), !rng.u32(..33)];
                [rng.u32(..), operands[rng.usize(..4)], rng.u32(..3) << 8]
            });
            inputs[..32].iter_mut().for_each(|input| input[2] = 7);
            inputs[32..64].iter_mut().for_each(|input| input[2] = 0);
            let both = Vec::from_iter(inputs.iter().copied().zip(rounds.iter().copied()));
            assert_output(&divergence.expect($size, &both, exchanged), |out, engine| {
                $kernel(out, &inputs, rounds).on(engine).launch(BLOCKS, $shape)
            });
        }
    )*};
}

exchanges! {
    a_tile_of_1: exchange::<1>, 1, RAGGED;
    a_tile_of_2: exchange::<2>, 2, EVEN;
    a_tile_of_4: exchange::<4>, 4, RAGGED;
    a_tile_of_8: exchange::<8>, 8, EVEN;
    a_tile_of_16: exchange::<16>, 16, RAGGED;
    a_tile_of_32: exchange::<32>, 32, EVEN;
    the_warp_shorthands: shorthands, 32, RAGGED;
}

#[test]
fn an_integer_vote_gets_one_or_zero_in_its_type() {
    #[simt_vf]
    fn kernel(out: &mut [i64]) {
        let (tile4, t) = (tiled_partition::<4>(this_thread_block()), thread_idx().x);
        let (narrow, wide): (i8, u64) = (tile4.all(-(t as i8)), tile4.any((t as u64 / 7) << 40));
        out[t] = tile4.any(1) as i64 * 100 + narrow as i64 * 10 + wide as i64;
    }
    let expected = [100, 100, 100, 100, 111, 111, 111, 111];
    assert_output(&expected, |out, engine| kernel(out).on(engine).launch(1, 8));
}

#[test]
fn a_shuffle_moves_every_kind_of_value() {
    #[simt_vf]
    fn kernel(out: &mut [[u64; 2]], inputs: &[u64], rounds: &[u32]) {
        let (at, tile) = (grid_rank(), tiled_partition::<8>(this_thread_block()));
        let x = inputs[at];
        let pair = f16x2::new(f16::from_bits(x as u16), f16::from_bits((x >> 16) as u16));
        let own = (x, f64::from_bits(x), [x as i8; 2], pair, x % 2 == 1);
        for round in 0..ROUNDS {
            if rounds[at] == round {
                let moved = [tile.shfl_xor(own, 3), tile.shfl(own, x as u32)];
                for i in 0..2 {
                    let (y, double, bytes, pair, is_odd) = moved[i];
                    let halves = pair.x.to_bits() as u32 | (pair.y.to_bits() as u32) << 16;
                    assert!(double.to_bits() == y && bytes[1] as i64 == y as i8 as i64);
                    assert!(halves == y as u32 && is_odd == (y % 2 == 1));
                    out[at][i] = y;
                }
            }
        }
    }
    let divergence = Divergence::new(RAGGED, 1);
    let inputs = random(divergence.rounds.len(), |rng| rng.u64(..));
    let expected = divergence.expect(8, &inputs, |rank, tile| {
        let own = tile[rank].unwrap();
        [rank ^ 3, own as usize % 8].map(|source| tile[source].unwrap_or(own))
    });
    assert_output(&expected, |out, engine| {
        let bound = kernel(out, &inputs, &divergence.rounds);
        bound.on(engine).launch(BLOCKS, RAGGED)
    });
}

#[test]
fn ranks_count_along_x_first_whenever_the_shape_is_known() {
    #[simt_callee]
    fn describe<const N: u32>(block: ThreadBlock, tile: &Tile<N>) -> [u32; 7] {
        [
            block.thread_rank(),
            block.size(),
            tile.thread_rank(),
            tile.size(),
            tile.meta_group_rank(),
            tile.meta_group_size(),
            this_warp().meta_group_rank() * 32 + lane_id(),
        ]
    }
    #[simt_vf]
    fn kernel(out: &mut [[u32; 7]]) {
        const SIZE: u32 = WARP_SIZE / 4;
        let (t, dim, block) = (thread_idx(), block_dim(), this_thread_block());
        let tile = tiled_partition::<SIZE>(block);
        out[t.x + dim.x * (t.y + dim.y * t.z)] = describe(block, &tile);
    }
    #[global_vector]
    fn outer(out: &mut [[u32; 7]], x: u32, y: u32, z: u32) {
        asc_vf_call!(kernel, dim3(x, y, z), out);
    }
    for (x, y, z) in [RAGGED, (32, 2, 2), (1, 1, 3)] {
        let n = x * y * z;
        let expected = Vec::from_iter((0..n).map(|t| [t, n, t % 8, 8, t / 8, n.div_ceil(8), t]));
        assert_output(&expected, |out, engine| {
            kernel(out).on(engine).launch(1, (x, y, z))
        });
        assert_output(&expected, |out, engine| {
            outer(out, x, y, z).on(engine).launch(1)
        });
    }
}

#[test]
fn a_tile_sync_orders_memory_in_divergent_code() {
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let (cells, t) = (shared::<[u32; 48]>(), thread_idx().x);
        let tile = tiled_partition::<8>(this_thread_block());
        if tile.meta_group_rank() % 2 == 1 {
            cells[t] = t * t;
            tile.sync();
            let mirrored = cells[t ^ 7];
            tile.sync();
            cells[t] = mirrored + 1;
            tile.sync();
            out[t] = cells[t ^ 1];
        }
    }
    let expected = Vec::from_iter((0..48).map(|t| t / 8 % 2 * ((t ^ 6) * (t ^ 6) + 1)));
    assert_output(&expected, |out, engine| {
        kernel(out).on(engine).launch(1, 48)
    });
}

#[test]
fn a_bad_generic_size_is_refused_at_launch() {
    #[simt_vf]
    fn kernel<const N: u32>() {
        tiled_partition::<N>(this_thread_block()).sync();
    }
    let refused = |size: &str, launch: &dyn Fn(_) -> _| {
        let parts = ["power of two up to 32", size, file!()];
        assert_fault(ErrorKind::Unsupported, &parts, launch)
    };
    refused("is 0", &|engine| kernel::<0>().on(engine).launch(1, 32));
    refused("is 3", &|engine| kernel::<3>().on(engine).launch(1, 32));
    refused("is 64", &|engine| kernel::<64>().on(engine).launch(1, 64));
}
