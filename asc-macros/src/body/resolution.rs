//! Makes rustc refuse a method, index, operator or macro that is the user's own, where the tree
//! would take it for the built-in one.
//!
//! Each check stands in code that is never reached, and works on a *shadow* of the user's
//! expression: a place of the same type. `asc_vf::__private` has the traits that they rest on.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprIndex, UnOp};

use super::expr::{member_name, unreachable_statement};
use super::slots::Slot;
use super::{Translator, Tree};
use crate::primitive::Method;
use crate::support::{ends, last_name, peel, peel_mut, take, wrap};

/// A place with the type of an expression, which can be written again without repeating that.
pub struct Shadow {
    tokens: TokenStream,
    /// Equal for shadows that are sure to have one type, where that is known.
    identity: Option<String>,
}

impl Shadow {
    fn then(self, step: &str, project: impl FnOnce(TokenStream) -> TokenStream) -> Shadow {
        Shadow {
            tokens: project(self.tokens),
            identity: self.identity.map(|identity| format!("{identity} {step}")),
        }
    }

    fn indexed_as(self, index: &ExprIndex) -> Shadow {
        let span = index.bracket_token.span.join();
        let zero = |end: &Option<Box<Expr>>| end.as_ref().map(|_| quote!(0usize));
        let operand = match bare_operand(&index.index) {
            Expr::Range(range) => {
                let (start, limits, end) = (zero(&range.start), range.limits, zero(&range.end));
                quote!(#start #limits #end)
            }
            _ => quote!(0usize),
        };
        self.then(
            &format!("[{operand}]"),
            |base| quote_spanned!(span=> #base[#operand]),
        )
    }
}

impl ToTokens for Shadow {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

/// Has rustc check `statement` once it knows the type of what is indexed.
pub fn check_in_operand(index: &mut ExprIndex, statement: TokenStream) {
    let operand = syn::Stmt::Expr(take(peel_mut(&mut index.index)), None);
    let span = Span::call_site().located_at(index.bracket_token.span.join());
    *index.index = Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: None,
        block: syn::Block {
            brace_token: syn::token::Brace(span),
            stmts: vec![unreachable_statement(statement), operand],
        },
    });
}

/// An index's operand, without the checks in it.
fn bare_operand(operand: &Expr) -> &Expr {
    match peel(operand) {
        Expr::Block(block) if let [_, syn::Stmt::Expr(last, None)] = &block.block.stmts[..] => {
            bare_operand(last)
        }
        other => other,
    }
}

impl Translator<'_> {
    /// The shadow of an expression that is already translated.
    pub fn shadow(&mut self, expr: &mut Expr) -> Shadow {
        let support = self.context.support;
        let unknown = |value: TokenStream| Shadow {
            tokens: quote!((*#support::place(#value))),
            identity: None,
        };
        match peel_mut(expr) {
            Expr::Field(field) => {
                let (base, dot, member) =
                    (self.shadow(&mut field.base), field.dot_token, &field.member);
                base.then(&member_name(member), |base| quote!(#base #dot #member))
            }
            Expr::Index(index) => self.shadow(&mut index.expr).indexed_as(index),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let (pointer, star) = (self.shadow(&mut unary.expr), unary.op);
                pointer.then("*", |pointer| quote!((#star #pointer)))
            }
            Expr::Reference(reference) => {
                let target = self.shadow(&mut reference.expr).tokens;
                let mutability = reference.mutability;
                unknown(quote!(&#mutability #target))
            }
            Expr::Path(path) => match path
                .path
                .get_ident()
                .and_then(|name| self.skeleton.only_binding(name))
            {
                Some(number) => Shadow {
                    tokens: path.to_token_stream(),
                    identity: Some(number.to_string()),
                },
                None => unknown(path.to_token_stream()),
            },
            // A literal, which has become a variable.
            Expr::Verbatim(name) if syn::parse2::<Ident>(name.clone()).is_ok() => {
                unknown(name.clone())
            }
            value => {
                let slot = self.through_slot(value, quote!(mark));
                unknown(quote!(#slot.value()))
            }
        }
    }

    /// Whether `shadow` has yet to meet the check called `name`.
    fn is_unchecked(&mut self, name: &str, shadow: &Shadow) -> bool {
        let identity = shadow.identity.as_ref();
        identity.is_none_or(|identity| self.checked.insert(format!("{name} {identity}")))
    }

    /// Has rustc check `statement` once it knows the types in `expr`.
    fn check_after(&self, expr: &mut Expr, statement: TokenStream) {
        let (value, check) = (take(peel_mut(expr)), unreachable_statement(statement));
        let (first, last) = ends(&value);
        let support = self.context.support.at(first);
        let arguments = quote_spanned!(last=> (#value, { #check; }));
        *expr = Expr::Verbatim(quote_spanned!(first=> #support::first #arguments));
    }

    /// Refuses a call whose result went through `slot`, unless it is of a callee or of the built-in
    /// method.
    pub fn check_method(
        &mut self,
        call: &mut Expr,
        slot: &Slot,
        (receiver, method): (Shadow, &Ident),
        Method { family, arguments }: Method,
    ) {
        let span = method.span();
        let (support, name) = (self.context.support.at(span), Ident::new(family.name, span));
        let variable = |name: &str| Ident::new(name, Span::mixed_site().located_at(span));
        let (scalar, steps) = (variable("_scalar"), ["_a", "_b", "_c"].map(variable));
        let mut statements = quote_spanned! {span=>
            let (#scalar, #(#steps),*) =
                #slot.receiver::<#support::family::#name, _, _, _>(&raw const #receiver, 0);
        };
        for (probe, step) in family.probes.iter().zip(steps) {
            let (probe, any) = (Ident::new(probe, span), quote!(#support::any()));
            let arguments = vec![any; arguments];
            let call = quote_spanned!(span=> #support::Check.built_in::<_>(#step.#method(#(#arguments),*)));
            statements.extend(
                quote!({ #[allow(unused_imports)] use #support::probes::#probe as _; #call; }),
            );
        }
        if family.is_in_bounds {
            statements.extend(quote_spanned! {span=>
                #scalar.__bound().provides::<#support::family::#name, _, _>(#scalar, 0);
            });
        }
        self.check_after(call, statements);
    }

    /// Refuses an index into anything but an array or a slice.
    pub fn check_index(&mut self, index: &mut ExprIndex) {
        let base = self.shadow(&mut index.expr);
        let whole = base.tokens.clone();
        let part = base.indexed_as(index);
        if self.is_unchecked("index", &part) {
            let span = index.bracket_token.span.join();
            let (support, part) = (self.context.support.at(span), part.tokens);
            let check = quote_spanned! {span=>
                #support::Check.index::<_, _>(&raw const #whole, &raw const #part);
            };
            check_in_operand(index, check);
        }
    }

    /// An operand of `operator`, which stands at `span`. It is refused unless that is built in.
    pub fn operand(&mut self, expr: &mut Expr, operator: &str, span: Span) -> Tree {
        let is_number = match peel(expr) {
            Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) => true,
            Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)),
            _ => false,
        };
        let tree = self.expr(expr);
        if !is_number {
            let bound = match operator {
                "==" | "!=" => Ident::new("equatable", span),
                _ => Ident::new("operand", span),
            };
            wrap(expr, |first| {
                let support = self.context.support.at(first);
                let check = quote_spanned!(first=> #support::Check);
                quote_spanned!(span=> #check.#bound::<_>)
            });
        }
        tree
    }

    /// Refuses `place += value` and its kin, unless the place's operators are built in.
    pub fn check_update(&mut self, place: &mut Expr, value: &mut Expr, operator: Span) {
        let place = self.shadow(place);
        if self.is_unchecked("update", &place) {
            let (support, place) = (self.context.support.at(operator), place.tokens);
            let check = quote_spanned!(operator=> #support::Check.operand::<_>(#place););
            self.check_after(value, check);
        }
    }

    /// Refuses a macro that only shares its name with the one that kernels know. rustc does not
    /// choose between a glob import and a different macro of the same name further out.
    pub fn check_macro(&mut self, path: &syn::Path) {
        let names = Vec::from_iter(path.segments.iter().map(|segment| &segment.ident));
        let import = match names[..] {
            [_] => None,
            // These two differ only in what they do with a panic's payload.
            [library, _] if library == "core" && last_name(path) == "panic" => return,
            _ => Some(quote!(use #path;)),
        };
        let (support, name) = (self.context.support, names.last());
        self.skeleton.code(quote! {
            #[allow(unused_imports)]
            {
                #import
                {
                    use #support::macros::*;
                    use #name as _;
                }
            }
        });
    }
}
