//! The traits of `core` whose impls kernels can call. Each has a *twin* in `asc_vf::__private`,
//! whose impl holds the body.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{ImplItem, ItemImpl, PathSegment};

use crate::builtin::{self, Operator};
use crate::role::Role;
use crate::support::{Support, last_name, ours};

/// The trait that `block` implements, if it is one of these.
pub fn of(block: &ItemImpl) -> Option<Operator> {
    let operator = builtin::operator_named(&last_name(&block.trait_.as_ref()?.1))?;
    has_method(block, operator.method).then_some(operator)
}

fn has_method(block: &ItemImpl, name: &str) -> bool {
    let mut items = block.items.iter();
    items.any(|item| matches!(item, ImplItem::Fn(f) if f.sig.ident == name))
}

/// Why `block`, which may be of any trait, cannot have the attribute.
pub fn refusal(role: Role, block: &ItemImpl) -> Option<String> {
    let name = last_name(&block.trait_.as_ref()?.1);
    match of(block) {
        Some(_) if role != Role::Callee => Some(format!(
            "an `impl {name}` also runs on the host, so its attribute is `#[callee]`"
        )),
        Some(_) if has_method(block, "ne") => {
            Some("kernels take `!=` for the opposite of `==`; remove `fn ne`".into())
        }
        None if builtin::is_unsupported_trait(&name, |method| has_method(block, method)) => Some(
            format!("kernels cannot call an `impl {name}`; write a method in its place"),
        ),
        _ => None,
    }
}

/// The paths of `core`'s trait and of its twin, with the arguments that `block` gives it.
pub fn paths(block: &ItemImpl, support: &Support) -> Option<[TokenStream; 2]> {
    let PathSegment { ident, arguments } = block.trait_.as_ref()?.1.segments.last()?;
    let operator = builtin::operator_named(&ident.to_string())?;
    let (module, hidden) = (
        Ident::new(operator.module, ours(ident.span())),
        Ident::new(operator.name, ours(ident.span())),
    );
    Some([
        quote!(::core::#module::#hidden #arguments),
        quote!(#support::twin::#hidden #arguments),
    ])
}

/// For an `Index` or an `IndexMut`, the impl that lets `a[key]` find the twin through any references.
pub fn indexable(block: &ItemImpl, support: &Support) -> Option<TokenStream> {
    let PathSegment { ident, arguments } = block.trait_.as_ref()?.1.segments.last()?;
    let syn::PathArguments::AngleBracketed(key) = arguments else {
        return None;
    };
    let ((generics, _, clause), whole) = (block.generics.split_for_impl(), &block.self_ty);
    let key = key
        .args
        .first()
        .filter(|_| ident == "Index" || ident == "IndexMut")?;
    Some(quote!(#support::indexable!(#ident [#generics] #whole, #key, [#clause]);))
}
