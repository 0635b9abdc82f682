//! Checks that a kernel is well formed. The interpreter and the JIT rely on these invariants.
//!
//! Tables
//! - Every handle, argument index and axis names something that exists.
//! - A buffer's argument word is followed by a `U64` length, and no scalar argument is a pointer.
//! - An alignment is a power of two up to 64, and a constant table has the size that it declares.
//! - There is at most one dynamic shared allocation, and its declared size is zero.
//!
//! Values and variables
//! - A value is a constant, or is defined by one `Let` and used only where that is visible.
//! - A variable is set before it is read, on every path.
//! - A variable that is set in a region is neither set nor read outside that region.
//! - Operands and results have the types that their operation documents.
//!
//! Control flow
//! - A label names one loop, block or region.
//! - A break is the last statement of its list, and leaves an enclosing construct without going
//!   past a region.
//!
//! Regions
//! - Regions do not nest. Their bound is from 1 to [`Kernel::most_threads`], and the
//!   constant extents are not zero and keep within it.
//! - A lockstep region is [`LOCKSTEP_LANES`](crate::LOCKSTEP_LANES) by 1 by 1.
//! - Thread positions, ballots and shuffles stand in a region. Barriers, tile syncs and the
//!   addresses of per-thread memory stand in a SIMT region.
//! - A tile is a power of two up to [`WARP_SIZE`](crate::WARP_SIZE).
//!
//! Addresses are not checked. For a given depth of nesting, the time taken is linear in the size.

/// Returns a formatted error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

mod assigned;
mod flow;
mod tables;
mod types;

use crate::steps::{Step, steps};
use crate::{Kernel, Location, print};

/// A broken invariant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct VerifyError {
    /// What is wrong, and in which statement.
    pub message: String,
    /// The source line of that statement, or else of the kernel.
    pub location: Location,
}

/// The outcome of one check: nothing, or what is wrong.
type Verdict = Result<(), String>;

/// Finds the first place where `kernel` breaks a rule that the IR's types document.
pub fn verify(kernel: &Kernel) -> Result<(), VerifyError> {
    let error = |site, message| {
        let known = kernel.sites.get(site).or(kernel.sites.get(kernel.site));
        let unknown = Location {
            file: "<unknown>",
            line: 0,
        };
        VerifyError {
            message,
            location: known.copied().unwrap_or(unknown),
        }
    };
    tables::declarations(kernel).map_err(|message| error(kernel.site, message))?;
    let mut flow = flow::Flow::new(kernel);
    for step in steps(&kernel.body) {
        match step {
            Step::Begin(stmt) => {
                tables::handles(kernel, stmt).map_err(|message| error(stmt.site, message))?;
                let verdict =
                    types::statement(kernel, &stmt.op).and_then(|()| flow.begin(&stmt.op));
                verdict.map_err(|message| {
                    let text = print::statement(kernel, &stmt.op);
                    error(stmt.site, format!("{message}, in `{text}`"))
                })?;
            }
            Step::Else(_) => flow.otherwise(),
            Step::End(stmt) => flow.end(&stmt.op),
        }
    }
    Ok(())
}
