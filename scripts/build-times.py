#!/usr/bin/env python3
"""Times a user's crate: its clean build, and rustc and the first launch on kernels of two sizes.

Prints the tables in docs/performance.md. Run it on an idle machine. With `--ratio` it prints only
the second, which sets rustc's CPU time for a kernel beside that for the same plain function.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SIZES = [100, 1000]
REPEATS = 3

# Ten lines, with loads, a store, methods, a divergent branch and a loop.
STEP = """\
    let a = x[(i + {n}) % x.len()] * 1.{n} + sum;
    let b = a.abs().min({n}.5) - x[i];
    bits = bits.rotate_left(3) ^ (b as u32).wrapping_mul({n});
    if bits & 4 == 0 {{
        sum += b.mul_add(0.25, a);
    }}
    for k in 0..bits % 3 {{
        sum -= k as f32;
    }}
    out[i] += sum;
"""

# Two lines of nothing but arithmetic and methods, which cost the macro most.
DENSE_STEP = """\
    let v = (x[i] * 1.{n} + sum).abs().min({n}.5).mul_add(0.25, sum).sqrt();
    sum = v.max(sum) - (bits.rotate_left(3).wrapping_mul({n}) ^ bits) as f32 * 0.5;
"""

PROGRAM = """\
use asc_vf::prelude::*;

#[simt_vf]
fn kernel(out: &mut [f32], x: &[f32]) {{
    let (i, mut sum, mut bits) = (global_id(), 0.0f32, thread_idx().x);
{body}    out[i] += sum + bits as f32;
}}

fn main() {{
    let start = std::time::Instant::now();
    kernel(&mut [0.0; 256], &[1.0; 256]).launch(1, 256).unwrap();
    println!("{{}}", start.elapsed().as_secs_f64());
}}
"""


# The same function, as a kernel and as plain Rust. The macro can read the types of the first pair
# from its text. In the second they hide behind aliases, so every operator and method needs a proof.
COMPARED = """\
use asc_vf::prelude::*;

type Real = f32;
type Index = usize;
type Word = u32;

{attribute}
fn function(out: &mut [{real}], x: &[{real}], i: {index}, mut sum: {real}, mut bits: {word}) {{
{body}    out[i] += sum + bits as f32;
}}

fn main() {{
    function(&mut [0.0], &[1.0], 0, 0.0, 1){launch};
}}
"""
BODIES = [("1,000 mixed", 1000, STEP), ("3,000 mixed", 3000, STEP), ("1,000 dense", 1000, DENSE_STEP)]
SPELLINGS = {
    "Types written out": {"real": "f32", "index": "usize", "word": "u32"},
    "Types behind aliases": {"real": "Real", "index": "Index", "word": "Word"},
}


def steps(lines: int, step: str = STEP) -> str:
    return "".join(step.format(n=n + 1) for n in range(lines // step.count("\n")))


def run(crate: Path, *command: str) -> str:
    return subprocess.run(command, cwd=crate, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(crate: Path, profile: str, lines: int) -> float:
    """Seconds to build the crate with a kernel of this many lines, reusing nothing of its own."""
    (crate / "src/main.rs").write_text(PROGRAM.format(body=steps(lines)))
    run(crate, "cargo", "clean", "--quiet", "--package", crate.name, "--profile", profile)
    start = time.perf_counter()
    run(crate, "cargo", "build", "--quiet", "--profile", profile)
    return time.perf_counter() - start


def column(crate: Path, profile: str, directory: str) -> list[str]:
    clean, builds, launches = build(crate, profile, 10), [], []
    program = str(crate / "target" / directory / crate.name)
    for lines in SIZES:
        builds.append(min(build(crate, profile, lines) for _ in range(REPEATS)))
        launches.append(min(float(run(crate, program)) for _ in range(REPEATS)))
    return [f"{clean:.0f} s", *(f"{t:.1f} s" for t in builds), *(f"{t * 1000:.0f} ms" for t in launches)]


def library() -> Path:
    """Builds asc-vf for debugging."""
    output = run(CHECKOUT, "cargo", "build", "--quiet", "--workspace", "--lib", "--message-format=json")
    messages = [json.loads(line) for line in output.splitlines()]
    ours = [m for m in messages if m["reason"] == "compiler-artifact" and m["target"]["name"] == "asc_vf"]
    return next(Path(name) for name in ours[0]["filenames"] if name.endswith(".rmeta"))


def rustc_seconds(rmeta: Path, source: str) -> float:
    """The least CPU time for a debug build of this program, without linking."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    flags = ["--edition=2024", "--emit=obj", "-Cdebuginfo=2", "-Aunused"]
    flags += [f"-Ldependency={rmeta.parent}", f"--extern=asc_vf={rmeta.with_suffix('.rlib')}"]
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "main.rs").write_text(source)
        for _ in range(REPEATS):
            start = used()
            run(Path(scratch), "rustc", "main.rs", *flags)
            times.append(used() - start)
    return min(times)


def print_ratios(rmeta: Path) -> None:
    print("| | Lines | Kernel | Plain function | Ratio |\n|---|--:|--:|--:|--:|")
    for name, types in SPELLINGS.items():
        for label, lines, step in BODIES:
            kernel, plain = (
                rustc_seconds(rmeta, COMPARED.format(attribute=attribute, launch=launch, body=steps(lines, step), **types))
                for attribute, launch in [("#[simt_vf]", ".launch(1, 1).unwrap()"), ("", "")]
            )
            print(f"| {name} | {label} | {kernel:.2f} s | {plain:.2f} s | {kernel / plain:.1f} |", flush=True)


def print_builds() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        crate = Path(scratch) / "timed"
        run(Path(scratch), "cargo", "new", "--quiet", "--vcs", "none", crate.name)
        run(crate, "cargo", "add", "--quiet", "asc-vf", "--path", str(CHECKOUT))
        run(crate, "cargo", "fetch", "--quiet")
        columns = [column(crate, "dev", "debug"), column(crate, "release", "release")]
    rows = ["Clean build, with all dependencies"]
    rows += [f"{what} a kernel of {lines:,} lines" for what in ["Build of", "First launch of"] for lines in SIZES]
    print("| | Debug | Release |\n|---|--:|--:|")
    for cells in zip(rows, *columns):
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    if "--ratio" not in sys.argv:
        print_builds()
        print()
    print_ratios(library())
