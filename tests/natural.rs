//! The benchmark's naturally written kernels give what plain Rust gives.

#[expect(dead_code, unused_imports, reason = "the rest is for the benchmark")]
#[path = "../benches/kernels/natural/mod.rs"]
mod natural;

use natural::{SETS, Side, Task};
use rayon::prelude::*;

#[test]
fn each_kernel_agrees_with_plain_rust() {
    let cases = Vec::from_iter(SETS.iter().flat_map(|(_, cases)| *cases));
    let mistakes = cases.par_iter().filter_map(|(name, make)| {
        let mut case = make();
        let expected = case.result(Side::Rust(None));
        let verdict = expected.and_then(|expected| case.check(Side::Ours(Task::Launch), &expected));
        verdict.err().map(|mistake| format!("{name}: {mistake}"))
    });
    assert_eq!(mistakes.collect::<Vec<_>>(), [""; 0]);
}
