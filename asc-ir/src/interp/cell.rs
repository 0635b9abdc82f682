//! Reads and writes of raw memory.
//!
//! Blocks on other threads may race for the same bytes, so even plain accesses are relaxed atomics.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// The 1, 2, 4 or 8 bytes of one access.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    address: usize,
    size: usize,
    memory: PhantomData<&'a ()>,
}

/// Evaluates `$body` with `$atomic` bound to an aligned cell as the atomic integer of its size.
macro_rules! with_atomic {
    ($cell:expr, |$atomic:ident| $body:expr) => {
        match $cell.size {
            1 => with_atomic!(@as AtomicU8, $cell, $atomic, $body),
            2 => with_atomic!(@as AtomicU16, $cell, $atomic, $body),
            4 => with_atomic!(@as AtomicU32, $cell, $atomic, $body),
            _ => with_atomic!(@as AtomicU64, $cell, $atomic, $body),
        }
    };
    (@as $type:ty, $cell:expr, $atomic:ident, $body:expr) => {{
        assert!($cell.is_aligned());
        // SAFETY: the cell is aligned and of this size, and `Cell::new` was promised the rest.
        let $atomic = unsafe { &*std::ptr::with_exposed_provenance::<$type>($cell.address) };
        $body
    }};
}

#[allow(
    clippy::useless_conversion,
    reason = "one body serves every width, the widest too"
)]
impl Cell<'_> {
    /// # Safety
    ///
    /// `size` is 1, 2, 4 or 8. While the cell lives, that many bytes at `address` are readable, and
    /// writable if it is stored to or updated, and no Rust code relies on what is written.
    #[inline]
    pub unsafe fn new(address: usize, size: usize) -> Self {
        Cell {
            address,
            size,
            memory: PhantomData,
        }
    }

    pub fn address(self) -> usize {
        self.address
    }

    #[inline]
    pub fn is_aligned(self) -> bool {
        self.address & (self.size - 1) == 0
    }

    #[inline(always)]
    pub fn load(self) -> u64 {
        if !self.is_aligned() {
            return self.load_by_byte();
        }
        with_atomic!(self, |atomic| atomic.load(Relaxed).into())
    }

    #[cold]
    fn load_by_byte(self) -> u64 {
        self.bytes().map(|(shift, byte)| byte.load() << shift).sum()
    }

    #[inline]
    pub fn store(self, bits: u64) {
        if !self.is_aligned() {
            return self
                .bytes()
                .for_each(|(shift, byte)| byte.store(bits >> shift));
        }
        with_atomic!(self, |atomic| atomic.store(bits as _, Relaxed));
    }

    /// Changes an aligned cell atomically, unless `change` gives `None`. Returns its old value,
    /// and whether it was written.
    pub fn update(self, change: impl Fn(u64) -> Option<u64>) -> (u64, bool) {
        with_atomic!(self, |atomic| {
            let outcome =
                atomic.fetch_update(AcqRel, Acquire, |old| Some(change(old.into())? as _));
            let (Ok(old) | Err(old)) = outcome;
            (old.into(), outcome.is_ok())
        })
    }

    /// Each byte, and the position of its lowest bit in the value.
    pub fn bytes(self) -> impl Iterator<Item = (usize, Self)> {
        (0..self.size).map(move |offset| {
            let rank = match cfg!(target_endian = "little") {
                true => offset,
                false => self.size - 1 - offset,
            };
            let byte = Cell {
                address: self.address + offset,
                size: 1,
                ..self
            };
            (8 * rank, byte)
        })
    }
}
