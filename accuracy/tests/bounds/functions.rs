//! The functions keep their rules, and give the same bits everywhere.

use accuracy::{Arguments, Engine, Format, Judge, Row};

use crate::{BF16, F16, F32};

/// Enough for every distribution of samples.
const SEEDS: u64 = 16;

fn samples<T: Format>(row: &Row<T>, count: usize) -> impl Iterator<Item = Arguments<T>> {
    (0..SEEDS).map(move |seed| {
        let mut arguments = Arguments::zeros(count);
        (row.sample)(&mut arguments, seed, row.arity);
        arguments
    })
}

fn results<T: Format>(row: &Row<T>, arguments: &Arguments<T>) -> Vec<T> {
    let mut results = vec![T::ZERO; arguments.columns[0].len()];
    row.run(Engine::Jit, arguments, &mut results);
    results
}

fn keeps_its_rule<T: Format>(row: &Row<T>) -> Result<(), String> {
    let mut cases = vec![Arguments::special(row.arity)];
    if T::BITS == 16 && row.arity == 1 {
        let mut all = Arguments::zeros(1 << 16);
        all.count_from(0, 1);
        cases.push(all);
    } else {
        cases.extend(samples(row, 1 << 12));
    }
    let mut judge = Judge::new(row);
    for arguments in &cases {
        judge.all(arguments, &results(row, arguments));
    }
    match judge.worst.is_broken() {
        true => Err(judge.worst.to_string()),
        false => Ok(()),
    }
}

fn engines_agree<T: Format>(row: &Row<T>) -> Result<(), String> {
    let special = Arguments::special(row.arity.min(2));
    for arguments in samples(row, 64).chain([special]) {
        let results = results(row, &arguments);
        for engine in [Engine::Narrow, Engine::Checker, Engine::Host] {
            row.compare(engine, &arguments, &results)?;
        }
    }
    Ok(())
}

/// Puts special and huge arguments in some lanes, and expects every lane's result to be what it was
/// among its own kind.
fn lanes_are_independent<T: Format>(row: &Row<T>) -> Result<(), String> {
    const COUNT: usize = 1024;
    let mut usual = Arguments::zeros(COUNT);
    for (column, start) in usual.columns.iter_mut().zip([0.25, 1.5, 3.0]) {
        for (at, x) in column.iter_mut().enumerate() {
            *x = T::from_f32(start + at as f32 / 512.0);
        }
    }
    let usual_results = results(row, &usual);
    for rare in samples(row, COUNT).chain([Arguments::special(row.arity.min(2))]) {
        let (mut mixed, mut expected) = (usual.clone(), usual_results.clone());
        for (from, (to, result)) in (0..COUNT).step_by(7).zip(results(row, &rare)).enumerate() {
            for (column, x) in mixed.columns.iter_mut().zip(rare.at(from)) {
                column[to] = x;
            }
            expected[to] = result;
        }
        row.compare(Engine::Jit, &mixed, &expected)?;
    }
    Ok(())
}

fn failures<T: Format>(rows: &[Row<T>], check: fn(&Row<T>) -> Result<(), String>) -> String {
    let failure = |row| Some((row, check(row).err()?));
    let show = |(row, why): (&Row<T>, _)| format!("{} of {}: {why}\n", row.name, T::NAME);
    rows.iter().filter_map(failure).map(show).collect()
}

macro_rules! for_every_row {
    ($($test:ident: $check:ident;)*) => {$(
        #[test]
        fn $test() {
            let all = [failures(&F32, $check), failures(&F16, $check), failures(&BF16, $check)];
            assert!(all.concat().is_empty(), "{}", all.concat());
        }
    )*};
}

for_every_row! {
    every_function_keeps_its_rule: keeps_its_rule;
    both_back_ends_the_checker_and_the_host_agree: engines_agree;
    rare_lanes_leave_their_neighbours_alone: lanes_are_independent;
}
