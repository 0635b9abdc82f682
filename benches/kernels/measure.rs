//! Checks and times our side, as the peers' driver does its own.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use asc_vf::prelude::*;

use crate::inputs::Buffers;
use crate::natural::compare;
use crate::report::{OURS, PLAIN, Results};
use crate::workloads::Workload;

/// Noise comes in bursts, so the list is run this often and each row keeps its best time.
pub const PASSES: usize = 3;
const BATCHES: usize = 3;
const BATCH_NANOS: f64 = 1e7;
const ACCURACY_SAMPLES: usize = 1 << 22;

/// The mean nanoseconds of a run.
fn batch(
    times: usize,
    run: &mut impl FnMut() -> Result<(), asc_vf::Error>,
) -> Result<f64, asc_vf::Error> {
    let start = Instant::now();
    (0..times).try_for_each(|_| run())?;
    Ok(start.elapsed().as_nanos() as f64 / times as f64)
}

/// The best of a few batches of about 10 ms, or one run if that takes over 100 ms.
pub fn best(mut run: impl FnMut() -> Result<(), asc_vf::Error>) -> Result<f64, asc_vf::Error> {
    let once = batch(1, &mut run)?;
    let batches = if once > 10.0 * BATCH_NANOS {
        0
    } else {
        BATCHES
    };
    (0..batches).try_fold(once, |best, _| {
        Ok(best.min(batch(1 + (BATCH_NANOS / once) as usize, &mut run)?))
    })
}

fn check(
    workload: &Workload,
    x: &[f32],
    y: &mut [f32],
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut expected = vec![0.0; y.len()];
    (workload.plain)(x, &mut expected);
    y.fill(0.0);
    (workload.kernel)(x, y)?;
    let (found, expected) = ((workload.decode)(y), (workload.decode)(&expected));
    compare(&found, &expected, workload.tolerance)
        .map_err(|mistake| format!("{}: {mistake}", workload.name).into())
}

pub fn times(
    workloads: &[Workload],
    threads: usize,
    with_plain: bool,
    results: &mut Results,
) -> Result<(), Box<dyn Error>> {
    let mut buffers = Buffers::new();
    let run_all = || -> Result<(), Box<dyn Error + Send + Sync>> {
        for pass in 0..PASSES {
            for workload in workloads {
                let (x, y) = buffers.split(workload.input_words, workload.output_words);
                workload.input.fill(x);
                if pass == 0 {
                    check(workload, x, y)?;
                }
                let elements = workload.elements as f64;
                results.time(
                    workload.name,
                    OURS,
                    threads,
                    best(|| (workload.kernel)(x, y))? / elements,
                );
                if with_plain {
                    let plain = best(|| {
                        (workload.plain)(black_box(x), black_box(y));
                        Ok(())
                    });
                    results.time(workload.name, PLAIN, threads, plain? / elements);
                }
            }
        }
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(run_all)
        .map_err(|error| error as Box<dyn Error>)
}

/// The worst error over the timed inputs, with every other one scaled down by up to 2^23.
pub fn accuracy(workloads: &[Workload], results: &mut Results) -> Result<(), asc_vf::Error> {
    for (workload, exact) in workloads
        .iter()
        .filter_map(|workload| Some((workload, workload.exact?)))
    {
        let (mut x, mut y) = (vec![0.0; ACCURACY_SAMPLES], vec![0.0; ACCURACY_SAMPLES]);
        workload.input.fill(&mut x);
        for (index, x) in x.iter_mut().skip(1).step_by(2).enumerate() {
            *x /= (1 << (index % 24)) as f32;
        }
        (workload.kernel)(&x, &mut y)?;
        let errors = x.iter().zip(y).map(|(&x, found)| {
            let exact = exact(x.into());
            let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits())
                .max(f32::MIN_POSITIVE.into());
            (f64::from(found) - exact).abs() / (binade * f64::from(f32::EPSILON))
        });
        let function = workload.name.split('_').next().unwrap_or_default();
        results.error(
            function,
            OURS,
            errors.max_by(f64::total_cmp).unwrap_or(f64::NAN),
        );
    }
    Ok(())
}

#[simt_vf]
fn empty(_x: &[f32], _y: &mut [f32]) {}

#[simt_vf]
fn one_line<const SALT: u32>(x: &[f32], y: &mut [f32]) {
    y[global_id()] = expm1f(x[global_id()]) + SALT as f32;
}

/// Compiling and launching. Nothing may have been compiled before.
pub fn overheads(results: &mut Results) -> Result<(), asc_vf::Error> {
    let (x, mut y) = ([0.5; 256], [0.0; 256]);
    results.time(
        "compile_first",
        OURS,
        1,
        batch(1, &mut || one_line::<1>(&x, &mut y).launch(1, 256))?,
    );
    results.time(
        "compile_next",
        OURS,
        1,
        batch(1, &mut || one_line::<2>(&x, &mut y).launch(1, 256))?,
    );
    results.time(
        "compile_next",
        OURS,
        1,
        batch(1, &mut || one_line::<3>(&x, &mut y).launch(1, 256))?,
    );
    assert_eq!(y, [asc_vf::host::expm1f(0.5) + 3.0; 256]);
    empty(&x, &mut y).launch(1, 1)?;
    for _ in 0..PASSES {
        results.time(
            "launch_sync",
            OURS,
            1,
            best(|| empty(black_box(&x), black_box(&mut y)).launch(1, 1))?,
        );
    }
    Ok(())
}
