//! Reads an item into one shape: functions, and what they belong to.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{
    AttrStyle, Attribute, Block, ImplItem, ItemImpl, ItemTrait, Signature, TraitItem, Visibility,
};

use super::{launch_bounds, operator};
use crate::role::Role;
use crate::support::Errors;

pub struct Item {
    pub owner: Owner,
    pub functions: Vec<Function>,
}

/// What the attribute stands on, without its functions.
pub enum Owner {
    /// The function itself.
    None,
    Inherent(ItemImpl),
    Trait(ItemTrait),
    /// An `impl` of a trait that has the attribute too.
    TraitImpl(ItemImpl),
    /// An `impl` of an operator, `From` or `Default`.
    Operator(ItemImpl),
    /// The same, where a derive writes the `impl` that the host uses.
    Derived(ItemImpl),
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub launch_bounds: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// Only a trait's method may have none.
    pub body: Option<Block>,
    /// Whether its signature has been refused, so that its body is not to be checked.
    pub is_refused: bool,
}

impl Function {
    fn new(
        mut attributes: Vec<Attribute>,
        visibility: Visibility,
        signature: Signature,
        body: Option<Block>,
    ) -> Self {
        for attribute in &mut attributes {
            attribute.style = AttrStyle::Outer;
        }
        Function {
            launch_bounds: launch_bounds::remove(&mut attributes),
            attributes,
            visibility,
            signature,
            body,
            is_refused: false,
        }
    }
}

/// What the attribute does not apply to is reported, and given back as it is.
pub fn item(role: Role, item: syn::Item, errors: &mut Errors) -> Result<Item, TokenStream> {
    match item {
        syn::Item::Fn(ref function) if let Some(receiver) = function.sig.receiver() => {
            let message = match role.is_kernel() {
                true => "a kernel cannot take `self`; make it a free function",
                false => "put the attribute on the `impl` block or trait, not on its method",
            };
            errors.on(receiver, message);
            Err(function.to_token_stream())
        }
        syn::Item::Fn(f) => Ok(Item {
            owner: Owner::None,
            functions: vec![Function::new(f.attrs, f.vis, f.sig, Some(*f.block))],
        }),
        syn::Item::Impl(block) if !role.is_kernel() => {
            if let Some(message) = operator::refusal(role, &block) {
                errors.on(block.trait_.as_ref().map(|path| &path.1), message);
                return Err(block.into_token_stream());
            }
            let owner = match &block.trait_ {
                None => Owner::Inherent,
                Some(_) if operator::of(&block).is_some() => Owner::Operator,
                Some(_) => Owner::TraitImpl,
            };
            Ok(impl_block(block, owner))
        }
        syn::Item::Trait(mut declared) if !role.is_kernel() => {
            let mut functions = Vec::new();
            for item in std::mem::take(&mut declared.items) {
                match item {
                    TraitItem::Fn(f) => {
                        functions.push(Function::new(
                            f.attrs,
                            Visibility::Inherited,
                            f.sig,
                            f.default,
                        ));
                    }
                    other => declared.items.push(other),
                }
            }
            let owner = Owner::Trait(declared);
            Ok(Item { owner, functions })
        }
        other => {
            let message = match role {
                Role::Callee => {
                    "this attribute goes on a function, an `impl` block or a trait, or above a \
                     `#[derive(..)]` that has `PartialEq` or `Default`"
                }
                _ if role.is_kernel() => "this attribute goes on a function",
                _ => "this attribute goes on a function, an `impl` block or a trait",
            };
            errors.add(syn::Error::new(Span::call_site(), message));
            Err(other.into_token_stream())
        }
    }
}

pub fn impl_block(mut block: ItemImpl, owner: fn(ItemImpl) -> Owner) -> Item {
    let mut functions = Vec::new();
    for item in std::mem::take(&mut block.items) {
        match item {
            ImplItem::Fn(f) => functions.push(Function::new(f.attrs, f.vis, f.sig, Some(f.block))),
            other => block.items.push(other),
        }
    }
    let owner = owner(block);
    Item { owner, functions }
}
