//! The rules of address registers, as far as one function's text shows them.
//!
//! Lowering checks them all again, so what is unclear here is left to it: a renamed import, a name
//! with several bindings, the elements of a generic slice.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprIndex, Ident, Lit, Pat, Signature, parse_quote};

use super::Translator;
use super::shadow::check_in_operand;
use crate::support::{Errors, last_name, name_of, peel};

/// The attribute that tells the translator of an index that starts at an address register.
const MARK: &str = "__asc_address_bits";
const MAX_STRIDES: usize = 4;

/// Reports the broken rules in `block`, and marks the indices whose width is still to be checked.
pub fn check_rules(signature: &Signature, block: &mut Block, errors: &mut Errors) {
    let mut rules = Rules {
        errors,
        loops: Vec::new(),
        branches: Vec::new(),
        variables: Vec::new(),
    };
    for input in &mut signature.inputs.clone() {
        rules.visit_fn_arg_mut(input);
    }
    rules.visit_block_mut(block);
}

impl Translator<'_> {
    /// Has rustc check that a marked index is of elements as wide as its address register.
    pub fn check_address_width(&mut self, index: &mut ExprIndex) {
        let is_mark = |attribute: &mut Attribute| attribute.path().is_ident(MARK);
        let Some(mark) = index.attrs.extract_if(.., is_mark).last() else {
            return;
        };
        if let (Ok(bits), false) = (mark.parse_args::<Lit>(), self.has_type_parameters()) {
            let span = index.bracket_token.span.join();
            let (support, slice) = (self.context.support.at(span), self.shadow(&mut index.expr));
            let check = quote_spanned!(span=> let _ = #slice[#support::of_width::<_, #bits>()];);
            check_in_operand(index, check, self.context.support);
        }
    }
}

struct Rules<'a> {
    errors: &'a mut Errors,
    /// The enclosing loops, outermost first.
    loops: Vec<Loop>,
    /// The keyword of each `if` and `match` so far that has not been reported.
    branches: Vec<Span>,
    /// The variables in scope, and perhaps some that have left it.
    variables: Vec<(String, Option<Register>)>,
}

struct Loop {
    is_for: bool,
    has_stride: bool,
}

#[derive(Clone, Copy)]
struct Register {
    bits: u32,
    /// How many loops enclose its creation.
    depth: usize,
}

/// The width of the address register that `expr` creates.
fn created_width(expr: &Expr) -> Option<u32> {
    let Expr::Call(call) = peel(expr) else {
        return None;
    };
    let Expr::Path(function) = peel(&call.func) else {
        return None;
    };
    let name = last_name(&function.path);
    let mut prefixes = ["asc_create_addr_reg_b", "asc_create_iter_reg_b"].into_iter();
    let bits = prefixes.find_map(|prefix| name.strip_prefix(prefix))?;
    bits.parse().ok().filter(|bits| [8, 16, 32].contains(bits))
}

/// The fewest strides that an argument can stand for.
fn least_strides(argument: &Expr) -> usize {
    match peel(argument) {
        Expr::Array(array) => array.elems.len(),
        Expr::Repeat(repeat)
            if let Expr::Lit(length) = peel(&repeat.len)
                && let Lit::Int(length) = &length.lit =>
        {
            length.base10_parse().unwrap_or(1)
        }
        _ => 1,
    }
}

