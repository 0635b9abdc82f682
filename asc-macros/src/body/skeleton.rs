//! Resolves names, and collects the statements that fill in the tree's tables.
//!
//! Two names with one spelling may differ by hygiene, which a macro cannot see. So where several
//! bindings could be meant, the skeleton mirrors them as `let name = number;` with their own spans,
//! and rustc picks one.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Item, UseTree};

use super::description;
use super::tree::Name;
use crate::support::name_of;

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
    bindings: usize,
}

impl Skeleton {
    /// Adds to a table by a method call on the description, and gives the entry's number.
    pub fn entry(&mut self, table: Table, call: TokenStream) -> usize {
        self.statement(call);
        self.lengths[table as usize] += 1;
        self.lengths[table as usize] - 1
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
    }

    pub fn close(&mut self) {
        self.events.push(Event::Close);
        for key in self.scopes.pop().unwrap_or_default() {
            self.meanings.entry(key).or_default().pop();
        }
    }

    /// A number for a variable or label that has no name.
    pub fn anonymous(&mut self) -> usize {
        self.bindings += 1;
        self.bindings - 1
    }

    pub fn bind(&mut self, namespace: Namespace, name: &Ident) -> usize {
        let (key, number) = (namespace.key(name), self.anonymous());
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
        let copy = quote!(#[allow(dead_code, unused_imports)] #item);
        self.events.push(Event::Item(copy));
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
    pub fn mirror_variables(&mut self, span: Span) {
        let is_variable = |meanings: &[Option<usize>]| matches!(meanings, [.., Some(_)]);
        let keys = self.meanings.iter().filter(|(_, all)| is_variable(all));
        let mut names = Vec::from_iter(keys.filter_map(|(key, _)| key.strip_prefix(VARIABLE)));
        names.sort_unstable();
        let names = names.iter().map(|name| Ident::new_raw(name, span));
        let mirrors = quote!(#(#[allow(unused, non_snake_case)] let #names = ();)*);
        self.events.push(Event::Item(mirrors));
    }

    /// The number of the variable that `name` means, if only one is spelled so.
    pub fn only_binding(&self, name: &Ident) -> Option<usize> {
        match self.meanings.get(&Namespace::Variable.key(name))?[..] {
            [only] => only,
            _ => None,
        }
    }

    /// The tree's way to refer to the binding that `name` means, if it means one.
    pub fn resolve(&mut self, namespace: Namespace, name: &Ident) -> Option<Name> {
        let key = namespace.key(name);
        match self.meanings.get(&key)?[..] {
            [] | [.., None] => None,
            [Some(only)] => Some(Name::Known(only)),
            _ => {
                let mirror = Ident::new(&key, name.span());
                self.ambiguous.insert(key);
                let entry = self.entry(Table::Names, quote!(name(#mirror)));
                Some(Name::Ambiguous(entry))
            }
        }
    }

    pub fn finish(self) -> TokenStream {
        // Each open scope's statements, and whether it declares anything.
        let mut open = Vec::new();
        let mut current = (TokenStream::new(), false);
        for event in self.events {
            match event {
                Event::Open => open.push(std::mem::take(&mut current)),
                Event::Close => {
                    let outer = open.pop().unwrap_or_default();
                    let (inner, declares) = std::mem::replace(&mut current, outer);
                    current
                        .0
                        .extend(if declares { quote!({ #inner }) } else { inner });
                }
                Event::Bind(key, span, number) if self.ambiguous.contains(&key) => {
                    let mirror = Ident::new(&key, Span::call_site().resolved_at(span));
                    let binding = quote! {
                        #[allow(non_snake_case, clippy::no_effect_underscore_binding)]
                        let #mirror = #number;
                    };
                    current.0.extend(binding);
                    current.1 = true;
                }
                Event::Bind(..) => {}
                Event::Item(item) => {
                    current.0.extend(item);
                    current.1 = true;
                }
                Event::Statement(statement) => current.0.extend(statement),
            }
        }
        current.0
    }
}
