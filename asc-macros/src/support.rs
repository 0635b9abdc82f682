//! Small tools for making tokens.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprParen, token};

/// The way from the user's crate to `asc_vf::__private`.
pub struct Support {
    name: String,
    /// These two are written so often that they are made once.
    path: TokenStream,
    stop: TokenStream,
}

impl Support {
    /// Reads the name under which the user's manifest depends on `asc-vf`.
    pub fn find() -> Self {
        let name = crate::manifest::renamed_dependency().unwrap_or_else(|| "asc_vf".into());
        let krate = Ident::new(&name, Span::call_site());
        let path = quote!(::#krate::__private);
        let stop = quote!(let __asc_never = #path::Slot::NEW; __asc_never.value(); #path::stop(__asc_never););
        Support { name, path, stop }
    }

    /// The path, placed at `span`.
    pub fn at(&self, span: Span) -> TokenStream {
        let name = Ident::new(&self.name, span);
        quote_spanned!(span=> ::#name::__private)
    }

    /// A statement that control does not get past. rustc learns that too late to warn of it.
    pub fn stop(&self) -> &TokenStream {
        &self.stop
    }

    /// Statements that rustc infers types from, but whose borrows and moves it does not check.
    pub fn unreached(&self, statements: impl ToTokens) -> TokenStream {
        let stop = &self.stop;
        quote!(if false { #stop #statements })
    }
}

impl ToTokens for Support {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.path.to_tokens(tokens);
    }
}

/// The place of `span`, marked as the macro's work, where rustc keeps its lints to itself. An
/// `#[allow]` would not do, as the user may have forbidden that lint.
pub fn ours(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// A copy of the user's tokens, each marked with [`ours`]. It cannot name their variables.
pub fn as_ours(tokens: impl ToTokens) -> TokenStream {
    let marked = tokens.into_token_stream().into_iter().map(|mut tree| {
        let span = tree.span();
        match &mut tree {
            TokenTree::Ident(name) if name == "$crate" => return tree,
            TokenTree::Group(group) => {
                *group = Group::new(group.delimiter(), as_ours(group.stream()))
            }
            _ => {}
        }
        tree.set_span(ours(span));
        tree
    });
    marked.collect()
}

/// The mistakes found so far, so that all of them are reported together.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    /// Reports a mistake on these tokens.
    pub fn on(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.add(syn::Error::new_spanned(tokens, message));
    }

    pub fn add(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}

/// Rewrites the kinds of `macro_rules!` fragment that syn misreads: a label, a `let`, and a compound
/// pattern after `@`, `&` or `&mut`.
pub fn prepare(tokens: TokenStream) -> TokenStream {
    prepared(tokens.clone()).unwrap_or(tokens)
}

/// Gives nothing if nothing changes, because a group that is made anew has a coarser span.
fn prepared(tokens: TokenStream) -> Option<TokenStream> {
    let is = |tree: &TokenTree, any: &str| matches!(tree, TokenTree::Punct(p) if any.contains(p.as_char()));
    let (mut out, mut changed) = (Vec::<TokenTree>::new(), false);
    let mut trees = tokens.into_iter().peekable();
    while let Some(tree) = trees.next() {
        let TokenTree::Group(group) = &tree else {
            out.push(tree);
            continue;
        };
        let mut delimiter = group.delimiter();
        if delimiter == Delimiter::None {
            let inner: Vec<_> = group.stream().into_iter().collect();
            if matches!(&inner[..], [quote, _] if is(quote, "'")) {
                out.extend(inner);
                changed = true;
                continue;
            }
            if matches!(inner.first(), Some(TokenTree::Ident(word)) if word == "let") {
                let is_ended = inner
                    .last()
                    .into_iter()
                    .chain(trees.peek())
                    .any(|t| is(t, ";"));
                out.extend(prepare(group.stream()));
                out.extend((!is_ended).then(|| Punct::new(';', Spacing::Alone).into()));
                changed = true;
                continue;
            }
            let before = out
                .iter()
                .rfind(|tree| !matches!(tree, TokenTree::Ident(i) if i == "mut"));
            if before.is_some_and(|tree| is(tree, "@&")) && inner.iter().any(|tree| is(tree, "|."))
            {
                delimiter = Delimiter::Parenthesis;
            }
        }
        let (stream, is_new) = (prepared(group.stream()), delimiter != group.delimiter());
        if stream.is_none() && !is_new {
            out.push(tree);
            continue;
        }
        let mut rebuilt = Group::new(delimiter, stream.unwrap_or_else(|| group.stream()));
        let context = if is_new {
            Span::call_site()
        } else {
            group.span()
        };
        rebuilt.set_span(context.located_at(group.span()));
        out.push(rebuilt.into());
        changed = true;
    }
    changed.then(|| out.into_iter().collect())
}

/// Makes the invisible groups around `macro_rules!` fragments visible: rustc forgets them in a
/// macro's output, so that `$e * 3` would lose its grouping.
pub struct ShowGroups;

impl VisitMut for ShowGroups {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr {
            let inner = take(&mut group.expr);
            *expr = match inner {
                Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Range(_) => paren(inner),
                Expr::Reference(_) | Expr::Assign(_) | Expr::If(_) | Expr::Match(_) => paren(inner),
                // syn's printer adds what any other expression needs.
                _ => inner,
            };
        }
    }
}

fn paren(inner: Expr) -> Expr {
    let span = Span::call_site().located_at(first_span(&inner));
    Expr::Paren(ExprParen {
        attrs: Vec::new(),
        paren_token: token::Paren(span),
        expr: Box::new(inner),
    })
}

/// Moves an expression out of its place.
pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// The expression inside any parentheses.
pub fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => peel(&inner.expr),
        Expr::Group(inner) => peel(&inner.expr),
        _ => expr,
    }
}

/// As [`peel`], to change the expression.
pub fn peel_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(inner) => peel_mut(&mut inner.expr),
        Expr::Group(inner) => peel_mut(&mut inner.expr),
        _ => expr,
    }
}