impl Rules<'_> {
    /// The address register that `expr` certainly names.
    fn variable(&self, expr: &Expr) -> Option<Register> {
        let Expr::Path(path) = peel(expr) else {
            return None;
        };
        let name = name_of(path.path.get_ident()?);
        let mut bindings = self.variables.iter().filter(|known| known.0 == name);
        bindings.next().filter(|_| bindings.next().is_none())?.1
    }

    fn width(&self, expr: &Expr) -> Option<u32> {
        created_width(expr).or(self.variable(expr).map(|register| register.bits))
    }

    fn create(&mut self, call: &syn::ExprCall) {
        let strides = call.args.first().map_or(1, least_strides);
        if !(1..=MAX_STRIDES).contains(&strides) {
            let message = format!("an address register takes one to four strides, not {strides}");
            return self.errors.on(&call.args, message);
        }
        if !self.loops.last().is_some_and(|repeat| repeat.is_for) {
            let message = "an address register must be created directly in the body of a `for` \
                           loop";
            return self.errors.on(call, message);
        }
        let mut loops: Vec<_> = self.loops.iter_mut().filter(|l| l.is_for).collect();
        match loops.len().checked_sub(strides) {
            Some(outermost) => loops[outermost].has_stride = true,
            None => {
                let message = format!(
                    "this address register has {strides} strides, and needs as many enclosing \
                     `for` loops, but its function has only {} here",
                    loops.len()
                );
                self.errors.on(call, message);
            }
        }
    }

    fn index(&mut self, index: &mut ExprIndex) {
        let (start, other) = match peel(&index.index) {
            Expr::Range(range) => (range.start.as_deref(), range.end.as_deref()),
            single => (None, Some(single)),
        };
        if let Some(other) = other.filter(|other| self.width(other).is_some()) {
            let message = "an address register can only be the start of a range, as in `&src[a..]`";
            self.errors.on(other, message);
        }
        if let Some(bits) = start.and_then(|start| self.width(start)) {
            let mark = Ident::new(MARK, Span::call_site());
            index.attrs.push(parse_quote!(#[#mark(#bits)]));
        }
    }

    fn in_loop(&mut self, is_for: bool, visit: impl FnOnce(&mut Self)) {
        let (first_branch, variables) = (self.branches.len(), self.variables.len());
        self.loops.push(Loop {
            is_for,
            has_stride: false,
        });
        visit(self);
        self.variables.truncate(variables);
        if self.loops.pop().is_some_and(|repeat| repeat.has_stride) {
            let message = "an `if` or `match` cannot stand in the loops of an address register; \
                           use a mask, or index with the loop variables";
            for keyword in self.branches.drain(first_branch..) {
                self.errors.add(syn::Error::new(keyword, message));
            }
        }
    }
}

impl VisitMut for Rules<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let creates = created_width(expr).is_some();
        if let Expr::Path(_) = expr
            && let Some(register) = self.variable(expr)
            && register.depth != self.loops.len()
        {
            let message = "an address register can only be used in the body of the loop that \
                           creates it; create it in the innermost loop, with a stride for each";
            self.errors.on(&*expr, message);
        }
        match expr {
            Expr::ForLoop(repeat) => {
                self.visit_expr_mut(&mut repeat.expr);
                return self.in_loop(true, |this| {
                    this.visit_pat_mut(&mut repeat.pat);
                    this.visit_block_mut(&mut repeat.body);
                });
            }
            Expr::While(_) | Expr::Loop(_) => {
                return self.in_loop(false, |this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::If(branch) => self.branches.push(branch.if_token.span),
            Expr::Match(choice) => self.branches.push(choice.match_token.span),
            Expr::Call(call) if creates => self.create(call),
            Expr::Index(index) => self.index(index),
            Expr::Const(_) => return,
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let Some(init) = &mut local.init {
            self.visit_local_init_mut(init);
        }
        let bits = local.init.as_ref().and_then(|init| self.width(&init.expr));
        match (&mut local.pat, bits) {
            (Pat::Ident(variable), Some(bits)) if variable.by_ref.is_none() => {
                let depth = self.loops.len();
                let register = Some(Register { bits, depth });
                self.variables.push((name_of(&variable.ident), register));
            }
            (pattern, _) => self.visit_pat_mut(pattern),
        }
    }

    fn visit_pat_ident_mut(&mut self, variable: &mut syn::PatIdent) {
        self.variables.push((name_of(&variable.ident), None));
        visit_mut::visit_pat_ident_mut(self, variable);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let variables = self.variables.len();
        visit_mut::visit_block_mut(self, block);
        self.variables.truncate(variables);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
