//! The variables ahead of the checked body: its literals, and the slots that learn types in it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::support::Support;

/// rustc looks at each open type again after every expression, so a variable for each slot would
/// take quadratic time. Past this many declarations, slots share variables.
const UNGROUPED: usize = 128;
/// The slots in a group. It is the length of the tuple that `slots` gives.
const GROUP: usize = 12;

/// An expression for one slot.
pub struct Slot {
    tokens: TokenStream,
    pub span: Span,
}

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

#[derive(Default)]
pub struct Declarations {
    statements: Vec<TokenStream>,
    /// The newest group, and how many of its slots are taken.
    group: Option<(Ident, usize)>,
}

impl Declarations {
    pub fn variable(&mut self, span: Span, value: TokenStream) -> Ident {
        let name = format_ident!("__asc_{}", self.statements.len(), span = span);
        self.statements.push(quote!(let #name = #value;));
        name
    }

    pub fn slot(&mut self, span: Span, support: &Support) -> Slot {
        let support = support.at(span);
        let new = quote_spanned!(span=> #support::Slot::NEW);
        if self.statements.len() < UNGROUPED {
            let tokens = self.variable(span, new).into_token_stream();
            return Slot { tokens, span };
        }
        let open = self.group.take().filter(|(_, taken)| *taken < GROUP);
        let (group, index) = open.unwrap_or_else(|| (self.variable(Span::call_site(), new), 0));
        let field = syn::Index {
            index: index as u32,
            span,
        };
        let tokens = quote_spanned!(span=> #support::slots(#group).#field);
        self.group = Some((group, index + 1));
        Slot { tokens, span }
    }

    /// The declarations, and a type for each slot that is left over.
    pub fn finish(self, support: &Support) -> TokenStream {
        let statements = self.statements;
        let spare = self.group.iter().flat_map(|(group, taken)| {
            let fields = (*taken..GROUP).map(syn::Index::from);
            fields.map(move |field| quote!(#support::slots(#group).#field.link(());))
        });
        quote!(#(#statements)* #(#spare)*)
    }
}
