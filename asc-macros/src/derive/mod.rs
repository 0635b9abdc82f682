//! `#[derive(KernelType)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{Attribute, Data, DataEnum, DeriveInput, Fields, Member, parse_quote};

use crate::support::{Support, last_name, mentions, name_of};

pub fn expand(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let support = Support::find();
    let (name, text) = (input.ident.clone(), name_of(&input.ident));
    let parameters: Vec<_> = input.generics.type_params().cloned().collect();
    let clause = input.generics.make_where_clause();
    for syn::TypeParam { ident, .. } in parameters {
        let bound = parse_quote!(#ident: #support::KernelType + ::core::marker::Copy);
        clause.predicates.push(bound);
    }
    let visit = match &input.data {
        Data::Struct(data) => structure(&text, &data.fields),
        Data::Enum(_) if let Some(attribute) = repr_with(&input.attrs, &["align"]) => {
            let message = "kernels do not support `align` on an enum; put it on a struct around it";
            return Err(syn::Error::new_spanned(attribute, message));
        }
        Data::Enum(_) if let Some(attribute) = repr_with(&input.attrs, &["i128", "u128"]) => {
            let message = "kernels do not support 128-bit integers; use a smaller `repr`";
            return Err(syn::Error::new_spanned(attribute, message));
        }
        Data::Enum(data) => enumeration(&text, data, &support)?,
        Data::Union(data) => {
            let message = "kernels do not support unions; use a struct";
            return Err(syn::Error::new_spanned(data.union_token, message));
        }
    };
    let no_deref = quote_spanned! {name.span()=>
        #support::Check.no_deref::<_>(#support::Slot::<Self>::NEW.deref_answer());
    };
    let (generics, arguments, clause) = input.generics.split_for_impl();
    let mut tokens = quote! {
        #[automatically_derived]
        impl #generics #support::KernelType for #name #arguments #clause {
            fn __visit(visitor: #support::Visitor<'_, Self>) -> #support::Visited<Self> {
                use #support::fallbacks::*;
                #no_deref
                #visit
            }
        }
    };
    if let Data::Enum(_) = input.data {
        tokens.extend(quote! {
            #[automatically_derived]
            impl #generics #support::Equatable for #name #arguments #clause {}
        });
    }
    if input.generics.lifetimes().next().is_none() {
        let name = quote_spanned!(name.span()=> #name #arguments);
        tokens.extend(quote! {
            #[automatically_derived]
            impl #generics #support::ByValue for #name #clause {}
        });
    }
    Ok(tokens)
}

/// The `repr` attribute that has one of these words.
pub fn repr_with<'a>(attributes: &'a [Attribute], words: &[&str]) -> Option<&'a Attribute> {
    let mut reprs = attributes.iter().filter(|a| a.path().is_ident("repr"));
    reprs.find(|repr| mentions(repr, &|word| words.iter().any(|wanted| word == wanted)))
}

fn structure(name: &str, fields: &Fields) -> TokenStream {
    let members: Vec<Member> = fields.members().collect();
    let described = fields.iter().zip(&members).map(|(field, member)| {
        let label = match member {
            Member::Named(name) => name_of(name),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let (ty, offset) = (&field.ty, quote!(::core::mem::offset_of!(Self, #member)));
        quote!(.field::<#ty>(#label, #offset, |whole| whole.#member))
    });
    quote!(visitor.structure(#name)#(#described)*.finish())
}

fn enumeration(name: &str, data: &DataEnum, support: &Support) -> syn::Result<TokenStream> {
    if let Some(variant) = data
        .variants
        .iter()
        .find(|v| !matches!(v.fields, Fields::Unit))
    {
        let message = "kernels support only enums without fields; keep the data in a struct \
                       beside the enum";
        return Err(syn::Error::new_spanned(&variant.fields, message));
    }
    let names: Vec<_> = data.variants.iter().map(|v| &v.ident).collect();
    let labels = names.iter().map(|name| name_of(name));
    Ok(quote! {
        visitor.enumeration(
            #name,
            &[#((#labels, Self::#names)),*],
            |value| value as i128,
            (&#support::Slot::<Self>::NEW).equality(),
        )
    })
}

/// The type parameters that a field holds values of, and not only a `PhantomData`.
pub fn held_parameters(input: &DeriveInput) -> Vec<&Ident> {
    struct Finder(Vec<Ident>);
    impl Visit<'_> for Finder {
        fn visit_path(&mut self, path: &syn::Path) {
            if last_name(path) != "PhantomData" {
                self.0
                    .extend(path.segments.first().map(|first| first.ident.clone()));
                visit::visit_path(self, path);
            }
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_data(&input.data);
    let names = input.generics.type_params().map(|param| &param.ident);
    names.filter(|name| finder.0.contains(name)).collect()
}
