//! Compares what rustdoc shows of `asc-vf` with `public-api.txt`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::rustdoc::declarations;
use crate::toolchain::{Toolchain, extern_flag, run};

const SNAPSHOT: &str = "tests/api/public-api.txt";
const UPDATE: &str = "ASC_UPDATE_API";

fn public_api() -> BTreeSet<String> {
    let pages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("public-api");
    if pages.exists() {
        fs::remove_dir_all(&pages).unwrap();
    }
    let toolchain = Toolchain::find();
    let mut rustdoc = toolchain.command("rustdoc");
    rustdoc.args(["src/lib.rs", "--crate-name=asc_vf", "--edition=2024"]);
    rustdoc.args(toolchain.dependencies().iter().map(|f| extern_flag(f)));
    run(rustdoc.arg("--out-dir").arg(&pages));
    declarations(&pages.join("asc_vf"), "asc_vf")
}

#[test]
fn the_public_api_is_as_recorded() {
    let (found, path) = (
        public_api(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join(SNAPSHOT),
    );
    if std::env::var_os(UPDATE).is_some_and(|value| value == "1") {
        let text = String::from_iter(found.iter().map(|line| format!("{line}\n")));
        fs::write(&path, text).unwrap();
    }
    let recorded = fs::read_to_string(&path).unwrap();
    let recorded = BTreeSet::from_iter(recorded.lines().map(String::from));
    let changes = recorded.symmetric_difference(&found).map(|line| {
        let sign = if found.contains(line) { '+' } else { '-' };
        format!("{sign} {line}\n")
    });
    let changes = String::from_iter(changes);
    assert!(
        changes.is_empty(),
        "the public API differs from {SNAPSHOT}:\n\n{changes}\nA line that is gone may break \
         programs, and one that is new must stay. If that is meant, run\n\n    \
         {UPDATE}=1 cargo test --workspace --test api\n"
    );
}
