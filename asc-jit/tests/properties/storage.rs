//! Memory for a buffer, in which a stray access shows.

use std::ops::Range;

use asc_ir::Ty;
use memmap2::MmapMut;

/// The bytes on each side of a buffer, which nothing may change.
const MARGIN: usize = 128;
const MARGIN_BYTE: u8 = 0xA5;
/// A multiple of any page size.
const GUARD: usize = 1 << 16;

/// A buffer between margins. On Unix, a page that cannot be touched may stand for either.
pub struct Storage {
    pages: MmapMut,
    elements: Range<usize>,
    with_margins: Range<usize>,
    size: usize,
}

impl Storage {
    /// By `turn`, the buffer starts at a guard page, ends at one, or is aligned for its elements and
    /// no better.
    pub fn new(ty: Ty, elements: &[u64], turn: usize) -> Storage {
        let size = ty.bytes() as usize;
        let bytes = elements.len() * size;
        let end = GUARD + (bytes + 3 * MARGIN).next_multiple_of(GUARD);
        let mut pages = MmapMut::map_anon(end + GUARD).unwrap();
        #[cfg(unix)]
        for start in [0, end] {
            let guard = pages[start..].as_mut_ptr().cast();
            // SAFETY: these are whole pages of our own mapping, and nothing reads them.
            assert_eq!(0, unsafe { libc::mprotect(guard, GUARD, libc::PROT_NONE) });
        }
        let start = [GUARD, end - bytes, GUARD + MARGIN + size][turn % 3];
        let with_margins = GUARD.max(start - MARGIN)..end.min(start + bytes + MARGIN);
        pages[with_margins.clone()].fill(MARGIN_BYTE);
        for (slot, bits) in pages[start..end].chunks_mut(size).zip(elements) {
            slot.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Storage {
            pages,
            elements: start..start + bytes,
            with_margins,
            size,
        }
    }

    pub fn address(&mut self) -> u64 {
        (self.pages.as_mut_ptr().expose_provenance() + self.elements.start) as u64
    }

    pub fn elements(&self) -> Vec<u64> {
        let before = &self.pages[self.with_margins.start..self.elements.start];
        let after = &self.pages[self.elements.end..self.with_margins.end];
        assert!(
            before.iter().chain(after).all(|&byte| byte == MARGIN_BYTE),
            "a store missed its buffer"
        );
        let word = |slot: &[u8]| slot.iter().rfold(0, |bits, &b| bits << 8 | u64::from(b));
        let slots = self.pages[self.elements.clone()].chunks(self.size);
        slots.map(word).collect()
    }
}
