//! Mistakes that must be compile errors.

mod rivals;
#[expect(dead_code)]
#[path = "../common/toolchain.rs"]
mod toolchain;

#[test]
fn each_mistake_gives_the_error_beside_it() {
    trybuild::TestCases::new().compile_fail("ui-tests/*.rs");
}
