//! Tells which expressions are sure to have one type, without knowing it. What rustc has proved or
//! looked up for one of them then holds for the others.

use std::collections::HashMap;
use std::fmt::Debug;

use super::tree::{Entry, Name, Node, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Nothing else is sure to have its type.
    Unique,
    /// A number without a suffix, whose type follows from the operation that it is in.
    Literal {
        is_float: bool,
    },
    Shared(usize),
}

#[derive(Default)]
pub struct Identities {
    by_origin: HashMap<String, usize>,
    variables: HashMap<usize, Identity>,
}

impl Identities {
    fn of(&mut self, origin: impl Debug) -> Identity {
        let next = self.by_origin.len();
        Identity::Shared(*self.by_origin.entry(format!("{origin:?}")).or_insert(next))
    }

    /// That of the type with this entry.
    pub fn of_type(&mut self, ty: Entry) -> Identity {
        self.of(("type", ty))
    }

    /// That of an operation, whose type follows from its operands'.
    pub fn of_operation(&mut self, name: &str, operands: &[&Node]) -> Identity {
        let all = Vec::from_iter(operands.iter().map(|operand| operand.identity));
        match all.contains(&Identity::Unique)
            || !all.iter().any(|one| matches!(one, Identity::Shared(_)))
        {
            true => Identity::Unique,
            false => self.of((name, all)),
        }
    }

    /// Notes that a variable starts as an expression with this identity, and so has its type.
    pub fn define(&mut self, variable: usize, value: Identity) {
        if let Identity::Shared(_) = value {
            self.variables.insert(variable, value);
        }
    }

    pub fn of_syntax(&mut self, syntax: &Syntax) -> Identity {
        match syntax {
            Syntax::Local(Name::Known(variable)) => match self.variables.get(variable) {
                Some(&identity) => identity,
                None => self.of(("variable", variable)),
            },
            Syntax::Cast(_, ty) => self.of_type(*ty),
            Syntax::Field(whole, name) => self.of_operation(&format!(".{name}"), &[whole]),
            Syntax::Deref(reference) => self.of_operation("*_", &[reference]),
            Syntax::Index(whole, _) => self.of_operation("[]", &[whole]),
            Syntax::Slice(whole, _) => self.of_operation("[..]", &[whole]),
            Syntax::Not(operand) => self.of_operation("!_", &[operand]),
            Syntax::Neg(operand) => self.of_operation("-_", &[operand]),
            Syntax::Binary(operator, left, right) => self.of_operation(operator, &[left, right]),
            Syntax::Overloadable(_, operation) => match &**operation {
                Syntax::Index(whole, key) => self.of_operation("[]", &[whole, key]),
                operation => self.of_syntax(operation),
            },
            _ => Identity::Unique,
        }
    }
}
