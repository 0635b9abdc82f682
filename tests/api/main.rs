//! The public API: what it holds, and programs that know nothing else.

mod dump;
mod rustdoc;
mod snapshot;
mod stranger;
#[path = "../common/toolchain.rs"]
mod toolchain;

use toolchain::Toolchain;

/// This binary also has the dev-dependencies in reach, and is of the latest edition.
#[test]
fn the_programs_need_only_asc_vf_and_build_in_edition_2021() {
    let toolchain = Toolchain::find();
    let mut rustc = toolchain.command("rustc");
    rustc.args(["tests/api/stranger/mod.rs", "--test", "--edition=2021"]);
    rustc.args(["--emit=metadata", "-Dwarnings", "-Funsafe-code"]);
    rustc.arg("--out-dir").arg(env!("CARGO_TARGET_TMPDIR"));
    toolchain::run(rustc.arg(toolchain::extern_flag(&toolchain.library)));
}
