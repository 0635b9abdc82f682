//! Runs `rustc` and `rustdoc` against the libraries that were built for this test.
//!
//! Going through cargo would build every dependency again.

use std::collections::HashSet;
use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Toolchain {
    /// The metadata of `asc-vf`, or of the library that was named.
    pub library: PathBuf,
    /// Where cargo put it and its dependencies.
    directory: PathBuf,
}

impl Toolchain {
    pub fn find() -> Toolchain {
        Toolchain::of("asc_vf")
    }

    /// The directory also has older builds. The newest by this compiler is of the present source.
    pub fn of(name: &str) -> Toolchain {
        let executable = std::env::current_exe().unwrap();
        let directory = executable.parent().unwrap().to_owned();
        let version = run(Command::new(tool("rustc")).arg("--version"));
        let builds = files(&directory, "rlib").filter(|file| name_and_hash(file).0 == name);
        let mut builds = Vec::from_iter(builds.map(|file| file.with_extension("rmeta")));
        builds.sort_by_key(|file| file.metadata().and_then(|data| data.modified()).ok());
        let is_ours = |file: &PathBuf| text_of(file).contains(version.trim());
        let library = builds.into_iter().rfind(is_ours);
        let library = library.unwrap_or_else(|| panic!("no {name} in {}", directory.display()));
        Toolchain { library, directory }
    }

    /// What the library was built against. Its metadata has the hash in the name of each such file.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let metadata = text_of(&self.library);
        let hashes: HashSet<_> = metadata.split('-').filter_map(|s| s.get(..16)).collect();
        let all = files(&self.directory, "rmeta").chain(files(&self.directory, DLL_EXTENSION));
        all.filter(|file| *file != self.library && hashes.contains(name_and_hash(file).1))
            .collect()
    }

    /// One of the tools, set to run at the package's root.
    pub fn command(&self, name: &str) -> Command {
        let mut command = Command::new(tool(name));
        command.current_dir(env!("CARGO_MANIFEST_DIR"));
        command.arg(format!("-Ldependency={}", self.directory.display()));
        command
    }
}

/// Finds a tool as cargo does: by its variable, beside cargo, or on the path.
fn tool(name: &str) -> PathBuf {
    let beside_cargo = Path::new(env!("CARGO")).with_file_name(name);
    match std::env::var_os(name.to_uppercase()) {
        Some(path) => path.into(),
        None if beside_cargo.exists() => beside_cargo,
        None => name.into(),
    }
}

fn files(directory: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|e| e.unwrap().path());
    paths.filter(move |path| path.extension().is_some_and(|found| found == extension))
}

fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

/// Splits a name such as `libhalf-0123456789abcdef.rmeta`.
fn name_and_hash(file: &Path) -> (&str, &str) {
    let stem = file.file_stem().unwrap().to_str().unwrap();
    let stem = stem.strip_prefix("lib").unwrap_or(stem);
    stem.split_once('-').unwrap_or((stem, stem))
}

/// The flag that lets a crate name this library.
pub fn extern_flag(file: &Path) -> String {
    format!("--extern={}={}", name_and_hash(file).0, file.display())
}

/// What the command printed. It must succeed.
pub fn run(command: &mut Command) -> String {
    let name = command.get_program().to_owned();
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {name:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{name:?} failed:\n{errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
