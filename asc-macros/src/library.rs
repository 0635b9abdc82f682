//! `#[library(Kind, definition)]`, which declares the functions that `asc-ir` defines.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Expr, FnArg, GenericParam, Generics, ImplItem, ItemImpl, ReturnType, Signature,
    Token, Visibility, parse_quote,
};

use crate::item::signature::simplify_parameters;

struct Arguments {
    kind: Ident,
    definition: Expr,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let kind = input.parse()?;
        input.parse::<Token![,]>()?;
        let definition = input.parse()?;
        Ok(Arguments { kind, definition })
    }
}

/// A function, which has a body only if it can run on the host.
struct Declaration {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    /// What it does when a callee that the host runs calls it.
    on_host: Option<syn::Block>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let declaration = Declaration {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            on_host: input
                .parse::<Option<Token![;]>>()?
                .map_or_else(|| input.parse().map(Some), |_| Ok(None))?,
        };
        Ok(declaration)
    }
}

pub fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut markers = TokenStream::new();
    if !arguments.is_empty() {
        let (arguments, declaration) = (syn::parse2(arguments)?, syn::parse2(item)?);
        let function = declare(arguments, declaration, None, &mut markers)?;
        return Ok(quote!(#function #markers));
    }
    let mut block: ItemImpl = syn::parse2(item)?;
    let syn::Type::Path(owner) = &*block.self_ty else {
        return Err(syn::Error::new_spanned(block.self_ty, "expected a name"));
    };
    let owner = crate::support::last_name(&owner.path);
    for item in &mut block.items {
        // This is how syn keeps a function without a body.
        let ImplItem::Verbatim(tokens) = item else {
            continue;
        };
        let mut declaration: Declaration = syn::parse2(tokens.clone())?;
        let attributes = &mut declaration.attributes;
        let Some(at) = attributes.iter().position(|a| a.path().is_ident("library")) else {
            let message = "expected `#[library(Kind, definition)]`";
            return Err(syn::Error::new_spanned(tokens, message));
        };
        let arguments = attributes.remove(at).parse_args()?;
        let owner = Some((&*owner, &block.generics));
        *tokens = declare(arguments, declaration, owner, &mut markers)?;
    }
    Ok(quote!(#block #markers))
}

fn declare(
    Arguments { kind, definition }: Arguments,
    declaration: Declaration,
    owner: Option<(&str, &Generics)>,
    markers: &mut TokenStream,
) -> syn::Result<TokenStream> {
    let mut signature = declaration.signature;
    if let Some(FnArg::Receiver(receiver)) = signature.inputs.first()
        && receiver.mutability.is_some()
    {
        let message = "a definition is given the value of `self`, and cannot change it";
        return Err(syn::Error::new_spanned(receiver, message));
    }
    let name = signature.ident.to_string();
    let module = format_ident!("__{}_{name}", owner.map_or("", |owner| owner.0));
    markers.extend(quote! {
        // A private module keeps it out of the prelude's glob imports.
        #[allow(non_snake_case)]
        mod #module {
            pub struct Marker;
        }
        impl crate::private::Defined for #module::Marker {
            const DEFINITION: ::asc_ir::lower::Definition = {
                #[allow(unused_imports)]
                use ::asc_ir::lower::library::*;
                #definition
            };
        }
    });

    let lists = owner.iter().map(|o| o.1).chain([&signature.generics]);
    let params: Vec<_> = lists.flat_map(|list| &list.params).collect();
    let mut generics = quote!(());
    for param in params.into_iter().rev() {
        let argument = match param {
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(crate::private::TypeArgument<#ident>)
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                quote!(crate::private::ConstArgument<#ident>)
            }
            GenericParam::Lifetime(_) => continue,
        };
        generics = quote!((#argument, #generics));
    }
    let result = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    };
    let as_kernels_see_it = signature.clone();
    signature.output = parse_quote! {
        -> crate::private::Builtin<#result, crate::private::#kind, #module::Marker, #generics>
    };
    let (value, on_host) = match declaration.on_host {
        Some(body) => (
            quote!(crate::private::Builtin::of(#body)),
            " So can a `#[callee]` that the host runs.",
        ),
        None => {
            let names = simplify_parameters(&mut signature);
            (
                quote!(#(let _ = #names;)* crate::private::Builtin::absent(#name)),
                " It does not run on the host.",
            )
        }
    };
    let (attributes, visibility) = (declaration.attributes, declaration.visibility);
    let callers = match &*kind.to_string() {
        "Simt" => " Only SIMT code can call it.".into(),
        "Simd" => " Only SIMD code can call it.".into(),
        "Block" => " Only SIMT code and `#[global_vector]` kernels can call it.".into(),
        _ => format!(" Every kind of kernel can call it.{on_host}"),
    };
    Ok(quote! {
        #[cfg(doc)]
        #(#attributes)*
        #[doc = ""]
        #[doc = #callers]
        #visibility #as_kernels_see_it {}

        #[cfg(not(doc))]
        #(#attributes)*
        #[allow(clippy::type_complexity)]
        #[inline]
        #visibility #signature { #value }
    })
}
