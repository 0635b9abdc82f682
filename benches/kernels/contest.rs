//! Checks and times the natural kernels beside their peers, on one thread.

use std::error::Error;
use std::process::Command;

use crate::lineup::{BLAS, ISPC, Lineup, RUST, Width, blas_version};
use crate::measure::{PASSES, best};
use crate::natural::{Make, SETS, Side, Task};
use crate::report::{Figures, OURS, markdown, rounded};
use crate::tools::{ispc_version, output, rows};

/// Makes this program time the natural kernels alone, and print bare rows for its parent.
pub const CHILD: &str = "--rows";

/// A case that was asked for.
pub struct Entry {
    set: &'static str,
    name: &'static str,
    make: Make,
}

impl Entry {
    fn label(&self) -> String {
        format!("{}/{}", self.set, self.name)
    }
}

pub fn entries(is_wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
    let sets = SETS.iter();
    let all = sets.flat_map(|&(set, cases)| {
        cases
            .iter()
            .map(move |&(name, make)| Entry { set, name, make })
    });
    Vec::from_iter(all.filter(|entry| is_wanted(&format!("natural/{}", entry.label()))))
}

pub fn explain(entries: &[Entry]) {
    for entry in entries {
        println!("== {}", entry.label());
        (entry.make)().run(Side::Ours(Task::Explain));
    }
}

/// Times the back end of this process. The peers are plain Rust, and with `peers` those installed.
pub fn time_here(entries: &[Entry], peers: bool) -> Result<Figures, Box<dyn Error>> {
    let (ispc, blas) = (
        peers && ispc_version().is_some(),
        peers && blas_version().is_some(),
    );
    let (mut lineups, mut runs) = (Vec::new(), Vec::new());
    for set in entries.chunk_by(|a, b| a.set == b.set) {
        let lineup = Lineup::load(set[0].set, Width::in_use()?, ispc, blas)?;
        for entry in set {
            let (label, mut case) = (entry.label(), (entry.make)());
            let mut sides = lineup.sides(entry.name, &case)?;
            let wrong = |who, mistake| format!("{label}, by {who}: {mistake}");
            let expected = case
                .result(sides[0].1)
                .map_err(|mistake| wrong(RUST, mistake))?;
            sides.push((OURS, Side::Ours(Task::Launch)));
            for &(who, side) in &sides[1..] {
                case.check(side, &expected)
                    .map_err(|mistake| wrong(who, mistake))?;
            }
            runs.push((label, case, sides));
        }
        lineups.push(lineup);
    }
    let mut figures = Figures::default();
    for _ in 0..PASSES {
        for (label, case, sides) in &mut runs {
            for &(who, side) in &*sides {
                case.reset();
                let nanos = best(|| {
                    case.run(side);
                    Ok(())
                });
                figures.add(label, who, nanos?);
            }
        }
    }
    Ok(figures)
}

/// Runs [`time_here`] in a child, as the back end and OpenBLAS's threads are set once in a process.
pub fn time(width: Width) -> Result<Figures, Box<dyn Error>> {
    let mut child = Command::new(std::env::current_exe()?);
    child.args(std::env::args_os().skip(1)).arg(CHILD);
    child.envs([("RAYON_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]);
    child.envs((width == Width::Portable).then_some(("ASC_BACKEND", "cranelift")));
    let mut figures = Figures::default();
    for row in rows(&output(child.stderr(std::io::stderr()))?) {
        let (label, who, nanos) = row?;
        figures.add(label, who, nanos);
    }
    Ok(figures)
}

/// The time of the best of these peers over ours.
fn speed_up(figures: &Figures, label: &str, peers: &[&str]) -> Option<f64> {
    let times = peers.iter().filter_map(|peer| figures.get(label, peer));
    Some(times.reduce(f64::min)? / figures.get(label, OURS)?)
}

type Summary = fn(&[f64]) -> f64;

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn least(ratios: &[f64]) -> f64 {
    ratios.iter().copied().fold(f64::NAN, f64::min)
}

/// A row for each kernel, and a mean and a least for each set, with columns for each width.
pub fn table(entries: &[Entry], runs: &[(Width, Figures)]) -> String {
    let mut heading = vec!["Kernel"];
    // A column without peers has our own time.
    let mut columns: Vec<(&Figures, &[&str])> = Vec::new();
    for (width, figures) in runs {
        heading.extend(match width {
            Width::Full => ["asc-vf, µs", "ispc", "native Rust", "**best peer**"],
            Width::Portable => [
                "Cranelift, µs",
                "128-bit ispc",
                "default Rust",
                "**best peer**",
            ],
        });
        let peers: [&[&str]; 4] = [&[], &[ISPC], &[RUST], &[ISPC, RUST]];
        columns.extend(peers.map(|peers| (figures, peers)));
    }
    let ratio = |ratio: Option<f64>| ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"));
    let (mut lines, mut notes) = (Vec::new(), String::new());
    for set in entries.chunk_by(|a, b| a.set == b.set) {
        let labels = Vec::from_iter(set.iter().map(Entry::label));
        for label in &labels {
            let cells =
                columns.iter().map(
                    |&(figures, peers)| match (peers, figures.get(label, OURS)) {
                        ([], Some(nanos)) => rounded(nanos / 1000.0),
                        _ => ratio(speed_up(figures, label, peers)),
                    },
                );
            lines.push([label.clone()].into_iter().chain(cells).collect());
            for ratio in runs
                .iter()
                .filter_map(|run| speed_up(&run.1, label, &[BLAS]))
            {
                notes += &format!(
                    "\n`{label}` is {ratio:.2} times as fast as OpenBLAS, which is not in the table.\n"
                );
            }
        }
        let summaries: [(_, Summary); 2] = [("geometric mean", geometric_mean), ("least", least)];
        for (name, summarize) in summaries {
            let cells = columns.iter().map(|&(figures, peers)| {
                let ratios = labels.iter().map(|label| speed_up(figures, label, peers));
                ratio(ratios.collect::<Option<Vec<_>>>().as_deref().map(summarize))
            });
            let name = format!("**{}, {name}**", set[0].set);
            lines.push([name].into_iter().chain(cells).collect());
        }
    }
    format!(
        "\n### Natural kernels, on one thread\n\n\
         Our time for a launch, then how many times as fast we are as each peer.\n\n{}{notes}",
        markdown(&heading, lines.into_iter())
    )
}
