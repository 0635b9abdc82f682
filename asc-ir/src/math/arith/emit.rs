//! Arithmetic that is appended to a kernel.

use std::cell::{RefCell, RefMut};

use super::{Machine, Num, Scalar};
use crate::{BinaryOp, Builder, CompareOp, Expr, Op, Space, Ty, UnaryOp, Value, Var};

/// Appends each operation to a builder, which all the numbers of one call share.
#[derive(Clone, Copy)]
pub struct Emit<'a, 'b>(pub &'a RefCell<&'b mut Builder>);

impl<'a> Emit<'a, '_> {
    /// `value`, which must be a `T`, as a number.
    #[track_caller]
    pub fn input<T: Scalar>(self, value: Value) -> Num<Self, T> {
        assert_eq!(self.builder().ty(value), T::TY, "a math argument's type");
        Num::new(self, value)
    }

    fn builder(self) -> RefMut<'a, Builder> {
        RefMut::map(self.0.borrow_mut(), |builder| &mut **builder)
    }

    fn get_all<const N: usize>(self, vars: [Var; N]) -> [Value; N] {
        vars.map(|var| self.builder().get(var))
    }

    /// The address of a table with these bytes. A kernel holds one copy of each.
    fn table(self, bytes: Vec<u8>, align: u32) -> Value {
        let (size, space) = (bytes.len() as u32, Space::Constant(bytes.into()));
        let mut builder = self.builder();
        let mut memories = builder.kernel.memories.iter();
        match memories.find(|(_, known)| known.space == space && known.align >= align) {
            Some((memory, _)) => builder.expr(Expr::Address(memory)),
            None => builder.allocate(space, size, align),
        }
    }
}

impl Machine for Emit<'_, '_> {
    type Raw = Value;

    fn constant(self, ty: Ty, bits: u64) -> Value {
        self.builder().constant(ty, bits)
    }

    fn unary(self, op: UnaryOp, _: Ty, a: Value) -> Value {
        self.builder().unary(op, a)
    }

    fn binary(self, op: BinaryOp, _: Ty, a: Value, b: Value) -> Value {
        self.builder().binary(op, a, b)
    }

    fn compare(self, op: CompareOp, _: Ty, a: Value, b: Value) -> Value {
        self.builder().expr(Expr::Compare(op, a, b))
    }

    fn fma(self, _: Ty, a: Value, b: Value, c: Value) -> Value {
        self.builder().expr(Expr::Fma(a, b, c))
    }

    fn select(self, cond: Value, a: Value, b: Value) -> Value {
        self.builder().select(cond, a, b)
    }

    fn cast(self, _: Ty, to: Ty, a: Value) -> Value {
        self.builder().cast(to, a)
    }

    fn bitcast(self, to: Ty, a: Value) -> Value {
        self.builder().bitcast(to, a)
    }

    fn lookup<T: Scalar>(self, table: &[T], index: Value) -> Value {
        let size = T::TY.bytes();
        let bytes_of = |entry: &T| {
            entry
                .to_word()
                .to_le_bytes()
                .into_iter()
                .take(size as usize)
        };
        let base = self.table(table.iter().flat_map(bytes_of).collect(), size);
        let pointer = self.builder().element(base, index, size.into());
        self.builder().load(T::TY, pointer)
    }

    fn cold(self, cond: Value, rare: impl FnOnce() -> Value, usual: Value) -> Value {
        let result = self.builder().var(usual);
        self.builder().open();
        let value = rare();
        let mut builder = self.builder();
        builder.set(result, value);
        let then = builder.close();
        builder.push(Op::If {
            cond,
            then,
            otherwise: Vec::new(),
            cold: true,
        });
        builder.get(result)
    }

    fn repeat_while<const N: usize>(
        self,
        state: [Value; N],
        cond: impl Fn([Value; N]) -> Value,
        step: impl Fn([Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let vars = state.map(|value| self.builder().var(value));
        let label = self.builder().new_label();
        self.builder().open();
        let state = self.get_all(vars);
        let done = self.unary(UnaryOp::Not, Ty::Bool, cond(state));
        self.builder().break_if(done, label);
        for (var, value) in vars.into_iter().zip(step(state)) {
            self.builder().set(var, value);
        }
        let body = self.builder().close();
        self.builder().push(Op::Loop(label, body));
        self.get_all(vars)
    }
}
