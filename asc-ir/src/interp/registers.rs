//! The bits of each value and variable in each thread.
//!
//! Much of a kernel is the same in all its threads. Such a register is *uniform*: it keeps one word,
//! and a statement on such registers runs once.

use std::ops::Range;

use super::layout::{Layout, Register};
use super::thread_set::ThreadSet;

/// The most operands that a statement has.
const OPERANDS: usize = 3;

/// Sets the words of some threads from their words of each operand. Of two operands, the second
/// is a single word if it is uniform, as most often it is a constant.
pub(super) type Compute<'a, const N: usize> = &'a mut dyn FnMut(&mut [u64], [&[u64]; N]);

pub(super) struct Registers {
    /// Ahead of each register is its present thread mask, which is zero while it is uniform.
    words: Vec<u64>,
    /// Rows for a uniform operand to be repeated in.
    repeated: [Vec<u64>; OPERANDS],
    /// The threads that a row has room for.
    width: usize,
}

impl Registers {
    pub fn new(layout: &Layout, width: usize) -> Self {
        Registers {
            words: vec![0; layout.size],
            repeated: [(); OPERANDS].map(|()| vec![0; width]),
            width,
        }
    }

    /// All that they hold, for comparing one state with another.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn read(&self, from: Register, thread: usize) -> u64 {
        self.words[from.start + (thread & self.words[from.start - 1] as usize)]
    }

    /// The bits, if all threads are known to have the same.
    #[inline(always)]
    pub fn uniform(&self, from: Register) -> Option<u64> {
        (self.words[from.start - 1] == 0).then(|| self.words[from.start])
    }

    #[inline]
    pub fn fill(&mut self, to: Register, bits: u64) {
        (self.words[to.start - 1], self.words[to.start]) = (0, bits);
    }

    /// Sets one thread's word. That of any thread which is not set in turn is lost.
    #[inline(always)]
    pub fn write(&mut self, to: Register, thread: usize, bits: u64) {
        self.words[to.start - 1] = to.thread_mask as u64;
        self.words[to.of(thread)] = bits;
    }

    /// Gives each thread a word of its own, so that some can be set and the others keep theirs.
    pub fn separate(&mut self, register: Register) {
        if let Some(bits) = self.uniform(register).filter(|_| register.thread_mask != 0) {
            self.words[register.start..][..self.width].fill(bits);
            self.words[register.start - 1] = register.thread_mask as u64;
        }
    }

    /// The words of these threads, in a register that is not uniform.
    fn row(&self, from: Register, threads: Range<usize>) -> &[u64] {
        &self.words[from.start..][threads]
    }

    /// Sets `to` from `operands`, none of which is `to`. `compute` runs once if they are all uniform,
    /// and otherwise as in [`Self::map_runs`].
    pub fn map<const N: usize>(
        &mut self,
        to: Register,
        operands: [Register; N],
        active: &ThreadSet,
        compute: Compute<N>,
    ) {
        if operands.iter().all(|&from| self.uniform(from).is_some()) {
            let mut result = [0];
            compute(
                &mut result,
                operands.map(|from| &self.words[from.start..][..1]),
            );
            return self.fill(to, result[0]);
        }
        self.map_runs(to, operands, active, compute);
    }

    /// Gives `compute` the words of each run of neighbouring active threads. `to` is a row.
    pub fn map_runs<const N: usize>(
        &mut self,
        to: Register,
        operands: [Register; N],
        active: &ThreadSet,
        compute: Compute<N>,
    ) {
        let uniforms = operands.map(|from| self.uniform(from));
        self.words[to.start - 1] = to.thread_mask as u64;
        let (before, rest) = self.words.split_at_mut(to.start);
        let (results, after) = rest.split_at_mut(self.width);
        for run in active.runs() {
            for (row, uniform) in
                self.repeated
                    .iter_mut()
                    .zip(uniforms)
                    .take(if N == 2 { 1 } else { N })
            {
                uniform.inspect(|&bits| row[run.clone()].fill(bits));
            }
            let rows = std::array::from_fn(|at| match (uniforms[at], operands[at].start) {
                (Some(_), _) if N == 2 && at == 1 => uniforms[at].as_slice(),
                (Some(_), _) => &self.repeated[at][run.clone()],
                (None, start) if start < to.start => &before[start..][run.clone()],
                (None, start) => &after[start - to.start - self.width..][run.clone()],
            });
            compute(&mut results[run], rows);
        }
    }

    /// The active threads in which a `Bool` is false.
    pub fn all_false(&self, from: Register, active: &ThreadSet) -> ThreadSet {
        match self.uniform(from) {
            Some(0) => active.clone(),
            Some(_) => ThreadSet::default(),
            None => active.where_false(self.row(from, 0..self.width)),
        }
    }

    /// The lowest active thread in which a `Bool` is false.
    pub fn first_false(&self, from: Register, active: &ThreadSet) -> Option<usize> {
        let has_any = match self.uniform(from) {
            Some(bits) => bits == 0,
            // With no early exit, this is vectorised.
            None => (active.runs())
                .any(|run| self.row(from, run).iter().fold(1, |all, bit| all & bit) == 0),
        };
        active
            .iter()
            .take_while(|_| has_any)
            .find(|&thread| self.read(from, thread) == 0)
    }
}
