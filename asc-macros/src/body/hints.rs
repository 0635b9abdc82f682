//! What the user's source file says of a name that is declared outside the item.
//!
//! It only decides how a call is tried. At launch, the type of the function tells what it is.

use std::collections::HashMap;
use std::path::PathBuf;

use proc_macro2::Ident;

use crate::support::name_of;

/// The text of each file that has been asked about.
#[derive(Default)]
pub struct Hints(HashMap<PathBuf, String>);

impl Hints {
    /// The text ahead of each place where `name` follows `keyword`, in the file that `name` is in.
    fn ahead_of(&mut self, keyword: &str, name: &Ident) -> Vec<&str> {
        let Some(path) = name.span().unwrap().local_file() else {
            return Vec::new();
        };
        let read = |path: &PathBuf| std::fs::read_to_string(path).unwrap_or_default();
        let (text, wanted) = (
            self.0.entry(path).or_insert_with_key(read),
            format!("{keyword} {}", name_of(name)),
        );
        let is_whole =
            |&(at, _): &(usize, &str)| !text[at + wanted.len()..].starts_with(is_in_word);
        let found = text.match_indices(&wanted).filter(is_whole);
        found.map(|(at, _)| &text[..at]).collect()
    }

    /// Whether the file has `keyword name`, as in `struct Point`.
    pub fn declares(&mut self, keyword: &str, name: &Ident) -> bool {
        !self.ahead_of(keyword, name).is_empty()
    }

    /// What the file imports `as name`.
    pub fn original(&mut self, name: &Ident) -> Option<String> {
        let before = self.ahead_of(" as", name).pop()?;
        before.rsplit(|c| !is_in_word(c)).next().map(String::from)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
