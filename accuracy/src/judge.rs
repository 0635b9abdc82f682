//! Finds the worst of many results.

use std::fmt;

use crate::rule::slack;
use crate::{Arguments, Bound, Format, Row, vectorized};

/// How many results are screened together.
pub(crate) const CHUNK: usize = 64;
/// A value for each result of a chunk.
pub(crate) type Chunk = [f64; CHUNK];

/// More than the error of any estimate, in units of the last place of an `f32`.
const MARGIN: f64 = 1.0 / 2048.0;
/// Rounding alone costs nearly half a unit somewhere, so no lesser error can be the worst.
const NEGLIGIBLE: f64 = 0.49;

/// The result with the greatest error.
#[derive(Clone, Debug, Default)]
pub struct Worst {
    /// In units of the last place. It is infinite for a result that is wrong in kind.
    pub error: f64,
    /// The arguments, as text.
    pub arguments: String,
    /// What the function gave.
    pub result: f64,
    /// What the oracle gave.
    pub exact: f64,
}

impl Worst {
    /// Whether it breaks the function's rule.
    pub fn is_broken(&self) -> bool {
        self.error >= 1.0
    }
}

impl fmt::Display for Worst {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (error, at, result, exact) = (self.error, &self.arguments, self.result, self.exact);
        write!(f, "{error:.4} ULP at {at}: {result:e} for {exact:e}")
    }
}

/// Judges the results of one function.
pub struct Judge<'a, T> {
    pub(crate) row: &'a Row<T>,
    /// The worst so far.
    pub worst: Worst,
}

impl<'a, T: Format> Judge<'a, T> {
    /// A judge that has seen nothing.
    pub fn new(row: &'a Row<T>) -> Self {
        let worst = Worst::default();
        Judge { row, worst }
    }

    /// Judges one result by the correctly rounded oracle.
    #[inline(never)]
    pub fn one(&mut self, arguments: [T; 3], result: T) {
        let exact = self.row.exact_at(arguments);
        let error = self.row.rule.error(result, exact);
        if error > self.worst.error {
            self.worst = Worst {
                error,
                arguments: self.row.show(arguments),
                result: result.widen(),
                exact,
            };
        }
    }

    /// Judges a result for each of the arguments.
    pub fn all(&mut self, arguments: &Arguments<T>, results: &[T]) {
        let (row, mut screened) = (self.row, 0);
        if let Some(estimate) = row.estimate {
            let (rule, mut columns) = (row.rule, [[0.0; CHUNK]; 3]);
            screened = results.len() / CHUNK * CHUNK;
            self.screen(
                &results[..screened],
                |at| arguments.at(at),
                #[inline(always)]
                |start, estimates| {
                    for (wide, column) in columns[..row.arity].iter_mut().zip(&arguments.columns) {
                        for (wide, &x) in wide.iter_mut().zip(&column[start..start + CHUNK]) {
                            *wide = rule.input(x);
                        }
                    }
                    estimate(&columns, estimates);
                    if rule.bound == Bound::OneUlp {
                        for estimate in estimates {
                            *estimate = rule.saturate::<T>(*estimate);
                        }
                    }
                },
            );
        }
        for (at, &result) in results.iter().enumerate().skip(screened) {
            self.one(arguments.at(at), result);
        }
    }

    /// Compares whole chunks of results with the estimates that `fill` gives from an index on, and
    /// judges each that might be wrong or the worst so far.
    #[inline(always)]
    pub(crate) fn screen(
        &mut self,
        results: &[T],
        arguments: impl Fn(usize) -> [T; 3],
        mut fill: impl FnMut(usize, &mut Chunk),
    ) {
        vectorized(
            #[inline(always)]
            || {
                let (mut estimates, mut suspects) = ([0.0; CHUNK], [0; CHUNK]);
                for (index, chunk) in results.as_chunks::<CHUNK>().0.iter().enumerate() {
                    fill(index * CHUNK, &mut estimates);
                    if !self.mark(chunk, &estimates, &mut suspects) {
                        continue;
                    }
                    for at in (0..CHUNK).filter(|&at| suspects[at] != 0) {
                        self.one(arguments(index * CHUNK + at), chunk[at]);
                    }
                }
            },
        );
    }

    /// Marks the results that fail the quick test, and tells whether there are any.
    #[inline(always)]
    fn mark(&self, results: &[T; CHUNK], estimates: &Chunk, suspects: &mut [u64; CHUNK]) -> bool {
        let (rule, worst) = (self.row.rule, self.worst.error.min(1.0));
        let cases = suspects.iter_mut().zip(results).zip(estimates);
        match rule.bound {
            Bound::Rounded => {
                let change = |at: usize| results[at].widen().to_bits() ^ estimates[at].to_bits();
                let may_be_exact = T::BITS == 32 && !rule.flush;
                if may_be_exact && (0..CHUNK).fold(0, |any, at| any | change(at)) == 0 {
                    return false;
                }
                for ((suspect, &result), &exact) in cases {
                    *suspect = u64::from(!rule.is_rounded(result, exact, worst)).wrapping_neg();
                }
            }
            Bound::OneUlp => {
                let limit = worst.max(NEGLIGIBLE) - MARGIN;
                let slacks = (0..CHUNK).map(|at| slack(results[at], estimates[at], limit));
                if slacks.fold(-1, |all, slack| all & slack) < 0 {
                    return false;
                }
                for ((suspect, &result), &estimate) in cases {
                    *suspect = u64::from(!rule.is_near(result, estimate, limit)).wrapping_neg();
                }
            }
        }
        suspects.iter().fold(0, |any, suspect| any | suspect) != 0
    }
}
