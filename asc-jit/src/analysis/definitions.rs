//! What defines each value, and what that alone tells about it.

use asc_ir::{BinaryOp, Expr, Kernel, Memory, Op, Value, walk};
use cranelift_entity::{EntitySet, SecondaryMap};

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// The buffer with this argument word.
    Buffer(u32),
    Memory(Memory),
    /// Chosen at run time.
    Unknown,
}

pub struct Definitions {
    exprs: SecondaryMap<Value, Option<Expr>>,
    used: EntitySet<Value>,
}

impl Definitions {
    pub fn of(kernel: &Kernel) -> Self {
        let count = kernel.value_count();
        let mut definitions = Definitions {
            exprs: SecondaryMap::with_capacity(count),
            used: EntitySet::with_capacity(count),
        };
        walk(&kernel.body, &mut |stmt| {
            if let Op::Let(value, expr) = stmt.op {
                definitions.insert(value, expr);
            }
            stmt.op
                .for_each_operand(|operand| _ = definitions.used.insert(operand));
        });
        definitions
    }

    pub fn insert(&mut self, value: Value, expr: Expr) {
        self.exprs[value] = Some(expr);
    }

    /// The expression of `value`, unless it is a constant.
    pub fn get(&self, value: Value) -> Option<Expr> {
        self.exprs[value]
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.used.contains(value)
    }

    /// The pointer that `pointer` is a chain of offsets from.
    pub fn base(&self, mut pointer: Value) -> Value {
        while let Some(Expr::Offset(base, _)) = self.get(pointer) {
            pointer = base;
        }
        pointer
    }

    pub fn root(&self, pointer: Value) -> Root {
        match self.get(self.base(pointer)) {
            Some(Expr::Param(word)) => Root::Buffer(word),
            Some(Expr::Address(memory)) => Root::Memory(memory),
            _ => Root::Unknown,
        }
    }

    /// How many low bits of an integer are zero, judging by its last operation.
    pub fn low_zeros(&self, kernel: &Kernel, value: Value) -> u32 {
        let constant = |value| kernel.as_constant(value);
        match self.get(value) {
            None => constant(value).map_or(0, u64::trailing_zeros),
            Some(Expr::Binary(BinaryOp::Shl, _, by)) => {
                constant(by).map_or(0, |by| by as u32 % kernel.ty(value).bits())
            }
            Some(Expr::Binary(BinaryOp::Mul | BinaryOp::And, _, by)) => {
                constant(by).map_or(0, u64::trailing_zeros)
            }
            _ => 0,
        }
    }
}
