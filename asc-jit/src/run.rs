//! Calls compiled code.

use std::ops::Range;

use asc_ir::launch::{Fault, Launch};
use asc_ir::{FaultKind, Param};

use crate::aligned::{AlignedBytes, with_frame};
use crate::backend::Entry;
use crate::frame::{Header, Report, status};
use crate::pipeline::{Compiled, Expecting, SMALL_BUFFER_BYTES, Version};
use crate::reshape::Fusion;
use crate::stack::on_stack;

/// Code that spills more than this gets a stack of its own, as the caller's may be small.
const LARGEST_SPILL: u32 = 16 << 10;
/// Room for what the code calls, of which printing takes most. Only touched pages cost memory.
pub(crate) const HELPER_STACK_BYTES: usize = 256 << 10;

/// How a call of compiled code ended.
pub(crate) enum Ended {
    Done,
    /// This many blocks were left, and the first of them needs the general code.
    Declined(u64),
}

impl Ended {
    /// # Safety
    ///
    /// The code of `version` has just returned `status`, from the frame that `header` starts.
    #[inline]
    pub unsafe fn read(
        status: u32,
        header: *const Header,
        version: &Version,
    ) -> Result<Ended, Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            match status {
                status::DONE => Ok(Ended::Done),
                status::DECLINED => Ok(Ended::Declined((*header).remaining)),
                _ => Err(fault(header, version.fusion)),
            }
        }
    }
}

impl Header {
    /// For `version` to run these blocks, of which there is at least one.
    #[inline]
    pub(crate) fn new(
        version: &Version,
        launch: &Launch,
        blocks: &Range<u64>,
        is_alone: bool,
    ) -> Header {
        Header {
            args: launch.args.as_ptr(),
            stop: launch.stop,
            reports: version.reports.as_ptr(),
            remaining: blocks.end - blocks.start,
            block: if blocks.start == 0 {
                [0; 3]
            } else {
                launch.block_position(blocks.start)
            },
            grid: launch.grid,
            is_alone: is_alone.into(),
            dynamic_shared_bytes: launch.dynamic_shared_bytes.into(),
            layers: [1, 0, 0],
            yielder: std::ptr::null(),
            report: 0,
            report_args: 0,
        }
    }
}

impl Compiled {
    /// Runs these blocks on the calling thread, until `launch.stop` is set. The thread keeps their
    /// memory for the next call: see [`release_large_frame`](crate::release_large_frame). No block
    /// waits at a grid barrier here; that takes [`Compiled::residents`].
    ///
    /// # Safety
    ///
    /// `launch.args` must suit the kernel's parameters, with each buffer valid for the accesses that
    /// its parameter allows, and the kernel must check its own accesses. The blocks must be in the
    /// grid, and the dynamic shared memory within its limit. Tailored code needs a launch that its sizes fit.
    pub unsafe fn run(&self, launch: &Launch, blocks: Range<u64>) -> Result<(), Fault> {
        let is_alone = blocks.end - blocks.start
            == launch
                .grid
                .iter()
                .map(|&extent| u64::from(extent))
                .product::<u64>();
        let first = if self.has_small_buffers(launch) {
            Expecting::UsualBlocks
        } else {
            Expecting::Nothing
        };
        let (mut expecting, mut part) = (first, blocks.clone());
        while !part.is_empty() {
            let version = self.version_or_fault(expecting)?;
            // SAFETY: the caller's promise, and the version suits the buffers.
            (expecting, part) = match unsafe { self.call(version, launch, part.clone(), is_alone) }?
            {
                Ended::Done => (first, part.end..blocks.end),
                Ended::Declined(left) => (
                    Expecting::SmallBuffers,
                    part.end - left..part.end - left + 1,
                ),
            };
        }
        Ok(())
    }

    pub(crate) fn has_small_buffers(&self, launch: &Launch) -> bool {
        let lengths = launch.args.iter().skip(1);
        self.kernel
            .params
            .iter()
            .zip(lengths)
            .all(|(param, length)| match *param {
                Param::Buffer { element_size, .. } => {
                    length.saturating_mul(element_size.into()) < SMALL_BUFFER_BYTES
                }
                Param::Scalar(_) => true,
            })
    }

