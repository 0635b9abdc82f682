//! Makes one store of those that several paths make to the same element.
//!
//! ```text
//! if c { out[i] = a; return }    =>    block { if c { v = a; break } v = b }
//! out[i] = b                           out[i] = v
//! ```
//!
//! Each would have been a store under a mask, which is slow, and for bytes goes lane by lane.

use asc_ir::{
    Builder, Expr, Kernel, Label, Mode, Op, Stmt, Ty, Value, any_stmt, retarget, statement_count,
    walk,
};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{extend, rewrite_regions, rewrite_statements};
use crate::analysis::{Definitions, Place};

/// The most statements in a region that is searched.
const LARGEST_REGION: usize = 2000;
/// The most elements whose stores wait.
const MOST_CELLS: usize = 16;

/// Gives the kernel, and whether it has changed.
pub fn sink_stores(kernel: Kernel, skipped: &EntitySet<Label>) -> (Kernel, bool) {
    let (definitions, variables) = (Definitions::of(&kernel), kernel.vars.len());
    let kernel = rewrite_regions(kernel, |b, mut region| {
        if region.mode == Mode::Simt
            && !skipped.contains(region.exit)
            && statement_count(&region.body) <= LARGEST_REGION
        {
            let site = b.site;
            sink_in_list(b, &definitions, &mut region.body, Some(region.exit));
            sink_in_loops(b, &definitions, &mut region.body);
            b.site = site;
        }
        b.push(Op::Threads(Box::new(region)));
    });
    let has_changed = kernel.vars.len() > variables;
    (kernel, has_changed)
}

/// The outermost go first, as `definitions` lacks what is added.
fn sink_in_loops(b: &mut Builder, definitions: &Definitions, body: &mut [Stmt]) {
    for Stmt { op, .. } in body {
        if let Op::Loop(_, trip) = op {
            sink_in_list(b, definitions, trip, None);
        }
        op.bodies_mut()
            .for_each(|inner| sink_in_loops(b, definitions, inner));
    }
}

/// Moves stores to the end of `list`, which is also where a break to `exit` goes.
fn sink_in_list(
    b: &mut Builder,
    definitions: &Definitions,
    list: &mut Vec<Stmt>,
    exit: Option<Label>,
) {
    let is_store = |op: &Op| matches!(op, Op::Store(..));
    let branches_to_store = |stmt: &Stmt| stmt.op.bodies().any(|inner| any_stmt(inner, &is_store));
    if !list.iter().any(branches_to_store) {
        return;
    }
    let start = list
        .iter()
        .take_while(|stmt| !is_store(&stmt.op) && !branches_to_store(stmt))
        .count();
    let mut survey = Survey::new(&b.kernel, definitions, &list[start..]);
    if survey.cells.is_empty() {
        return;
    }
    let mut end = survey.follow(&list[start..], Some(Written::default()));
    for (label, written) in std::mem::take(&mut survey.breaks) {
        match Some(label) == exit {
            true => end = Written::join(end, Some(written)),
            false => survey.pinned |= written.maybe,
        }
    }
    let Survey {
        cells,
        cell_of,
        pinned,
        steady,
        ..
    } = survey;
    let Some(end) = end.filter(|_| (pinned.trailing_ones() as usize) < cells.len()) else {
        return;
    };
    let mut rest = list.split_off(start);
    list.extend(b.nested(|b| {
        // For each cell that moves: its value, and whether it has one.
        let vars = Vec::from_iter(cells.iter().enumerate().map(|(at, cell)| {
            let [zero, no] = [cell.ty, Ty::Bool].map(|ty| b.constant(ty, 0));
            (pinned >> at & 1 == 0).then(|| (b.var(zero), b.var(no)))
        }));
        let done = b.new_label();
        if let Some(exit) = exit {
            retarget(&mut rest, exit, done);
        }
        let rest = rewrite_statements(b, rest, &mut |b, op| match op {
            Op::Store(pointer, value)
                if let Some((var, is_written)) = cell_of
                    .get(&(pointer, b.ty(value)))
                    .and_then(|&at| vars[at]) =>
            {
                let yes = b.bool(true);
                b.set(var, value);
                b.set(is_written, yes);
            }
            op => b.push(op),
        });
        match exit {
            Some(_) => b.push(Op::Block(done, rest)),
            None => extend(b, rest),
        }
        let mut copies = FxHashMap::default();
        for (at, (cell, vars)) in cells.iter().zip(vars).enumerate() {
            let Some((var, is_written)) = vars else {
                continue;
            };
            b.site = cell.site;
            let pointer = compute_again(b, definitions, &steady, &mut copies, cell.pointer);
            let (value, is_written) = (b.get(var), b.get(is_written));
            match end.surely >> at & 1 {
                1 => b.store(pointer, value),
                _ => b.if_then(is_written, |b| b.store(pointer, value)),
            }
        }
    }));
}

