//! When each buffer or array last changed, so that loads from the others can be reused.

use asc_ir::{Expr, Op, Ty, Value};
use rustc_hash::FxHashMap;

use super::values::Values;
use crate::analysis::Root;

/// Times count the changes so far.
#[derive(Default)]
pub(super) struct History {
    pub now: u32,
    /// When threads last met. Nothing is carried across that, as it would have to be saved.
    met: u32,
    /// When anything that can be written may have changed.
    written: u32,
    /// The time of the last store to each, and its place among the statements if it can be read back.
    stores: FxHashMap<Root, (u32, Option<usize>)>,
}

impl Values<'_> {
    fn root(&self, mut pointer: Value) -> Root {
        while let Some(Expr::Offset(base, _)) = self.definition(pointer) {
            pointer = base;
        }
        Root::of(self.definition(pointer))
    }

    /// Notes that threads meet, or use an atomic.
    pub fn forget_memory(&mut self) {
        self.history.now += 1;
        self.history.met = self.history.now;
    }

    /// Notes stores that may go anywhere.
    pub fn forget_writable(&mut self) {
        self.history.now += 1;
        self.history.written = self.history.now;
    }

    /// Emits a store. In lockstep, another lane's value may be the one that stays.
    pub fn store(&mut self, pointer: Value, value: Value, is_lockstep: bool) {
        match self.root(pointer) {
            Root::Unknown => self.forget_writable(),
            root => {
                self.history.now += 1;
                let place = (!is_lockstep).then_some(self.out.len());
                self.history.stores.insert(root, (self.history.now, place));
            }
        }
        self.push(Op::Store(pointer, value));
    }

    /// Whether what `pointer` points to is as it was at this time.
    pub fn is_unchanged(&self, pointer: Value, since: u32) -> bool {
        let History {
            now,
            met,
            written,
            stores,
        } = &self.history;
        since
            >= match self.root(pointer) {
                Root::Unknown => *now,
                root if root.is_read_only(&self.kernel.params) => *met,
                root => stores
                    .get(&root)
                    .map_or(0, |store| store.0)
                    .max(*met)
                    .max(*written),
            }
    }

    /// The `ty` that was stored through `pointer` on every path here, if it is still there.
    pub fn stored(&self, ty: Ty, pointer: Value) -> Option<Value> {
        let &(time, place) = self.history.stores.get(&self.root(pointer))?;
        // A store in a scope that has closed is no longer in its place.
        let Op::Store(same, value) = self.out.get(place?)?.op else {
            return None;
        };
        (same == pointer && self.ty(value) == ty && self.is_unchanged(pointer, time))
            .then_some(value)
    }
}
