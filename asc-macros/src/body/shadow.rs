//! A *shadow* is a place with the type of an expression, which unreached code can name without
//! repeating that expression. Everything here takes expressions that are already translated.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprIndex, Stmt, UnOp};

use super::Translator;
use super::identity::Identity;
use super::operator::key_slot;
use super::slots::Slot;
use super::tree::Node;
use super::verbatim;
use crate::support::{Support, first_span, peel, peel_mut, take};

/// Has rustc check `statement` once it knows the type of what is indexed.
pub fn check_in_operand(index: &mut ExprIndex, statement: TokenStream, support: &Support) {
    let operand = Stmt::Expr(take(peel_mut(&mut index.index)), None);
    let span = Span::call_site().located_at(index.bracket_token.span.join());
    *index.index = Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: None,
        block: syn::Block {
            brace_token: syn::token::Brace(span),
            stmts: vec![
                verbatim({
                    let check = support.unreached(statement);
                    quote!(#check;)
                }),
                operand,
            ],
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
    let Expr::Verbatim(tokens) = expr else {
        return false;
    };
    matches!(tokens.clone().into_iter().next(), Some(TokenTree::Ident(name)) if name.to_string().starts_with("__asc_"))
}

impl Translator<'_> {
    pub fn shadow(&mut self, expr: &mut Expr) -> TokenStream {
        let value = match peel_mut(expr) {
            Expr::Field(field) => {
                let base = self.shadow(&mut field.base);
                let (dot, member) = (field.dot_token, &field.member);
                return quote!(#base #dot #member);
            }
            Expr::Index(index) if let Some(slot) = key_slot(index) => {
                return quote!((*#slot.element()));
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

    /// A slot with the type of `expr`, which stays a place if it is one.
    pub fn type_slot(&mut self, expr: &mut Expr, node: &Node) -> Slot {
        let Identity::Shared(identity) = node.identity else {
            return self.new_type_slot(expr);
        };
        if !self.type_slots.contains_key(&identity) {
            let slot = self.new_type_slot(expr);
            self.type_slots.insert(identity, slot);
        }
        self.type_slots[&identity].clone()
    }

    pub fn new_type_slot(&mut self, expr: &mut Expr) -> Slot {
        let span = first_span(expr);
        match peel(expr) {
            literal if is_moved_literal(literal) => {
                return Slot::of_literal(literal, span, self.context.support);
            }
            Expr::Field(_) | Expr::Index(_) | Expr::Path(_) => {}
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {}
            _ => return self.through_slot(expr, quote!(mark)),
        }
        let (slot, shadow) = (self.slot(span), self.shadow(expr));
        let link = quote!(#slot.link_place(&raw const #shadow););
        match value_at_root(expr) {
            Some(value) => self.check_after(value, link),
            None => self.ahead.extend(link),
        }
        slot
    }

    /// Whether `check` is still to be made of the type of `node`. From now on it counts as made.
    pub fn needs(&mut self, check: &str, node: &Node) -> bool {
        let Identity::Shared(identity) = node.identity else {
            return true;
        };
        let scope = self.skeleton.item_scope();
        self.checked.insert(format!("{check} {scope} {identity}"))
    }

    fn variable(&self, path: &syn::ExprPath) -> Option<usize> {
        self.skeleton.only_binding(path.path.get_ident()?)
    }
}
