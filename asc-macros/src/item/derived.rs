//! `#[callee]` above a `#[derive(..)]`, which gives kernels its `PartialEq` and `Default`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Path, Token, parse_quote};

use super::parse::{Item, Owner, impl_block};
use crate::derive::{held_parameters, repr_with};
use crate::support::{Support, as_ours, last_name};

/// The twins of what `item` derives, if it derives either trait.
pub fn impls(item: &mut syn::Item, support: &Support) -> Option<Vec<Item>> {
    let (input, attributes): (DeriveInput, _) = match item {
        syn::Item::Struct(item) => (item.clone().into(), &mut item.attrs),
        syn::Item::Enum(item) => (item.clone().into(), &mut item.attrs),
        _ => return None,
    };
    let mut impls = Vec::new();
    let equality = quote!(::core::cmp::PartialEq);
    if pin_derive(attributes, "PartialEq", &equality) {
        let body = equal(&input);
        let method = quote!(fn eq(&self, __asc_other: &Self) -> ::core::primitive::bool { #body });
        impls.push(twin(&input, equality, quote!(#support::Equatable), method));
    }
    let default = quote!(::core::default::Default);
    if pin_derive(attributes, "Default", &default) {
        let body = default_value(&input);
        let method = quote!(fn default() -> Self { #body });
        impls.push(twin(&input, default, quote!(#support::KernelType), method));
    }
    (!impls.is_empty()).then_some(impls)
}

/// Whether `name` is derived. It is then made `core`'s derive, which is what the twin matches.
fn pin_derive(attributes: &mut [Attribute], name: &str, path: &TokenStream) -> bool {
    let mut is_found = false;
    for attribute in attributes
        .iter_mut()
        .filter(|a| a.path().is_ident("derive"))
    {
        let Ok(mut all) =
            attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)
        else {
            continue;
        };
        for derived in all.iter_mut().filter(|derived| last_name(derived) == name) {
            (*derived, is_found) = (parse_quote!(#path), true);
        }
        if let syn::Meta::List(list) = &mut attribute.meta {
            list.tokens = quote!(#all);
        }
    }
    is_found
}

/// `held` is asked of each type parameter that a field holds a value of.
fn twin(input: &DeriveInput, path: TokenStream, held: TokenStream, method: TokenStream) -> Item {
    let (name, mut generics) = (&input.ident, input.generics.clone());
    let every = input.generics.type_params().map(|param| &param.ident);
    let clause = &mut generics.make_where_clause().predicates;
    clause.extend(every.map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #path) }));
    for ty in held_parameters(input) {
        clause.push(parse_quote!(#ty: #held));
    }
    let (generics, arguments, clause) = generics.split_for_impl();
    let block = as_ours(quote!(impl #generics #path for #name #arguments #clause { #method }));
    impl_block(parse_quote!(#block), Owner::Derived)
}

fn equal(input: &DeriveInput) -> TokenStream {
    let all = |pairs: Vec<TokenStream>| match pairs.is_empty() {
        true => quote!(true),
        false => quote!(#(#pairs)&&*),
    };
    let variants = match &input.data {
        Data::Enum(data) => &data.variants,
        Data::Struct(data) => {
            let is_packed = repr_with(&input.attrs, &["packed"]).is_some();
            let pairs = data.fields.members().map(|field| match is_packed {
                true => quote!(({ self.#field }) == ({ __asc_other.#field })),
                false => quote!(self.#field == __asc_other.#field),
            });
            return all(pairs.collect());
        }
        Data::Union(_) => return TokenStream::new(),
    };
    let arms = variants.iter().map(|variant| {
        let (name, members) = (&variant.ident, Vec::from_iter(variant.fields.members()));
        let [a, b] = ["a", "b"].map(|side| {
            let name = |at| format_ident!("__asc_{side}{at}", span = Span::call_site());
            Vec::from_iter((0..members.len()).map(name))
        });
        let body = all(a.iter().zip(&b).map(|(a, b)| quote!(*#a == *#b)).collect());
        quote!((Self::#name { #(#members: #a),* }, Self::#name { #(#members: #b),* }) => #body,)
    });
    let otherwise = (variants.len() != 1).then(|| quote!(_ => false));
    quote!(match (self, __asc_other) { #(#arms)* #otherwise })
}

fn default_value(input: &DeriveInput) -> TokenStream {
    let is_default = |attribute: &Attribute| attribute.path().is_ident("default");
    match &input.data {
        Data::Struct(data) => {
            let members = data.fields.members();
            quote!(Self { #(#members: ::core::default::Default::default()),* })
        }
        Data::Enum(data)
            if let Some(variant) = data
                .variants
                .iter()
                .find(|v| v.attrs.iter().any(is_default)) =>
        {
            let name = &variant.ident;
            quote!(Self::#name)
        }
        _ => quote!(Self {}),
    }
}
