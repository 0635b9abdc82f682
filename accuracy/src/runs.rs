//! Estimates a function of one `f32` over runs of consecutive inputs, at about a nanosecond each.

use std::f64::consts::PI;
use std::sync::{LazyLock, OnceLock};

use crate::format::power_of_two;
use crate::judge::CHUNK;
use crate::rule::same;
use crate::{Format, Judge, Row, vectorized};

/// The terms of an interpolating polynomial.
const TERMS: usize = 6;
/// The relative error allowed in a polynomial, which is at most 2^-13 ULP.
const TOLERANCE: f64 = power_of_two(-37);
/// The inputs that one table covers.
const TABLE: usize = 4096;
/// A sine or cosine under this has lost too many bits to cancellation in an angle sum.
const CANCELLED: f64 = power_of_two(-13);

/// Chebyshev points on [0, 1]. The odd ones are the nodes, and the even ones lie where the error of
/// the interpolation peaks.
static PROBES: LazyLock<[f64; 2 * TERMS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|k| (1.0 - (k as f64 * PI / (2 * TERMS) as f64).cos()) / 2.0)
});

/// How a function repeats. Large inputs are too far apart to interpolate one that does.
#[derive(Clone, Copy)]
pub enum Period {
    /// It does not.
    None,
    /// Its period divides 2.
    Two,
    /// It is the sine.
    Sine,
    /// It is the cosine.
    Cosine,
    /// It is the tangent.
    Tangent,
}

/// Screens the results of a function of one `T`, which must be `f32`.
pub struct Oracle<'a, T> {
    row: &'a Row<T>,
    period: Period,
    /// For each sign and exponent, values at the first `TABLE` multiples of the last place.
    tables: Vec<OnceLock<[Vec<f64>; 2]>>,
}

fn arguments<T: Format>(first: u32, offset: usize) -> [T; 3] {
    [T::from_code(first + offset as u32), T::ZERO, T::ZERO]
}

impl<'a, T: Format> Oracle<'a, T> {
    /// The oracle for the function of `row`, which repeats in this way.
    pub fn new(row: &'a Row<T>, period: Period) -> Self {
        let tables = vec![OnceLock::new(); 1 << 9];
        Oracle {
            row,
            period,
            tables,
        }
    }

    /// Judges a batch of results, for the inputs whose bits count up from `first`, which is a
    /// multiple of the batch size.
    pub fn judge(&self, judge: &mut Judge<T>, first: u32, results: &[T]) {
        let size = f32::from_bits(first).abs();
        let runs = (0..).map(|at| first + at * TABLE as u32);
        let runs = results.chunks(TABLE).zip(runs);
        match self.period {
            // From here on, each table's worth of inputs starts at an even integer.
            Period::Two if (4096.0..f32::INFINITY).contains(&size) => {
                runs.for_each(|(run, first)| self.repeat(judge, first, run));
            }
            Period::Sine | Period::Cosine | Period::Tangent
                if (16.0..f32::INFINITY).contains(&size) =>
            {
                runs.for_each(|(run, first)| self.add_angles(judge, first, run));
            }
            _ => self.interpolate(judge, first, results),
        }
    }

    fn value(&self, first: u32, offset: usize) -> f64 {
        let exact = self.row.exact_at(arguments(first, offset));
        self.row.rule.saturate::<T>(exact)
    }

    fn interpolate(&self, judge: &mut Judge<T>, first: u32, results: &[T]) {
        let last = (results.len() - 1) as f64;
        let offsets = PROBES.map(|probe| (probe * last).round());
        let values = offsets.map(|offset| self.value(first, offset as usize));
        let inputs = |offset| arguments(first, offset);
        if values.iter().all(|&value| same(value, values[0])) {
            // Where the function is constant, one of many equal results stands for them all.
            let differences = results.iter().map(|x| x.code() ^ results[0].code());
            match vectorized(|| differences.fold(0, |any, bits| any | bits)) {
                0 => judge.one(inputs(0), results[0]),
                _ => judge.screen(results, inputs, |_, estimates| estimates.fill(values[0])),
            }
        } else if let Some(polynomial) = fit(&offsets, &values) {
            judge.screen(
                results,
                inputs,
                #[inline(always)]
                |start, estimates| {
                    for (at, estimate) in estimates.iter_mut().enumerate() {
                        *estimate = evaluate(&polynomial, f64::from((start + at) as i32));
                    }
                },
            );
        } else if results.len() > CHUNK {
            let (low, high) = results.split_at(results.len() / 2);
            self.interpolate(judge, first, low);
            self.interpolate(judge, first + low.len() as u32, high);
        } else {
            for (offset, &result) in results.iter().enumerate() {
                judge.one(inputs(offset), result);
            }
        }
    }