fn compute_again(
    b: &mut Builder,
    definitions: &Definitions,
    steady: &Steady,
    copies: &mut FxHashMap<Value, Value>,
    value: Value,
) -> Value {
    let Some(expr) = definitions
        .get(value)
        .filter(|_| steady.contains_key(&value))
    else {
        return value;
    };
    if let Some(&copy) = copies.get(&value) {
        return copy;
    }
    let expr = expr.map(|operand| compute_again(b, definitions, steady, copies, operand));
    let copy = b.expr(expr);
    copies.insert(value, copy);
    copy
}

/// For each value of a list that is the same on every path and trip: the first that equals it.
type Steady = FxHashMap<Value, Option<Value>>;

/// An element that several statements store to.
struct Cell {
    pointer: Value,
    ty: Ty,
    place: Place,
    site: asc_ir::Site,
}

/// The cells that have been stored to, with a bit for each.
#[derive(Clone, Copy, Default)]
struct Written {
    maybe: u32,
    surely: u32,
}

impl Written {
    /// `None` is a point that no thread reaches.
    fn join(a: Option<Written>, b: Option<Written>) -> Option<Written> {
        let both = a.zip(b).map(|(a, b)| Written {
            maybe: a.maybe | b.maybe,
            surely: a.surely & b.surely,
        });
        both.or(a).or(b)
    }
}

struct Survey<'a> {
    kernel: &'a Kernel,
    definitions: &'a Definitions,
    steady: Steady,
    cells: Vec<Cell>,
    cell_of: FxHashMap<(Value, Ty), usize>,
    /// The cells whose stores must stay, as something could tell.
    pinned: u32,
    breaks: FxHashMap<Label, Written>,
}

impl<'a> Survey<'a> {
    fn new(kernel: &'a Kernel, definitions: &'a Definitions, list: &[Stmt]) -> Self {
        let (steady, cells, cell_of, pinned, breaks) = Default::default();
        let mut survey = Survey {
            kernel,
            definitions,
            steady,
            cells,
            cell_of,
            pinned,
            breaks,
        };
        let (mut firsts, mut stores) = (FxHashMap::default(), Vec::new());
        walk(list, &mut |stmt| match stmt.op {
            Op::Let(value, expr) => {
                let is_steady =
                    expr.is_pure() && !expr.any_operand(|operand| survey.first(operand).is_none());
                let first = is_steady.then(|| {
                    *firsts
                        .entry(expr.map(|operand| survey.first(operand).unwrap_or(operand)))
                        .or_insert(value)
                });
                survey.steady.insert(value, first);
            }
            Op::Store(pointer, value)
                if survey.first(pointer).is_some() && kernel.ty(value) != Ty::Ptr =>
            {
                let (ty, place, site) = (kernel.ty(value), survey.place(pointer), stmt.site);
                stores.push(Cell {
                    pointer,
                    ty,
                    place,
                    site,
                });
            }
            _ => {}
        });
        let mut groups = Vec::<Vec<Cell>>::new();
        for store in stores {
            match groups
                .iter_mut()
                .find(|group| (group[0].ty, &group[0].place) == (store.ty, &store.place))
            {
                Some(group) => group.push(store),
                None => groups.push(vec![store]),
            }
        }
        for mut group in groups
            .into_iter()
            .filter(|group| group.len() > 1)
            .take(MOST_CELLS)
        {
            let at = survey.cells.len();
            survey
                .cell_of
                .extend(group.iter().map(|store| ((store.pointer, store.ty), at)));
            survey.cells.push(group.swap_remove(0));
        }
        survey
    }

