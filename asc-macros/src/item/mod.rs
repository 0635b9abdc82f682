//! Kernels, callees and `impl` blocks of callees: parsed, validated, then expanded.

mod expand;
pub mod launch_bounds;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use quote::quote;

use crate::role::Role;
use crate::support::Errors;

pub fn attribute(role: Role, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.on(arguments, "this attribute takes no arguments");
    }
    let expanded = match parse::item(role, item, &mut errors) {
        Ok(mut item) => {
            validate::item(role, &mut item, &mut errors);
            expand::item(role, item, &mut errors)
        }
        Err(unchanged) => unchanged,
    };
    quote!(#expanded #errors)
}
