//! `ASC_BACKEND` and `ASC_WIDE`, which a process reads once.

use std::process::Command;

use asc_vf::prelude::*;

use crate::skip::has_avx2;

#[simt_vf]
fn double(x: &mut [f32]) {
    x[global_id()] *= 2.0;
}

#[test]
#[ignore = "the tests below run it, each time in a process of its own"]
fn launch_in_every_way() {
    let mut x = [1.0; 32];
    let outcomes = [
        double(&mut x).launch(1, 32),
        double(&mut x).launch(1, 32),
        double(&mut x).checked().launch(1, 32),
        double(&mut x).launch(0, 32),
        double(&mut x).explain(1, 32).map(drop),
    ];
    for error in outcomes.into_iter().filter_map(Result::err) {
        eprintln!("{error}");
    }
    eprintln!("x is {}", x[31]);
}

/// The machine code, errors and result of those launches.
fn printed(variables: &[(&str, &str)]) -> String {
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["launch_in_every_way", "--ignored", "--nocapture"]);
    test.env_remove("ASC_BACKEND").env_remove("ASC_WIDE");
    test.envs([("ASC_DUMP", "asm"), ("ASC_CHECK", "0")]);
    let output = test.envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
fn assert_width(variables: &[(&str, &str)], is_wide: bool) {
    let text = printed(variables);
    assert!(text.contains("x is 8") && !text.contains("error"), "{text}");
    assert_eq!(text.contains("ymm"), is_wide, "{text}");
}

#[test]
fn cranelift_can_be_chosen() {
    assert_width(&[("ASC_BACKEND", "cranelift")], false);
    assert_width(&[("ASC_WIDE", "0")], false);
    assert_width(&[("ASC_BACKEND", ""), ("ASC_WIDE", "0")], false);
}

#[test]
fn avx2_is_the_default_and_its_name_outranks_asc_wide() {
    if has_avx2() {
        assert_width(&[], true);
        assert_width(&[("ASC_BACKEND", "")], true);
        assert_width(&[("ASC_BACKEND", "avx2"), ("ASC_WIDE", "0")], true);
    }
}

#[test]
fn any_other_word_fails_each_launch_and_lists_the_choices() {
    for word in ["avx512", "AVX2", "llvm"] {
        let text = printed(&[("ASC_BACKEND", word)]);
        let refusal = format!("error[InvalidLaunch]: ASC_BACKEND is `{word}`");
        assert_eq!(text.matches(&refusal).count(), 5, "{text}");
        assert_eq!(text.matches("choose `cranelift`").count(), 5, "{text}");
        assert!(text.contains("x is 1"), "{text}");
    }
}
