//! Sweeps the math functions, and writes `docs/accuracy.md`.
//!
//! Usage: `cargo run --release -p accuracy [FUNCTION ...]`. With names, only those rows are redone.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use accuracy::rows::{bf16_rows, f16_rows, f32_rows};
use accuracy::{Format, Row, Table, sweep};
use indicatif::{ProgressBar, ProgressStyle};

type Failure = Box<dyn std::error::Error>;

struct Run {
    table: Table,
    progress: ProgressBar,
    broken: Vec<String>,
}

/// The function that a row tests. `remquof` has a row for each part of its result.
fn function<T>(row: &Row<T>) -> &'static str {
    row.name.split_once('.').map_or(row.name, |parts| parts.0)
}

impl Run {
    fn sweep<T: Format>(&mut self, rows: &[Row<T>], name: &str) -> Result<(), Failure> {
        for row in rows.iter().filter(|row| function(row) == name) {
            let (title, start) = (format!("{} of {}", row.name, T::NAME), Instant::now());
            self.progress.set_message(title.clone());
            let outcome = sweep(row, &self.progress);
            self.table.record(row, &outcome)?;
            let found = match &outcome.disagreement {
                Some(disagreement) => disagreement.clone(),
                None if outcome.worst.error == 0.0 => "exact".into(),
                None => outcome.worst.to_string(),
            };
            let seconds = start.elapsed().as_secs_f64();
            self.progress
                .suspend(|| println!("{title}, {seconds:.1} s: {found}"));
            self.broken.extend(outcome.is_broken().then_some(title));
        }
        Ok(())
    }
}

fn run() -> Result<(), Failure> {
    let (singles, halves, brains) = (f32_rows(), f16_rows(), bf16_rows());
    let mut known: Vec<_> = singles.iter().map(function).collect();
    known.extend(halves.iter().map(function));
    known.dedup();
    let asked: Vec<String> = std::env::args().skip(1).collect();
    let asked: Vec<&str> = asked.iter().map(String::as_str).collect();
    if let Some(name) = asked.iter().find(|name| !known.contains(name)) {
        return Err(format!(
            "no function is named `{name}`; there are: {}",
            known.join(" ")
        )
        .into());
    }
    let names = if asked.is_empty() { known } else { asked };

    let mut table = Table::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/accuracy.md"))?;
    table.list(&singles);
    table.list(&halves);
    table.list(&brains);
    let style = ProgressStyle::with_template("{prefix} {msg:20} {wide_bar} {percent}% {eta}")?;
    let mut run = Run {
        table,
        progress: ProgressBar::new(0).with_style(style),
        broken: Vec::new(),
    };
    for (number, name) in (1..).zip(&names) {
        run.progress.set_prefix(format!("{number}/{}", names.len()));
        run.sweep(&singles, name)?;
        run.sweep(&halves, name)?;
        run.sweep(&brains, name)?;
    }
    run.progress.finish_and_clear();
    match run.broken.is_empty() {
        true => Ok(()),
        false => Err(format!("these break their rules: {}", run.broken.join(", ")).into()),
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
