//! The rules that are tested, against the table of Ascend C's bounds.

use accuracy::{Bound, Rule};

use crate::{BF16, F16, F32, find};

#[test]
fn every_stated_bound_has_a_row_that_is_as_strict() {
    let lines: Vec<&str> = include_str!("../../precision.tsv").lines().collect();
    assert_eq!(lines.len(), 1 + 67);
    for line in &lines[1..] {
        let [name, ty, max_ulp, subnormals] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not four fields: {line}");
        };
        let Rule { bound, flush } = match (ty, name) {
            ("f16", _) => find(&F16, name).rule,
            ("bf16", _) => find(&BF16, name).rule,
            (_, "remquof") => find(&F32, "remquof.0").rule,
            _ => find(&F32, name).rule,
        };
        assert!(bound == Bound::Rounded || max_ulp == "1", "{line}");
        assert_eq!(flush, subnormals == "flush", "{line}");
    }
}
