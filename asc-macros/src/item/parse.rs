//! Reads an item into one shape: functions, and what they belong to.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{AttrStyle, Attribute, Block, ImplItem, ItemImpl, Signature, Visibility};

use super::launch_bounds;
use crate::role::Role;
use crate::support::{Errors, ShowGroups, prepare};

pub struct Item {
    pub owner: Owner,
    pub functions: Vec<Function>,
}

pub enum Owner {
    /// The attribute is on the function itself.
    None,
    /// An `impl` block, without its functions.
    Impl(Box<ItemImpl>),
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub launch_bounds: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub body: Block,
    /// Whether its signature has been refused, so that its body is not to be checked.
    pub is_refused: bool,
}

impl Function {
    fn new(
        mut attributes: Vec<Attribute>,
        visibility: Visibility,
        signature: Signature,
        body: Block,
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
pub fn item(role: Role, tokens: TokenStream, errors: &mut Errors) -> Result<Item, TokenStream> {
    let mut item = syn::parse2(prepare(tokens)).map_err(|error| error.to_compile_error())?;
    ShowGroups.visit_item_mut(&mut item);
    match item {
        syn::Item::Fn(ref function) if let Some(receiver) = function.sig.receiver() => {
            let message = match role.is_kernel() {
                true => "a kernel cannot take `self`; make it a free function",
                false => "put the attribute on the `impl` block, not on its method",
            };
            errors.on(receiver, message);
            Err(function.to_token_stream())
        }
        syn::Item::Fn(f) => Ok(Item {
            owner: Owner::None,
            functions: vec![Function::new(f.attrs, f.vis, f.sig, *f.block)],
        }),
        syn::Item::Impl(mut block) if !role.is_kernel() => {
            if let Some((_, path, _)) = &block.trait_ {
                errors.on(
                    path,
                    "kernels cannot call trait methods; use an inherent `impl` block",
                );
                return Err(block.into_token_stream());
            }
            let mut functions = Vec::new();
            for item in std::mem::take(&mut block.items) {
                match item {
                    ImplItem::Fn(f) => {
                        functions.push(Function::new(f.attrs, f.vis, f.sig, f.block))
                    }
                    other => block.items.push(other),
                }
            }
            let owner = Owner::Impl(Box::new(block));
            Ok(Item { owner, functions })
        }
        other => {
            let message = match role.is_kernel() {
                true => "this attribute goes on a function",
                false => "this attribute goes on a function or an inherent `impl` block",
            };
            errors.add(syn::Error::new(Span::call_site(), message));
            Err(other.into_token_stream())
        }
    }
}
