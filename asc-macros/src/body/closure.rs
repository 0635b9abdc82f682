//! Closures, and `?`, which leaves the nearest one or else the function.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprClosure, Pat, ReturnType, Type};

use super::Translator;
use super::identity::Identity;
use super::known::Known;
use super::leaves::is_inferred;
use super::skeleton::Table;
use super::slots::Slot;
use super::tree::{Node, Syntax};
use crate::support::wrap;

/// What the function or closure that is being translated returns.
pub enum Returns {
    Written(Box<Type>),
    /// The slot is made for the first `?`.
    Inferred(Option<Slot>),
}

impl Translator<'_> {
    /// It stays where it is written, so that rustc infers its signature.
    pub fn closure(&mut self, closure: &mut ExprClosure) -> Node {
        if let Some(word) = closure.asyncness {
            return self.refuse(word, "kernels do not support `async`");
        }
        let written = match &closure.output {
            ReturnType::Type(_, ty) if !is_inferred(ty) => Some(ty.clone()),
            _ => None,
        };
        let result = written.as_ref().map(|ty| self.written_type(ty));
        let returns = written.map_or(Returns::Inferred(None), Returns::Written);
        // A slot outside may learn this closure's type, so one inside must not share its variable.
        let outer = (
            std::mem::replace(&mut self.returns, returns),
            self.declarations.open.take(),
            std::mem::take(&mut self.calls),
            std::mem::take(&mut self.loops),
        );
        let (parameters, body) = self.scoped(|this| {
            let parameters = closure.inputs.iter_mut().map(|input| match input {
                Pat::Type(typed) => {
                    let ty = (!is_inferred(&typed.ty)).then(|| this.written_type(&typed.ty));
                    let identity = ty.map_or(Identity::Unique, |ty| this.identities.of_type(ty));
                    (
                        this.irrefutable(
                            &mut typed.pat,
                            &Known::of_type(&typed.ty),
                            identity,
                            None,
                        ),
                        ty,
                    )
                }
                pattern => (
                    this.irrefutable(pattern, &Known::Nothing, Identity::Unique, None),
                    None,
                ),
            });
            (
                parameters.collect(),
                this.expr_in_new_scope(&mut closure.body),
            )
        });
        if let Returns::Inferred(Some(slot)) = &self.returns {
            let slot = slot.loose(TokenStream::new(), self.context.support);
            wrap(&mut closure.body, |span| quote_spanned!(span=> #slot.mark));
            let body = &closure.body;
            *closure.body = Expr::Verbatim(quote!({ #body }));
        }
        self.declarations
            .closed
            .extend(self.declarations.open.take());
        (self.returns, self.declarations.open, self.calls, self.loops) = outer;
        let syntax = Syntax::Closure(closure.capture.is_some(), parameters, result, body);
        self.node(closure.or1_token.span, syntax)
    }

    pub fn question_mark(&mut self, operator: &mut syn::ExprTry) -> Node {
        let (span, operand) = (operator.question_token.span, self.expr(&mut operator.expr));
        let (from, support) = (
            self.through_slot(&mut operator.expr, quote!(mark)),
            self.context.support,
        );
        let (to, result) = match &self.returns {
            Returns::Written(ty) => (
                quote!(#support::Slot::<#ty>::NEW),
                self.written_type(&ty.clone()),
            ),
            Returns::Inferred(known) => {
                let slot = known.clone().unwrap_or_else(|| self.slot(span));
                self.returns = Returns::Inferred(Some(slot.clone()));
                (quote!(#slot), self.inferred_type(&slot))
            }
        };
        let conversion = quote_spanned!(span=> operator(#from.leaving(#to).residual()));
        let target = self.skeleton.entry(Table::Calls, conversion);
        self.node(span, Syntax::Try(operand, target, result))
    }
}
