//! `ASC_PERF`, which a process reads once.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use asc_vf::prelude::*;

#[simt_vf]
fn profiled(x: &mut [f32]) {
    x[global_id()] += 1.0;
}

#[test]
#[ignore = "the test below runs it, each time in a process of its own"]
fn launch_and_read_the_map() {
    profiled(&mut [0.0; 32]).launch(1, 32).unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let Ok(map) = fs::read_to_string(&path) else {
        return eprintln!("no map");
    };
    fs::remove_file(path).unwrap();
    let hex = |text: &str| u64::from_str_radix(text, 16).unwrap();
    let mappings = fs::read_to_string("/proc/self/maps").unwrap();
    let executable = mappings
        .lines()
        .filter_map(|line| line.split_once(" r-xp")?.0.split_once('-'));
    let executable = Vec::from_iter(executable.map(|(start, end)| hex(start)..=hex(end)));
    for line in map.lines() {
        let [start, bytes, name] = Vec::from_iter(line.splitn(3, ' '))[..] else {
            panic!("{line}");
        };
        let ends = [hex(start), hex(start) + hex(bytes)];
        let is_code = executable
            .iter()
            .any(|range| ends.iter().all(|end| range.contains(end)));
        assert!(is_code && hex(bytes) > 16, "{line} in\n{mappings}");
        eprintln!("named {name}");
    }
}

#[test]
fn the_map_names_each_kernels_code_if_it_is_asked_for() {
    for (value, expected) in [
        ("1", "named asc_vf::profiled tests/codegen/perf.rs:10\n"),
        ("0", "no map\n"),
        ("", "no map\n"),
    ] {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["launch_and_read_the_map", "--ignored", "--nocapture"]);
        let output = test
            .envs([("ASC_PERF", value), ("ASC_CHECK", "0"), ("ASC_DUMP", "")])
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(String::from_utf8_lossy(&output.stderr), expected);
    }
}
