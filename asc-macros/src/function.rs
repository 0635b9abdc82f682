//! Expands kernels, callees and `impl` blocks of callees.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Generics, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, ReturnType, Signature, Type,
    parse_quote,
};

use crate::body::{self, Context};
use crate::launch_bounds;
use crate::role::Role;
use crate::signature::{self, Marker, NameElided, ReplaceLifetimes};
use crate::support::{Errors, ShowGroups, Support, name_of, position, prepare};

pub fn expand(role: Role, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut expander = Expander {
        role,
        support: Support::find(),
        errors: Errors::default(),
    };
    if !arguments.is_empty() {
        let message = "this attribute takes no arguments";
        expander.errors.on(arguments, message);
    }
    let mut parsed = match syn::parse2(prepare(item)) {
        Ok(parsed) => parsed,
        Err(error) => return error.to_compile_error(),
    };
    ShowGroups.visit_item_mut(&mut parsed);
    let expanded = match parsed {
        Item::Fn(function) => expander.free_function(function),
        Item::Impl(block) if !role.is_kernel() => expander.impl_block(block),
        other => {
            let message = match role.is_kernel() {
                true => "this attribute goes on a function",
                false => "this attribute goes on a function or an inherent `impl` block",
            };
            let error = syn::Error::new(Span::call_site(), message);
            expander.errors.add(error);
            other.into_token_stream()
        }
    };
    let errors = expander.errors;
    quote!(#expanded #errors)
}

struct Expander {
    role: Role,
    support: Support,
    errors: Errors,
}

impl Expander {
    fn free_function(&mut self, mut function: ItemFn) -> TokenStream {
        if let Some(receiver) = function.sig.receiver() {
            let message = match self.role.is_kernel() {
                true => "a kernel cannot take `self`; make it a free function",
                false => "put the attribute on the `impl` block, not on its method",
            };
            self.errors.on(receiver, message);
            return function.into_token_stream();
        }
        let bounds = launch_bounds::remove(&mut function.attrs);
        let name = format_ident!("__asc_describe");
        let describe = self.describe(&name, &mut function.sig, *function.block, None);
        let marker = Marker::new(&function.sig.generics, None);
        let mut signature = function.sig;
        let items = self.marker_items(&marker, &signature, quote!(#name));
        if self.role != Role::SimtVf {
            for bound in &bounds {
                self.errors.on(bound, launch_bounds::MISPLACED);
            }
        }
        let rest = match self.role.is_kernel() {
            true => self.kernel(&mut signature, &marker, &bounds),
            false => self.callee(&mut signature, &marker),
        };
        let (attributes, visibility) = (outer(function.attrs), function.vis);
        quote! {
            #(#attributes)*
            #[allow(clippy::type_complexity)]
            #visibility #signature { #describe #items #rest }
        }
    }

    fn impl_block(&mut self, mut block: ItemImpl) -> TokenStream {
        if let Some((_, path, _)) = &block.trait_ {
            let message = "kernels cannot call trait methods; use an inherent `impl` block";
            self.errors.on(path, message);
            return block.into_token_stream();
        }
        signature::imply_kernel_type(&mut block.generics, &self.support);
        for item in &mut block.items {
            if let ImplItem::Fn(method) = item {
                let owner = (&block.generics, &*block.self_ty);
                *item = ImplItem::Verbatim(self.method(method.clone(), owner));
            }
        }
        block.into_token_stream()
    }

    /// A nested item cannot see `Self`, so a method's body goes in a hidden sibling.
    fn method(&mut self, mut method: ImplItemFn, owner: (&Generics, &Type)) -> TokenStream {
        let is_generic = method.sig.generics.type_params().next().is_some();
        let name = &method.sig.ident;
        if method.sig.receiver().is_some() && (name == "into" || name == "cast" && !is_generic) {
            let message = format!(
                "kernels take `.{name}()` for a conversion of numbers; give this method another name"
            );
            self.errors.on(name, message);
        }
        let name = format_ident!("__asc_describe_{}", name_of(name));
        let describe = self.describe(&name, &mut method.sig, method.block, Some(owner.0));
        let marker = Marker::new(&method.sig.generics, Some(owner));
        let mut owner = owner.1.clone();
        ReplaceLifetimes(parse_quote!('_)).visit_type_mut(&mut owner);
        let mut signature = method.sig;
        let items = self.marker_items(&marker, &signature, quote!(<#owner>::#name));
        let rest = self.callee(&mut signature, &marker);

        let (attributes, visibility) = (outer(method.attrs), method.vis);
        let is = |attribute: &Attribute, name| attribute.path().is_ident(name);
        let shared = ["cfg", "allow", "warn", "deny", "forbid", "expect"];
        let for_body = attributes.iter();
        let for_body = for_body.filter(|a| shared.iter().any(|name| is(a, *name)));
        let for_stub = attributes.iter().filter(|a| !is(a, "expect"));
        quote! {
            #(#for_stub)*
            #[allow(clippy::type_complexity, clippy::new_ret_no_self)]
            #visibility #signature { #items #rest }
            #(#for_body)* #describe
        }
    }

    /// The function that holds the user's body and fills in its description.
    fn describe(
        &mut self,
        name: &Ident,
        signature: &mut Signature,
        block: syn::Block,
        owner: Option<&Generics>,
    ) -> TokenStream {
        signature::imply_kernel_type(&mut signature.generics, &self.support);
        let known_errors = self.errors.count();
        signature::validate(signature, self.role.is_kernel(), &mut self.errors);
        let context = Context {
            role: self.role,
            support: &self.support,
            signature,
            owner,
        };
        let mut body = body::translate(context, block, &mut self.errors);
        if self.errors.count() > known_errors {
            body = TokenStream::new();
        }
        let (generics, _, clause) = signature.generics.split_for_impl();
        let (support, description) = (&self.support, body::description());
        quote! {
            #[allow(clippy::extra_unused_lifetimes, clippy::extra_unused_type_parameters)]
            fn #name #generics(#description: &mut #support::Description) #clause { #body }
        }
    }

    fn marker_items(&self, marker: &Marker, of: &Signature, describe: TokenStream) -> TokenStream {
        let (support, kind) = (&self.support, self.role.kind());
        let own = signature::parameter_names(&of.generics);
        let (name, (file, line)) = (name_of(&of.ident), position(of.ident.span()));
        let items = quote! {
            type Kind = #support::#kind;
            const NAME: &'static str = #name;
            const POSITION: (&'static str, u32) = (#file, #line);
            fn describe(description: &mut #support::Description) {
                #describe::<#(#own),*>(description)
            }
        };
        let mut tokens = marker.declaration();
        tokens.extend(marker.implement(quote!(#support::Body), items));
        tokens
    }

    /// Makes a callee return a marker of the call, and gives the statements that do so.
    fn callee(&self, signature: &mut Signature, marker: &Marker) -> TokenStream {
        let (support, kind, ty) = (&self.support, self.role.kind(), marker.ty());
        let result = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        let captures = captures(signature, marker);
        signature.output = parse_quote!(-> #support::Call<#result, #support::#kind, impl #support::Body #captures>);
        let parameters = signature::simplify_parameters(signature);
        let names = parameters.iter().map(|(name, _)| name);
        quote! {
            #(#[allow(clippy::used_underscore_binding)] let _ = #names;)*
            #support::Call::<_, _, #ty>::NEW
        }
    }

    /// Makes a kernel return its bound arguments, and gives the statements that do so.
    fn kernel(
        &mut self,
        signature: &mut Signature,
        marker: &Marker,
        bounds: &[Attribute],
    ) -> TokenStream {
        let (support, kind, ty) = (&self.support, self.role.kind(), marker.ty());
        let bound = launch_bounds::read(bounds, &signature.generics, support, &mut self.errors);
        let (max_threads, checks) = (bound.value, bound.items);
        let entry = quote!(const MAX_THREADS: i128 = #max_threads;);
        let entry = marker.implement(quote!(#support::Entry), entry);

        let mut name_elided = NameElided(parse_quote!('arguments));
        for input in &mut signature.inputs {
            name_elided.visit_fn_arg_mut(input);
        }
        let has_lifetime = |name: &Ident| name == "arguments";
        if crate::support::mentions(&signature.inputs, &has_lifetime) {
            signature
                .generics
                .params
                .insert(0, parse_quote!('arguments));
        }
        let (mut values, mut types) = (quote!(()), quote!(()));
        for (name, ty) in signature::simplify_parameters(signature).iter().rev() {
            values = quote_spanned!(name.span()=> (#name, #values));
            types = quote!((#ty, #types));
        }
        let captures = captures(signature, marker);
        signature.output = parse_quote!(-> #support::Bound<#support::#kind, impl #support::Entry #captures, #types>);
        quote! {
            #entry
            #checks
            #[allow(clippy::used_underscore_binding)]
            #support::Bound::<_, #ty, _>::new(#values)
        }
    }
}

/// The bound that keeps lifetimes out of a marker.
fn captures(signature: &Signature, marker: &Marker) -> Option<TokenStream> {
    let names = marker.names();
    (!signature::has_opaque_types(signature)).then(|| quote!(+ use<#(#names),*>))
}

/// Moves `#![..]` attributes of the body to the outside of the function.
fn outer(mut attributes: Vec<Attribute>) -> Vec<Attribute> {
    for attribute in &mut attributes {
        attribute.style = syn::AttrStyle::Outer;
    }
    attributes
}
