//! `ASC_DUMP`, which a process reads once.

use std::process::Command;

/// What a test that compiles kernels prints to standard error, with these stages named.
fn dumped(stages: &str) -> String {
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["a_bound_kernel_waits_until_it_is_launched", "--nocapture"]);
    // A checked launch compiles nothing.
    test.envs([("ASC_DUMP", stages), ("ASC_CHECK", "0")]);
    let output = test.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_stage_is_printed_only_if_it_is_named() {
    assert_eq!(dumped(""), "");
    let all = dumped("ir,clif,asm");
    let stages = [
        ("ir", "simt kernel add"),
        ("clif", "function "),
        ("asm", "ret"),
    ];
    for (stage, sign) in stages {
        let alone = dumped(stage);
        assert!(alone.contains(sign), "no `{sign}` in {alone}");
        assert!(all.contains(sign) && all.len() > alone.len(), "{all}");
    }
}
