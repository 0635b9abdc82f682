//! Writes out the functions of an item.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Generics, ImplItem, ReturnType, Signature, Type, parse_quote};

use super::launch_bounds;
use super::parse::{Function, Item, Owner};
use crate::body::{self, Context};
use crate::role::Role;
use crate::signature::{self, Marker, NameElided, ReplaceLifetimes};
use crate::support::{Errors, Support, name_of, position};

pub fn item(role: Role, item: Item, errors: &mut Errors) -> TokenStream {
    let support = Support::find();
    let mut expander = Expander {
        role,
        support,
        errors,
    };
    let functions = item.functions.into_iter();
    match item.owner {
        Owner::None => functions.map(|f| expander.free_function(f)).collect(),
        Owner::Impl(mut block) => {
            signature::imply_kernel_type(&mut block.generics, &expander.support);
            let owner = (&block.generics, &*block.self_ty);
            let methods = functions.map(|f| expander.method(f, owner)).collect();
            block.items.push(ImplItem::Verbatim(methods));
            block.into_token_stream()
        }
    }
}

struct Expander<'a> {
    role: Role,
    support: Support,
    errors: &'a mut Errors,
}

impl Expander<'_> {
    fn free_function(&mut self, mut function: Function) -> TokenStream {
        let name = format_ident!("__asc_describe");
        let describe = self.describe(&name, &mut function, None);
        let marker = Marker::new(&function.signature.generics, None);
        let mut signature = function.signature;
        let items = self.marker_items(&marker, &signature, quote!(#name));
        let rest = match self.role.is_kernel() {
            true => self.kernel(&mut signature, &marker, &function.launch_bounds),
            false => self.callee(&mut signature, &marker),
        };
        let (attributes, visibility) = (function.attributes, function.visibility);
        quote! {
            #(#attributes)*
            #[allow(clippy::type_complexity)]
            #visibility #signature { #describe #items #rest }
        }
    }

    /// A nested item cannot see `Self`, so a method's body goes in a hidden sibling.
    fn method(&mut self, mut method: Function, owner: (&Generics, &Type)) -> TokenStream {
        let name = format_ident!("__asc_describe_{}", name_of(&method.signature.ident));
        let describe = self.describe(&name, &mut method, Some(owner.0));
        let marker = Marker::new(&method.signature.generics, Some(owner));
        let mut owner = owner.1.clone();
        ReplaceLifetimes(parse_quote!('_)).visit_type_mut(&mut owner);
        let mut signature = method.signature;
        let items = self.marker_items(&marker, &signature, quote!(<#owner>::#name));
        let rest = self.callee(&mut signature, &marker);

        let (attributes, visibility) = (method.attributes, method.visibility);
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
        function: &mut Function,
        owner: Option<&Generics>,
    ) -> TokenStream {
        let signature = &mut function.signature;
        signature::imply_kernel_type(&mut signature.generics, &self.support);
        let known_errors = self.errors.count();
        let context = Context {
            role: self.role,
            support: &self.support,
            signature,
            owner,
        };
        let mut body = body::translate(context, &mut function.body, self.errors);
        if function.is_refused || self.errors.count() > known_errors {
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
        let bound = launch_bounds::read(bounds, &signature.generics, support, self.errors);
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
    signature::opaque_types(signature)
        .is_empty()
        .then(|| quote!(+ use<#(#names),*>))
}
