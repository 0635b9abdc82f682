//! What the machine code of a kernel looks like.

mod backend;
mod explain;
mod perf;
#[path = "../../asc-jit/src/backend/tests/skip.rs"]
mod skip;

use asc_jit::{Backend, Listings, Options};
use asc_vf::Bound;
use asc_vf::prelude::*;

/// The code that runs for a block that meets its guard.
fn listing<K, B, A>(kernel: &Bound<K, B, A>, block: [u32; 3], backend: Backend) -> String {
    let kernel = (kernel.source().lower)(block, Default::default()).unwrap();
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
    compiled.asm().unwrap().to_owned()
}

/// The stretch between two jumps that has the most packed multiply-adds. The rest is for edges.
fn hot_path(listing: &str) -> Vec<&str> {
    let lines = Vec::from_iter(listing.lines().map(str::trim));
    let stretches = lines.split(|line| line.starts_with('j'));
    let hottest = stretches.max_by_key(|lines| count(lines, is_packed_fma));
    // What comes before the first vector instruction runs once, ahead of the loop.
    let lines = hottest.unwrap().iter().copied();
    lines.skip_while(|line| !line.starts_with('v')).collect()
}

fn is_packed_fma(mnemonic: &str) -> bool {
    mnemonic.starts_with("vfm") && mnemonic.ends_with("ps")
}

fn count(lines: &[&str], test: impl Fn(&str) -> bool) -> usize {
    let mnemonics = lines.iter().filter_map(|line| line.split(' ').next());
    mnemonics.filter(|mnemonic| test(mnemonic)).count()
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
    if !skip::has_avx2() {
        return;
    }
    let asm = listing(&compute_expm1f(&mut [], &[], 0), [256, 1, 1], Backend::Host);
    let code = hot_path(&asm);
    assert!(count(&code, is_packed_fma) >= 10, "{code:?}");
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

#[test]
fn expm1f_fills_the_wide_registers_and_spills_none() {
    if !skip::has_avx2() {
        return;
    }
    let asm = listing(&compute_expm1f(&mut [], &[], 0), [256, 1, 1], Backend::Avx2);
    let asm = hot_path(&asm).join("\n");
    let fused: Vec<_> = asm.lines().filter(|line| line.starts_with("vfm")).collect();
    assert!(fused.len() >= 10, "{asm}");
    assert!(fused.iter().all(|line| line.contains("ps ymm")), "{asm}");
    for absent in ["call", "movmsk", "maskmov", "gather", "rsp"] {
        assert!(!asm.contains(absent), "{absent} in\n{asm}");
    }
}
