//! Keeps local memory in variables, where every access to it is at a fixed place.
//!
//! ```text
//! store(mem + 4, a); b = load(mem + 4)     =>     var = a; b = var
//! ```
//!
//! In a lockstep region, a row with one element for each lane is one variable too.

use std::mem::take;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::lanes::uneven_stores;
use asc_ir::*;

/// Tells whether any memory became variables.
pub(super) fn run(kernel: &mut Kernel) -> bool {
    if !kernel.memories.values().any(is_local) {
        return false;
    }
    let mut survey = Survey {
        kernel,
        terms: SecondaryMap::new(),
        accesses: Vec::new(),
        refused: EntitySet::new(),
        declared_in: SecondaryMap::new(),
        region: None,
        repeats: false,
    };
    survey.list(&kernel.body, false);
    let Survey {
        terms,
        mut accesses,
        refused,
        ..
    } = survey;
    accesses.retain(|access| !refused.contains(access.memory));
    accesses.sort_by_key(|access| (access.memory, access.place.start));

    let mut rewrite = Rewrite {
        kernel,
        terms,
        variables: FxHashMap::default(),
        owned: FxHashMap::default(),
    };
    for accesses in accesses.chunk_by(|a, b| a.memory == b.memory) {
        if accesses.windows(2).all(|pair| pair[0].allows(&pair[1])) {
            accesses.iter().for_each(|access| rewrite.declare(access));
        }
    }
    if rewrite.variables.is_empty() {
        return false;
    }
    let mut body = take(&mut rewrite.kernel.body);
    rewrite.owner(&mut body, None);
    kernel.body = body;
    true
}

fn is_local(allocation: &Allocation) -> bool {
    matches!(allocation.space, Space::Thread | Space::Block)
}

/// `start + lane * stride`, with both parts so small that nothing wraps in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Linear {
    start: u64,
    stride: u64,
}

impl Linear {
    fn new(start: u64, stride: u64) -> Option<Linear> {
        (start < 1 << 24 && stride < 1 << 24).then_some(Linear { start, stride })
    }

    fn plus(self, other: Linear) -> Option<Linear> {
        Linear::new(self.start + other.start, self.stride + other.stride)
    }

    fn times(self, factor: u64) -> Option<Linear> {
        let times = |part: u64| part.checked_mul(factor);
        Linear::new(times(self.start)?, times(self.stride)?)
    }
}

/// What is known of a value.
#[derive(Clone, Copy)]
enum Term {
    Number(Linear),
    Pointer(Memory, Linear),
}

/// A load or a store.
struct Access {
    memory: Memory,
    place: Linear,
    ty: Ty,
    /// The exit of the region that it is in.
    region: Option<Label>,
}

impl Access {
    fn end(&self) -> u64 {
        let last_lane = u64::from(LOCKSTEP_LANES - 1);
        self.place.start + last_lane * self.place.stride + u64::from(self.ty.bytes())
    }

    /// Whether `next`, which starts no earlier, is to the same piece or clear of it.
    fn allows(&self, next: &Access) -> bool {
        let same_piece = self.place == next.place
            && self.ty.bytes() == next.ty.bytes()
            && (self.ty == Ty::Ptr) == (next.ty == Ty::Ptr);
        self.region == next.region && (same_piece || self.end() <= next.place.start)
    }
}

struct Survey<'a> {
    kernel: &'a Kernel,
    terms: SecondaryMap<Value, Option<Term>>,
    accesses: Vec<Access>,
    refused: EntitySet<Memory>,
    /// The exit of the region in which the address of each allocation was last taken.
    declared_in: SecondaryMap<Memory, Option<Label>>,
    region: Option<&'a Threads>,
    /// Whether that region is in a loop.
    repeats: bool,
}

impl<'a> Survey<'a> {
    fn list(&mut self, body: &'a [Stmt], in_loop: bool) {
        for Stmt { op, .. } in body {
            match *op {
                Op::Let(_, Expr::Load(ty, pointer)) => self.access(pointer, ty),
                Op::Store(pointer, value) => {
                    self.access(pointer, self.kernel.ty(value));
                    self.refuse(value);
                }
                Op::Let(value, expr) if let Some(term) = self.term(value, expr) => {
                    self.terms[value] = Some(term);
                    if let Expr::Address(memory) = expr {
                        self.declared_in[memory] = self.region.map(|region| region.exit);
                    }
                }
                Op::Threads(ref region) => self.region(region, in_loop),
                _ => {
                    op.for_each_operand(|value| self.refuse(value));
                    let in_loop = in_loop || matches!(op, Op::Loop(..));
                    op.bodies().for_each(|body| self.list(body, in_loop));
                }
            }
        }
    }

    fn region(&mut self, region: &'a Threads, repeats: bool) {
        let first = self.accesses.len();
        (self.region, self.repeats) = (Some(region), repeats);
        self.list(&region.body, false);
        self.region = None;
        let is_scalar = |place: Linear| place.stride == 0;
        let scalars = self.accesses[first..].iter().filter(|a| is_scalar(a.place));
        if region.mode == Mode::Simt || scalars.clone().next().is_none() {
            return;
        }
        // Each lane has its own variable, so a piece that they share must get the same from all.
        let Some(pointers) = uneven_stores(region) else {
            return scalars.for_each(|access| _ = self.refused.insert(access.memory));
        };
        for pointer in pointers {
            if matches!(self.terms[pointer], Some(Term::Pointer(_, place)) if is_scalar(place)) {
                self.refuse(pointer);
            }
        }
    }

