//! Which bytes of its shared memory a block has written.

use std::ops::Range;

/// One allocation.
#[derive(Clone)]
pub(super) struct Written {
    bytes: Vec<bool>,
    /// How many are false.
    missing: usize,
}

impl Written {
    pub fn new(size: usize) -> Self {
        Written {
            bytes: vec![false; size],
            missing: size,
        }
    }

    pub fn clear(&mut self) {
        self.bytes.fill(false);
        self.missing = self.bytes.len();
    }

    pub fn is_full(&self) -> bool {
        self.missing == 0
    }

    #[inline]
    pub fn add(&mut self, bytes: Range<usize>) {
        if !self.is_full() {
            for byte in &mut self.bytes[bytes] {
                self.missing -= usize::from(!std::mem::replace(byte, true));
            }
        }
    }

    /// The first of these bytes that has not been written.
    #[inline]
    pub fn first_gap(&self, mut bytes: Range<usize>) -> Option<usize> {
        bytes.find(|&at| !self.bytes[at])
    }
}
