//! Makes rustc refuse a method, index, operator or macro that is the user's own, where the tree
//! would take it for the built-in one.
//!
//! Each check stands in code that is never reached, and works on a shadow of the user's expression.
//! `asc_vf::__private` has the traits that they rest on.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprIndex, UnOp};

use super::Translator;
use super::expr::unreachable_statement;
use super::shadow::{check_in_operand, indexed, value_at_root};
use super::slots::Slot;
use super::tree::Node;
use crate::builtin::{Family, Method};
use crate::support::{ends, last_name, peel, peel_mut, take, wrap};

/// Whether an operand is sure to have built-in operators, its own operands being checked.
fn is_built_in(operand: &Expr) -> bool {
    match peel(operand) {
        Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) => true,
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

impl Translator<'_> {
    /// Has rustc check `statement` once it knows the types in `expr`.
    pub fn check_after(&self, expr: &mut Expr, statement: TokenStream) {
        if statement.is_empty() {
            return;
        }
        let (value, check) = (take(peel_mut(expr)), unreachable_statement(statement));
        let (first, last) = ends(&value);
        let support = self.context.support.at(first);
        let arguments = quote_spanned!(last=> (#value, { #check; }));
        *expr = Expr::Verbatim(quote_spanned!(first=> #support::first #arguments));
    }

    /// Statements that refuse a call whose result went through `slot`, unless it is of a callee or
    /// of the built-in method.
    pub fn method_check(
        &self,
        slot: &Slot,
        receiver: &TokenStream,
        method: &Ident,
        Method { family, arguments }: Method,
    ) -> TokenStream {
        let span = method.span();
        let (support, name) = (self.context.support.at(span), Ident::new(family.name, span));
        if method == "into" {
            return quote_spanned!(span=> #slot.converts::<_>(&raw const #receiver););
        }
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
        statements
    }

    /// Refuses a method of numbers on a receiver that has no type yet. The check goes after the
    /// value that the receiver is part of. Without one it is returned, to go ahead of the call.
    pub fn check_settled(
        &mut self,
        call: &mut syn::ExprMethodCall,
        receiver: &TokenStream,
        family: &Family,
    ) -> Option<syn::Stmt> {
        if !family.is_for_numbers() || !self.needs(family.name, &call.receiver) {
            return None;
        }
        let span = call.method.span();
        let (support, name) = (self.context.support.at(span), Ident::new(family.name, span));
        let check = quote_spanned! {span=>
            0f32.__bound().ahead::<#support::family::#name, _, _>(&raw const #receiver, 0).settled();
        };
        let Some(value) = value_at_root(&mut call.receiver) else {
            return Some(unreachable_statement(check));
        };
        self.check_after(value, check);
        None
    }

    /// Has rustc check `statement` ahead of `expr`.
    pub fn check_before(&self, expr: &mut Expr, statement: syn::Stmt) {
        let (first, last) = ends(&*expr);
        let (support, value) = (self.context.support.at(first), take(expr));
        let arguments = quote_spanned!(last=> ({ #statement; }, #value));
        *expr = Expr::Verbatim(quote_spanned!(first=> #support::second #arguments));
    }

    /// Refuses an index into anything but an array or a slice.
    pub fn check_index(&mut self, index: &mut ExprIndex) {
        if self.needs("index", &index.expr) {
            let (span, whole) = (
                index.bracket_token.span.join(),
                self.shadow(&mut index.expr),
            );
            let (support, part) = (self.context.support.at(span), indexed(&whole, index));
            let check = quote_spanned! {span=>
                #support::Check.index::<_, _>(&raw const #whole, &raw const #part);
            };
            check_in_operand(index, check);
        }
    }

    /// An operand of the arithmetic at `operator`, which is refused unless it is built in.
    pub fn operand(&mut self, expr: &mut Expr, operator: Span) -> Node {
        let (is_built_in, tree) = (is_built_in(expr), self.expr(expr));
        if !is_built_in && self.needs("operand", expr) {
            wrap(expr, |first| {
                let support = self.context.support.at(first);
                let check = quote_spanned!(first=> #support::Check);
                quote_spanned!(operator=> #check.operand::<_>)
            });
        }
        tree
    }

    /// One side of the comparison `op`. That only borrows it, so `checks` gets the statement that
    /// refuses it unless the comparison is built in.
    pub fn side(
        &mut self,
        expr: &mut Expr,
        (op, span): (&str, Span),
        checks: &mut TokenStream,
    ) -> Node {
        let (is_built_in, tree) = (is_built_in(expr), self.expr(expr));
        let bound = if matches!(op, "==" | "!=") {
            "equatable"
        } else {
            "ordered"
        };
        if !is_built_in && self.needs(bound, expr) {
            let (support, bound) = (self.context.support.at(span), Ident::new(bound, span));
            let side = self.shadow(expr);
            checks.extend(quote_spanned!(span=> #support::Check.#bound::<_>(&raw const #side);));
        }
        tree
    }

    /// Refuses `place += value` and its kin, unless the place's operators are built in.
    pub fn check_update(&mut self, place: &mut Expr, value: &mut Expr, operator: Span) {
        if self.needs("operand", place) {
            let (support, place) = (self.context.support.at(operator), self.shadow(place));
            let check = quote_spanned!(operator=> let _ = #support::Check.operand::<_>(#place););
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
