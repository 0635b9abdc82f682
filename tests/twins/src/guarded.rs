//! A buffer between pages that nothing may touch.

use std::ops::Range;

use memmap2::MmapMut;

/// Fills what is left of the buffer's first and last pages.
const FILLER: u8 = 0xA5;

pub struct Guarded {
    map: MmapMut,
    buffer: Range<usize>,
    /// The pages that hold any of the buffer.
    pages: Range<usize>,
}

impl Guarded {
    /// A copy of `bytes` whose byte at `pivot` starts a page. Only the pages that hold some of the
    /// range `written` can be written.
    pub fn new(bytes: &[u8], pivot: usize, written: Range<usize>) -> Guarded {
        // SAFETY: the call touches no memory.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let start = page + pivot.next_multiple_of(page) - pivot;
        let pages_of = |range: Range<usize>| match range.is_empty() {
            true => page..page,
            false => {
                (start + range.start) / page * page..(start + range.end).next_multiple_of(page)
            }
        };
        let (buffer, pages) = (start..start + bytes.len(), pages_of(0..bytes.len()));
        let mut map = MmapMut::map_anon(pages.end + page).unwrap();
        map[pages.clone()].fill(FILLER);
        map[buffer.clone()].copy_from_slice(bytes);
        for (range, access) in [
            (0..map.len(), libc::PROT_NONE),
            (pages.clone(), libc::PROT_READ),
            (pages_of(written), libc::PROT_READ | libc::PROT_WRITE),
        ] {
            // SAFETY: these are whole pages of the map, and a stray access is meant to end the process.
            let status = unsafe {
                libc::mprotect(
                    map.as_mut_ptr().add(range.start).cast(),
                    range.len(),
                    access,
                )
            };
            assert_eq!(status, 0);
        }
        Guarded { map, buffer, pages }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.map[self.buffer.clone()]
    }

    pub fn is_untouched_outside(&self) -> bool {
        let margins = [
            self.pages.start..self.buffer.start,
            self.buffer.end..self.pages.end,
        ];
        margins
            .into_iter()
            .all(|margin| self.map[margin].iter().all(|&byte| byte == FILLER))
    }
}
