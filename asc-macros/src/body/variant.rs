//! Learns which variant a path means, and the type of a constant such as `None`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Path};

use super::Translator;
use super::skeleton::Table;
use super::slots::Slot;
use super::tree::{Entry, Node};
use crate::support::{ends, last_name, peel, peel_mut};

/// Whether this path is spelled as a variant is, so that its type may follow only from its use.
pub fn may_be_variant(path: &Path) -> bool {
    let name = last_name(path);
    let (has_lower_case, has_owner) = (name.contains(char::is_lowercase), path.segments.len() > 1);
    has_lower_case && name.starts_with(char::is_uppercase)
        || has_owner && (has_lower_case || name.len() == 1)
}

/// What a pattern is matched against: the slot of the whole, and the way from that to one part.
#[derive(Clone)]
pub struct Scrutinee {
    whole: Slot,
    /// Patterns, outermost first: a path and a delimiter, and what stands before and after the part.
    steps: Vec<(
        TokenStream,
        proc_macro2::Delimiter,
        TokenStream,
        TokenStream,
    )>,
}

impl Scrutinee {
    pub fn field(&self, path: &Path, member: &syn::Member) -> Scrutinee {
        self.inner(
            path.to_token_stream(),
            proc_macro2::Delimiter::Brace,
            quote!(#member:),
            quote!(, ..),
        )
    }

    /// The part at `at`, among those of a tuple, a tuple struct or a slice.
    pub fn element(
        &self,
        path: TokenStream,
        delimiter: proc_macro2::Delimiter,
        is_rest: &[bool],
        at: usize,
    ) -> Scrutinee {
        let blanks = |count| vec![quote!(_); count];
        let (before, after) = (blanks(at), blanks(is_rest.len() - at - 1));
        match is_rest[..at].contains(&true) {
            true => self.inner(path, delimiter, quote!(..,), quote!(#(, #after)*)),
            false => self.inner(path, delimiter, quote!(#(#before,)*), quote!(, ..)),
        }
    }

    fn inner(
        &self,
        path: TokenStream,
        delimiter: proc_macro2::Delimiter,
        before: TokenStream,
        after: TokenStream,
    ) -> Scrutinee {
        let mut inner = self.clone();
        inner.steps.push((path, delimiter, before, after));
        inner
    }
}

impl Translator<'_> {
    /// Whether a path with fields is sure to be a struct's.
    pub fn is_struct(&mut self, path: &Path) -> bool {
        path.get_ident()
            .is_some_and(|name| name == "Self" || self.hints.declares("struct", name))
    }

    /// What these patterns need to know of `value`, if they name any variant.
    pub fn scrutinee<'p>(
        &mut self,
        value: &mut Expr,
        node: &Node,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Option<Scrutinee> {
        struct Finder<'t, 'a>(&'t mut Translator<'a>, bool);
        impl<'p> Visit<'p> for Finder<'_, '_> {
            fn visit_pat(&mut self, pattern: &'p Pat) {
                self.1 |= match pattern {
                    Pat::Ident(name) => may_be_variant(&name.ident.clone().into()),
                    Pat::Path(constant) => may_be_variant(&constant.path),
                    Pat::Struct(syn::PatStruct { path, .. })
                    | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => !self.0.is_struct(path),
                    _ => false,
                };
                visit::visit_pat(self, pattern);
            }
        }
        let mut finder = Finder(self, false);
        patterns
            .into_iter()
            .for_each(|pattern| finder.visit_pat(pattern));
        let whole = match (finder.1, matches!(peel(value), Expr::Reference(_))) {
            (false, _) => return None,
            // Patterns see through a reference, and a temporary behind it must last.
            (true, true) if let Expr::Reference(reference) = peel_mut(value) => {
                self.new_type_slot(&mut reference.expr)
            }
            (true, _) => self.type_slot(value, node),
        };
        Some(Scrutinee {
            whole,
            steps: Vec::new(),
        })
    }

    /// An expression for the slot of the part that `path` is matched against.
    pub fn part_slot(
        &self,
        Scrutinee { whole, steps }: &Scrutinee,
        path: impl ToTokens,
    ) -> TokenStream {
        let pattern = steps.iter().rfold(
            quote!(__asc_part),
            |inner, (path, delimiter, before, after)| {
                let parts = proc_macro2::Group::new(*delimiter, quote!(#before #inner #after));
                quote!(#path #parts)
            },
        );
        let (support, hole) = (self.context.support, quote_spanned!(ends(path).0=> _));
        quote! {
            #whole.part(|__asc_whole| match __asc_whole {
                #pattern => #support::matched::<#hole>(__asc_part),
                _ => #support::Slot::NEW,
            })
        }
    }

    /// The constant that tells which variant `path` is of the type in `slot`.
    pub fn variant(&mut self, slot: impl ToTokens, path: &Path) -> Entry {
        let hole = quote_spanned!(ends(path).0=> _);
        let is_it = quote!(|__asc_value| match __asc_value { #path { .. } => true, _ => false });
        self.skeleton
            .entry(Table::Constants, quote!(variant::<#hole>(#slot, #is_it)))
    }
}
