//! Times our kernels, alone or beside their peers. `docs/performance.md` has the method.

mod chart;
mod inputs;
mod measure;
mod peers;
mod report;
mod workloads;

use std::error::Error;
use std::path::Path;

use report::Results;

const ROUNDS: usize = 2;
const USAGE: &str = "\
usage: cargo bench -- [--peers] [--one-thread] [--no-plain] [--write] [WORKLOAD..]
  --peers       also time PoCL, ISPC, SLEEF and libmvec, where they are installed
  --one-thread  leave out the run on all cores
  --no-plain    leave out the plain Rust loops
  --write       rewrite the tables and the chart in docs/
  WORKLOAD      only the workloads whose names contain this";

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, filters): (Vec<String>, Vec<String>) = std::env::args()
        .skip(1)
        .partition(|arg| arg.starts_with('-'));
    let known = [
        "--bench",
        "--peers",
        "--one-thread",
        "--no-plain",
        "--write",
    ];
    if let Some(flag) = flags.iter().find(|flag| !known.contains(&flag.as_str())) {
        eprintln!("unknown option {flag}\n{USAGE}");
        std::process::exit(2);
    }
    let has = |flag| flags.iter().any(|given| given == flag);
    let is_wanted =
        |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let mut workloads = workloads::all();
    workloads.retain(|workload| is_wanted(workload.name));

    let mut results = Results::default();
    if is_wanted("compile_first compile_next launch_sync") {
        measure::overheads(&mut results)?;
    }
    measure::accuracy(&workloads, &mut results)?;
    let peers = has("--peers").then(peers::Driver::build).transpose()?;
    if let Some(peers) = &peers {
        peers.accuracy(&mut results)?;
    }
    let cores = std::thread::available_parallelism()?.get();
    for threads in [1]
        .into_iter()
        .chain((cores > 1 && !has("--one-thread")).then_some(cores))
    {
        eprintln!("timing on {threads} thread(s)");
        // The sides take turns, so that a slow spell of the machine does not fall on one alone.
        for round in 0..if threads == 1 { ROUNDS } else { 1 } {
            let with_plain = threads == 1 && round == 0 && !has("--no-plain");
            measure::times(&workloads, threads, with_plain, &mut results)?;
            if let Some(peers) = &peers {
                peers.times(threads, &mut results)?;
            }
        }
    }

    let tables = results.tables();
    println!("{tables}");
    if has("--write") {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
        report::rewrite(&docs.join("performance.md"), &tables)?;
        std::fs::write(
            docs.join("performance.svg"),
            chart::draw(&results.targets()),
        )?;
    }
    Ok(())
}
