//! Expressions, but for calls, macros and control flow.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, Lit, Member, RangeLimits, UnOp};

use super::Translator;
use super::leaves::{has_own_type, is_inferred, is_literal, typed_by_cast};
use super::skeleton::Table;
use super::tree::{Mode, Name, Node, Pattern, Statement, Syntax};
use crate::support::{ends, first_span, last_name, name_of, peel, peel_mut};

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name_of(name),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Translator<'_> {
    /// The tree of `expr`, which becomes its part of the checked body.
    pub fn expr(&mut self, expr: &mut Expr) -> Node {
        if is_literal(expr) {
            return self.literal(expr);
        }
        match expr {
            Expr::Paren(inner) => self.expr(&mut inner.expr),
            Expr::Group(inner) => self.expr(&mut inner.expr),
            // Like a literal, it takes its type from its use.
            Expr::Path(path) if last_name(&path.path) == "PhantomData" => self.literal(expr),
            Expr::Path(path) => self.path(path),
            Expr::Const(_) => {
                // Both copies of the block must have the type that the body infers.
                self.through_slot(expr, quote!(mark));
                self.constant_node(expr)
            }
            Expr::Tuple(tuple) => {
                let fields = self.exprs(&mut tuple.elems);
                self.node(tuple.paren_token.span.open(), Syntax::Tuple(fields))
            }
            Expr::Array(array) => {
                let (elements, span) = (self.exprs(&mut array.elems), array.bracket_token.span);
                self.node(span.open(), Syntax::Array(elements))
            }
            Expr::Repeat(repeat) if matches!(*repeat.len, Expr::Infer(_)) => {
                self.refuse(&repeat.len, "write out the array's length")
            }
            Expr::Repeat(repeat) => {
                let (element, length) = (self.expr(&mut repeat.expr), self.length(&repeat.len));
                let span = repeat.bracket_token.span.open();
                self.node(span, Syntax::Repeat(element, length))
            }
            Expr::Struct(literal) => {
                let fields = literal.fields.iter_mut().map(|field| {
                    let value = self.expr(&mut field.expr);
                    if !matches!(field.expr, Expr::Path(_)) {
                        field.colon_token.get_or_insert_default();
                    }
                    (member_name(&field.member), value)
                });
                let fields = fields.collect();
                let rest = literal.rest.as_mut().map(|rest| self.expr(rest));
                let (span, ty) = (literal.brace_token.span.open(), self.type_of(expr));
                self.node(span, Syntax::Struct(ty, fields, rest))
            }
            Expr::Field(field) => {
                let (base, name) = (self.expr(&mut field.base), member_name(&field.member));
                self.node(field.dot_token.span, Syntax::Field(base, name))
            }
            Expr::Index(index) => self.index(index),
            Expr::Reference(_) => self.reference(expr),
            Expr::Unary(unary) => {
                let span = ends(unary.op).0;
                let rest = match unary.op {
                    UnOp::Deref(_) => {
                        let pointer = self.expr(&mut unary.expr);
                        Syntax::Deref(pointer)
                    }
                    UnOp::Not(_) => Syntax::Not(self.operand(&mut unary.expr, span)),
                    _ => Syntax::Neg(self.operand(&mut unary.expr, span)),
                };
                self.node(span, rest)
            }
            Expr::Binary(binary) => {
                let mut checks = TokenStream::new();
                let tree = self.binary(binary, &mut checks);
                self.check_after(expr, checks);
                tree
            }
            Expr::Assign(assign) => self.assignment(assign),
            Expr::Cast(cast) if is_inferred(&cast.ty) => {
                let (span, operand) = (cast.as_token.span, self.expr(&mut cast.expr));
                let ty = self.type_of(expr);
                self.node(span, Syntax::Cast(operand, ty))
            }
            Expr::Cast(cast) if let Some((_, true)) = typed_by_cast(&cast.expr) => {
                self.constant_node(expr)
            }
            Expr::Cast(cast)
                if let Some((leaf, _)) = typed_by_cast(&cast.expr)
                    && !has_own_type(leaf) =>
            {
                let message = "in a kernel, this cannot take its type from the cast; move the cast \
                               inside the block";
                self.refuse(leaf, message)
            }
            Expr::Cast(cast) => {
                let (operand, ty) = (self.expr(&mut cast.expr), self.written_type(&cast.ty));
                self.node(cast.as_token.span, Syntax::Cast(operand, ty))
            }
            Expr::Call(_) => self.call(expr),
            Expr::MethodCall(_) => self.method_call(expr, false),
            Expr::Macro(call) => {
                let (tree, checked) = self.macro_call(&mut call.mac);
                if let Some(checked) = checked {
                    *expr = checked;
                }
                tree
            }
            _ => match self.control_flow(expr) {
                Some(tree) => tree,
                None => self.unsupported(expr),
            },
        }
    }

    pub fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e mut Expr>) -> Vec<Node> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn unsupported(&mut self, expr: &Expr) -> Node {
        let message = match expr {
            Expr::Closure(_) => "kernels do not support closures; write a `#[callee]` function",
            Expr::Unsafe(block) => {
                let message = "kernels do not support `unsafe`; every access is checked instead";
                return self.refuse(block.unsafe_token, message);
            }
            Expr::Try(operator) => {
                let message = "kernels do not support `?`; use `if` and `return`";
                return self.refuse(operator.question_token, message);
            }
            Expr::Async(_) | Expr::Await(_) => "kernels do not support `async`",
            Expr::Range(_) => {
                "a range is not a value in a kernel; write it in the `for` loop or the index itself"
            }
            Expr::RawAddr(_) => "kernels do not support raw pointers; use a reference",
            Expr::Lit(literal) if matches!(literal.lit, Lit::Char(_)) => {
                "kernels do not support `char`; use a byte, as in `b'a'`"
            }
            Expr::Lit(_) => "in a kernel, a string can only be the message of a macro",
            _ => "kernels do not support this expression",
        };
        self.refuse(expr, message)
    }

    fn index(&mut self, index: &mut syn::ExprIndex) -> Node {
        let is_array = matches!(peel(&index.expr), Expr::Array(_) | Expr::Repeat(_));
        let base = self.expr(&mut index.expr);
        let rest = match peel_mut(&mut index.index) {
            Expr::Range(range) => {
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                let [start, end] = [&mut range.start, &mut range.end]
                    .map(|end| end.as_mut().map(|end| self.index_operand(end)));
                Syntax::Slice(base, (start, end, inclusive))
            }
            _ => Syntax::Index(base, self.index_operand(&mut index.index)),
        };
        if !is_array {
            self.check_index(index);
        }
        self.check_address_width(index);
        self.node(index.bracket_token.span.open(), rest)
    }

    fn reference(&mut self, expr: &mut Expr) -> Node {
        let Expr::Reference(reference) = expr else {
            return self.unsupported(expr);
        };
        let (mutable, of_literal) = (reference.mutability.is_some(), is_literal(&reference.expr));
        if of_literal && !mutable {
            // It stays in one piece so that rustc still makes it `'static`.
            return self.literal(expr);
        }
        let is_promoted = match peel(&reference.expr) {
            Expr::Array(array) if mutable => array.elems.is_empty(),
            target => !mutable && self.is_constant(target),
        };
        let place = self.expr(&mut reference.expr);
        if of_literal {
            self.pass_through(&mut reference.expr, "temporary");
        }
        let span = reference.and_token.span;
        if is_promoted {
            // Its literals have become variables, so rustc no longer makes it `'static`.
            self.pass_through(expr, if mutable { "promoted_mut" } else { "promoted" });
        }
        self.node(span, Syntax::Borrow(mutable, place))
    }

    /// `checks` gets the statements that must follow it.
    fn binary(&mut self, binary: &mut syn::ExprBinary, checks: &mut TokenStream) -> Node {
        let (op, span) = (binary.op.to_token_stream().to_string(), ends(binary.op).0);
        let (left, right) = (&mut *binary.left, &mut *binary.right);
        let rest = match (binary.op, op.strip_suffix('=')) {
            (BinOp::And(_), _) => Syntax::And(self.expr(left), self.expr(right)),
            (BinOp::Or(_), _) => Syntax::Or(self.expr(left), self.expr(right)),
            _ if ["==", "!=", "<", "<=", ">", ">="].contains(&&*op) => {
                let [left, right] = [left, right].map(|side| self.side(side, (&op, span), checks));
                Syntax::Binary(op, left, right)
            }
            (_, Some(op)) => {
                let is_variable = matches!(peel(left), Expr::Path(_));
                let (place, value) = (self.expr(left), self.operand(right, span));
                let is_generic = !is_variable && self.has_type_parameters();
                let primitive = is_generic.then(|| self.is_primitive(right));
                self.check_update(left, right, span);
                Syntax::Update(op.into(), place, value, primitive)
            }
            _ => {
                let [left, right] = [left, right].map(|side| self.operand(side, span));
                Syntax::Binary(op, left, right)
            }
        };
        self.node(span, rest)
    }

    pub fn has_type_parameters(&self) -> bool {
        let context = self.context;
        let mut lists = context
            .owner
            .into_iter()
            .chain([&context.signature.generics]);
        lists.any(|generics| generics.type_params().next().is_some())
    }

    /// A constant that tells if `value` is a primitive before generics are filled in. That decides
    /// which side of `a[i] += value` Rust evaluates first.
    fn is_primitive(&mut self, value: &mut Expr) -> usize {
        let slot = self.through_slot(value, quote!(mark));
        let entry = quote!(constant(&(&#slot).is_primitive()));
        self.skeleton.entry(Table::Constants, entry)
    }

    fn assignment(&mut self, assign: &mut syn::ExprAssign) -> Node {
        let span = assign.eq_token.span;
        let value = self.expr(&mut assign.right);
        let mut stores = Vec::new();
        let Some(pattern) = self.destructuring(&mut assign.left, &mut stores) else {
            let place = self.expr(&mut assign.left);
            return self.node(span, Syntax::Assign(place, value));
        };
        // As in rustc: `(a, b) = v` is `{ let (x, y) = v; a = x; b = y; }`.
        let binding = Statement::Let(value, None, None, pattern);
        let statements = [binding].into_iter().chain(stores).collect();
        self.node(span, Syntax::Block(None, statements, None))
    }

    /// The pattern for the left of a destructuring assignment, if this is one.
    fn destructuring(&mut self, left: &mut Expr, stores: &mut Vec<Statement>) -> Option<Pattern> {
        let mut part = |this: &mut Self, part: &mut Expr| {
            if matches!(part, Expr::Range(range) if range.start.is_none() && range.end.is_none()) {
                return Pattern::Rest;
            }
            this.destructuring(part, stores).unwrap_or_else(|| {
                let (span, variable) = (first_span(part), this.skeleton.anonymous());
                let place = this.expr(part);
                let value = this.node(span, Syntax::Local(Name::Known(variable)));
                let store = this.node(span, Syntax::Assign(place, value));
                stores.push(Statement::Do(store));
                Pattern::Bind(variable, Mode::Value, None)
            })
        };
        let parts = match peel_mut(left) {
            Expr::Infer(_) => return Some(Pattern::Any),
            Expr::Struct(literal) => {
                let fields = literal.fields.iter_mut().map(|field| {
                    let name = member_name(&field.member);
                    (name, part(self, &mut field.expr))
                });
                return Some(Pattern::Fields(fields.collect()));
            }
            Expr::Tuple(tuple) => &mut tuple.elems,
            Expr::Array(array) => &mut array.elems,
            Expr::Call(call) => &mut call.args,
            _ => return None,
        };
        let parts = parts.iter_mut().map(|expr| part(self, expr));
        Some(Pattern::Sequence(parts.collect()))
    }

    /// A statement that ties `slot` to the type of a variable that has no value yet.
    pub fn link(&self, variable: &proc_macro2::Ident, slot: &super::slots::Slot) -> syn::Stmt {
        let link = quote_spanned!(slot.span=> #slot.link(#variable););
        unreachable_statement(link)
    }
}

/// A statement that rustc infers types from, but whose borrows and moves it does not check.
pub fn unreachable_statement(statement: TokenStream) -> syn::Stmt {
    syn::parse_quote! {
        #[allow(unreachable_code)]
        if false {
            loop {}
            #statement
        }
    }
}
