//! Builds and runs `benches/peers/driver.c`, with the peers that are installed.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::report::Results;
use crate::tools::{SOURCES, ispc_version, output, rows, scratch, tool};

/// A peer that is a C library.
struct Library {
    name: &'static str,
    link: &'static str,
    /// A program that only builds, and exits with 0, if it is there. It prints its version.
    probe: &'static str,
    install: &'static str,
}

const LIBRARIES: [Library; 3] = [
    Library {
        name: "POCL",
        link: "-lOpenCL",
        probe: r#"#include <CL/cl.h>
            int main() { cl_platform_id p; char v[256];
                if (clGetPlatformIDs(1, &p, 0) || clGetPlatformInfo(p, CL_PLATFORM_VERSION, 256, v, 0)) return 1;
                char *at = strstr(v, "PoCL"); return !at || printf("%.*s", (int)strcspn(at + 5, " ") + 5, at) < 0; }"#,
        install: "apt-get install pocl-opencl-icd ocl-icd-opencl-dev opencl-headers",
    },
    Library {
        name: "SLEEF",
        link: "-lsleef",
        probe: r#"#include <sleef.h>
            int main() { printf("SLEEF %d.%d", SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR); }"#,
        install: "apt-get install libsleef-dev",
    },
    Library {
        name: "LIBMVEC",
        link: "-lmvec",
        probe: r#"int main() { printf("glibc %d.%d", __GLIBC__, __GLIBC_MINOR__); return !__GLIBC_PREREQ(2, 35); }"#,
        install: "use a system with glibc 2.35 or later",
    },
];

pub struct Driver {
    directory: PathBuf,
    has_pocl: bool,
    /// Those of the C libraries.
    pub versions: Vec<String>,
}

impl Library {
    fn version(&self, directory: &Path) -> Result<String, Box<dyn Error>> {
        let (source, program) = (directory.join("probe.c"), directory.join("probe"));
        std::fs::write(
            &source,
            format!("#include <stdio.h>\n#include <string.h>\n{}", self.probe),
        )?;
        output(
            tool("CC", "cc")
                .arg(source)
                .arg("-o")
                .arg(&program)
                .arg(self.link),
        )?;
        output(&mut Command::new(program))
    }
}

impl Driver {
    pub fn build() -> Result<Driver, Box<dyn Error>> {
        let directory = scratch()?;
        output(tool("CC", "cc").arg("--version"))
            .map_err(|error| format!("{error}\nthe peers need a C compiler with OpenMP"))?;
        let (mut args, mut versions) = (Vec::<OsString>::new(), Vec::new());
        if ispc_version().is_some() {
            for width in [8, 16] {
                let object = directory.join(format!("ispc{width}.o"));
                let target = [
                    format!("--target=avx2-i32x{width}"),
                    format!("-DW={width}"),
                    format!("{SOURCES}/kernels.ispc"),
                ];
                output(
                    tool("ISPC", "ispc")
                        .args(["-O2", "--pic", "--woff"])
                        .args(target)
                        .arg("-o")
                        .arg(&object),
                )?;
                args.push(object.into());
            }
            args.push("-DHAVE_ISPC".into());
        }
        for library in LIBRARIES {
            match library.version(&directory) {
                Ok(version) => {
                    versions.push(version);
                    args.extend([
                        format!("-DHAVE_{}", library.name).into(),
                        library.link.into(),
                    ]);
                }
                Err(_) => eprintln!("{} is missing: {}", library.name, library.install),
            }
        }
        let mut compile = tool("CC", "cc");
        compile.args([
            "-O2",
            "-mavx2",
            "-mfma",
            "-fopenmp",
            "-fno-tree-vectorize",
            &format!("{SOURCES}/driver.c"),
        ]);
        output(
            compile
                .args(&args)
                .arg("-lm")
                .arg("-o")
                .arg(directory.join("driver")),
        )?;
        Ok(Driver {
            directory,
            has_pocl: args.contains(&"-DHAVE_POCL".into()),
            versions,
        })
    }

    /// Calls `row` with each workload, peer and figure.
    fn run(
        &self,
        mode: &str,
        threads: usize,
        mut row: impl FnMut(&str, &str, f64),
    ) -> Result<(), Box<dyn Error>> {
        // Separate processes, so that OpenMP's spinning workers cannot disturb PoCL's.
        for peers in ["cpu"].into_iter().chain(self.has_pocl.then_some("pocl")) {
            let mut driver = Command::new(self.directory.join("driver"));
            driver.args([peers, mode, &format!("{SOURCES}/kernels.cl")]);
            driver.envs(
                ["THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"]
                    .map(|name| (name, threads.to_string())),
            );
            driver
                .env("POCL_KERNEL_CACHE", "0")
                .env("POCL_CACHE_DIR", self.directory.join("pocl-cache"));
            for found in rows(&output(&mut driver)?) {
                let (workload, peer, figure) = found?;
                // Of ISPC's two widths, the better counts.
                row(
                    workload,
                    if peer.starts_with("ispc") {
                        "ispc"
                    } else {
                        peer
                    },
                    figure,
                );
            }
        }
        Ok(())
    }

    pub fn times(&self, threads: usize, results: &mut Results) -> Result<(), Box<dyn Error>> {
        self.run("time", threads, |workload, peer, nanos| {
            results.time(workload, peer, threads, nanos)
        })
    }

    pub fn accuracy(&self, results: &mut Results) -> Result<(), Box<dyn Error>> {
        self.run("ulp", 1, |function, peer, ulp| {
            results.error(function, peer, ulp)
        })
    }
}
