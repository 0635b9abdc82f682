//! Decides when a kernel is worth compiling again for the sizes that it keeps being launched with.
//!
//! Each thread counts its launches by their sizes. Once those of one *habit* have taken as long as
//! compiling the kernel did, another thread compiles it for them, and no launch waits for that.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use asc_ir::launch::Launch;
use asc_ir::room;
use asc_jit::{CompileError, Compiled, Sizes};

use crate::float_mode::DefaultMode;
use crate::lock;

/// The most versions of one kernel, and the most habits that a thread follows for it.
const MOST_VERSIONS: usize = 8;
/// A habit's first launch is not timed, as it may be the only one, and its caches are cold.
const FIRST_TIMED: u64 = 2;
/// A habit that still has no code after this many times as many launches asks again.
const PATIENCE: u64 = 16;
/// The compiler makes itself a stack, so its thread needs little.
const THREAD_STACK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Never,
    WhenItPays,
    /// The first launch with new sizes waits for its code.
    AtOnce,
}

static POLICY: LazyLock<Policy> = LazyLock::new(|| match std::env::var_os("ASC_TAILOR") {
    Some(value) if value == "0" => Policy::Never,
    Some(value) if !value.is_empty() => Policy::AtOnce,
    _ => Policy::WhenItPays,
});

/// A compiled kernel, and its versions for particular sizes.
pub(crate) struct Versions {
    pub general: Compiled,
    compile_time: Duration,
    /// The sizes of each version that has been started.
    ordered: Mutex<[Option<Sizes>; MOST_VERSIONS]>,
    tailored: [OnceLock<Box<(Sizes, Compiled)>>; MOST_VERSIONS],
}

/// The sizes with which one thread has launched one kernel.
#[derive(Default)]
pub(crate) struct Habits(RefCell<Vec<Habit>>);

struct Habit {
    sizes: Sizes,
    launches: u64,
    /// The count at which a launch is next timed.
    next_timed: u64,
}

impl Versions {
    pub fn new(general: Compiled, compile_time: Duration) -> Self {
        let (ordered, tailored) = Default::default();
        Versions {
            general,
            compile_time,
            ordered,
            tailored,
        }
    }

    /// Has `run` make a launch, with the best code that there is for it.
    ///
    /// # Safety
    ///
    /// The launch's arguments must be valid for the kernel.
    #[inline]
    pub unsafe fn launch<T>(
        self: &Arc<Self>,
        habits: &Habits,
        launch: &Launch,
        run: impl FnOnce(&Compiled) -> T,
    ) -> T {
        let choose = |launch: &Launch| self.choose(habits, launch, run);
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.general.with_fields(launch, choose) }
    }

    #[inline]
    fn choose<T>(
        self: &Arc<Self>,
        habits: &Habits,
        launch: &Launch,
        run: impl FnOnce(&Compiled) -> T,
    ) -> T {
        let (code, start) = match self.tailored_to(launch) {
            Some(code) => (code, None),
            None if *POLICY == Policy::AtOnce => (self.tailor_now(launch), None),
            None => {
                let is_timed = *POLICY == Policy::WhenItPays && habits.count(&self.general, launch);
                (&self.general, is_timed.then(Instant::now))
            }
        };
        let outcome = run(code);
        if let Some(start) = start
            && let Some(sizes) = habits.weigh(launch, start.elapsed(), self.compile_time)
        {
            self.order(sizes);
        }
        outcome
    }

    #[cold]
    fn tailor_now(self: &Arc<Self>, launch: &Launch) -> &Compiled {
        if let Some(compiler) = self.order(self.general.sizes(launch))
            && let Err(panic) = compiler.join()
        {
            std::panic::resume_unwind(panic);
        }
        self.tailored_to(launch).unwrap_or(&self.general)
    }

    #[inline]
    fn tailored_to(&self, launch: &Launch) -> Option<&Compiled> {
        let mut ready = self.tailored.iter().filter_map(OnceLock::get);
        ready
            .find(|version| version.0.fit(launch))
            .map(|version| &version.1)
    }

    /// Starts a thread that compiles for these sizes. If anything fails, the general code serves.
    #[cold]
    fn order(self: &Arc<Self>, sizes: Sizes) -> Option<std::thread::JoinHandle<()>> {
        let mut ordered = lock(&self.ordered);
        let slot = ordered.iter().position(Option::is_none)?;
        (!ordered.iter().flatten().any(|other| other.cover(&sizes))).then_some(())?;
        // A thread that starts with no memory to spare aborts the process.
        room::ensure(THREAD_STACK_BYTES, "a thread").ok()?;
        let (this, wanted) = (self.clone(), sizes.clone());
        let compile = move || {
            let _mode = DefaultMode::set();
            match this.general.tailored(&wanted) {
                Ok(code) => _ = this.tailored[slot].set(Box::new((wanted, code))),
                Err(CompileError::Shortage(_)) => lock(&this.ordered)[slot] = None,
                Err(_) => {}
            }
        };
        let thread = std::thread::Builder::new().name("asc-vf".into());
        let compiler = thread.stack_size(THREAD_STACK_BYTES).spawn(compile).ok()?;
        ordered[slot] = Some(sizes);
        Some(compiler)
    }
}

impl Habits {
    /// Counts a launch, and tells whether to time it.
    #[inline]
    fn count(&self, code: &Compiled, launch: &Launch) -> bool {
        let mut habits = self.0.borrow_mut();
        let Some(habit) = habits.iter_mut().find(|habit| habit.sizes.fit(launch)) else {
            adopt(&mut habits, code, launch);
            return false;
        };
        habit.launches += 1;
        habit.launches >= habit.next_timed
    }

    /// Gives the sizes of a launch's habit, if launches of this length have by now taken `cost`.
    fn weigh(&self, launch: &Launch, time: Duration, cost: Duration) -> Option<Sizes> {
        let mut habits = self.0.borrow_mut();
        let habit = habits.iter_mut().find(|habit| habit.sizes.fit(launch))?;
        let needed = cost.div_duration_f64(time).ceil() as u64;
        let pays = habit.launches >= needed;
        habit.next_timed = if pays {
            habit.launches.saturating_mul(PATIENCE)
        } else {
            needed
        };
        pays.then(|| habit.sizes.clone())
    }
}

/// Makes a habit for a launch that fits none. If there are too many, the nearest forgets the sizes in
/// which the launch differs: so a step's number stays a variable, and the widths beside it do not.
#[cold]
fn adopt(habits: &mut Vec<Habit>, code: &Compiled, launch: &Launch) {
    let nearest = habits
        .iter()
        .min_by_key(|habit| habit.sizes.misfits(launch));
    let sizes = match nearest.filter(|_| habits.len() == MOST_VERSIONS) {
        None => code.sizes(launch),
        Some(nearest) => {
            let mut sizes = nearest.sizes.clone();
            sizes.let_out(launch);
            sizes
        }
    };
    habits.retain(|habit| !sizes.cover(&habit.sizes));
    habits.push(Habit {
        sizes,
        launches: 1,
        next_timed: FIRST_TIMED,
    });
}

#[cfg(test)]
mod tests;
