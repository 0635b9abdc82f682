//! Patterns.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::{Expr, Lit, Pat, PatIdent, RangeLimits, UnOp};

use super::Translator;
use super::expr::member_name;
use super::identity::Identity;
use super::known::Known;
use super::skeleton::Namespace;
use super::tree::{Bound, Mode, Pattern};
use crate::support::{name_of, peel};

#[derive(Default)]
struct State {
    refutable: bool,
    guarded: bool,
    bindings: Vec<(Ident, usize)>,
    /// The bindings of an or-pattern's first case, while its other cases are translated.
    repeated: Vec<(Ident, usize)>,
}

impl Translator<'_> {
    /// A pattern that always matches, in which every name is therefore a binding.
    pub fn irrefutable(&mut self, pattern: &mut Pat, known: &Known, identity: Identity) -> Pattern {
        let tree = self.pattern(pattern, &mut State::default());
        self.learn(&tree, known);
        if let Pattern::Bind(variable, Mode::Value | Mode::Mut, _) = tree {
            self.identities.define(variable, identity);
        }
        tree
    }

    /// Notes what is known of the variables of `pattern`, which is matched against a `known`.
    fn learn(&mut self, pattern: &Pattern, known: &Known) {
        match (pattern, known) {
            (Pattern::Bind(variable, Mode::Value | Mode::Mut, _), _) => {
                self.variables.insert(*variable, known.clone());
            }
            (Pattern::Sequence(parts), Known::Tuple(types)) => {
                let parts = parts
                    .iter()
                    .take_while(|part| !matches!(part, Pattern::Rest));
                parts
                    .zip(&**types)
                    .for_each(|(part, known)| self.learn(part, known));
            }
            _ => {}
        }
    }

    pub fn refutable(&mut self, pattern: &mut Pat, guarded: bool) -> Pattern {
        let mut state = State {
            refutable: true,
            guarded,
            ..State::default()
        };
        self.pattern(pattern, &mut state)
    }

    /// Declares the variables of a `let` without a value, and gives their names and numbers.
    pub fn bindings(&mut self, pattern: &mut Pat) -> Vec<(Ident, usize)> {
        let mut state = State::default();
        self.pattern(pattern, &mut state);
        state.bindings
    }

    fn pattern(&mut self, pattern: &mut Pat, state: &mut State) -> Pattern {
        let parts = match pattern {
            Pat::Wild(_) => return Pattern::Any,
            Pat::Rest(_) => return Pattern::Rest,
            Pat::Paren(inner) => return self.pattern(&mut inner.pat, state),
            Pat::Ident(binding) => return self.name(binding, state),
            Pat::Lit(literal) => return Pattern::Is(self.literal_bound(&literal.lit, "")),
            Pat::Path(path) => return Pattern::Is(self.constant_bound(path)),
            Pat::Range(range) => {
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                let [low, high] = [&range.start, &range.end]
                    .map(|end| end.as_ref().map(|end| self.bound(end, "")));
                return Pattern::Range(low, high, inclusive);
            }
            Pat::Reference(inner) => {
                return Pattern::Deref(Box::new(self.pattern(&mut inner.pat, state)));
            }
            Pat::Or(cases) => return self.alternatives(cases, state),
            Pat::Struct(structure) => {
                let fields = structure.fields.iter_mut().map(|field| {
                    let tree = match &mut *field.pat {
                        // A field's shorthand binds, whatever its case.
                        Pat::Ident(name) if field.colon_token.is_none() => {
                            self.binding(name, state)
                        }
                        other => self.pattern(other, state),
                    };
                    (member_name(&field.member), tree)
                });
                return Pattern::Fields(fields.collect());
            }
            Pat::Tuple(tuple) => &mut tuple.elems,
            Pat::TupleStruct(tuple) => &mut tuple.elems,
            Pat::Slice(slice) => &mut slice.elems,
            _ => return self.refuse_pattern(pattern, "kernels do not support this pattern"),
        };
        let parts = parts.iter_mut().map(|part| self.pattern(part, state));
        Pattern::Sequence(parts.collect())
    }

    /// A lone name, which is a constant if it could be one and starts with a capital.
    fn name(&mut self, name: &mut PatIdent, state: &mut State) -> Pattern {
        let is_lone = name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none();
        if !(state.refutable && is_lone) {
            return self.binding(name, state);
        }
        if name_of(&name.ident).starts_with(char::is_uppercase) {
            return Pattern::Is(self.constant_bound(&name.ident));
        }
        // With `@ _`, rustc refuses a lower-case constant where we assume a binding.
        let ident = &name.ident;
        self.skeleton.code(quote!(match () { #ident @ _ => {} }));
        self.binding(name, state)
    }

    fn binding(&mut self, binding: &mut PatIdent, state: &mut State) -> Pattern {
        let name = &binding.ident;
        let number = match state.repeated.iter().find(|known| known.0 == *name) {
            Some(known) => known.1,
            None => self.skeleton.bind(Namespace::Variable, name),
        };
        state.bindings.push((name.clone(), number));
        let mode = match (binding.by_ref, binding.mutability) {
            (None, None) => Mode::Value,
            (None, Some(_)) => Mode::Mut,
            (Some(_), None) => Mode::Ref,
            (Some(_), Some(_)) => Mode::RefMut,
        };
        let inner = match binding.subpat.as_mut().map(|inner| &mut *inner.1) {
            Some(Pat::Rest(rest)) => Some(self.refuse_pattern(
                rest,
                "kernels cannot bind the rest of an array; index it with a range",
            )),
            inner => inner.map(|inner| self.pattern(inner, state)),
        };
        Pattern::Bind(number, mode, inner.map(Box::new))
    }

    fn alternatives(&mut self, pattern: &mut syn::PatOr, state: &mut State) -> Pattern {
        let (bound, repeated) = (state.bindings.len(), state.repeated.len());
        let mut cases = Vec::new();
        for case in &mut pattern.cases {
            state.bindings.truncate(bound);
            cases.push(self.pattern(case, state));
            state.repeated.extend_from_slice(&state.bindings[bound..]);
        }
        state.repeated.truncate(repeated);
        if state.guarded && state.bindings.len() > bound {
            let message = "kernels do not support a guard on `|` cases that bind variables; write \
                           an arm for each case";
            return self.refuse_pattern(pattern, message);
        }
        Pattern::Either(cases)
    }

    /// One end of a range pattern.
    fn bound(&mut self, end: &Expr, sign: &str) -> Bound {
        match peel(end) {
            Expr::Lit(literal) => self.literal_bound(&literal.lit, sign),
            Expr::Unary(negated) if matches!(negated.op, UnOp::Neg(_)) => {
                self.bound(&negated.expr, "-")
            }
            other => self.constant_bound(other),
        }
    }

    /// A literal, which takes its type from the value that it is matched against.
    fn literal_bound(&mut self, literal: &Lit, sign: &str) -> Bound {
        Bound::Number(match literal {
            Lit::Int(number) => format!("{sign}{}", number.base10_digits()),
            Lit::Float(number) => format!("{sign}{}", number.base10_digits()),
            Lit::Byte(byte) => byte.value().to_string(),
            Lit::Bool(truth) => u8::from(truth.value).to_string(),
            _ => {
                self.refuse(literal, "kernels match only numbers, `bool`s and constants");
                String::new()
            }
        })
    }

    fn refuse_pattern(&mut self, pattern: impl ToTokens, message: &str) -> Pattern {
        self.refuse(pattern, message);
        Pattern::Any
    }

    fn constant_bound(&mut self, path: impl ToTokens) -> Bound {
        Bound::Constant(self.constant(quote!(const { #path })))
    }
}
