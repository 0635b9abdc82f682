//! Translates a function's body, in one pass, into two things.
//!
//! The *checked body* is the user's own code, with its leaves tied to variables and slots that are
//! declared outside it, so that inference fills them in. The *tree* is a text in prefix notation,
//! which `asc_ir::tree` documents and reads. It refers to constants, types and calls by number, and
//! the *skeleton* is the code that hands those over, in that order.

mod address;
mod calls;
mod control;
mod expr;
mod leaves;
mod macros;
mod pattern;
mod resolution;
mod shadow;
mod skeleton;
mod slots;
mod tile_size;
mod tree;

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{FnArg, Generics, Item, Pat, ReturnType, Signature, Stmt, Type, parse_quote};

use crate::role::Role;
use crate::signature::NameElided;
use crate::support::{Errors, Support, ends, last_name, position};
use skeleton::{Skeleton, Table};
use slots::{Declarations, Slot};
use tree::{Node, Syntax};

/// What the body belongs to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub role: Role,
    pub support: &'a Support,
    pub signature: &'a Signature,
    /// The generics of the `impl` block, for a method.
    pub owner: Option<&'a Generics>,
}

/// The name of the `&mut Description` that the generated statements fill in.
pub fn description() -> Ident {
    Ident::new("__asc_description", Span::call_site())
}

/// A closure cannot have a parameter called `self`.
const SELF: &str = "__asc_self";

struct Translator<'a> {
    context: Context<'a>,
    errors: &'a mut Errors,
    skeleton: Skeleton,
    declarations: Declarations,
    /// The slots of indices, whose types default to `usize` once the body has had its say.
    indices: Vec<Slot>,
    /// The enclosing loops, innermost last.
    loops: Vec<usize>,
    files: Vec<String>,
    /// The checks of shadows that need no repeating.
    checked: HashSet<String>,
}

/// The statements that check `block` and describe it.
pub fn translate(context: Context, block: &mut syn::Block, errors: &mut Errors) -> TokenStream {
    RefuseCfg(errors).visit_block(block);
    address::check_rules(context.signature, block, errors);
    let mut translator = Translator {
        context,
        errors,
        skeleton: Skeleton::default(),
        declarations: Declarations::default(),
        indices: Vec::new(),
        loops: Vec::new(),
        files: Vec::new(),
        checked: HashSet::new(),
    };
    let (mut patterns, mut types, mut result) = parameters(context.signature);
    let mut tree = Vec::new();
    for (pattern, ty) in patterns.iter_mut().zip(&types) {
        let ty = translator.parameter_type(ty);
        tree.push((translator.irrefutable(pattern), ty));
    }
    let result_type = translator.written_type(&result);

    // Outside the closure, the skeleton can see these items too.
    let is_item = |statement: &mut Stmt| matches!(statement, Stmt::Item(_));
    let items: Vec<Stmt> = block.stmts.extract_if(.., is_item).collect();
    let body = translator.block(block);
    let tree = tree::text(tree, result_type, body);

    // As for a method, an elided lifetime in the result is that of `&self`.
    if let (Some(_), Some(Type::Reference(this))) =
        (context.signature.receiver(), types.first_mut())
    {
        let lifetime = this.lifetime.get_or_insert_with(|| parse_quote!('this));
        NameElided(lifetime.clone()).visit_type_mut(&mut result);
    }
    let Translator {
        declarations,
        indices,
        files,
        ..
    } = translator;
    let (support, description) = (context.support, description());
    let lints = context.signature.inputs.iter().map(|input| {
        let (FnArg::Typed(syn::PatType { attrs, .. })
        | FnArg::Receiver(syn::Receiver { attrs, .. })) = input;
        quote!(#(#attrs)*)
    });
    let declarations = declarations.finish(support);
    let skeleton = translator.skeleton.finish();
    quote! {
        #[allow(unused_imports)]
        use #support::fallbacks::*;
        #(#items)*
        #declarations
        if false {
            #[allow(unused_lifetimes, clippy::type_complexity, clippy::unused_unit)]
            #[allow(clippy::redundant_pattern)]
            let _: &dyn for<'this> Fn(#(#types),*) -> #result = &move |#(#lints #patterns),*| #block;
        }
        #(#indices.default_to_usize();)*
        #description.tree(#tree, &[#(#files),*]);
        #skeleton
    }
}

fn parameters(signature: &Signature) -> (Vec<Pat>, Vec<Type>, Type) {
    let parameters = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(parameter) => ((*parameter.pat).clone(), (*parameter.ty).clone()),
        FnArg::Receiver(receiver) => {
            let name = Ident::new(SELF, receiver.self_token.span);
            let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
            (parse_quote!(#mutability #name), (*receiver.ty).clone())
        }
    });
    let (patterns, types) = parameters.unzip();
    let result = match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    };
    (patterns, types, result)
}

impl Translator<'_> {
    /// An expression of the tree, at the line of `span`.
    fn node(&mut self, span: Span, syntax: Syntax) -> Node {
        let (file, line) = position(span);
        let known = self.files.iter().position(|known| *known == file);
        let file = known.unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        Node(file, line, Box::new(syntax))
    }

    /// Reports a mistake. The tree is then thrown away.
    fn refuse(&mut self, tokens: impl quote::ToTokens, message: impl std::fmt::Display) -> Node {
        self.errors.on(tokens, message);
        Node::refused()
    }

    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        self.skeleton.open();
        let result = translate(self);
        self.skeleton.close();
        result
    }

    fn parameter_type(&mut self, ty: &Type) -> usize {
        if !self.context.role.is_kernel() {
            return self.written_type(ty);
        }
        // Binding the arguments reports a type that cannot be a parameter.
        let support = self.context.support;
        let found = quote!(parameter((&#support::Slot::<#ty>::NEW).parameter_type()));
        self.skeleton.entry(Table::Types, found)
    }

    fn written_type(&mut self, ty: &Type) -> usize {
        let entry = quote_spanned!(ends(ty).0=> written::<#ty>());
        self.skeleton.entry(Table::Types, entry)
    }

    /// An item in an inner block. The skeleton repeats it, which only some items survive.
    fn inner_item(&mut self, item: &Item) {
        match item {
            Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_) => {
                self.skeleton.item(item);
            }
            _ => {
                let message = "move this item out of the block, to the top of the function or \
                               outside it";
                self.refuse(item, message);
            }
        }
    }
}

struct RefuseCfg<'a>(&'a mut Errors);

impl<'a> Visit<'a> for RefuseCfg<'_> {
    fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
        if matches!(&*last_name(attribute.path()), "cfg" | "cfg_attr") {
            let message = "`#[cfg]` is not supported inside a kernel; put it on the function, or \
                           branch on a `const`";
            self.0.on(attribute, message);
        }
    }

    fn visit_item(&mut self, _: &'a Item) {}
}
