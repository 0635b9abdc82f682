//! `#[cfg]` and `#[cfg_attr]` inside an item, which rustc leaves for the macro to deal with.
//!
//! A macro cannot tell whether a condition holds. So it writes the item out for both answers, each
//! under that condition and our attribute again, and rustc expands the one that is left.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Item, Meta, Token};

use crate::role::Role;
use crate::support::Support;

/// Both forms of `item` for its first condition, if it has any.
pub fn split(role: Role, item: &mut Item, support: &Support) -> Option<TokenStream> {
    let mut finder = Finder(None);
    match item {
        Item::Fn(_) | Item::Impl(_) | Item::Trait(_) | Item::Struct(_) | Item::Enum(_) => {
            visit_mut::visit_item_mut(&mut finder, item);
        }
        _ => return None,
    }
    let (condition, attribute) = (finder.0?, role.attribute());
    let [with, without] = [true, false].map(|holds| {
        let (mut item, condition) = (item.clone(), condition.to_string());
        let mut resolver = Resolver {
            condition,
            holds,
            is_removed: false,
        };
        visit_mut::visit_item_mut(&mut resolver, &mut item);
        item
    });
    Some(quote! {
        #[cfg(#condition)] #[#support::#attribute] #with
        #[cfg(not(#condition))] #[#support::#attribute] #without
    })
}

/// The condition of an attribute, and for a `cfg_attr` what it stands for.
fn conditional(attribute: &Attribute) -> Option<(TokenStream, Option<Vec<Meta>>)> {
    let is_cfg = attribute.path().is_ident("cfg");
    if !is_cfg && !attribute.path().is_ident("cfg_attr") {
        return None;
    }
    let parts = |input: ParseStream| {
        let condition = match input.parse::<Option<syn::LitBool>>()? {
            Some(constant) => constant.into_token_stream(),
            None => input.parse::<Meta>()?.into_token_stream(),
        };
        input.parse::<Option<Token![,]>>()?;
        let rest = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
        Ok((condition, (!is_cfg).then(|| rest.into_iter().collect())))
    };
    attribute.parse_args_with(parts).ok()
}

struct Finder(Option<TokenStream>);

impl VisitMut for Finder {
    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if self.0.is_none() {
            self.0 = conditional(attribute).map(|parts| parts.0);
        }
    }

    // An inner item is passed on as it is.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

struct Resolver {
    condition: String,
    holds: bool,
    /// Whether the member of a list that is being visited is to go.
    is_removed: bool,
}

impl Resolver {
    fn retain<T, List>(&mut self, list: &mut List, visit: fn(&mut Self, &mut T))
    where
        List: Default + IntoIterator<Item = T> + Extend<T>,
    {
        let outer = self.is_removed;
        for mut member in std::mem::take(list) {
            self.is_removed = false;
            visit(self, &mut member);
            list.extend((!self.is_removed).then_some(member));
        }
        self.is_removed = outer;
    }
}

macro_rules! lists {
    ($($visit:ident: $node:ident.$list:ident of $member:ident;)*) => {$(
        fn $visit(&mut self, node: &mut syn::$node) {
            let mut list = std::mem::take(&mut node.$list);
            self.retain(&mut list, Self::$member);
            visit_mut::$visit(self, node);
            node.$list = list;
        }
    )*};
}

impl VisitMut for Resolver {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in std::mem::take(attributes) {
            match conditional(&attribute).filter(|parts| parts.0.to_string() == self.condition) {
                None => attributes.push(attribute),
                Some((_, None)) => self.is_removed |= !self.holds,
                Some((_, Some(inner))) => {
                    let kept = inner.into_iter().filter(|_| self.holds);
                    attributes.extend(kept.map(|meta| Attribute {
                        meta,
                        ..attribute.clone()
                    }));
                }
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    lists! {
        visit_block_mut: Block.stmts of visit_stmt_mut;
        visit_expr_array_mut: ExprArray.elems of visit_expr_mut;
        visit_expr_call_mut: ExprCall.args of visit_expr_mut;
        visit_expr_closure_mut: ExprClosure.inputs of visit_pat_mut;
        visit_expr_match_mut: ExprMatch.arms of visit_arm_mut;
        visit_expr_method_call_mut: ExprMethodCall.args of visit_expr_mut;
        visit_expr_struct_mut: ExprStruct.fields of visit_field_value_mut;
        visit_expr_tuple_mut: ExprTuple.elems of visit_expr_mut;
        visit_fields_named_mut: FieldsNamed.named of visit_field_mut;
        visit_fields_unnamed_mut: FieldsUnnamed.unnamed of visit_field_mut;
        visit_generics_mut: Generics.params of visit_generic_param_mut;
        visit_item_enum_mut: ItemEnum.variants of visit_variant_mut;
        visit_item_impl_mut: ItemImpl.items of visit_impl_item_mut;
        visit_item_trait_mut: ItemTrait.items of visit_trait_item_mut;
        visit_pat_struct_mut: PatStruct.fields of visit_field_pat_mut;
        visit_signature_mut: Signature.inputs of visit_fn_arg_mut;
    }
}
