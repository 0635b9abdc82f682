//! Random divergence, and a plain model of which threads meet under it.

/// Two whole warps and a partial one, with rows that straddle them.
pub const RAGGED: (u32, u32, u32) = (5, 3, 5);
/// Whole warps, which the JIT knows to be so.
pub const EVEN: (u32, u32, u32) = (64, 1, 1);

pub const BLOCKS: usize = 12;
/// A thread is active in the round with its own number. One with this number is in none.
pub const ROUNDS: u32 = 3;

/// The round of each thread of a grid.
pub struct Divergence {
    pub rounds: Vec<u32>,
    pub threads: usize,
}

impl Divergence {
    /// Blocks range from not diverging at all to having scarcely two threads together.
    pub fn new((x, y, z): (u32, u32, u32), seed: u64) -> Divergence {
        let (threads, mut rng) = ((x * y * z) as usize, fastrand::Rng::with_seed(seed));
        let round = |at: usize| match at / threads % 6 {
            0 => 1,
            1 => u32::from(rng.u32(..24) == 0),
            2 => u32::from(at % threads >= 43),
            3 => rng.u32(..2),
            4 => rng.u32(..=ROUNDS),
            _ => rng.u32(..12).min(ROUNDS),
        };
        let rounds = (0..BLOCKS * threads).map(round).collect();
        Divergence { rounds, threads }
    }

    /// What `model` gives for each thread that is ever active, and the default for the others.
    ///
    /// It is given the thread's rank in its tile, and the inputs by rank of those active with it.
    pub fn expect<T: Copy, R: Default>(
        &self,
        size: u32,
        inputs: &[T],
        model: impl Fn(usize, &[Option<T>]) -> R,
    ) -> Vec<R> {
        let size = size as usize;
        let one = |(at, &round): (usize, &u32)| {
            let (rank, block) = (at % self.threads % size, at / self.threads);
            let is_active = |&i: &usize| i / self.threads == block && self.rounds[i] == round;
            let tile = (at - rank..).take(size);
            let tile = Vec::from_iter(tile.map(|i| Some(i).filter(is_active).map(|i| inputs[i])));
            match round {
                ROUNDS => R::default(),
                _ => model(rank, &tile),
            }
        };
        self.rounds.iter().enumerate().map(one).collect()
    }
}
