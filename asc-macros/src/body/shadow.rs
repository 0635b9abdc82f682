//! A *shadow* is a place with the type of an expression, which unreached code can name without
//! repeating that expression. Everything here takes expressions that are already translated.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprIndex, Stmt, UnOp};

use super::Translator;
use super::expr::{member_name, unreachable_statement};
use crate::support::{peel, peel_mut, take};

/// Has rustc check `statement` once it knows the type of what is indexed.
pub fn check_in_operand(index: &mut ExprIndex, statement: TokenStream) {
    let operand = Stmt::Expr(take(peel_mut(&mut index.index)), None);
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

/// An index of the same type as `operand`, whatever checks that has in it.
fn stand_in(operand: &Expr) -> TokenStream {
    match peel(operand) {
        Expr::Block(block) if let [_, Stmt::Expr(last, None)] = &block.block.stmts[..] => {
            stand_in(last)
        }
        Expr::Range(range) => {
            let [start, end] =
                [&range.start, &range.end].map(|e| e.as_ref().map(|_| quote!(0usize)));
            let limits = range.limits;
            quote!(#start #limits #end)
        }
        _ => quote!(0usize),
    }
}

/// The shadow of `index`, from that of what it indexes.
pub fn indexed(base: &TokenStream, index: &ExprIndex) -> TokenStream {
    let operand = stand_in(&index.index);
    quote_spanned!(index.bracket_token.span.join()=> #base[#operand])
}

/// The value that `expr` is or is a part of, unless that is a variable or a constant.
pub fn value_at_root(expr: &mut Expr) -> Option<&mut Expr> {
    match peel_mut(expr) {
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(ExprIndex { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => value_at_root(expr),
        Expr::Path(_) => None,
        value => (!is_moved_literal(value)).then_some(value),
    }
}

/// Whether this is a literal that has become a variable.
fn is_moved_literal(expr: &Expr) -> bool {
    matches!(expr, Expr::Verbatim(name) if syn::parse2::<Ident>(name.clone()).is_ok())
}

impl Translator<'_> {
    pub fn shadow(&mut self, expr: &mut Expr) -> TokenStream {
        let value = match peel_mut(expr) {
            Expr::Field(field) => {
                let base = self.shadow(&mut field.base);
                let (dot, member) = (field.dot_token, &field.member);
                return quote!(#base #dot #member);
            }
            Expr::Index(index) => return indexed(&self.shadow(&mut index.expr), index),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let (pointer, star) = (self.shadow(&mut unary.expr), unary.op);
                return quote!((#star #pointer));
            }
            Expr::Path(path) if self.variable(path).is_some() => return quote!(#path),
            Expr::Path(path) => quote!(#path),
            Expr::Reference(reference) => {
                let (target, mutability) = (self.shadow(&mut reference.expr), reference.mutability);
                quote!(&#mutability #target)
            }
            literal if is_moved_literal(literal) => quote!(#literal),
            value => {
                let slot = self.through_slot(value, quote!(mark));
                quote!(#slot.value())
            }
        };
        let support = self.context.support;
        quote!((*#support::place(#value)))
    }

    /// Whether `check` is still to be made of the type of `expr`. From now on it counts as made.
    pub fn needs(&mut self, check: &str, expr: &Expr) -> bool {
        let identity = self.identity(expr);
        identity.is_none_or(|identity| self.checked.insert(format!("{check} {identity}")))
    }

    /// A text that only expressions of one type share, for a part of a variable.
    fn identity(&self, expr: &Expr) -> Option<String> {
        let (whole, step) = match peel(expr) {
            Expr::Path(path) => return Some(self.variable(path)?.to_string()),
            Expr::Field(field) => (&field.base, member_name(&field.member)),
            Expr::Index(index) => (&index.expr, format!("[{}]", stand_in(&index.index))),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => (&unary.expr, "*".into()),
            _ => return None,
        };
        Some(format!("{} {step}", self.identity(whole)?))
    }

    fn variable(&self, path: &syn::ExprPath) -> Option<usize> {
        self.skeleton.only_binding(path.path.get_ident()?)
    }
}