    /// What stands for `value` and its equals, if it is steady or from outside.
    fn first(&self, value: Value) -> Option<Value> {
        *self.steady.get(&value).unwrap_or(&Some(value))
    }

    fn place(&self, pointer: Value) -> Place {
        let mut place = Place::of(self.kernel, self.definitions, pointer);
        for value in place
            .terms
            .iter_mut()
            .map(|term| &mut term.0)
            .chain([&mut place.base])
        {
            *value = self.first(*value).unwrap_or(*value);
        }
        place.terms.sort_unstable();
        place
    }

    /// The cells that an access may share a byte with.
    fn touched(&self, pointer: Value, ty: Ty) -> u32 {
        let place = self.place(pointer);
        self.cells.iter().rfold(0, |bits, cell| {
            bits << 1 | u32::from(place.may_overlap(ty.bytes(), &cell.place, cell.ty.bytes()))
        })
    }

    /// The cells that some statement of `list` stores to.
    fn stored_in(&self, list: &[Stmt]) -> u32 {
        let mut cells = 0;
        walk(list, &mut |stmt| cells |= self.stored_by(&stmt.op));
        cells
    }

    fn stored_by(&self, op: &Op) -> u32 {
        let Op::Store(pointer, value) = *op else {
            return 0;
        };
        self.cell_of
            .get(&(pointer, self.kernel.ty(value)))
            .map_or(0, |at| 1 << at)
    }

    /// What has been written at the end of `list`.
    fn follow(&mut self, list: &[Stmt], start: Option<Written>) -> Option<Written> {
        list.iter()
            .try_fold(start?, |mut written, Stmt { op, .. }| {
                match *op {
                    Op::Let(_, Expr::Load(ty, pointer)) => {
                        self.pinned |= written.maybe & self.touched(pointer, ty)
                    }
                    Op::Store(pointer, value) => {
                        let own = self.stored_by(op);
                        let others = self.touched(pointer, self.kernel.ty(value)) & !own;
                        // Two that overlap would change their order if either moved.
                        self.pinned |= written.maybe & others | if others == 0 { 0 } else { own };
                        written = Written {
                            maybe: written.maybe | own,
                            surely: written.surely | own,
                        };
                    }
                    Op::If {
                        ref then,
                        ref otherwise,
                        ..
                    } => {
                        let [then, otherwise] =
                            [then, otherwise].map(|arm| self.follow(arm, Some(written)));
                        return Written::join(then, otherwise);
                    }
                    Op::Block(label, ref body) => {
                        let end = self.follow(body, Some(written));
                        return Written::join(end, self.breaks.remove(&label));
                    }
                    Op::Loop(label, ref trip) => {
                        // Only a trip that stores and goes on leaves more for the next one to see.
                        let repeated = self.follow(trip, Some(written)).map_or(0, |end| end.maybe);
                        self.pinned |= repeated & self.stored_in(trip);
                        return self.breaks.remove(&label);
                    }
                    Op::Break(label) => {
                        let earlier = self.breaks.get(&label).copied();
                        self.breaks
                            .extend(Written::join(earlier, Some(written)).map(|all| (label, all)));
                        return None;
                    }
                    _ if op.changes_memory() => self.pinned |= written.maybe,
                    _ => {}
                }
                Some(written)
            })
    }
}
