//! Literals, constants, types and indices: what only rustc's inference can settle.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::Visit;
use syn::{Expr, ExprPath, Lit, Stmt, Type, UnOp};

use super::identity::Identity;
use super::known::Known;
use super::skeleton::{Namespace, Table};
use super::slots::Slot;
use super::tree::{Name, Node, Syntax};
use super::{SELF, Translator};
use crate::support::{ends, first_span, name_of, peel, take, wrap};

/// Whether this is a number, `bool` or byte string, or an array of them, as written.
pub fn is_literal(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Lit(literal) => is_supported(&literal.lit),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            matches!(peel(&unary.expr), Expr::Lit(literal) if is_supported(&literal.lit))
        }
        Expr::Array(array) => array.elems.iter().all(is_literal),
        _ => false,
    }
}

fn known_literal(expr: &Expr) -> Known {
    match peel(expr) {
        Expr::Lit(literal) => Known::of_literal(&literal.lit),
        Expr::Unary(negated) => known_literal(&negated.expr),
        Expr::Array(array) => {
            Known::sequence(array.elems.first().map(known_literal).unwrap_or_default())
        }
        Expr::Reference(reference) => known_literal(&reference.expr).borrowed(),
        _ => Known::Nothing,
    }
}

fn is_supported(literal: &Lit) -> bool {
    matches!(
        literal,
        Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) | Lit::ByteStr(_)
    )
}

/// What takes its type from a cast of `expr`, as in `0xFFFF_FFFF as u32`, and whether it is all
/// that `expr` evaluates.
pub fn typed_by_cast(expr: &Expr) -> Option<(&Expr, bool)> {
    match peel(expr) {
        leaf @ Expr::Lit(literal) if is_supported(&literal.lit) => Some((leaf, true)),
        leaf @ Expr::Const(_) => Some((leaf, true)),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => typed_by_cast(&unary.expr),
        Expr::Block(block)
            if let [before @ .., Stmt::Expr(tail, None)] = &block.block.stmts[..] =>
        {
            typed_by_cast(tail).map(|(leaf, is_all)| (leaf, is_all && before.is_empty()))
        }
        _ => None,
    }
}

/// Whether this is a literal that has no choice of type.
pub fn has_own_type(expr: &Expr) -> bool {
    let Expr::Lit(literal) = expr else {
        return false;
    };
    !matches!(literal.lit, Lit::Int(_) | Lit::Float(_)) || !literal.lit.suffix().is_empty()
}

