//! Resolves names, and collects the statements that fill in the tree's tables.
//!
//! Two names with one spelling may differ by hygiene, which a macro cannot see. So where several
//! bindings could be meant, the skeleton mirrors them as `let name = number;` with their own spans,
//! and rustc picks one.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Item, UseTree};

use super::tree::Name;
use crate::support::{as_ours, name_of};

/// The borrow checker takes quadratic time over one long function, so statements go in closures.
pub const PER_CLOSURE: usize = 48;

/// The variable that the statements fill in.
pub fn description() -> Ident {
    Ident::new("__asc_description", Span::call_site())
}

/// Whether two names with one spelling are sure to be the same name. Only the `Debug` of a span
/// shows its hygiene, and if that ever stops, no names are sure to be.
fn has_same_hygiene(a: Span, b: Span) -> bool {
    let looks_same = |a: Span, b| format!("{a:?}") == format!("{:?}", a.resolved_at(b));
    looks_same(a, b) && !looks_same(Span::call_site(), Span::mixed_site())
}

/// A list in the description.
#[derive(Clone, Copy)]
pub enum Table {
    Constants,
    Types,
    Calls,
    Formats,
    Names,
}

/// Variables and labels do not shadow each other.
#[derive(Clone, Copy)]
pub enum Namespace {
    Variable,
    Label,
}

const VARIABLE: &str = "__asc_variable_";

impl Namespace {
    fn key(self, name: &Ident) -> String {
        match self {
            Namespace::Variable => format!("{VARIABLE}{}", name_of(name)),
            Namespace::Label => format!("__asc_label_{}", name_of(name)),
        }
    }
}

enum Event {
    Open,
    Close,
    Bind(String, Span, usize),
    Item(TokenStream),
    Statement(TokenStream),
}

#[derive(Default)]
pub struct Skeleton {
    events: Vec<Event>,
    lengths: [usize; 5],
    /// What each name may mean, innermost last: a binding's number, or else an item.
    meanings: HashMap<String, Vec<Option<usize>>>,
    /// The names that each open scope has declared.
    scopes: Vec<Vec<String>>,
    ambiguous: HashSet<String>,
    /// The span of each binding.
    bindings: Vec<Span>,
    /// The entries that can be used again, by their text.
    shared: HashMap<String, usize>,
    /// Tells apart the sets of items that statements see. Each open scope has the one outside it.
    item_scope: usize,
    outer_item_scopes: Vec<usize>,
}

impl Skeleton {
    /// Adds to a table by a method call on the description, and gives the entry's number.
    pub fn entry(&mut self, table: Table, call: TokenStream) -> usize {
        self.statement(call);
        self.lengths[table as usize] += 1;
        self.lengths[table as usize] - 1
    }

    /// As [`Self::entry`], for a call that means the same wherever it is written the same.
    pub fn shared_entry(&mut self, table: Table, call: TokenStream) -> usize {
        self.entry_for(call.to_string(), table, call)
    }

    /// The same, for a call that names the user's items.
    pub fn scoped_entry(&mut self, table: Table, call: TokenStream) -> usize {
        self.entry_for(format!("{} {call}", self.item_scope), table, call)
    }

    fn entry_for(&mut self, key: String, table: Table, call: TokenStream) -> usize {
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let entry = self.entry(table, call);
        self.shared.insert(key, entry);
        entry
    }

    /// A number that is the same wherever the same items and imports are in scope.
    pub fn item_scope(&self) -> usize {
        self.item_scope
    }

