//! The variables ahead of the checked body: its literals, and the slots that learn types in it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::support::{Support, ours};

/// rustc looks at each open type again after every expression, so a variable for each slot would
/// take quadratic time. After this many, slots come in groups.
const UNGROUPED: usize = 64;
/// The slots in a group. It is the length of the tuple that `slots` gives.
const GROUP: usize = 12;
/// Each `let` is a scope within the last, and thousands of them overflow LLVM's stack.
const PER_LET: usize = 64;

/// An expression for one slot.
#[derive(Clone)]
pub struct Slot {
    tokens: TokenStream,
    pub span: Span,
}

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

impl Slot {
    /// One that has the type of a hoisted literal.
    pub fn of_literal(name: impl ToTokens, span: Span, support: &Support) -> Slot {
        let tokens = quote!(#support::Slot::of(#name));
        Slot { tokens, span }
    }

    /// A slot of the same type but for its lifetimes, which could not leave the body. Inference
    /// reads the arm that is never reached, and the borrow checker does not. `then` ends that arm.
    pub fn loose(&self, then: TokenStream, support: &Support) -> TokenStream {
        let stop = support.stop();
        let choice = quote!(if true { #support::Slot::NEW } else { #stop #self #then });
        let mut group = Group::new(Delimiter::Parenthesis, choice);
        group.set_span(self.span);
        group.into_token_stream()
    }
}

/// A group, and how many of its slots are taken.
pub type SlotGroup = (Ident, usize);

#[derive(Default)]
pub struct Declarations {
    variables: Vec<(Ident, TokenStream)>,
    slot_variables: usize,
    /// The group that the next slot comes from.
    pub open: Option<SlotGroup>,
    /// The groups that will not be filled.
    pub closed: Vec<SlotGroup>,
}

impl Declarations {
    pub fn variable(&mut self, span: Span, value: TokenStream) -> Ident {
        let name = format_ident!("__asc_{}", self.variables.len(), span = span);
        self.variables.push((name.clone(), value));
        name
    }

    pub fn slot(&mut self, span: Span, support: &Support) -> Slot {
        let open = self.open.take().filter(|(_, taken)| *taken < GROUP);
        let (variable, taken) = open.unwrap_or_else(|| {
            self.slot_variables += 1;
            let support = support.at(span);
            (
                self.variable(ours(span), quote_spanned!(span=> #support::Slot::NEW)),
                0,
            )
        });
        if self.slot_variables <= UNGROUPED {
            let tokens = variable.into_token_stream();
            return Slot { tokens, span };
        }
        let field = syn::Index::from(taken);
        let tokens = quote!(#support::slots(#variable).#field);
        self.open = Some((variable, taken + 1));
        Slot { tokens, span }
    }

    /// The declarations, and a type for each slot that is left over.
    pub fn finish(self, support: &Support) -> TokenStream {
        let lets = self.variables.chunks(PER_LET).map(|chunk| {
            let (names, values) = (chunk.iter().map(|v| &v.0), chunk.iter().map(|v| &v.1));
            quote!(let (#(#names,)*) = (#(#values,)*);)
        });
        let spare = self
            .open
            .iter()
            .chain(&self.closed)
            .flat_map(|(group, taken)| {
                let fields = (*taken..GROUP).map(syn::Index::from);
                fields.map(move |field| quote!(#support::slots(#group).#field.link(());))
            });
        quote!(#(#lets)* #(#spare)*)
    }
}
