//! A set of the threads of one block.

use std::ops::Range;

use smallvec::SmallVec;

/// One bit for each thread. Sets that are combined must come from one [`ThreadSet::all`].
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct ThreadSet(SmallVec<[u64; 4]>);

impl ThreadSet {
    /// The threads `0..count`.
    pub fn all(count: usize) -> Self {
        let word = |first: usize| u64::MAX >> (64 - (count - first).min(64));
        ThreadSet((0..count).step_by(64).map(word).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn contains(&self, thread: usize) -> bool {
        self.0[thread / 64] >> (thread % 64) & 1 != 0
    }

    /// The threads, lowest first.
    #[inline]
    pub fn iter(&self) -> Iter<'_> {
        Iter {
            words: &self.0,
            next_word: 0,
            bits: 0,
        }
    }

    /// The runs of neighbouring threads, lowest first.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = self.first_from(end, 0)?;
            end = self
                .first_from(start, u64::MAX)
                .unwrap_or(64 * self.0.len());
            Some(start..end)
        })
    }

    /// The first place from `start` whose bit is set, once flipped by `flip`.
    #[inline]
    fn first_from(&self, start: usize, flip: u64) -> Option<usize> {
        let (mut at, mut wanted) = (start / 64, u64::MAX << (start % 64));
        loop {
            let bits = (self.0.get(at)? ^ flip) & wanted;
            if bits != 0 {
                return Some(64 * at + bits.trailing_zeros() as usize);
            }
            (at, wanted) = (at + 1, u64::MAX);
        }
    }

    /// The threads of which `test` holds.
    pub fn filter(&self, test: impl Fn(usize) -> bool) -> Self {
        let mut words = SmallVec::from_elem(0, self.0.len());
        for thread in self.iter() {
            words[thread / 64] |= u64::from(test(thread)) << (thread % 64);
        }
        ThreadSet(words)
    }

    /// The threads whose word has its lowest bit clear.
    pub fn where_false(&self, row: &[u64]) -> Self {
        let keep = |(&threads, words): (&u64, &[u64])| match threads {
            0 => 0,
            _ => {
                threads
                    & !words
                        .iter()
                        .rev()
                        .fold(0, |bits, word| bits << 1 | word & 1)
            }
        };
        ThreadSet(self.0.iter().zip(row.chunks(64)).map(keep).collect())
    }

    pub fn add(&mut self, other: &Self) {
        std::iter::zip(&mut self.0, &other.0).for_each(|(word, other)| *word |= other);
    }

    pub fn remove(&mut self, other: &Self) {
        std::iter::zip(&mut self.0, &other.0).for_each(|(word, other)| *word &= !other);
    }

    /// One bit for each lane of the warp that `thread` is in. A warp has 32 or 64 lanes.
    pub fn warp_bits(&self, thread: usize, warp_size: usize) -> u64 {
        let first = thread & !(warp_size - 1);
        self.0[first / 64] >> (first % 64) & u64::MAX >> (64 - warp_size)
    }
}

pub(super) struct Iter<'a> {
    words: &'a [u64],
    next_word: usize,
    /// What is left of the word before `next_word`.
    bits: u64,
}

impl Iterator for Iter<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.bits = *self.words.get(self.next_word)?;
            self.next_word += 1;
        }
        let bit = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some((self.next_word - 1) * 64 + bit)
    }
}