/// Whether a type has a `_` in it.
pub fn is_inferred(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_infer(&mut self, _: &syn::TypeInfer) {
            self.0 = true;
        }
        fn visit_expr_infer(&mut self, _: &syn::ExprInfer) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

impl Translator<'_> {
    /// Declares a slot, which learns a type in the checked body.
    pub fn slot(&mut self, span: Span) -> Slot {
        self.declarations.slot(span, self.context.support)
    }

    /// Replaces `expr` with `slot.method(expr)`.
    pub fn through_slot(&mut self, expr: &mut Expr, method: TokenStream) -> Slot {
        let slot = self.slot(first_span(peel(expr)));
        self.pass_to(&slot, expr, method);
        slot
    }

    /// The same, for a slot that is declared already.
    pub fn pass_to(&self, slot: &Slot, expr: &mut Expr, method: TokenStream) {
        let loose = slot.loose(TokenStream::new(), self.context.support);
        wrap(expr, |span| quote_spanned!(span=> #loose.#method));
    }

    /// The number of a constant whose type needs no help from the body.
    pub fn constant(&mut self, value: impl ToTokens) -> usize {
        let (first, last) = ends(&value);
        let argument = quote_spanned!(first=> &#value);
        let entry = quote_spanned!(last=> constant(#argument));
        self.skeleton.entry(Table::Constants, entry)
    }

    pub fn constant_node(&mut self, value: &Expr) -> Node {
        let span = first_span(value);
        let constant = match value {
            Expr::Cast(_) => self.constant(quote!((#value))),
            _ => self.constant(value),
        };
        self.node(span, Syntax::Constant(constant))
    }

    /// Moves a literal to a variable outside the checked body. Its uses there give it its type.
    pub fn literal(&mut self, expr: &mut Expr) -> Node {
        let literal = take(crate::support::peel_mut(expr));
        let (span, known) = (first_span(&literal), known_literal(&literal));
        let identity = match (&known, &literal) {
            (Known::Scalar, Expr::Lit(number)) => Identity::Literal {
                is_float: matches!(number.lit, Lit::Float(_)),
            },
            _ => Identity::Unique,
        };
        let name = self
            .declarations
            .variable(span, literal.into_token_stream());
        *expr = Expr::Verbatim(name.to_token_stream());
        let constant = self.constant(name);
        self.node(span, Syntax::Constant(constant))
            .of(known)
            .like(identity)
    }

    pub fn is_variable(&self, path: &ExprPath) -> bool {
        path.path
            .get_ident()
            .is_some_and(|name| self.skeleton.is_bound(name))
    }

    pub fn path(&mut self, path: &mut ExprPath) -> Node {
        if let (None, Some(name)) = (&path.qself, path.path.get_ident()) {
            let mut name = name.clone();
            if name == "self" {
                name = Ident::new(SELF, name.span());
                path.path = name.clone().into();
            }
            if let Some(variable) = self.skeleton.resolve(Namespace::Variable, &name) {
                let known = match variable {
                    Name::Known(number) => self.variables.get(&number).cloned(),
                    Name::Ambiguous(_) => None,
                };
                return self
                    .node(name.span(), Syntax::Local(variable))
                    .of(known.unwrap_or_default());
            }
        }
        let constant = match path.path.get_ident() {
            // Most likely a slip. With the same names in scope, rustc's error for this copy is the
            // same as for the body's, and is shown once.
            Some(name) if !name_of(name).starts_with(char::is_uppercase) => self.scoped(|this| {
                this.skeleton.mirror_variables();
                this.constant(&*path)
            }),
            _ => self.constant(&*path),
        };
        self.node(ends(path).0, Syntax::Constant(constant))
    }

    /// The number of the type that `expr` turns out to have.
    pub fn type_of(&mut self, expr: &mut Expr) -> usize {
        let slot = self.through_slot(expr, quote!(mark));
        self.inferred_type(&slot)
    }

    pub fn inferred_type(&mut self, slot: &Slot) -> usize {
        let entry = quote_spanned!(slot.span=> inferred::<_>(#slot));
        self.skeleton.entry(Table::Types, entry)
    }

    /// A constant of type `usize`.
    pub fn length(&mut self, expr: &Expr) -> Node {
        let value = peel(expr);
        let constant = self
            .skeleton
            .scoped_entry(Table::Constants, quote!(length(#value)));
        self.node(first_span(expr), Syntax::Constant(constant))
    }

    /// Whether a call of `function` seems to make a tuple struct or a variant.
    fn is_constructor(&mut self, function: &Expr) -> bool {
        let Expr::Path(function) = peel(function) else {
            return false;
        };
        let last = function.path.segments.last().map(|last| &last.ident);
        last.is_some_and(|name| {
            name_of(name).starts_with(char::is_uppercase) && !self.hints.declares("fn", name)
        })
    }

    /// Whether `expr` is made of literals and constants alone, by operators and constructors.
    pub fn is_constant(&mut self, expr: &Expr) -> bool {
        let parts: Vec<&Expr> = match peel(expr) {
            Expr::Lit(_) | Expr::Const(_) => return true,
            Expr::Path(path) => {
                let name = path.path.get_ident();
                return name.is_none_or(|name| name != "self" && !self.skeleton.is_bound(name));
            }
            Expr::Array(array) => array.elems.iter().collect(),
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            Expr::Call(call) if self.is_constructor(&call.func) => call.args.iter().collect(),
            Expr::Struct(whole) => {
                let fields = whole.fields.iter().map(|field| &field.expr);
                fields.chain(whole.rest.as_deref()).collect()
            }
            Expr::Range(range) => range.start.iter().chain(&range.end).map(|e| &**e).collect(),
            Expr::Binary(binary) => vec![&binary.left, &binary.right],
            Expr::Index(index) => vec![&index.expr, &index.index],
            Expr::Reference(inner) if inner.mutability.is_none() => vec![&inner.expr],
            Expr::Repeat(syn::ExprRepeat { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => vec![expr],
            _ => return false,
        };
        parts.into_iter().all(|part| self.is_constant(part))
    }

    /// Passes `expr` through one of the functions in `asc_vf::__private`.
    pub fn pass_through(&self, expr: &mut Expr, function: &str) {
        wrap(expr, |span| {
            let (support, function) = (self.context.support.at(span), Ident::new(function, span));
            quote_spanned!(span=> #support::#function)
        });
    }
}
