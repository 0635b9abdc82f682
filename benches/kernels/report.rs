//! The figures of a run, as Markdown tables.

use std::error::Error;
use std::path::Path;

pub const OURS: &str = "asc-vf";
pub const PLAIN: &str = "plain Rust";
const PEERS: [&str; 7] = [
    PLAIN,
    "ispc",
    "sleef-u10",
    "libmvec",
    "glibc-scalar",
    "pocl",
    "pocl-float8",
];
const TARGETS: &str = include_str!("../peers/targets.tsv");
const MARKERS: [&str; 2] = ["<!-- measured -->\n", "<!-- end of measured -->"];

/// The least figure seen for each row and column, in the order that the rows came.
#[derive(Default)]
pub struct Figures(Vec<(String, String, f64)>);

impl Figures {
    pub fn add(&mut self, row: &str, column: &str, figure: f64) {
        match self
            .0
            .iter_mut()
            .find(|cell| cell.0 == row && cell.1 == column)
        {
            Some(cell) => cell.2 = cell.2.min(figure),
            None => self.0.push((row.into(), column.into(), figure)),
        }
    }

    pub fn get(&self, row: &str, column: &str) -> Option<f64> {
        self.0
            .iter()
            .find(|cell| cell.0 == row && cell.1 == column)
            .map(|cell| cell.2)
    }

    /// As text for [`rows`](crate::tools::rows).
    pub fn rows(&self) -> String {
        let line = |(row, column, figure): &(_, _, _)| format!("{row}\t{column}\t{figure}\n");
        self.0.iter().map(line).collect()
    }

    /// A row for each of our figures, with what `cell` makes of that and a peer's.
    fn table(&self, corner: &str, cell: impl Fn(f64, f64) -> String) -> String {
        let rows = || self.0.iter().filter(|cell| cell.1 == OURS);
        let peers: Vec<&str> = PEERS
            .into_iter()
            .filter(|peer| rows().any(|row| self.get(&row.0, peer).is_some()))
            .collect();
        let lines = rows().map(|(row, _, ours)| {
            let cells = peers.iter().map(|peer| {
                self.get(row, peer)
                    .map_or(String::new(), |theirs| cell(*ours, theirs))
            });
            [row.clone(), rounded(*ours)]
                .into_iter()
                .chain(cells)
                .collect()
        });
        markdown(&[&[corner, OURS], &peers[..]].concat(), lines)
    }
}

pub fn markdown(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows
        .map(|row| format!("| {} |\n", row.join(" | ")))
        .collect();
    format!(
        "| {} |\n|---|{}\n{rows}",
        heading.join(" | "),
        "--:|".repeat(heading.len() - 1)
    )
}

/// Three significant digits, or a whole number.
pub fn rounded(figure: f64) -> String {
    let decimals = (2.0 - figure.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{figure:.decimals$}")
}

/// A row of `targets.tsv`, and the speed-up that was measured.
pub struct Target {
    pub workload: &'static str,
    pub peer: &'static str,
    pub wanted: f64,
    pub measured: f64,
}

#[derive(Default)]
pub struct Results {
    pub versions: Vec<String>,
    times: Vec<(usize, Figures)>,
    errors: Figures,
}

impl Results {
    pub fn time(&mut self, workload: &str, who: &str, threads: usize, nanos: f64) {
        if self.times.last().is_none_or(|last| last.0 != threads) {
            self.times.push((threads, Figures::default()));
        }
        self.times
            .iter_mut()
            .filter(|run| run.0 == threads)
            .for_each(|run| run.1.add(workload, who, nanos));
    }

    pub fn error(&mut self, function: &str, who: &str, ulp: f64) {
        self.errors.add(function, who, ulp);
    }

    pub fn targets(&self) -> Vec<Target> {
        let target = |line: &'static str| {
            let (_, times) = self.times.first()?;
            let [workload, peer, wanted] = line.split('\t').collect::<Vec<_>>()[..] else {
                return None;
            };
            let measured = times.get(workload, peer)? / times.get(workload, OURS)?;
            Some(Target {
                workload,
                peer,
                wanted: wanted.parse().ok()?,
                measured,
            })
        };
        TARGETS.lines().filter_map(target).collect()
    }

    /// The setting, the `natural` kernels' table, and those of the workloads.
    pub fn tables(&self, natural: &str) -> String {
        let setting = Vec::from_iter(crate::tools::cpu().into_iter().chain(self.versions.clone()));
        let mut text = format!("{}.\n{natural}", setting.join("; "));
        for (threads, times) in &self.times {
            text += &format!(
                "\n### On {threads} thread{}\n\n",
                if *threads == 1 { "" } else { "s" }
            );
            text += "Nanoseconds an element, launch or compile, and in brackets how many times as fast asc-vf is.\n\n";
            text += &times.table("Workload", |ours, theirs| {
                format!("{} ({})", rounded(theirs), rounded(theirs / ours))
            });
        }
        if !self.errors.0.is_empty() {
            text += "\n### Worst error over 2^22 inputs, in ULP\n\n";
            text += &self.errors.table("Function", |_, theirs| rounded(theirs));
        }
        let targets = self.targets();
        if !targets.is_empty() {
            let rows = targets.iter().map(|target| {
                let verdict = if target.measured >= target.wanted {
                    "met"
                } else {
                    "**missed**"
                };
                vec![
                    target.workload.into(),
                    target.peer.into(),
                    target.wanted.to_string(),
                    rounded(target.measured),
                    verdict.into(),
                ]
            });
            text += "\n### Targets, on one thread\n\n";
            text += &markdown(
                &["Workload", "Peer", "Speed-up wanted", "Measured", ""],
                rows,
            );
        }
        text
    }
}

/// Replaces the measured part of a page.
pub fn rewrite(page: &Path, tables: &str) -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(page)?;
    let parts = text
        .split_once(MARKERS[0])
        .and_then(|(before, rest)| Some((before, rest.split_once(MARKERS[1])?.1)));
    let (before, after) =
        parts.ok_or_else(|| format!("{} lacks the markers {MARKERS:?}", page.display()))?;
    Ok(std::fs::write(
        page,
        [before, MARKERS[0], tables, MARKERS[1], after].concat(),
    )?)
}
