//! Patterns.

use proc_macro2::{Delimiter, Ident};
use quote::{ToTokens, quote};
use syn::{Expr, Lit, Pat, PatIdent, Path, RangeLimits, UnOp};

use super::Translator;
use super::expr::member_name;
use super::identity::Identity;
use super::known::Known;
use super::skeleton::Namespace;
use super::tree::{Bound, Mode, Pattern};
use super::variant::{Scrutinee, may_be_variant};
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
    pub fn irrefutable(
        &mut self,
        pattern: &mut Pat,
        known: &Known,
        identity: Identity,
        of: Option<&Scrutinee>,
    ) -> Pattern {
        let tree = self.pattern(pattern, of, &mut State::default());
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

    pub fn refutable(
        &mut self,
        pattern: &mut Pat,
        guarded: bool,
        of: Option<&Scrutinee>,
    ) -> Pattern {
        let mut state = State {
            refutable: true,
            guarded,
            ..State::default()
        };
        self.pattern(pattern, of, &mut state)
    }

    /// Declares the variables of a `let` without a value, and gives their names and numbers.
    pub fn bindings(&mut self, pattern: &mut Pat) -> Vec<(Ident, usize)> {
        let mut state = State::default();
        self.pattern(pattern, None, &mut state);
        state.bindings
    }

    fn pattern(&mut self, pattern: &mut Pat, of: Option<&Scrutinee>, state: &mut State) -> Pattern {
        let (path, delimiter, parts) = match pattern {
            Pat::Wild(_) => return Pattern::Any,
            Pat::Rest(_) => return Pattern::Rest,
            Pat::Paren(inner) => return self.pattern(&mut inner.pat, of, state),
            Pat::Ident(binding) => return self.name(binding, of, state),
            Pat::Lit(literal) => return Pattern::Is(self.literal_bound(&literal.lit, "")),
            Pat::Path(path) => return self.constant_pattern(&path.path, &*path, of),
            Pat::Range(range) => {
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                let [low, high] = [&range.start, &range.end]
                    .map(|end| end.as_ref().map(|end| self.bound(end, "")));
                return Pattern::Range(low, high, inclusive);
            }
            Pat::Reference(inner) => {
                return Pattern::Deref(Box::new(self.pattern(&mut inner.pat, of, state)));
            }
            Pat::Or(cases) => return self.alternatives(cases, of, state),
            Pat::Struct(syn::PatStruct { path, fields, .. }) => {
                let fields = fields.iter_mut().map(|field| {
                    let inner = of.map(|of| of.field(path, &field.member));
                    let tree = match &mut *field.pat {
                        // A field's shorthand binds, whatever its case.
                        Pat::Ident(name) if field.colon_token.is_none() => {
                            self.binding(name, None, state)
                        }
                        other => self.pattern(other, inner.as_ref(), state),
                    };
                    (member_name(&field.member), tree)
                });
                let fields = Pattern::Fields(fields.collect());
                return self.of_variant(Some(path), of, fields);
            }
            Pat::Tuple(tuple) => (None, Delimiter::Parenthesis, &mut tuple.elems),
            Pat::TupleStruct(tuple) => {
                (Some(&tuple.path), Delimiter::Parenthesis, &mut tuple.elems)
            }
            Pat::Slice(slice) => (None, Delimiter::Bracket, &mut slice.elems),
            _ => return self.refuse_pattern(pattern, "kernels do not support this pattern"),
        };
        let is_rest = Vec::from_iter(parts.iter().map(|part| matches!(part, Pat::Rest(_))));
        let parts = parts.iter_mut().enumerate().map(|(at, part)| {
            let inner = of.map(|of| of.element(path.to_token_stream(), delimiter, &is_rest, at));
            self.pattern(part, inner.as_ref(), state)
        });
        let parts = Pattern::Sequence(parts.collect());
        self.of_variant(path, of, parts)
    }

    /// `fields`, as those of the variant that `path` may be.
    fn of_variant(
        &mut self,
        path: Option<&Path>,
        of: Option<&Scrutinee>,
        fields: Pattern,
    ) -> Pattern {
        match path.zip(of) {
            Some((path, of)) if !self.is_struct(path) => {
                let slot = self.part_slot(of, path);
                Pattern::Variant(self.variant(slot, path), Box::new(fields))
            }
            _ => fields,
        }
    }

    /// A constant or a variant without fields, which is written as `tokens`.
    fn constant_pattern(
        &mut self,
        path: &Path,
        tokens: impl ToTokens,
        of: Option<&Scrutinee>,
    ) -> Pattern {
        Pattern::Is(match of.filter(|_| may_be_variant(path)) {
            Some(of) => {
                let slot = self.part_slot(of, path);
                Bound::Constant(self.constant(quote!(#slot.mark(const { #tokens }))))
            }
            None => self.constant_bound(tokens),
        })
    }

    /// A lone name, which is a constant if it could be one and starts with a capital.
    fn name(&mut self, name: &mut PatIdent, of: Option<&Scrutinee>, state: &mut State) -> Pattern {
        let is_lone = name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none();
        if !(state.refutable && is_lone) {
            return self.binding(name, of, state);
        }
        if name_of(&name.ident).starts_with(char::is_uppercase) {
            return self.constant_pattern(&name.ident.clone().into(), &name.ident, of);
        }
        // With `@ _`, rustc refuses a lower-case constant where we assume a binding.
        let ident = &name.ident;
        self.skeleton.code(quote!(match () { #ident @ _ => {} }));
        self.binding(name, of, state)
    }

    fn binding(
        &mut self,
        binding: &mut PatIdent,
        of: Option<&Scrutinee>,
        state: &mut State,
    ) -> Pattern {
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
            inner => inner.map(|inner| self.pattern(inner, of, state)),
        };
        Pattern::Bind(number, mode, inner.map(Box::new))
    }

    fn alternatives(
        &mut self,
        pattern: &mut syn::PatOr,
        of: Option<&Scrutinee>,
        state: &mut State,
    ) -> Pattern {
        let (bound, repeated) = (state.bindings.len(), state.repeated.len());
        let mut cases = Vec::new();
        for case in &mut pattern.cases {
            state.bindings.truncate(bound);
            cases.push(self.pattern(case, of, state));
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
