//! What `explain` says of each kind of access, branch and split.

use asc_vf::ErrorKind;
use asc_vf::prelude::*;

/// Checks that the report has a note for the line that ends in `// marker`.
#[track_caller]
fn assert_note(report: &str, marker: &str, note: &str) {
    let wanted = format!("{}:{}: {note}", file!(), line_of(marker));
    assert!(
        report.lines().any(|line| line.starts_with(&wanted)),
        "no `{wanted}` in:\n{report}"
    );
}

fn line_of(marker: &str) -> usize {
    let mut lines = include_str!("explain.rs").lines();
    1 + lines
        .position(|line| line.ends_with(&format!("// {marker}")))
        .unwrap()
}

#[simt_vf]
fn mixed(y: &mut [f32], x: &[f32], order: &[u32], width: u32) {
    let i = block_idx().x * block_dim().x + thread_idx().x;
    let from = order[i]; // order
    let scale = x[0]; // scale
    let picked = x[from + 1]; // picked
    let sparse = x[i * 64]; // sparse
    let paired = x[i * 2] + x[i * 2 + 1]; // paired
    let column = x[i * width]; // column
    let s = shared::<[f32; 64]>();
    s[thread_idx().x] = picked + sparse + paired + column;
    asc_syncthreads(); // barrier
    if scale * s[63 - thread_idx().x] > 0.0 {
        y[i] = 1.0; // taken
    }
}

#[test]
fn each_access_branch_and_split_is_listed_at_its_line() {
    let mut y = [7.0; 64];
    let report = mixed(&mut y, &[1.0; 512], &[0; 64], 1)
        .explain(1, 64)
        .unwrap();
    assert_note(&report, "order", "load: contiguous");
    assert_note(&report, "scale", "load: uniform");
    let loaded = format!(
        "load: gathered, as the index depends on the value loaded on line {}",
        line_of("order")
    );
    assert_note(&report, "picked", &loaded);
    assert_note(
        &report,
        "sparse",
        "load: gathered, as neighbouring threads are 256 bytes apart",
    );
    assert_note(&report, "paired", "load: wide accesses and shuffles");
    assert_note(
        &report,
        "column",
        "load: gathered, as the index depends on a thread's position times",
    );
    assert_note(&report, "barrier", "split");
    assert!(
        report.contains(&format!(":{}: divergent branch", line_of("taken") - 1)),
        "{report}"
    );
    assert_note(&report, "taken", "store: contiguous");
    assert_eq!(y, [7.0; 64], "nothing has run");
}

#[simt_vf]
fn strided(y: &mut [f32]) {
    for i in (global_id()..y.len()).step_by(global_size()) {
        y[i] += 1.0; // strided
    }
}

#[simd_vf]
fn copied(y: &mut [f32]) {
    let mut v = Vector::zero();
    asc_loadalign(&mut v, y); // register
    asc_storealign(y, v, Mask::ALL);
}

#[global_vector]
fn outer(y: &mut [f32]) {
    y[0] = 1.0; // scalar
    asc_vf_call!(copied, y);
}

#[test]
fn every_kind_of_kernel_is_explained() {
    let report = strided(&mut []).explain(4, 256).unwrap();
    assert_note(&report, "strided", "load: contiguous");
    assert!(
        report.contains("split") && !report.contains("gathered"),
        "{report}"
    );
    assert_note(
        &copied(&mut []).explain().unwrap(),
        "register",
        "load: contiguous",
    );
    assert_note(
        &outer(&mut []).explain(1).unwrap(),
        "scalar",
        "store: uniform",
    );
}

#[simt_vf]
fn chased(y: &mut [f32], x: &[f32], next: &[u32], large: &[u64], trips: u32) {
    let (mut at, mut sum) = (global_id() as u32, 0.0);
    for _ in 0..trips {
        at = next[at]; // chased
        sum += expf(sinf(x[global_id()] + at as f32));
    }
    let quotient = large[global_id()] / 1_000_003; // divided
    y[global_id()] = sum + quotient as f32;
}

#[test]
fn the_back_end_and_what_stays_slow_are_named() {
    let report = chased(&mut [], &[], &[], &[], 0).explain(1, 64).unwrap();
    let header = report.lines().nth(1).unwrap();
    assert!(
        header.contains(" back end, ") && header.contains("-bit vectors, "),
        "{report}"
    );
    assert_note(&report, "chased", "bounds check: stays in the loop");
    assert_note(&report, "divided", "arithmetic: lane by lane");
    let spills = format!(":{}: loop: spills", line_of("chased") - 1);
    assert!(report.contains(&spills), "{report}");
}

#[test]
fn a_launch_that_would_be_refused_is_not_explained() {
    let refused = [
        strided(&mut []).explain(1, 4096),
        strided(&mut []).explain(-1, 32),
        strided(&mut []).shared_bytes(1 << 20).explain(1, 32),
    ];
    assert_eq!(
        refused.map(|result| result.unwrap_err().kind()),
        [ErrorKind::InvalidLaunch; 3]
    );
}