    /// Adds a method call on the description.
    pub fn statement(&mut self, call: TokenStream) {
        let description = description();
        self.code(quote!(#description.#call;));
    }

    /// Adds a statement, which sees the same items as the body does here.
    pub fn code(&mut self, statement: TokenStream) {
        self.events.push(Event::Statement(statement));
    }

    pub fn open(&mut self) {
        self.events.push(Event::Open);
        self.scopes.push(Vec::new());
        self.outer_item_scopes.push(self.item_scope);
    }

    pub fn close(&mut self) {
        self.events.push(Event::Close);
        self.item_scope = self.outer_item_scopes.pop().unwrap_or_default();
        for key in self.scopes.pop().unwrap_or_default() {
            self.meanings.entry(key).or_default().pop();
        }
    }

    /// A number for a variable or label that has no name.
    pub fn anonymous(&mut self) -> usize {
        self.bindings.push(Span::call_site());
        self.bindings.len() - 1
    }

    pub fn bind(&mut self, namespace: Namespace, name: &Ident) -> usize {
        let (key, number) = (namespace.key(name), self.anonymous());
        self.bindings[number] = name.span();
        self.declare(key.clone(), Some(number));
        self.events.push(Event::Bind(key, name.span(), number));
        number
    }

    fn declare(&mut self, key: String, meaning: Option<usize>) {
        self.meanings.entry(key.clone()).or_default().push(meaning);
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(key);
        }
    }

    /// Repeats an item of an inner block, which may shadow a variable.
    pub fn item(&mut self, item: &Item) {
        match item {
            Item::Const(item) => self.declare(Namespace::Variable.key(&item.ident), None),
            Item::Static(item) => self.declare(Namespace::Variable.key(&item.ident), None),
            Item::Use(item) => self.import(&item.tree),
            _ => {}
        }
        self.events.push(Event::Item(copy_without_lints(item)));
        self.item_scope = self.events.len();
    }

    fn import(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.import(&path.tree),
            UseTree::Name(name) => self.declare(Namespace::Variable.key(&name.ident), None),
            UseTree::Rename(name) => self.declare(Namespace::Variable.key(&name.rename), None),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree)),
            UseTree::Glob(_) => {}
        }
    }

    /// Whether a variable in scope is spelled so.
    pub fn is_bound(&self, name: &Ident) -> bool {
        let meanings = self.meanings.get(&Namespace::Variable.key(name));
        meanings.is_some_and(|all| all.iter().any(Option::is_some))
    }

    /// Declares, for the rest of this scope, a variable with the name of each that the body has.
    pub fn mirror_variables(&mut self) {
        let is_variable = |meanings: &[Option<usize>]| matches!(meanings, [.., Some(_)]);
        let keys = self.meanings.iter().filter(|(_, all)| is_variable(all));
        let mut names = Vec::from_iter(keys.filter_map(|(key, _)| key.strip_prefix(VARIABLE)));
        names.sort_unstable();
        let names = names
            .iter()
            .map(|name| Ident::new_raw(name, Span::call_site()));
        let mirrors = quote!(#(let #names = ();)*);
        self.events.push(Event::Item(mirrors));
    }

    /// The number of the variable that `name` means, if that is sure.
    pub fn only_binding(&self, name: &Ident) -> Option<usize> {
        match self.meanings.get(&Namespace::Variable.key(name))?[..] {
            [only] => only,
            [.., Some(last)] if has_same_hygiene(name.span(), self.bindings[last]) => Some(last),
            _ => None,
        }
    }

    /// The tree's way to refer to the binding that `name` means, if it means one.
    pub fn resolve(&mut self, namespace: Namespace, name: &Ident) -> Option<Name> {
        let key = namespace.key(name);
        match self.meanings.get(&key)?[..] {
            [] | [.., None] => None,
            [Some(only)] => Some(Name::Known(only)),
            [.., Some(last)] if has_same_hygiene(name.span(), self.bindings[last]) => {
                Some(Name::Known(last))
            }
            _ => {
                let mirror = Ident::new(&key, name.span());
                self.ambiguous.insert(key);
                let entry = self.entry(Table::Names, quote!(name(#mirror)));
                Some(Name::Ambiguous(entry))
            }
        }
    }

    pub fn finish(self) -> TokenStream {
        let (mut open, mut current) = (Vec::new(), Scope::default());
        for event in self.events {
            match event {
                Event::Open => open.push(std::mem::take(&mut current)),
                Event::Close => {
                    let mut inner = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                    if inner.declared.is_empty() {
                        current.statements.append(&mut inner.statements);
                    } else {
                        let block = inner.declare(TokenStream::new());
                        current.statements.push(quote!({ #block }));
                    }
                }
                Event::Bind(key, span, number) if self.ambiguous.contains(&key) => {
                    let mirror = Ident::new(&key, Span::call_site().resolved_at(span));
                    current.declare(quote!(let #mirror = #number;));
                }
                Event::Bind(..) => {}
                Event::Item(item) => _ = current.declare(item),
                Event::Statement(statement) => current.statements.push(statement),
            }
        }
        current.declare(TokenStream::new()).clone()
    }
}

/// The code of one scope.
#[derive(Default)]
struct Scope {
    /// Everything up to the last declaration.
    declared: TokenStream,
    statements: Vec<TokenStream>,
}

impl Scope {
    /// Appends a declaration, and gives all the code so far.
    fn declare(&mut self, declaration: TokenStream) -> &TokenStream {
        let (statements, description) = (std::mem::take(&mut self.statements), description());
        for chunk in statements.chunks(PER_CLOSURE) {
            self.declared.extend(match statements.len() > PER_CLOSURE {
                true => quote!(#description.part(move |#description| { #(#chunk)* });),
                false => quote!(#(#chunk)*),
            });
        }
        self.declared.extend(declaration);
        &self.declared
    }
}

/// The skeleton's copy of an item, which may well go unused.
fn copy_without_lints(item: &Item) -> TokenStream {
    let mut item = item.clone();
    if let Item::Const(syn::ItemConst { attrs, .. })
    | Item::Static(syn::ItemStatic { attrs, .. })
    | Item::Type(syn::ItemType { attrs, .. })
    | Item::Use(syn::ItemUse { attrs, .. }) = &mut item
    {
        crate::item::signature::without_expectations(attrs);
    }
    as_ours(item)
}
