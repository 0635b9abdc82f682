//! Which variables are set on every path to the current statement.

use cranelift_entity::SecondaryMap;

use crate::Var;

/// When a variable joined the trail. Each stamp is greater than the last, and zero means unset.
type Stamp = u64;

/// The variables that are certainly set, as a stack that can be cut back to an earlier state.
#[derive(Default)]
pub(super) struct Assigned {
    trail: Vec<Var>,
    stamps: SecondaryMap<Var, Stamp>,
    clock: Stamp,
    /// No path leads here, so every variable counts as set.
    unreachable: bool,
}

/// The end of a construct, where its paths meet.
pub(super) struct Join {
    trail_at_entry: usize,
    unreachable_at_entry: bool,
    /// What every path so far has set since the entry, in order of stamps. `None` until one arrives.
    common: Option<Vec<(Stamp, Var)>>,
}

impl Assigned {
    pub fn is_set(&self, var: Var) -> bool {
        self.unreachable || self.stamps[var] != 0
    }

    pub fn set(&mut self, var: Var) {
        if !self.is_set(var) {
            self.clock += 1;
            self.stamps[var] = self.clock;
            self.trail.push(var);
        }
    }

    /// Enters a construct.
    pub fn fork(&self) -> Join {
        Join {
            trail_at_entry: self.trail.len(),
            unreachable_at_entry: self.unreachable,
            common: None,
        }
    }

    /// Ends the current path at `join`.
    pub fn arrive(&mut self, join: &mut Join) {
        if std::mem::replace(&mut self.unreachable, true) {
            return;
        }
        let stamped = |var: Var| (self.stamps[var], var);
        let Some(common) = &mut join.common else {
            let since_entry = &self.trail[join.trail_at_entry..];
            join.common = Some(since_entry.iter().copied().map(stamped).collect());
            return;
        };
        // The trail is a stack, so what has stayed on it since the last arrival is a prefix.
        // Skipping that keeps a construct with many breaks and many variables linear.
        let kept = common.partition_point(|&(stamp, var)| self.stamps[var] == stamp);
        let cut = common.split_off(kept).into_iter();
        common.extend(cut.map(|(_, var)| stamped(var)).filter(|set| set.0 != 0));
        common[kept..].sort_unstable();
    }

    /// Starts another path from the construct's entry.
    pub fn restart(&mut self, join: &Join) {
        for var in self.trail.drain(join.trail_at_entry..) {
            self.stamps[var] = 0;
        }
        self.unreachable = join.unreachable_at_entry;
    }

    /// Goes on after the construct, from the paths that have arrived.
    pub fn merge(&mut self, join: Join) {
        self.restart(&join);
        match join.common {
            Some(common) => common.into_iter().for_each(|(_, var)| self.set(var)),
            None => self.unreachable = true,
        }
    }
}