    fn mode(&self) -> Option<Mode> {
        self.region.map(|region| region.mode)
    }

    fn number(&self, value: Value) -> Option<Linear> {
        match self.terms[value] {
            Some(Term::Number(number)) => Some(number),
            _ => Linear::new(self.kernel.as_constant(value)?, 0),
        }
    }

    fn term(&self, value: Value, expr: Expr) -> Option<Term> {
        let ty = self.kernel.ty(value);
        let constant = |value| self.kernel.as_constant(value);
        let number = match expr {
            Expr::Address(memory) if is_local(&self.kernel.memories[memory]) => {
                return Some(Term::Pointer(memory, Linear::new(0, 0)?));
            }
            Expr::Offset(pointer, bytes) => {
                let Term::Pointer(memory, place) = self.terms[pointer]? else {
                    return None;
                };
                return Some(Term::Pointer(memory, place.plus(self.number(bytes)?)?));
            }
            _ if self.mode() != Some(Mode::Lockstep) || !ty.is_int() || ty.bits() < 32 => None,
            Expr::Lane | Expr::ThreadIdx(0) => Linear::new(0, 1),
            Expr::Cast(_, a) if self.terms[a].is_some() => self.number(a),
            Expr::Binary(BinaryOp::Add, a, b) => self.number(a)?.plus(self.number(b)?),
            Expr::Binary(BinaryOp::Mul, a, b) => self.number(a)?.times(constant(b)?),
            Expr::Binary(BinaryOp::Shl, a, b) => self
                .number(a)?
                .times(1 << constant(b).filter(|&by| by < 24)?),
            _ => None,
        };
        number.map(Term::Number)
    }

    /// Keeps in memory whatever `value` points to.
    fn refuse(&mut self, value: Value) {
        if let Some(Term::Pointer(memory, _)) = self.terms[value] {
            self.refused.insert(memory);
        }
    }

    fn access(&mut self, pointer: Value, ty: Ty) {
        let Some(Term::Pointer(memory, place)) = self.terms[pointer] else {
            return;
        };
        let access = Access {
            memory,
            place,
            ty,
            region: self.region.map(|region| region.exit),
        };
        let allocation = &self.kernel.memories[memory];
        let is_private = match (&allocation.space, self.mode()) {
            (Space::Thread, Some(Mode::Simt)) | (Space::Block, None) => true,
            // A local of the code around a region lasts from one run of it to the next.
            (Space::Block, Some(Mode::Lockstep)) => {
                !self.repeats || self.declared_in[memory] == access.region
            }
            _ => false,
        };
        let is_dense = place.stride == 0 || place.stride == ty.bytes().into();
        if is_private && is_dense && access.end() <= allocation.size.into() {
            self.accesses.push(access);
        } else {
            self.refused.insert(memory);
        }
    }
}

struct Rewrite<'a> {
    kernel: &'a mut Kernel,
    terms: SecondaryMap<Value, Option<Term>>,
    /// The variable for the piece that starts at each offset.
    variables: FxHashMap<(Memory, u64), Var>,
    /// The new variables of each region, and of the scalar code.
    owned: FxHashMap<Option<Label>, Vec<Var>>,
}

impl Rewrite<'_> {
    fn declare(&mut self, access: &Access) {
        let piece = (access.memory, access.place.start);
        self.variables.entry(piece).or_insert_with(|| {
            let var = self.kernel.vars.push(access.ty);
            self.owned.entry(access.region).or_default().push(var);
            var
        });
    }

    fn variable(&self, pointer: Value) -> Option<Var> {
        match self.terms[pointer]? {
            Term::Pointer(memory, place) => self.variables.get(&(memory, place.start)).copied(),
            Term::Number(_) => None,
        }
    }

    /// Rewrites the body of a region or of the kernel, which starts by setting its new variables.
    fn owner(&mut self, body: &mut Vec<Stmt>, region: Option<Label>) {
        self.list(body);
        let vars = self.owned.remove(&region).unwrap_or_default();
        let zeros = vars.into_iter().map(|var| Stmt {
            op: Op::Set(var, self.kernel.constant(self.kernel.vars[var], 0)),
            site: self.kernel.site,
        });
        body.splice(0..0, zeros);
    }

    fn list(&mut self, body: &mut Vec<Stmt>) {
        for Stmt { mut op, site } in std::mem::replace(body, Vec::with_capacity(body.len())) {
            let mut define = |kernel: &mut Kernel, expr| {
                let value = kernel.new_value(kernel.result_ty(&expr));
                let op = Op::Let(value, expr);
                body.push(Stmt { op, site });
                value
            };
            match op {
                Op::Let(value, Expr::Load(ty, pointer))
                    if let Some(var) = self.variable(pointer) =>
                {
                    let expr = match self.kernel.vars[var] == ty {
                        true => Expr::Get(var),
                        false => Expr::Bitcast(ty, define(self.kernel, Expr::Get(var))),
                    };
                    op = Op::Let(value, expr);
                }
                Op::Store(pointer, mut value) if let Some(var) = self.variable(pointer) => {
                    let ty = self.kernel.vars[var];
                    if self.kernel.ty(value) != ty {
                        value = define(self.kernel, Expr::Bitcast(ty, value));
                    }
                    op = Op::Set(var, value);
                }
                Op::Threads(ref mut region) => self.owner(&mut region.body, Some(region.exit)),
                _ => op.bodies_mut().for_each(|body| self.list(body)),
            }
            body.push(Stmt { op, site });
        }
    }
}
