//! Transformations of a verified kernel, as each of its threads sees it.
//!
//! None of them knows about vector lanes. Each keeps a kernel valid, and keeps which threads are
//! active at every statement that can tell: ballots, shuffles and barriers.

mod algebra;
mod casts;
mod divide;
mod duplicate;
mod flatten;
mod forward;
mod lanes;
mod memory;
mod promote;
mod prune;
mod select;
mod trips;
mod values;
mod variables;

pub use divide::LARGEST_FLOAT_DIVIDEND;
pub use duplicate::{duplicate, duplicate_region};

use asc_ir::{Kernel, statement_count};

macro_rules! switches {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Which optimisations [`simplify`] makes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Switches {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Switches {
            /// Every optimisation.
            pub const ALL: Switches = Switches { $($name: true,)* };
            /// No optimisation.
            pub const NONE: Switches = Switches { $($name: false,)* };

            /// Sets each switch to the next answer of `choose`.
            pub fn from_fn(mut choose: impl FnMut() -> bool) -> Switches {
                Switches { $($name: choose(),)* }
            }
        }
    };
}

switches! {
    /// Removes blocks, and writes every branch that breaks away as `if c { ..; break }`.
    flatten,
    /// Replaces the reading of a variable with the value that it is known to hold.
    forward,
    /// Evaluates constants, and applies exact identities.
    fold,
    /// Tracks the ranges and clear bits of integers, for `fold` to use.
    ranges,
    /// Lets `fold` use what branches and checks have established.
    conditions,
    /// Has `fold` divide by constants through multiplication, which hides a remainder's range from
    /// later calls.
    divide,
    /// Computes each pure expression once.
    share,
    /// Reuses what was loaded or stored, until that buffer or array may have changed.
    reuse_loads,
    /// Turns small branches into selects.
    select,
    /// Unrolls short loops of a constant trip count. It needs `forward` and `fold`.
    unroll,
    /// Keeps local memory that is only used at fixed offsets in variables.
    promote,
    /// Removes statements whose results nothing needs.
    prune,
}

/// Each round is linear, and nearly all kernels settle in three.
const MAX_ROUNDS: usize = 8;
/// The statements that unrolling may add to any kernel. A large one may also grow by a quarter.
const GROWTH_ALLOWANCE: usize = 3072;

/// Brings `kernel` close to single-assignment form, and drops every `CheckOverflow`.
///
/// Its exits must have been settled, since that depends on which statements are left to run.
pub fn simplify(kernel: &mut Kernel, switches: &Switches) {
    let mut size = statement_count(&kernel.body);
    let mut growth = GROWTH_ALLOWANCE + size / 4;
    // Divisions wait for the rest to settle, which can use their ranges until then.
    let mut divide = false;
    for round in 1..=MAX_ROUNDS {
        divide = switches.divide && (divide || round + 1 >= MAX_ROUNDS);
        if switches.flatten {
            flatten::run(kernel);
        }
        let growth_before = growth;
        let has_division = forward::run(
            kernel,
            Switches {
                divide,
                ..*switches
            },
            &mut growth,
        );
        if switches.prune {
            prune::run(kernel);
        }
        let promoted = switches.promote && promote::run(kernel);
        let size_before = std::mem::replace(&mut size, statement_count(&kernel.body));
        if !promoted && growth == growth_before && size == size_before {
            if divide || !(has_division && switches.divide) {
                break;
            }
            divide = true;
        }
    }
}
