//! What the machine code of a kernel looks like.
#![cfg(target_arch = "x86_64")]

mod explain;

use asc_jit::{Backend, Listings, Options};
use asc_vf::Bound;
use asc_vf::prelude::*;

/// The mnemonics of the code that runs for a block that meets its guard.
fn mnemonics<K, B, A>(kernel: &Bound<K, B, A>, block: [u32; 3], backend: Backend) -> Vec<String> {
    let mut kernel = (kernel.source().lower)(block).unwrap();
    asc_ir::passes::settle_exits(&mut kernel);
    let listings = Listings {
        clif: false,
        asm: true,
    };
    let compiled = asc_jit::compile(
        &kernel,
        &Options {
            listings,
            ..Options::optimized(backend)
        },
    )
    .unwrap();
    let lines = compiled.asm().unwrap().lines();
    lines
        .filter_map(|line| Some(line.split_whitespace().next()?.to_owned()))
        .collect()
}

fn count(mnemonics: &[String], test: impl Fn(&str) -> bool) -> usize {
    mnemonics.iter().filter(|mnemonic| test(mnemonic)).count()
}

#[simt_vf]
#[launch_bounds(256)]
fn compute_expm1f(result: &mut [f32], x: &[f32], count: u32) {
    let idx = block_idx().x * block_dim().x + thread_idx().x;
    if idx >= count {
        return;
    }
    result[idx] = expm1f(x[idx]);
}

#[test]
fn the_hot_path_of_expm1f_is_packed_and_calls_nothing() {
    if !is_x86_feature_detected!("fma") {
        return;
    }
    let code = mnemonics(&compute_expm1f(&mut [], &[], 0), [256, 1, 1], Backend::Host);
    assert!(
        count(&code, |op| op.starts_with("vfm") && op.ends_with("ps")) >= 10,
        "{code:?}"
    );
    assert_eq!(count(&code, |op| op.starts_with("call")), 0, "{code:?}");
    assert_eq!(
        count(&code, |op| op.ends_with("ss") && !op.contains("broadcast")),
        0,
        "{code:?}"
    );
    assert_eq!(
        count(&code, |op| op.contains("movmsk")),
        0,
        "no lane is tested: {code:?}"
    );
}
