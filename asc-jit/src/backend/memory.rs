//! Executable memory.

use std::sync::{Mutex, PoisonError};

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider, SystemMemoryProvider};

use super::{CompileError, Entry};

/// Enough for any constant that the code holds.
const ALIGNMENT: u64 = 64;

/// One function, in pages of its own that are never writable and executable at once.
pub(super) struct Executable {
    entry: Entry,
    /// The size of its code.
    pub bytes: usize,
    _pages: Pages,
}

/// The lock is never taken: it only makes the provider `Sync`.
struct Pages(Mutex<SystemMemoryProvider>);

impl Executable {
    /// Copies position-independent machine code, which starts with its entry point.
    pub fn new(code: &[u8]) -> Result<Self, CompileError> {
        let mut pages = Pages(Mutex::new(SystemMemoryProvider::new()));
        let start = pages
            .provider()
            .allocate(code.len(), ALIGNMENT, JITMemoryKind::Executable)
            .map_err(|error| CompileError::Memory(error.to_string()))?;
        // SAFETY: `start` is a fresh, writable allocation of `code.len()` bytes.
        unsafe { start.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        pages
            .provider()
            .finalize(BranchProtection::None)
            .map_err(|error| CompileError::Memory(error.to_string()))?;
        // SAFETY: the pointer is not null, as no function is empty. Calling it is itself unsafe.
        let entry = unsafe { std::mem::transmute::<*mut u8, Entry>(start) };
        Ok(Self {
            entry,
            bytes: code.len(),
            _pages: pages,
        })
    }

    pub fn entry(&self) -> Entry {
        self.entry
    }
}

impl Pages {
    fn provider(&mut self) -> &mut SystemMemoryProvider {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: whoever calls the entry point must keep its owner alive meanwhile.
        unsafe { self.provider().free_memory() }
    }
}