/// The spans of the first and last of these tokens.
pub fn ends(tokens: impl ToTokens) -> (Span, Span) {
    let mut spans = tokens.into_token_stream().into_iter().map(|t| t.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// The span of an expression's first token, found without printing all of it.
pub fn first_span(expr: &Expr) -> Span {
    match expr {
        Expr::Assign(e) => first_span(&e.left),
        Expr::Binary(e) => first_span(&e.left),
        Expr::Call(e) => first_span(&e.func),
        Expr::Cast(e) => first_span(&e.expr),
        Expr::Field(e) => first_span(&e.base),
        Expr::Index(e) => first_span(&e.expr),
        Expr::MethodCall(e) => first_span(&e.receiver),
        Expr::Paren(e) => e.paren_token.span.join(),
        Expr::Block(e) => e.block.brace_token.span.open(),
        Expr::If(e) => e.if_token.span,
        Expr::Match(e) => e.match_token.span,
        Expr::ForLoop(e) => e.for_token.span,
        Expr::While(e) => e.while_token.span,
        Expr::Loop(e) => e.loop_token.span,
        _ => ends(expr).0,
    }
}

/// Replaces `expr` with `function(expr)`, which spans the same source so that errors stay in place.
pub fn wrap(expr: &mut Expr, function: impl FnOnce(Span) -> TokenStream) {
    if let Expr::Block(block) = peel_mut(expr) {
        // The braces are not the user's mistake, though an argument needs none.
        let braces = &mut block.block.brace_token;
        *braces = token::Brace(Span::call_site().located_at(braces.span.join()));
    }
    let inner = take(peel_mut(expr)).into_token_stream();
    let (first, last) = ends(&inner);
    let mut argument = Group::new(Delimiter::Parenthesis, inner);
    argument.set_span(last);
    let mut call = function(first);
    call.extend([TokenTree::Group(argument)]);
    *expr = Expr::Verbatim(call);
}

/// Whether any of these tokens is an identifier that `wanted` accepts.
pub fn mentions(tokens: impl ToTokens, wanted: &impl Fn(&Ident) -> bool) -> bool {
    let mut trees = tokens.into_token_stream().into_iter();
    trees.any(|tree| match tree {
        TokenTree::Ident(ident) => wanted(&ident),
        TokenTree::Group(group) => mentions(group.stream(), wanted),
        _ => false,
    })
}

/// The last name of a path.
pub fn last_name(path: &syn::Path) -> String {
    let last = path.segments.last();
    last.map_or_else(String::new, |segment| name_of(&segment.ident))
}

/// An identifier without its `r#`.
pub fn name_of(ident: &Ident) -> String {
    syn::ext::IdentExt::unraw(ident).to_string()
}

/// The file and line of a span.
pub fn position(span: Span) -> (String, u32) {
    let span = span.unwrap();
    (span.file(), span.line() as u32)
}
