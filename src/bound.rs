//! A kernel with its arguments, ready to launch.

use std::marker::PhantomData;
use std::ops::Range;

use asc_ir::launch::Fault;
use asc_ir::lower::Traps;
use asc_ir::{Kernel, Location};
use asc_runtime::{Error, IntoDim3, Settings, Source};

use crate::private::{Arguments, Body, GlobalVector, Origin, Simd, Simt, Words, describe};

/// What calling a kernel on the host gives: the kernel and its arguments. Nothing has run yet.
///
/// It keeps the buffers borrowed until it is launched or dropped, and can be sent to another thread.
///
/// `K` is the [kind](crate::kind) of kernel, which decides what `launch` takes. `B` stands for the
/// function and `A` for the arguments. Their types may change, so leave them generic or opaque:
///
/// ```
/// use asc_vf::prelude::*;
/// use asc_vf::{Bound, kind};
///
/// #[simt_vf]
/// fn scale(x: &mut [f32], factor: f32) {
///     x[global_id()] *= factor;
/// }
///
/// fn double<'a>(x: &'a mut [f32]) -> Bound<kind::Simt, impl Sized, impl Send + 'a> {
///     scale(x, 2.0)
/// }
///
/// let mut x = [1.0, 2.0];
/// double(&mut x).launch(1, 2)?;
/// assert_eq!(x, [2.0, 4.0]);
/// # Ok::<(), asc_vf::Error>(())
/// ```
#[must_use = "a kernel does nothing until it is launched; call `.launch(..)` on it"]
pub struct Bound<K, B, A> {
    arguments: A,
    push: fn(&mut A, &mut Words),
    source: Source,
    settings: Settings,
    marker: PhantomData<fn() -> (K, B)>,
}

fn lower<B: Body, A: Arguments<R>, R>(block: [u32; 3], traps: Traps) -> Result<Kernel, Fault> {
    let mut parameters = Vec::new();
    A::passing(&mut parameters);
    asc_ir::lower::lower(describe::<B>(), &parameters, block, traps)
}

impl<K, B, A> Bound<K, B, A> {
    #[doc(hidden)]
    #[inline]
    pub fn new<R>(
        _: B,
        _routes: R,
        arguments: A,
        (name, file, line): Origin,
        max_threads: i128,
    ) -> Self
    where
        B: Body,
        A: Arguments<R>,
    {
        Bound {
            arguments,
            push: A::push,
            source: Source {
                id: typeid::of::<(B, A, R)>(),
                name,
                location: Location { file, line },
                max_threads: max_threads.clamp(0, u64::MAX.into()) as u64,
                lower: lower::<B, A, R>,
            },
            settings: Settings::default(),
            marker: PhantomData,
        }
    }

    /// Runs the launch under the checker, which also finds races, reads of uninitialised shared
    /// memory, integer overflow and deadlock. It is much slower.
    pub fn checked(mut self) -> Self {
        self.settings.checked = true;
        self
    }

    /// As [`checked`](Self::checked), and also reports the first operation or math call that makes
    /// a NaN of operands that had none.
    pub fn trap_nan(mut self) -> Self {
        self.settings.traps.nan = true;
        self.checked()
    }

    /// As [`checked`](Self::checked), and also runs `debug_assert!` and its kin, reports overflow in
    /// the lanes of registers, and reports as `NotPortable` what has no meaning on a device.
    pub fn strict(mut self) -> Self {
        self.settings.traps.strict = true;
        self.checked()
    }

    /// Runs only these blocks under the checker, and the others as compiled code. Blocks are
    /// numbered x first, and the range may pass the grid's end. With a grid barrier, all are checked.
    pub fn check_blocks(mut self, blocks: Range<u64>) -> Self {
        self.settings.checked_blocks = Some((blocks.start, blocks.end));
        self.checked()
    }

    /// Sets the size of each block's [`dynamic_shared`](crate::prelude::dynamic_shared) memory,
    /// which is otherwise empty.
    pub fn shared_bytes(mut self, bytes: usize) -> Self {
        self.settings.shared_bytes = bytes;
        self
    }

    /// The kernel as the runtime sees it, for tests that compile it themselves.
    #[doc(hidden)]
    pub fn source(&self) -> Source {
        self.source
    }

    /// The argument words, for such tests. They are valid until `self` is used again.
    #[doc(hidden)]
    pub fn words(&mut self) -> Words {
        let mut words = Words::new();
        (self.push)(&mut self.arguments, &mut words);
        words
    }

    #[inline]
    pub(crate) fn run(mut self, grid: impl IntoDim3, block: impl IntoDim3) -> Result<(), Error> {
        // Filled where they stay, as moving them would copy half a KiB.
        let mut words = Words::new();
        (self.push)(&mut self.arguments, &mut words);
        // SAFETY: lowering checks every access against the parameters that `A` describes, and the
        // id tells `A` apart. The words come from the same sealed trait. `self` holds each argument
        // or its borrow until the call returns, and only slices of `Pod` elements are writable.
        unsafe { asc_runtime::launch(&self.source, &words, grid, block, self.settings) }
    }
}

impl<B, A> Bound<Simt, B, A> {
    /// Runs a SIMT kernel as a grid of blocks of threads, and returns when all are done.
    ///
    /// # Errors
    ///
    /// If the shape is invalid, the kernel is refused, or a thread faults.
    pub fn launch(self, grid: impl IntoDim3, block: impl IntoDim3) -> Result<(), Error> {
        self.run(grid, block)
    }

    /// Says by source line how each access, branch and barrier was compiled, and runs nothing. The
    /// text is for people, and may change.
    ///
    /// # Errors
    ///
    /// If `launch` would refuse the launch.
    pub fn explain(self, grid: impl IntoDim3, block: impl IntoDim3) -> Result<String, Error> {
        asc_runtime::explain(&self.source, grid, block, self.settings)
    }
}

impl<B, A> Bound<GlobalVector, B, A> {
    /// Runs a `global_vector` kernel once for each block of a grid, and returns when all are done.
    ///
    /// # Errors
    ///
    /// If the shape is invalid, the kernel is refused, or a block faults.
    pub fn launch(self, grid: impl IntoDim3) -> Result<(), Error> {
        self.run(grid, 1)
    }

    /// Says by source line how each access, branch and barrier was compiled, and runs nothing. The
    /// text is for people, and may change.
    ///
    /// # Errors
    ///
    /// If `launch` would refuse the launch.
    pub fn explain(self, grid: impl IntoDim3) -> Result<String, Error> {
        asc_runtime::explain(&self.source, grid, 1, self.settings)
    }
}

impl<B, A> Bound<Simd, B, A> {
    /// Runs a SIMD kernel once.
    ///
    /// # Errors
    ///
    /// If the kernel is refused, or faults.
    pub fn launch(self) -> Result<(), Error> {
        self.run(1, 1)
    }

    /// Says by source line how each access, branch and barrier was compiled, and runs nothing. The
    /// text is for people, and may change.
    ///
    /// # Errors
    ///
    /// If `launch` would refuse the launch.
    pub fn explain(self) -> Result<String, Error> {
        asc_runtime::explain(&self.source, 1, 1, self.settings)
    }
}
