//! Calls of functions and methods.

use proc_macro2::Ident;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprPath};

use super::Translator;
use super::expr::unreachable_statement;
use super::leaves::is_constructor;
use super::skeleton::Table;
use super::slots::Slot;
use super::tree::{Node, Syntax};
use crate::builtin;
use crate::support::{ends, first_span, last_name, name_of, peel, take};

/// The name ahead of a path's last one.
fn owner(function: &ExprPath) -> Option<String> {
    let segment = function.path.segments.iter().rev().nth(1);
    segment.map(|segment| name_of(&segment.ident))
}

/// Whether a function with this path may be one of `core`'s, `half`'s or our own host functions.
fn may_be_primitive(function: &ExprPath) -> bool {
    let owner = owner(function).or(function.qself.as_ref().map(|_| String::new()));
    builtin::may_be_function(owner.as_deref(), &last_name(&function.path))
}

const RECURSION: &str = "kernels do not support recursion; write a loop";

impl Translator<'_> {
    pub fn call(&mut self, expr: &mut Expr) -> Node {
        let Expr::Call(call) = expr else {
            return Node::refused();
        };
        let Expr::Path(function) = peel(&call.func).clone() else {
            let message = "kernels can only call functions by name; write a `#[callee]` function";
            return self.refuse(&call.func, message);
        };
        let (name, span) = (last_name(&function.path), first_span(&call.func));
        if self.is_this_function(&function) {
            return self.refuse(function, RECURSION);
        }
        if call.args.is_empty() && matches!(&*name, "size_of" | "align_of") {
            let constant = self.constant(quote!(const { #call }));
            return self.node(span, Syntax::Constant(constant));
        }
        if is_constructor(&call.func) {
            let values = call.args.iter_mut().enumerate();
            let fields = values
                .map(|(at, value)| (at.to_string(), self.expr(value)))
                .collect();
            let whole = self.through_slot(expr, quote!(mark));
            // Only a tuple struct can be both called and matched.
            let check = unreachable_statement(quote!(let #function(..) = #whole.value();));
            let (ty, value) = (self.inferred_type(&whole), take(expr));
            let value = quote_spanned!(span=> { #check #value });
            *expr = Expr::Verbatim(value);
            self.pass_through(expr, "temporary");
            return self.node(span, Syntax::Struct(ty, fields, None));
        }
        let arguments = self.exprs(&mut call.args);
        self.check_tile_size(&function, call);
        let target = if may_be_primitive(&function) {
            // A user's function may have the same name, so the item's own type is kept as well.
            let item = self.slot(span);
            let check = unreachable_statement(quote!(#item.link(function);));
            *call.func = Expr::Verbatim(quote!(({ let function = #function; #check function })));
            let names_a_trait = matches!(
                owner(&function).as_deref(),
                Some("From" | "Into" | "Float" | "Int")
            );
            let slot = self.call_slot(
                expr,
                if names_a_trait {
                    "conversion"
                } else {
                    "typed_call"
                },
            );
            let entry = quote!(call_of_item(#slot, #item));
            self.skeleton.entry(Table::Calls, entry)
        } else {
            self.target(expr)
        };
        self.node(span, Syntax::Call(target, name, arguments))
    }

    /// `is_statement` tells that the call's result is dropped.
    pub fn method_call(&mut self, expr: &mut Expr, is_statement: bool) -> Node {
        let Expr::MethodCall(call) = expr else {
            return Node::refused();
        };
        let (name, span) = (name_of(&call.method), call.method.span());
        let on_self = matches!(peel(&call.receiver), Expr::Path(p) if p.path.is_ident("self"));
        if on_self && call.method == self.context.signature.ident {
            return self.refuse(&call.method, RECURSION);
        }
        let is_explicit = call.turbofish.is_some();
        let receiver = self.expr(&mut call.receiver);
        let arguments = self.exprs(&mut call.args);
        let target = match builtin::method(&name) {
            Some(built_in) => {
                let (receiver, method) = (self.shadow(&mut call.receiver), call.method.clone());
                let ahead = self.check_settled(call, &receiver, built_in.family);
                let through = match &*name {
                    "cast" if is_explicit => "typed_call",
                    "cast" | "into" => "conversion",
                    _ => "primitive_call",
                };
                let slot = self.call_slot(expr, through);
                let mut checks = self.method_check(&slot, &receiver, &method, built_in);
                if is_statement && built_in.family.is_pure() {
                    // rustc takes the slot for a use of the result, and would not warn.
                    checks.extend(quote_spanned!(span=> #slot.again().result();));
                }
                self.check_after(expr, checks);
                if let Some(statement) = ahead {
                    self.check_before(expr, statement);
                }
                self.skeleton.entry(Table::Calls, quote!(call(#slot)))
            }
            None => self.target(expr),
        };
        self.node(span, Syntax::Method(target, name, receiver, arguments))
    }

    fn is_this_function(&self, function: &ExprPath) -> bool {
        let names: Vec<_> = function.path.segments.iter().map(|s| &s.ident).collect();
        let this = &self.context.signature.ident;
        function.qself.is_none()
            && match (self.context.owner, &names[..]) {
                (None, [name]) => *name == this,
                (Some(_), [owner, name]) => *owner == "Self" && *name == this,
                _ => false,
            }
    }

    /// Passes a call's result through a slot, and gives the number of what was called.
    fn target(&mut self, call: &mut Expr) -> usize {
        let slot = self.call_slot(call, "call");
        self.skeleton.entry(Table::Calls, quote!(call(#slot)))
    }

    fn call_slot(&mut self, call: &mut Expr, method: &str) -> Slot {
        let (support, kind) = (self.context.support, self.context.role.kind());
        // rustc blames the `_` for a function that kernels cannot call, so it stands at the name.
        let span = match &*call {
            Expr::MethodCall(call) => call.method.span(),
            Expr::Call(call) => ends(&call.func).1,
            _ => first_span(call),
        };
        let method = Ident::new(method, span);
        self.through_slot(call, quote_spanned!(span=> #method::<#support::#kind, _>))
    }
}
