//! What each variable holds on the path that is being followed.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use asc_ir::{Op, Stmt, Value, Var, walk};

/// What is known of one variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Content {
    /// It may not have been set, so that a new read of it could be invalid.
    #[default]
    Unset,
    Unknown,
    /// It equals this value, which may have gone out of scope.
    Known(Value),
}

/// The variables that a path changed, in order, with their last contents.
pub(super) type Changes = SmallVec<[(Var, Content); 4]>;

/// The contents of all variables, with a trail to undo a path in time proportional to its length.
#[derive(Default)]
pub(super) struct Variables {
    contents: SecondaryMap<Var, Content>,
    trail: Vec<(Var, Content)>,
}

impl Variables {
    pub fn get(&self, var: Var) -> Content {
        self.contents[var]
    }

    pub fn set(&mut self, var: Var, content: Content) {
        let before = std::mem::replace(&mut self.contents[var], content);
        if before != content {
            self.trail.push((var, before));
        }
    }

    /// A point for [`Variables::undo`].
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Goes back to `mark`, and tells what had changed since.
    pub fn undo(&mut self, mark: usize) -> Changes {
        let changed = self.trail[mark..].iter();
        let mut changes: Changes = changed.map(|&(var, _)| (var, self.get(var))).collect();
        changes.sort_unstable_by_key(|&(var, _)| var);
        changes.dedup();
        for (var, before) in self.trail.drain(mark..).rev() {
            self.contents[var] = before;
        }
        changes
    }

    /// Keeps what holds after either of two paths from here.
    pub fn join(&mut self, first: &Changes, second: &Changes) {
        let after = |path: &Changes, var| match path.binary_search_by_key(&var, |&(var, _)| var) {
            Ok(index) => path[index].1,
            Err(_) => self.get(var),
        };
        let joined = first.iter().chain(second).map(|&(var, _)| {
            let content = match (after(first, var), after(second, var)) {
                (a, b) if a == b => a,
                (Content::Unset, _) | (_, Content::Unset) => Content::Unset,
                _ => Content::Unknown,
            };
            (var, content)
        });
        for (var, content) in joined.collect::<Changes>() {
            self.set(var, content);
        }
    }

    /// Forgets the value of each variable that `body` sets.
    pub fn forget_set_in(&mut self, body: &[Stmt]) {
        walk(body, &mut |stmt| {
            if let Op::Set(var, _) = stmt.op
                && self.get(var) != Content::Unset
            {
                self.set(var, Content::Unknown);
            }
        });
    }
}