    fn repeat(&self, judge: &mut Judge<T>, first: u32, results: &[T]) {
        let [values, _] = self.tables[first as usize >> 23].get_or_init(|| {
            let values = (0..TABLE).map(|offset| self.value(first, offset));
            [values.collect(), Vec::new()]
        });
        judge.screen(
            results,
            |offset| arguments(first, offset),
            |start, estimates| estimates.copy_from_slice(&values[start..start + CHUNK]),
        );
    }

    fn add_angles(&self, judge: &mut Judge<T>, first: u32, results: &[T]) {
        let angle = |offset| arguments::<T>(first, offset)[0].widen();
        let [sines, cosines] = self.tables[first as usize >> 23].get_or_init(|| {
            let steps = (0..TABLE).map(|offset| angle(offset) - angle(0));
            [core_math::sin, core_math::cos].map(|f| steps.clone().map(f).collect())
        });
        let (sin, cos) = (core_math::sin(angle(0)), core_math::cos(angle(0)));
        // The cosine is the sine of a quarter turn more.
        let (sin, cos) = match self.period {
            Period::Cosine => (cos, -sin),
            _ => (sin, cos),
        };
        let is_tangent = matches!(self.period, Period::Tangent);
        judge.screen(
            results,
            |offset| arguments(first, offset),
            #[inline(always)]
            |start, estimates| {
                let chunk = start..start + CHUNK;
                let steps = sines[chunk.clone()].iter().zip(&cosines[chunk]);
                for (estimate, (&step_sin, &step_cos)) in estimates.iter_mut().zip(steps) {
                    let sine = sin.mul_add(step_cos, cos * step_sin);
                    let cosine = cos.mul_add(step_cos, -sin * step_sin);
                    let is_cancelled = (sine.abs() < CANCELLED) | (cosine.abs() < CANCELLED);
                    let value = if is_tangent { sine / cosine } else { sine };
                    // No `f32` is close to this, so the result goes to the judge.
                    *estimate = if is_cancelled { f64::MAX } else { value };
                }
            },
        );
    }
}

#[inline(always)]
fn evaluate(polynomial: &[f64; TERMS], x: f64) -> f64 {
    let lower = polynomial[..TERMS - 1].iter().rev();
    lower.fold(polynomial[TERMS - 1], |sum, &term| sum.mul_add(x, term))
}

/// The polynomial through the odd points, if it also passes through the rest and stays off zero.
fn fit(offsets: &[f64; 2 * TERMS + 1], values: &[f64; 2 * TERMS + 1]) -> Option<[f64; TERMS]> {
    let nodes: [f64; TERMS] = std::array::from_fn(|k| offsets[2 * k + 1]);
    let mut terms: [f64; TERMS] = std::array::from_fn(|k| values[2 * k + 1]);
    // Newton's divided differences, which are then multiplied out.
    for order in 1..TERMS {
        for k in (order..TERMS).rev() {
            terms[k] = (terms[k] - terms[k - 1]) / (nodes[k] - nodes[k - order]);
        }
    }
    for node in (0..TERMS - 1).rev() {
        for k in node..TERMS - 1 {
            terms[k] -= nodes[node] * terms[k + 1];
        }
    }
    let sizes = values.iter().map(|value| value * values[0].signum());
    let allowed = sizes.fold(f64::MAX, f64::min) * TOLERANCE;
    let mut points = offsets.iter().zip(values);
    let passes = points.all(|(&x, value)| (evaluate(&terms, x) - value).abs() < allowed);
    passes.then_some(terms)
}
