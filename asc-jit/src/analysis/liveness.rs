//! How long variables and values live, by their position in a walk over the statements.

use asc_ir::{Expr, Kernel, Op, Stmt, Ty, Value, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use smallvec::{SmallVec, smallvec};

use super::{Divergence, Shape};

/// Positions count statements from 1, each ahead of those nested in it.
#[derive(Default)]
pub struct Liveness {
    /// The last position inside each statement.
    ends: Vec<u32>,
    /// From the first write of each variable or value to the last point that may still read it.
    spans: FxHashMap<Name, (u32, u32)>,
    /// The last loop that brings control back to a read of each.
    carriers: FxHashMap<Name, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Var(Var),
    Value(Value),
}

impl Liveness {
    pub fn of_vars(body: &[Stmt]) -> Self {
        Self::new(body, false)
    }

    fn new(body: &[Stmt], with_values: bool) -> Self {
        let mut liveness = Liveness {
            ends: vec![0],
            ..Default::default()
        };
        liveness.number(body);
        liveness.scan(body, &mut 0, &mut Vec::new(), with_values);
        liveness
    }

    fn number(&mut self, body: &[Stmt]) {
        for stmt in body {
            let position = self.ends.len();
            self.ends.push(0);
            stmt.op.bodies().for_each(|body| self.number(body));
            self.ends[position] = self.ends.len() as u32 - 1;
        }
    }

    fn scan(&mut self, body: &[Stmt], position: &mut u32, loops: &mut Vec<u32>, with_values: bool) {
        for stmt in body {
            *position += 1;
            let here = *position;
            let mut read = |name| {
                // Everything is written before it is read, so only a loop that began after the
                // first write can bring control back to this read.
                let Some(span) = self.spans.get_mut(&name) else {
                    return;
                };
                let again = loops.iter().find(|&&start| start > span.0);
                self.carriers.extend(again.map(|&start| (name, start)));
                span.1 = span
                    .1
                    .max(again.map_or(here, |&start| self.ends[start as usize]));
            };
            if with_values {
                stmt.op.for_each_operand(|value| read(Name::Value(value)));
            }
            if let Op::Let(_, Expr::Get(var)) = stmt.op {
                read(Name::Var(var));
            }
            let written = match stmt.op {
                Op::Set(var, _) => Some(Name::Var(var)),
                Op::Let(value, _) if with_values => Some(Name::Value(value)),
                _ => None,
            };
            if let Some(name) = written {
                self.spans.entry(name).or_insert((here, here));
            }
            let is_loop = matches!(stmt.op, Op::Loop(..));
            loops.extend(is_loop.then_some(here));
            stmt.op
                .bodies()
                .for_each(|body| self.scan(body, position, loops, with_values));
            loops.truncate(loops.len() - usize::from(is_loop));
        }
    }

    /// The last position inside the statement at `position`.
    pub fn end(&self, position: u32) -> u32 {
        self.ends[position as usize]
    }

    /// Whether a thread that goes on after the construct at `start..=end` may read `var`.
    pub fn is_live_after(&self, var: Var, start: u32, end: u32) -> bool {
        let name = Name::Var(var);
        // A loop may end where the construct does, and still go round again.
        let encloses = |&carrier: &u32| carrier < start && self.end(carrier) >= end;
        self.spans.get(&name).is_some_and(|span| span.1 > end)
            || self.carriers.get(&name).is_some_and(encloses)
    }
}

/// About the most vector registers in use at a time, if each varying value takes `copies` of them.
/// Branches that seldom run are left out.
pub fn register_pressure(
    kernel: &Kernel,
    body: &[Stmt],
    divergence: &Divergence,
    copies: i32,
) -> u32 {
    let liveness = Liveness::new(body, true);
    let mut reads = FxHashSet::default();
    asc_ir::walk(body, &mut |stmt| {
        if let Op::Let(value, Expr::Get(_)) = stmt.op {
            reads.insert(value);
        }
    });
    let mut changes = vec![0; liveness.ends.len() + 1];
    for (name, &(start, end)) in &liveness.spans {
        let (ty, shape) = match *name {
            Name::Value(value) => (kernel.ty(value), divergence.shape(value)),
            Name::Var(var) => (kernel.vars[var], divergence.var_shape(var)),
        };
        // A value that is read from a variable shares its register.
        if !matches!(name, Name::Value(value) if reads.contains(value)) {
            let registers = match shape {
                Shape::Varying if ty == Ty::F64 => 2 * copies,
                Shape::Varying => copies,
                _ => ty.is_float().into(),
            };
            changes[start as usize] += registers;
            changes[end as usize] -= registers;
        }
    }
    let (mut position, mut cold_until, mut live, mut most) = (0, 0, 0i32, 0);
    asc_ir::walk(body, &mut |stmt| {
        position += 1;
        live += changes[position as usize];
        if position > cold_until {
            most = most.max(live);
        }
        if matches!(stmt.op, Op::If { cold: true, .. }) {
            cold_until = cold_until.max(liveness.end(position));
        }
    });
    most as u32
}

/// The variables that a branch sets on every path, and does not read.
pub fn results_of(branch: &Stmt) -> SmallVec<[Var; 4]> {
    fn surely_set(stmt: &Stmt) -> SmallVec<[Var; 4]> {
        match &stmt.op {
            Op::Set(var, _) => smallvec![*var],
            Op::If {
                then, otherwise, ..
            } => {
                let second = Vec::from_iter(otherwise.iter().flat_map(surely_set));
                then.iter()
                    .flat_map(surely_set)
                    .filter(|var| second.contains(var))
                    .collect()
            }
            _ => SmallVec::new(),
        }
    }
    let mut results = surely_set(branch);
    asc_ir::walk(std::slice::from_ref(branch), &mut |stmt| match stmt.op {
        Op::Let(_, Expr::Get(read)) => results.retain(|var| *var != read),
        Op::Break(_) => results.clear(),
        _ => {}
    });
    results
}

/// The vector registers that a varying `ty` takes, for each that a `u32` does.
pub fn registers_for(ty: Ty) -> u32 {
    ty.bytes().div_ceil(4)
}
