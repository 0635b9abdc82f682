//! Tile methods, each to be awaited.

use asc_vf::bytemuck::{Pod, bytes_of, pod_read_unaligned};

use super::{BROUGHT, meet, now};

/// What a tile can reduce.
pub trait Number: Pod {
    /// The sum, the lesser and the greater.
    const FOLDS: [fn(Self, Self) -> Self; 3];
}

macro_rules! numbers {
    ($add:ident: $($ty:ty)*) => {$(
        impl Number for $ty {
            const FOLDS: [fn(Self, Self) -> Self; 3] = [<$ty>::$add, <$ty>::min, <$ty>::max];
        }
    )*};
}

use std::ops::Add;
numbers!(wrapping_add: u8 i8 u16 i16 u32 i32 u64 i64 usize);
numbers!(add: f32 f64);

/// As in a kernel.
#[derive(Clone, Copy)]
pub struct Tile<const N: u32>;

/// As in a kernel.
pub fn tiled_partition<const N: u32>(_block: ()) -> Tile<N> {
    Tile
}

/// Defines methods by what they make of the caller's rank and value, and of each rank's value.
macro_rules! collectives {
    ($(
        fn $name:ident[$($generic:tt)*]($own:ident: $ty:ty $(, $more:ident)?) -> $result:ty
            = |$rank:pat_param, $all:ident| $body:expr;
    )*) => {$(
        /// As in a kernel.
        #[track_caller]
        pub fn $name<$($generic)*>(self, $own: $ty $(, $more: u32)?) -> impl Future<Output = $result> {
            let values = self.exchange($own);
            async move {
                let ($rank, $all) = (self.thread_rank(), values.await);
                $body
            }
        }
    )*};
}

impl<const N: u32> Tile<N> {
    /// As in a kernel.
    pub fn thread_rank(self) -> u32 {
        now().thread % N
    }

    /// Gives the value of each rank that is active.
    #[track_caller]
    fn exchange<T: Pod>(self, value: T) -> impl Future<Output = Vec<Option<T>>> {
        let mut bytes = [0; 8];
        bytes[..size_of::<T>()].copy_from_slice(bytes_of(&value));
        let meeting = meet(false, u64::from_ne_bytes(bytes));
        async move {
            meeting.await;
            let first = now().thread - self.thread_rank();
            let of = |thread: u32| {
                let bits = BROUGHT.with_borrow(|brought| *brought.get(thread as usize)?)?;
                Some(pod_read_unaligned(&bits.to_ne_bytes()[..size_of::<T>()]))
            };
            (first..first + N).map(of).collect()
        }
    }

    /// As in a kernel.
    #[track_caller]
    pub fn ballot(self, vote: bool) -> impl Future<Output = u32> {
        let votes = self.exchange(u32::from(vote));
        async move {
            votes
                .await
                .iter()
                .rev()
                .fold(0, |bits, vote| bits << 1 | vote.unwrap_or(0))
        }
    }

    collectives! {
        fn shfl[T: Pod](own: T, source) -> T = |_, all| pick(&all, source % N, own);
        fn shfl_up[T: Pod](own: T, by) -> T = |rank, all| pick(&all, rank.wrapping_sub(by), own);
        fn shfl_down[T: Pod](own: T, by) -> T = |rank, all| pick(&all, rank + by, own);
        fn shfl_xor[T: Pod](own: T, mask) -> T = |rank, all| pick(&all, rank ^ mask, own);
        fn reduce_add[T: Number](own: T) -> T = |_, all| reduce(all, T::FOLDS[0]);
        fn reduce_min[T: Number](own: T) -> T = |_, all| reduce(all, T::FOLDS[1]);
        fn reduce_max[T: Number](own: T) -> T = |_, all| reduce(all, T::FOLDS[2]);
        fn inclusive_scan_add[T: Number + Ord](own: T) -> T = |rank, all| sum(&all[..=rank as usize]);
        fn exclusive_scan_add[T: Number + Ord](own: T) -> T = |rank, all| sum(&all[..rank as usize]);
    }
}

fn pick<T: Copy>(all: &[Option<T>], rank: u32, own: T) -> T {
    all.get(rank as usize).copied().flatten().unwrap_or(own)
}

/// Pairs ranks at half the tile's size, then a quarter and so on, and leaves the inactive out.
fn reduce<T: Copy>(mut all: Vec<Option<T>>, fold: fn(T, T) -> T) -> T {
    while all.len() > 1 {
        let upper = all.split_off(all.len() / 2);
        for (low, high) in all.iter_mut().zip(upper) {
            *low = low.iter().copied().chain(high).reduce(fold);
        }
    }
    all[0].expect("the caller is active")
}

fn sum<T: Number>(values: &[Option<T>]) -> T {
    values
        .iter()
        .flatten()
        .copied()
        .fold(T::zeroed(), T::FOLDS[0])
}
