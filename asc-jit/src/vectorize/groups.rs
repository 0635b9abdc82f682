//! Finds a thread's neighbouring loads, or stores, that can be made together.
//!
//! The loads of a group all happen where the first stands, and the stores where the last does.

use asc_ir::{Expr, Mode, Op, Stmt, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Vectorizer;
use crate::analysis::Place;

/// The farthest that a member lies from the first of its group, in bytes.
const REACH: i64 = 128;
/// Bounds on the groups that are open at once, and on the stores that a load may pass.
const MOST_OPEN: usize = 32;
const MOST_PASSED: usize = 64;

/// Accesses of one size, near one pointer.
#[derive(Clone)]
pub struct Group {
    pub pointer: Value,
    /// The bytes from there to each access, and the value that it loads or stores.
    pub members: SmallVec<[(i32, Value); 4]>,
}

impl Group {
    pub fn single(pointer: Value, value: Value) -> Group {
        let members = smallvec::smallvec![(0, value)];
        Group { pointer, members }
    }
}

/// By its index in a list: the group that a statement makes, or `None` if another makes its access.
pub type Groups = FxHashMap<usize, Option<Group>>;

struct Open {
    group: Group,
    statements: Vec<usize>,
    writes: bool,
    /// The place of each member, and their size.
    places: Vec<Place>,
    bytes: u32,
    /// For loads: the stores that a later member would pass.
    passed: Vec<(Place, u32)>,
}

impl Open {
    fn touches(&self, place: &Place, bytes: u32) -> bool {
        self.places
            .iter()
            .any(|own| own.may_overlap(self.bytes, place, bytes))
    }

    /// Where an access would lie in this group, if it can join.
    fn offset_for(&self, place: &Place, bytes: u32, writes: bool) -> Option<i32> {
        let offset = place
            .distance_from(&self.places[0])
            .filter(|offset| (-REACH..=REACH).contains(offset))?;
        let is_free = self
            .passed
            .iter()
            .all(|(store, size)| !store.may_overlap(*size, place, bytes));
        (self.writes == writes && self.bytes == bytes && is_free).then_some(offset as i32)
    }

    fn close(self, groups: &mut Groups) {
        if let [first, .., last] = self.statements[..] {
            groups.extend(self.statements.iter().map(|&at| (at, None)));
            groups.insert(if self.writes { last } else { first }, Some(self.group));
        }
    }
}

impl Vectorizer<'_> {
    pub(super) fn find_groups(&self, body: &[Stmt]) -> Groups {
        let (mut groups, mut open) = (Groups::default(), Vec::<Open>::new());
        if !self.options.shuffle
            || self
                .gang
                .as_ref()
                .is_none_or(|gang| gang.mode != Mode::Simt)
        {
            return groups;
        }
        for (at, stmt) in body.iter().enumerate() {
            let (pointer, value, writes) = match stmt.op {
                Op::Let(value, Expr::Load(_, pointer)) => (pointer, value, false),
                Op::Store(pointer, value) => (pointer, value, true),
                Op::Let(_, expr) if !expr.has_effect() => continue,
                Op::Set(..) => continue,
                _ => {
                    open.drain(..).for_each(|group| group.close(&mut groups));
                    continue;
                }
            };
            let (place, ty) = (
                Place::of(self.kernel, &self.definitions, pointer),
                self.ty(value),
            );
            let bytes = ty.bytes();
            let must_end = |group: &mut Open| {
                group.writes && group.touches(&place, bytes) || group.passed.len() > MOST_PASSED
            };
            open.extract_if(.., must_end)
                .for_each(|group| group.close(&mut groups));
            for loads in open.iter_mut().filter(|group| writes && !group.writes) {
                loads.passed.push((place.clone(), bytes));
            }
            if self.is_uniform(pointer) || self.is_contiguous(pointer, ty) {
                continue;
            }
            let joined = open
                .iter_mut()
                .find_map(|group| Some((group.offset_for(&place, bytes, writes)?, group)));
            if let Some((offset, group)) = joined {
                group.group.members.push((offset, value));
                group.statements.push(at);
                group.places.push(place);
                continue;
            }
            // The stores of an open group may yet move past this load.
            let waiting = open.iter().filter(|group| group.writes && !writes);
            let passed = waiting
                .flat_map(|group| {
                    group
                        .places
                        .iter()
                        .map(|place| (place.clone(), group.bytes))
                })
                .collect();
            let (group, statements, places) =
                (Group::single(pointer, value), vec![at], vec![place]);
            open.push(Open {
                group,
                statements,
                writes,
                places,
                bytes,
                passed,
            });
            if open.len() > MOST_OPEN {
                open.remove(0).close(&mut groups);
            }
        }
        open.into_iter().for_each(|group| group.close(&mut groups));
        groups
    }
}