    #[inline]
    pub(crate) fn version_or_fault(&self, expecting: Expecting) -> Result<&Version, Fault> {
        self.version(expecting)
            .map_err(|error| error.at(self.location()))
    }

    #[inline]
    pub(crate) fn entry_or_fault(&self, version: &Version) -> Result<Entry, Fault> {
        version
            .code
            .entry()
            .ok_or_else(|| self.unsupported("the code is for another CPU".into()))
    }

    pub(crate) fn unsupported(&self, reason: String) -> Fault {
        Fault::before_launch(FaultKind::Unsupported, reason, self.location())
    }

    /// # Safety
    ///
    /// As for [`Compiled::run`], and there is at least one block.
    unsafe fn call(
        &self,
        version: &Version,
        launch: &Launch,
        blocks: Range<u64>,
        is_alone: bool,
    ) -> Result<Ended, Fault> {
        let entry = self.entry_or_fault(version)?;
        let call = |frame: &mut AlignedBytes| {
            let header: *mut Header = frame
                .reserve(version.frame_bytes as usize)
                .map_err(|shortage| shortage.at(self.location()))?
                .cast();
            // SAFETY: the frame is aligned, starts with room for the header and is as large as the
            // code needs. `version` keeps the code, its tables and its reports alive. All else that
            // the code touches is the caller's promise.
            unsafe {
                header.write(Header::new(version, launch, &blocks, is_alone));
                Ended::read(entry(header.cast()), header, version)
            }
        };
        with_frame(|frame| match version.code.stack_bytes > LARGEST_SPILL {
            true => {
                let bytes = version.code.stack_bytes as usize + HELPER_STACK_BYTES;
                on_stack(bytes, || call(frame)).map_err(|error| error.at(self.location()))?
            }
            false => call(frame),
        })
    }
}

/// The report that the code has just made, and its arguments.
///
/// # Safety
///
/// `header` starts a frame in which compiled code has just left a report.
unsafe fn read_report<'a>(header: *const Header) -> (&'a Report, Vec<u64>) {
    // SAFETY: the code names one of its own reports, and has stored a word for each argument.
    unsafe {
        let report = &*(*header).reports.add((*header).report as usize);
        let words = header
            .byte_add((*header).report_args as usize)
            .cast::<u64>();
        let args = report
            .args
            .iter()
            .enumerate()
            .map(|(index, ty)| ty.truncate(words.add(index).read()));
        (report, args.collect())
    }
}

/// # Safety
///
/// As for [`read_report`].
unsafe fn fault(header: *const Header, fusion: Option<Fusion>) -> Fault {
    // SAFETY: the caller's promise.
    let ((report, args), mut block) = unsafe { (read_report(header), (*header).block) };
    let (args, mut thread) = match args.split_last_chunk::<3>().filter(|_| report.names_thread) {
        Some((args, thread)) => (args, Some(thread.map(|at| at as u32))),
        None => (&args[..], None),
    };
    if let (Some([x, y, z]), Some(fusion)) = (&mut thread, fusion) {
        if let Some(rows) = fusion.rows {
            *x = rows.position(std::mem::take(&mut block[0]) * fusion.width, *x, y);
        }
        (block[0], *x) = (block[0] + *x / fusion.width, *x % fusion.width);
        if fusion.most_layers > 1 {
            // SAFETY: the caller's promise.
            let ([_, across, down], layer) = (unsafe { (*header).layers }, std::mem::take(z));
            (block[0], block[1]) = (block[0] + layer * across, block[1] + layer * down);
        }
    }
    Fault {
        kind: report.fault.unwrap_or(FaultKind::Panic),
        message: report.message.render(args),
        location: report.location,
        calls: report.calls.clone(),
        block: Some(block),
        thread,
    }
}

/// What compiled code calls to print.
///
/// # Safety
///
/// As for [`read_report`].
pub unsafe extern "C" fn print_report(header: *const Header) {
    // SAFETY: the caller's promise.
    let (report, args) = unsafe { read_report(header) };
    // A type's own `Debug` may panic, and no panic may unwind into compiled code.
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| report.message.print(&args)));
}
