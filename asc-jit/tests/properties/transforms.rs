//! The random kernels of a default run give each transform something to do.

use asc_ir::launch::Launch;
use asc_ir::lower::settle_exits;
use asc_jit::{Backend, Options, compile};

use crate::case::Case;
use crate::generate::generate;
use crate::random::DEFAULT_KERNELS;
use crate::skip::has_avx2;

type TurnOff = fn(&mut Options);

macro_rules! switches {
    ($($name:ident)*) => {
        &[$((stringify!($name), |options| options.$name = false)),*]
    };
}

const SWITCHES: &[(&str, TurnOff)] = switches! {
    guard_blocks guard_loops guard_spans fuse whole_rows small_buffers narrow_lanes shuffle spread order_gangs
    pair_products single_threads lone_atomics overlap jam unroll_rows unroll_gangs prefetch prefetch_streams narrow hoist interleave
    share_counters choose_elements spare_copies mix_layouts pair_phases shortcuts half_lanes sink
};

/// The mnemonics of the general code and of the tailored. The addresses of tables differ from one
/// compilation to the next.
fn instructions(case: &Case, turn_off: TurnOff) -> Vec<String> {
    let mut options = Options::optimized(Backend::Avx2);
    options.listings.asm = true;
    turn_off(&mut options);
    let code = compile(&case.kernel, &options).unwrap();
    let mut text = code.asm().unwrap().to_owned();
    let tailor = |launch: &Launch| {
        text += code.tailored(&code.sizes(launch)).unwrap().asm().unwrap();
        Ok(())
    };
    case.inputs.launch(tailor).unwrap();
    let is_mnemonic = |word: &&str| word.starts_with(|c: char| c.is_ascii_lowercase());
    let mnemonics = text
        .lines()
        .filter_map(|line| line.split_whitespace().find(is_mnemonic));
    mnemonics.map(str::to_owned).collect()
}

#[test]
fn each_switch_changes_the_code_of_some_kernel() {
    if !has_avx2() {
        return;
    }
    let mut idle = SWITCHES.to_vec();
    // Ports come first, as they are short and most transforms are meant for them.
    let seeds = [1, 0].map(|first| (first..DEFAULT_KERNELS).step_by(2));
    for seed in seeds.into_iter().flatten() {
        let mut case = generate(seed);
        settle_exits(&mut case.kernel);
        let usual = instructions(&case, |_| {});
        idle.retain(|&(_, turn_off)| instructions(&case, turn_off) == usual);
        if idle.is_empty() {
            assert_eq!(instructions(&case, |_| {}), usual, "code is not repeatable");
            break;
        }
    }
    assert_eq!(Vec::from_iter(idle.iter().map(|switch| switch.0)), [""; 0]);
}
