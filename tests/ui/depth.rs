//! The deepest chain of callees that a launch takes is one that rustc builds with its defaults.

use std::fs;
use std::path::Path;

use crate::toolchain::{Toolchain, extern_flag, run};

#[test]
fn a_chain_of_128_callees_needs_no_recursion_limit() {
    let link = |n: u32| format!("#[callee] fn f{n}() {{ f{}() }}\n", n + 1);
    let source = String::from_iter((1..128).map(link))
        + "#[callee] fn f128() {}\n#[simt_vf] fn kernel() { f1() }\n"
        + "use asc_vf::prelude::*;\npub fn launch() { kernel().launch(1, 1).unwrap() }";
    let (toolchain, directory) = (Toolchain::find(), Path::new(env!("CARGO_TARGET_TMPDIR")));
    fs::write(directory.join("depth.rs"), source).unwrap();
    let mut rustc = toolchain.command("rustc");
    rustc.current_dir(directory).arg("depth.rs");
    // The limit is met while code is generated.
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=obj"]);
    run(rustc.arg(extern_flag(&toolchain.library.with_extension("rlib"))));
}
