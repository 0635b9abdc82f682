//! Each mistake in `ui-tests/` gives the compile error beside it.

#[test]
fn ui() {
    trybuild::TestCases::new().compile_fail("ui-tests/*.rs");
}
