//! The peers of the natural kernels: libraries that are built when first needed, and loaded.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use asc_jit::{Backend, Options};
use libloading::Library;

use crate::natural::{Case, Function, Side};
use crate::tools::{SOURCES, output, scratch, tool};

pub const RUST: &str = "plain Rust";
pub const ISPC: &str = "ispc";
pub const BLAS: &str = "OpenBLAS";

/// The width of vectors in a contest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// Our own back end, against all that the CPU has.
    Full,
    /// Cranelift, against peers of 128 bits.
    Portable,
}

impl Width {
    /// That of the back end which this process uses.
    pub fn in_use() -> Result<Width, &'static str> {
        Ok(match Options::from_env()?.backend {
            Backend::Host => Width::Portable,
            _ => Width::Full,
        })
    }

    fn ispc_targets(self) -> &'static [&'static str] {
        #[cfg(target_arch = "x86_64")]
        match self {
            Width::Portable => &["sse4-i32x4", "sse4-i32x8"],
            Width::Full if is_x86_feature_detected!("avx512bw") => {
                &["avx2-i32x8", "avx2-i32x16", "avx512skx-i32x16"]
            }
            Width::Full => &["avx2-i32x8", "avx2-i32x16"],
        }
        #[cfg(not(target_arch = "x86_64"))]
        &["neon-i32x4", "neon-i32x8"]
    }
}

/// The peers for one set of cases. Their functions are valid while it lives.
pub struct Lineup {
    rust: Library,
    ispc: Vec<Library>,
    blas: Option<Library>,
}

impl Lineup {
    pub fn load(set: &str, width: Width, ispc: bool, blas: bool) -> Result<Lineup, Box<dyn Error>> {
        let source = Path::new(SOURCES).join("natural").join(set);
        let targets = if ispc { width.ispc_targets() } else { &[] };
        let ispc = targets
            .iter()
            .map(|target| build_ispc(&source.with_extension("ispc"), target));
        Ok(Lineup {
            rust: build_rust(&source.with_extension("rs"), width)?,
            ispc: ispc.collect::<Result<_, _>>()?,
            blas: (blas && width == Width::Full).then(open_blas).transpose()?,
        })
    }

    /// Each peer that does this case, by column. Plain Rust is first.
    pub fn sides(
        &self,
        name: &str,
        case: &Case,
    ) -> Result<Vec<(&'static str, Side)>, Box<dyn Error>> {
        let mut sides = vec![(RUST, Side::Rust(Some(function(&self.rust, name)?)))];
        for library in &self.ispc {
            sides.push((ISPC, Side::Ispc(function(library, name)?)));
        }
        if let (Some(library), Some(name)) = (&self.blas, case.blas) {
            sides.push((BLAS, Side::Blas(function(library, name)?)));
        }
        Ok(sides)
    }
}

fn function(library: &Library, name: &str) -> Result<Function, libloading::Error> {
    // SAFETY: this only takes the address.
    Ok(*unsafe { library.get::<Function>(name) }?)
}

fn open_blas() -> Result<Library, libloading::Error> {
    // SAFETY: OpenBLAS's initialiser is sound.
    unsafe { Library::new("libopenblas.so.0") }
}

/// OpenBLAS's version and the CPU that it took this for, if it is installed.
pub fn blas_version() -> Option<String> {
    let library = open_blas().ok()?;
    let text = |name: &str| {
        // SAFETY: both functions take nothing, and return a static string.
        unsafe {
            let get = library
                .get::<extern "C" fn() -> *const std::ffi::c_char>(name)
                .ok()?;
            Some(
                std::ffi::CStr::from_ptr(get())
                    .to_string_lossy()
                    .into_owned(),
            )
        }
    };
    let (config, core) = (text("openblas_get_config")?, text("openblas_get_corename")?);
    Some(format!("OpenBLAS {} ({core})", config.split(' ').nth(1)?))
}

fn build_rust(source: &Path, width: Width) -> Result<Library, Box<dyn Error>> {
    let rustc = || tool("RUSTC", "rustc");
    let mut flags = vec![
        "--edition=2024",
        "--crate-type=cdylib",
        "-Copt-level=3",
        "-Ccodegen-units=1",
    ];
    flags.extend((width == Width::Full).then_some("-Ctarget-cpu=native"));
    cached(rustc(), source, &flags, |library| {
        output(rustc().args(&flags).arg(source).arg("-o").arg(library))
    })
}

fn build_ispc(source: &Path, target: &str) -> Result<Library, Box<dyn Error>> {
    let ispc = || tool("ISPC", "ispc");
    let flags = ["-O3", "--pic", "--wno-perf", &format!("--target={target}")];
    cached(ispc(), source, &flags, |library| {
        let object = library.with_extension("o");
        output(ispc().args(flags).arg(source).arg("-o").arg(&object))?;
        output(
            tool("CC", "cc")
                .arg("-shared")
                .arg(object)
                .arg("-o")
                .arg(library),
        )
    })
}

/// Loads a library, which `build` makes unless this CPU has one of the same compiler, source and flags.
fn cached(
    mut compiler: Command,
    source: &Path,
    flags: &[&str],
    build: impl FnOnce(&Path) -> Result<String, Box<dyn Error>>,
) -> Result<Library, Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    let version = output(compiler.arg("--version"))?;
    (version, std::fs::read(source)?, flags, crate::tools::cpu()).hash(&mut hasher);
    let library: PathBuf = scratch()?.join(format!("natural-{:x}.so", hasher.finish()));
    if !library.exists() {
        // A build that is cut short must not be taken for a whole one.
        let partial = library.with_extension("partial");
        build(&partial)?;
        std::fs::rename(partial, &library)?;
    }
    // SAFETY: the library has no initialiser of its own.
    Ok(unsafe { Library::new(&library) }?)
}
