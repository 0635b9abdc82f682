//! The arguments that functions are tried on.

use fastrand::Rng;

use crate::Format;

/// The threads of one launch in the sweep. Its buffers stay in the cache.
pub const BATCH: usize = 1 << 14;

/// The arguments of many calls. A function ignores the columns beyond its own.
#[derive(Clone)]
pub struct Arguments<T> {
    /// The first, second and third argument of each call.
    pub columns: [Vec<T>; 3],
}

/// The bits of the positive values at which functions change their behaviour.
fn edges<T: Format>() -> [u32; 14] {
    let least_normal = 1 << T::FRACTION_BITS;
    let (one, infinity) = (T::BIAS * least_normal, T::SIGN - least_normal);
    [
        0,
        1,
        least_normal - 1,
        least_normal,
        one - least_normal,
        one - 1,
        one,
        one + 1,
        one + least_normal / 2,
        one + least_normal,
        one + least_normal * 3 / 2,
        infinity - 1,
        infinity,
        infinity + least_normal / 2,
    ]
}

/// The bits of a value from 2^-8 to 2^8 in size, made from random ones.
fn moderate<T: Format>(random: u32) -> u32 {
    let span = 16 << T::FRACTION_BITS;
    (random & (T::SIGN | (span - 1))) + ((T::BIAS - 8) << T::FRACTION_BITS)
}

impl<T: Format> Arguments<T> {
    /// This many calls, with zeros for arguments.
    pub fn zeros(count: usize) -> Self {
        let columns = [(); 3].map(|()| vec![T::ZERO; count]);
        Arguments { columns }
    }

    /// Every combination of `arity` zeros, infinities, NaNs, ends of ranges and small numbers.
    pub fn special(arity: usize) -> Self {
        let codes = edges::<T>().map(|code| [code, code | T::SIGN]).concat();
        let mut arguments = Self::zeros(codes.len().pow(arity as u32));
        for (place, column) in (0..).zip(&mut arguments.columns) {
            for (at, x) in column.iter_mut().enumerate() {
                *x = T::from_code(codes[at / codes.len().pow(place) % codes.len()]);
            }
        }
        arguments
    }

    /// The arguments of one call.
    pub fn at(&self, index: usize) -> [T; 3] {
        [0, 1, 2].map(|column| self.columns[column][index])
    }

    /// Makes the bits of the arguments count up from `first`, the first argument's being lowest.
    pub fn count_from(&mut self, first: u32, arity: usize) {
        for (place, column) in (0..).zip(&mut self.columns[..arity]) {
            for (offset, x) in column.iter_mut().enumerate() {
                *x = T::from_code((first + offset as u32) >> (place * T::BITS));
            }
        }
    }

    /// Draws the arguments at random. Each eight consecutive seeds cover all the distributions.
    pub fn sample(&mut self, seed: u64, arity: usize) {
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..));
        let (first, rest) = self.columns.split_at_mut(1);
        let (first, edges) = (&mut first[0], edges::<T>());
        let draw = |rng: &mut Rng| {
            let word = rng.u64(..);
            let (random, choice) = (word as u32, (word >> 32) as u32);
            let below = |count: u32| ((choice >> 16) * count) >> 16;
            match seed % 8 {
                0..=2 => random,
                3..=5 => moderate::<T>(random),
                // Short significands give integers, ties and exact results.
                6 => moderate::<T>(random) & (u32::MAX << below(T::FRACTION_BITS + 1)),
                _ if choice & 1 == 0 => random,
                _ => {
                    let edge = edges[below(edges.len() as u32) as usize] | (random & T::SIGN);
                    edge ^ (random & ((1 << (choice >> 1 & 31).min(T::FRACTION_BITS)) - 1))
                }
            }
        };
        first.fill_with(|| T::from_code(draw(&mut rng)));
        for column in &mut rest[..arity - 1] {
            // How many of the first argument's low bits are drawn again, if it is followed.
            let changed = match seed % 8 {
                1 => T::FRACTION_BITS + 4,
                2 | 3 => T::FRACTION_BITS,
                _ => {
                    column.fill_with(|| T::from_code(draw(&mut rng)));
                    continue;
                }
            };
            for (y, x) in column.iter_mut().zip(&*first) {
                *y = T::from_code(x.code() ^ (rng.u32(..) & (T::SIGN | ((1 << changed) - 1))));
            }
        }
    }
}

impl Arguments<f32> {
    /// Like [`Self::sample`], but for half of the seeds `x^y` is spread over the whole range of
    /// `f32`, where the error of a logarithm is magnified most.
    pub(crate) fn sample_powers(&mut self, seed: u64, arity: usize) {
        if seed.is_multiple_of(2) {
            return self.sample(seed / 2, arity);
        }
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..));
        let [bases, exponents, _] = &mut self.columns;
        for (x, y) in bases.iter_mut().zip(exponents) {
            let random = rng.u32(..);
            let size = f32::from_bits(match seed / 2 % 4 {
                0 => random >> 1,
                1 => 1f32
                    .to_bits()
                    .wrapping_add_signed(random as i32 >> rng.u32(8..30)),
                _ => 0.5f32.to_bits() + (random >> 8),
            });
            (*x, *y) = (size, (rng.f32() * 282.0 - 152.0) / size.log2());
            if seed / 2 % 4 == 3 {
                (*x, *y) = (-size, *y as i32 as f32);
            }
        }
    }
}
