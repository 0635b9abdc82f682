//! `asc_vf_call!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprCall, Token};

use crate::support::{ShowGroups, Support, ends, last_name};

/// The arguments of `asc_vf_call!`.
pub struct VfCall {
    pub function: Expr,
    /// `dim3(..)`, with its extents spread out as one to three arguments where they are written so.
    pub shape: Option<ExprCall>,
    pub arguments: Vec<Expr>,
}

impl Parse for VfCall {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let all = Punctuated::<Expr, Token![,]>::parse_terminated(input)?;
        let mut all: Vec<Expr> = all.into_iter().collect();
        all.iter_mut().for_each(|e| ShowGroups.visit_expr_mut(e));
        let mut all = all.into_iter().peekable();
        let usage = "name a vector function first: `asc_vf_call!(simt, dim3(..), args..)` or \
                     `asc_vf_call!(simd, args..)`";
        let function = match all.next() {
            Some(function @ Expr::Path(_)) => function,
            Some(other) => return Err(syn::Error::new_spanned(other, usage)),
            None => return Err(input.error(usage)),
        };
        let shape = match all.next_if(is_shape) {
            Some(Expr::Call(shape)) if (1..=3).contains(&shape.args.len()) => Some(shape),
            Some(shape) => {
                let message = "`dim3` takes one, two or three extents";
                return Err(syn::Error::new_spanned(shape, message));
            }
            None => None,
        };
        Ok(VfCall {
            function,
            shape,
            arguments: all.collect(),
        })
    }
}

fn is_shape(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(call)
        if matches!(&*call.func, Expr::Path(f) if last_name(&f.path) == "dim3"))
}

impl VfCall {
    /// The arguments for a function that takes the shape, if there is one, and the bound kernel.
    pub fn operands(&self) -> TokenStream {
        let (function, arguments) = (&self.function, &self.arguments);
        let last = arguments.last().unwrap_or(function);
        let bound = quote_spanned!(ends(last).1=> #function(#(#arguments),*));
        let Some(shape) = &self.shape else {
            return bound;
        };
        let (dim3, extents) = (&shape.func, &shape.args);
        let shape = match extents.len() {
            1 => shape.to_token_stream(),
            _ => quote_spanned!(shape.paren_token.span=> #dim3((#extents))),
        };
        quote!(#shape, #bound)
    }
}

pub fn expand_on_host(call: VfCall) -> TokenStream {
    let (support, operands) = (Support::find(), call.operands());
    match call.shape {
        Some(_) => quote!(#support::call_simt(#operands)),
        None => quote!(#support::call_simd(#operands)),
    }
}
