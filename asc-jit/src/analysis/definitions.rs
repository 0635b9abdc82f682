//! What defines each value, and what that alone tells about it.

use asc_ir::{BinaryOp, Expr, Kernel, Memory, Op, Stmt, Threads, Value, Var, walk};
use cranelift_entity::SecondaryMap;

use super::{Extents, Facts};

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// The buffer with this argument word.
    Buffer(u32),
    Memory(Memory),
    /// Chosen at run time.
    Unknown,
}

impl Root {
    /// That of a pointer with this definition, which is no offset.
    pub fn of(base: Option<Expr>) -> Root {
        match base {
            Some(Expr::Param(word)) => Root::Buffer(word),
            Some(Expr::Address(memory)) => Root::Memory(memory),
            _ => Root::Unknown,
        }
    }
}

#[derive(Default)]
pub struct Definitions {
    values: SecondaryMap<Value, Option<(Expr, Facts)>>,
    uses: SecondaryMap<Value, u32>,
    /// What each variable is first set to, and whether it is later set to anything but a sum with a constant.
    starts: SecondaryMap<Var, Option<(Value, bool)>>,
    /// If variables are followed: how many writes to each are still ahead, and what holds of the others.
    contents: SecondaryMap<Var, (u32, Option<Facts>)>,
}

impl Definitions {
    pub fn of(kernel: &Kernel) -> Self {
        let mut definitions = Definitions::default();
        definitions.values.resize(kernel.value_count());
        definitions.add(kernel, &kernel.body, None);
        definitions
    }

    /// For a kernel that will not change again. A variable that is read after its last write then has
    /// the facts that all those writes share.
    pub fn of_final(kernel: &Kernel) -> Self {
        let mut definitions = Definitions::default();
        definitions.values.resize(kernel.value_count());
        walk(&kernel.body, &mut |stmt| match stmt.op {
            Op::Set(var, _) if kernel.vars[var].is_int() => definitions.contents[var].0 += 1,
            _ => {}
        });
        definitions.add(kernel, &kernel.body, None);
        definitions
    }

    /// Takes in statements that stand in `region`, or in scalar code.
    pub fn add(&mut self, kernel: &Kernel, body: &[Stmt], region: Option<&Threads>) {
        let extents = region.map(|region| Extents::of(region, |extent| self.facts(kernel, extent)));
        for Stmt { op, .. } in body {
            op.for_each_operand(|operand| self.uses[operand] += 1);
            match op {
                &Op::Let(value, expr) => {
                    let operand = |operand| self.facts(kernel, operand);
                    let facts = match expr {
                        Expr::Get(var) if let (0, Some(facts)) = self.contents[var] => facts,
                        _ => Facts::of(kernel, expr, extents.unwrap_or_default(), operand),
                    };
                    self.values[value] = Some((expr, facts));
                }
                &Op::Set(var, value) => {
                    if let (ahead @ 1.., earlier) = self.contents[var] {
                        let facts = self.facts(kernel, value);
                        let either = earlier
                            .map_or(facts, |earlier| earlier.or_signed(facts, kernel.vars[var]));
                        self.contents[var] = (ahead - 1, Some(either));
                    }
                    let steps = matches!(self.get(value), Some(Expr::Binary(BinaryOp::Add, _, by)) if kernel.as_constant(by).is_some());
                    let (start, jumps) = self.starts[var].get_or_insert((value, false));
                    *jumps |= *start != value && !steps;
                }
                Op::Threads(inner) => self.add(kernel, &inner.body, Some(inner)),
                _ => op.bodies().for_each(|body| self.add(kernel, body, region)),
            }
        }
    }

    /// The expression of `value`, unless it is a constant.
    pub fn get(&self, value: Value) -> Option<Expr> {
        self.values[value].map(|(expr, _)| expr)
    }

    /// Where `var` starts, if it looks like a counter. That is only a hint of what it holds.
    pub fn start_of(&self, var: Var) -> Option<Value> {
        self.starts[var]
            .filter(|start| !start.1)
            .map(|start| start.0)
    }

    /// How many operands are `value`.
    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value]
    }

    /// The pointer that `pointer` is a chain of offsets from.
    pub fn base(&self, mut pointer: Value) -> Value {
        while let Some(Expr::Offset(base, _)) = self.get(pointer) {
            pointer = base;
        }
        pointer
    }

    pub fn root(&self, pointer: Value) -> Root {
        Root::of(self.get(self.base(pointer)))
    }

    /// What holds of `value` in every thread, whatever branches led to it.
    pub fn facts(&self, kernel: &Kernel, value: Value) -> Facts {
        match (kernel.as_constant(value), self.values[value]) {
            (Some(bits), _) => Facts::exactly(bits),
            (None, Some((_, facts))) => facts,
            (None, None) => Facts::any(kernel.ty(value)),
        }
    }

    pub fn low_zeros(&self, kernel: &Kernel, value: Value) -> u32 {
        self.facts(kernel, value).low_zeros()
    }
}
