//! Refuses a bad size in `tiled_partition::<N>` while the kernel is compiled.
//!
//! A bound on `N` would spread to every generic caller, so the size is asserted at the call.

use quote::{quote, quote_spanned};
use syn::{Expr, ExprCall, ExprPath, PathArguments};

use super::Translator;
use crate::item::signature::parameter_names;
use crate::support::{as_ours, ends, last_name, mentions};

impl Translator<'_> {
    /// An item cannot see generic parameters, so the launch checks a size that depends on one.
    pub(super) fn check_tile_size(&self, function: &ExprPath, call: &mut ExprCall) {
        let generics = function.path.segments.last().map(|last| &last.arguments);
        let (Some(PathArguments::AngleBracketed(generics)), Some(block), "tiled_partition") =
            (generics, call.args.first_mut(), &*last_name(&function.path))
        else {
            return;
        };
        let Some(size) = generics.args.first() else {
            return;
        };
        let mut parameters = parameter_names(&self.context.signature.generics);
        parameters.extend(
            self.context
                .home
                .generics()
                .into_iter()
                .flat_map(parameter_names),
        );
        let is_open = |name: &_| parameters.contains(name) || name == "Self" || name == "_";
        if mentions(size, &is_open) {
            return;
        }
        let (support, (first, last)) = (self.context.support, ends(size));
        let braced = as_ours(size);
        let message = "a tile's size must be a power of two up to 32";
        let arguments = quote_spanned!(last=> (#support::is_tile_size(#braced), #message));
        let check = quote_spanned!(first=> const _: () = ::core::assert! #arguments;);
        *block = Expr::Verbatim(quote!({ #check #block }));
    }
}
