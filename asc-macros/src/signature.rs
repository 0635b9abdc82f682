//! Rewrites of a function's signature.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, GenericParam, Generics, Lifetime, Meta, Pat, Signature, Token, Type, TypeParamBound,
    WherePredicate, parse_quote,
};

use crate::support::{Support, last_name};

struct OpaqueTypes<'a>(Vec<&'a syn::TypeImplTrait>);

impl<'a> Visit<'a> for OpaqueTypes<'a> {
    fn visit_type_impl_trait(&mut self, ty: &'a syn::TypeImplTrait) {
        self.0.push(ty);
    }
}

/// The signature's `impl Trait` types.
pub fn opaque_types(signature: &Signature) -> Vec<&syn::TypeImplTrait> {
    let mut opaque = OpaqueTypes(Vec::new());
    opaque.visit_signature(signature);
    opaque.0
}

/// Gives each parameter a plain name, and returns the names and types of all but `self`.
pub fn simplify_parameters(signature: &mut Signature) -> Vec<(Ident, Type)> {
    let mut parameters = Vec::new();
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        match input {
            FnArg::Receiver(receiver) if receiver.reference.is_none() => receiver.mutability = None,
            FnArg::Receiver(_) => {}
            FnArg::Typed(parameter) => {
                let name = match &*parameter.pat {
                    Pat::Ident(binding) => binding.ident.clone(),
                    _ => format_ident!("argument{index}", span = Span::mixed_site()),
                };
                *parameter.pat = parse_quote!(#name);
                // Only the copy in the checked body can meet an expectation.
                for attribute in &mut parameter.attrs {
                    if let Meta::List(list) = &mut attribute.meta
                        && list.path.is_ident("expect")
                    {
                        list.path = parse_quote!(allow);
                    }
                }
                parameters.push((name, (*parameter.ty).clone()));
            }
        }
    }
    parameters
}

/// The names of the type and const parameters.
pub fn parameter_names(generics: &Generics) -> Vec<Ident> {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(param.ident.clone()),
        GenericParam::Const(param) => Some(param.ident.clone()),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// Makes each `Pod` parameter a `KernelType` too: `Pod` alone does not tell a type's fields.
pub fn imply_kernel_type(generics: &mut Generics, support: &Support) {
    let imply = |bounds: &mut Punctuated<TypeParamBound, Token![+]>| {
        let has = |name| {
            let mut bounds = bounds.iter();
            bounds.any(|b| matches!(b, TypeParamBound::Trait(b) if last_name(&b.path) == name))
        };
        if has("Pod") && !has("KernelType") {
            bounds.push(parse_quote!(#support::KernelType));
        }
    };
    generics
        .type_params_mut()
        .for_each(|p| imply(&mut p.bounds));
    for predicate in generics
        .where_clause
        .iter_mut()
        .flat_map(|c| &mut c.predicates)
    {
        if let WherePredicate::Type(predicate) = predicate {
            imply(&mut predicate.bounds);
        }
    }
}

/// Gives this name to every elided lifetime.
pub struct NameElided(pub Lifetime);

impl VisitMut for NameElided {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.0.clone());
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0.clone();
        }
    }
}

/// Replaces every lifetime but `'static` with this one.
pub struct ReplaceLifetimes(pub Lifetime);

impl VisitMut for ReplaceLifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident != "static" {
            *lifetime = self.0.clone();
        }
    }
}

struct ReplaceSelf<'a>(&'a Type);

impl VisitMut for ReplaceSelf<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if path.path.is_ident("Self") => *ty = self.0.clone(),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}

/// The type that stands for one instance of a function. It repeats the type and const parameters of
/// the function and its `impl` block, but not the lifetimes, which do not change the code.
pub struct Marker {
    generics: Generics,
}

impl Marker {
    pub fn new(function: &Generics, owner: Option<(&Generics, &Type)>) -> Self {
        let mut generics = Generics::default();
        for list in owner.iter().map(|owner| owner.0).chain([function]) {
            let is_kept = |param: &&GenericParam| !matches!(param, GenericParam::Lifetime(_));
            let params = list.params.iter().filter(is_kept);
            generics.params.extend(params.cloned());
            let predicates = list.where_clause.iter().flat_map(|c| &c.predicates);
            let predicates = predicates.filter(|p| matches!(p, WherePredicate::Type(_)));
            let clause = generics.make_where_clause();
            clause.predicates.extend(predicates.cloned());
        }
        if let Some((_, owner)) = owner {
            ReplaceSelf(owner).visit_generics_mut(&mut generics);
        }
        WithoutOutlives.visit_generics_mut(&mut generics);
        Marker { generics }
    }

    /// The names of its parameters.
    pub fn names(&self) -> Vec<Ident> {
        parameter_names(&self.generics)
    }

    /// The type, with its arguments.
    pub fn ty(&self) -> TokenStream {
        let names = self.names();
        quote!(__AscBody<#(#names),*>)
    }

    pub fn declaration(&self) -> TokenStream {
        let types: Vec<_> = self.generics.type_params().map(|p| &p.ident).collect();
        let params = self.generics.params.iter().map(|param| match param {
            GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident),
            other => quote!(#other),
        });
        quote!(struct __AscBody<#(#params),*>(::core::marker::PhantomData<(#(#types,)*)>);)
    }

    pub fn implement(&self, trait_path: TokenStream, items: TokenStream) -> TokenStream {
        let (params, _, clause) = self.generics.split_for_impl();
        let ty = self.ty();
        quote!(#[automatically_derived] impl #params #trait_path for #ty #clause { #items })
    }
}

/// Drops bounds such as `T: 'a`.
struct WithoutOutlives;

fn is_outlives(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Lifetime(lifetime) if lifetime.ident != "static")
}

impl VisitMut for WithoutOutlives {
    fn visit_type_param_mut(&mut self, param: &mut syn::TypeParam) {
        let bounds = std::mem::take(&mut param.bounds).into_iter();
        param.bounds = bounds.filter(|bound| !is_outlives(bound)).collect();
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        let bounds = std::mem::take(&mut predicate.bounds).into_iter();
        predicate.bounds = bounds.filter(|bound| !is_outlives(bound)).collect();
    }
}
