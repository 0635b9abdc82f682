//! The macros refuse each breach of the rules of address registers that one function's text shows.

use std::fs;
use std::path::Path;

use crate::toolchain::{Toolchain, extern_flag};

#[path = "../common/address_cases.rs"]
mod cases;

macro_rules! texts {
    (out bytes; $($reason:literal $body:block)*) => { [$(($reason, stringify!($body))),*] };
}

#[test]
fn each_breach_is_a_compile_error() {
    let (toolchain, directory) = (Toolchain::find(), Path::new(env!("CARGO_TARGET_TMPDIR")));
    for (reason, body) in cases::address_cases!(texts) {
        let body = body.replace("create", "asc_create_addr_reg_b32");
        let source = format!(
            "use asc_vf::prelude::*; #[simd_vf] fn kernel(out: &mut [u32], bytes: &[u8]) {body}"
        );
        fs::write(directory.join("address.rs"), source).unwrap();
        let mut rustc = toolchain.command("rustc");
        rustc
            .current_dir(directory)
            .arg("address.rs")
            .arg(extern_flag(&toolchain.library));
        rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata"]);
        let errors = String::from_utf8(rustc.output().unwrap().stderr).unwrap();
        assert!(errors.contains(reason), "{body} gave\n{errors}");
    }
}
