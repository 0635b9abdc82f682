//! How much slower a launch is under the checker.

use asc_vf::prelude::*;
use asc_vf::{Bound, Error, kind};

use crate::measure::{PASSES, best};
use crate::report::{markdown, rounded};
use crate::workloads::cooperative::{hist_global, matmul, reduce};
use crate::workloads::elementwise::saxpy;

pub const NAME: &str = "checker";
const THREADS: usize = 1 << 18;
const SIDE: usize = 128;

/// Launches a kernel on an input and an output, under the checker or not.
type Run = fn(&[f32], &mut [f32], bool) -> Result<(), Error>;

fn maybe_checked<B, A>(kernel: Bound<kind::Simt, B, A>, checked: bool) -> Bound<kind::Simt, B, A> {
    if checked { kernel.checked() } else { kernel }
}

const ROWS: [(&str, Run); 4] = [
    ("`saxpy` of 2^18", |x, y, checked| {
        maybe_checked(saxpy(0.5, x, y), checked).launch(THREADS / 256, 256)
    }),
    ("`reduce` of 2^18", |x, y, checked| {
        maybe_checked(reduce(x, y), checked).launch(THREADS / 256, 256)
    }),
    ("`hist_global` of 2^18", |x, y, checked| {
        let kernel = hist_global(
            asc_vf::bytemuck::cast_slice(x),
            asc_vf::bytemuck::cast_slice_mut(y),
        );
        maybe_checked(kernel, checked).launch(THREADS / 256, 256)
    }),
    ("`matmul` of 128 x 128", |x, y, checked| {
        let kernel = matmul(x, &x[SIDE * SIDE..], y, SIDE as u32);
        maybe_checked(kernel, checked).launch(dim3((SIDE / 16, SIDE / 16)), (16, 16))
    }),
];

fn row(name: &str, run: Run, x: &[f32]) -> Result<Vec<String>, Error> {
    let mut outputs = [vec![0.0; THREADS], vec![0.0; THREADS]];
    run(x, &mut outputs[0], false)?;
    run(x, &mut outputs[1], true)?;
    assert!(outputs[0] == outputs[1], "{name} differs under the checker");
    let (mut compiled, mut checked) = (f64::MAX, f64::MAX);
    for _ in 0..PASSES {
        compiled = compiled.min(best(|| run(x, &mut outputs[0], false))?);
        checked = checked.min(best(|| run(x, &mut outputs[1], true))?);
    }
    let figures = [compiled / 1e6, checked / 1e6, checked / compiled];
    Ok([name.into()]
        .into_iter()
        .chain(figures.map(rounded))
        .collect())
}

pub fn table() -> Result<String, Box<dyn std::error::Error>> {
    let mut x = vec![0.0; THREADS];
    crate::inputs::Input::Signed.fill(&mut x);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let rows: Result<Vec<_>, _> =
        pool.install(|| ROWS.iter().map(|&(name, run)| row(name, run, &x)).collect());
    let heading = ["Workload", "Compiled, ms", "Checked, ms", "Times as long"];
    Ok(format!(
        "\n### The checker, on one thread\n\n{}",
        markdown(&heading, rows?.into_iter())
    ))
}
