//! Reads declarations from rustdoc's pages, as its JSON is not on stable Rust.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// Impls that come and go with the compiler.
const UNSTABLE: [&str; 2] = ["StructuralPartialEq", "TrivialClone"];

/// A line for each item, member and impl in the pages of `module` and the modules in it.
pub fn declarations(directory: &Path, module: &str) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let file = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            lines.extend(declarations(&path, &format!("{module}::{file}")));
            continue;
        }
        let page = fs::read_to_string(&path).unwrap();
        let (owner, found) = match file.split('.').collect::<Vec<_>>()[..] {
            // This leads from an item's private path to its public one.
            _ if page.contains("http-equiv=\"refresh\"") => continue,
            ["index", "html"] => (module.into(), of_module(&page)),
            [kind, name, "html"] => (format!("{module}::{name}"), of_item(kind, &page)),
            _ => continue,
        };
        lines.extend(found.iter().map(|line| format!("{owner}: {line}")));
    }
    lines
}

/// The module itself, and what it re-exports from other packages.
fn of_module(page: &str) -> Vec<String> {
    let exports = page.split("id=\"reexport.").skip(1);
    let exports = exports.filter_map(|rest| between(rest, "<code>", "</code>"));
    exports.map(plain).chain(["pub mod".into()]).collect()
}

fn of_item(kind: &str, page: &str) -> Vec<String> {
    let declaration = between(page, "item-decl\">", "</pre>");
    let declaration = plain(declaration.expect("rustdoc has changed how it marks a declaration"));
    let declaration = match kind {
        // A trait's members have headers of their own, and a constant's value is no signature.
        "trait" | "derive" | "macro" => before(&declaration, " {"),
        "constant" => before(&declaration, " = "),
        _ => &declaration,
    };
    let mut parts = before(page, "id=\"blanket-implementations\"").split("class=\"code-header\">");
    let head = parts.next().unwrap();
    let mut lines = vec![format!("{}{declaration}", deprecation(head))];
    let starts_automatic = |part: &str| part.contains("id=\"synthetic-implementations\"");
    let (mut owner, mut is_automatic) = (String::new(), starts_automatic(head));
    for part in parts {
        let header = plain(before(before(part, "</h3>"), "</h4>"));
        if is_automatic {
            let is_stable = |name| header.contains(&format!("{name} for "));
            lines.extend(
                ["Send", "Sync"]
                    .into_iter()
                    .any(is_stable)
                    .then_some(header),
            );
        } else if header.starts_with("impl") {
            owner = format!("{header} ");
            lines.extend((!UNSTABLE.iter().any(|name| header.contains(name))).then_some(header));
        } else if kind == "trait" && owner.is_empty()
            || header.starts_with("pub ")
            || header.starts_with("type ")
        {
            // That leaves out the functions and constants of a trait's impl, which the trait fixes.
            let member = match header.contains("const ") {
                true => before(&header, " = "),
                false => &header,
            };
            lines.push(format!("{owner}{{ {}{member} }}", deprecation(part)));
        }
        is_automatic |= starts_automatic(part);
    }
    lines
}

fn deprecation(html: &str) -> &str {
    match html.contains("stab deprecated") {
        true => "#[deprecated] ",
        false => "",
    }
}

fn before<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or(text, |parts| parts.0)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(before(text.split_once(start)?.1, end))
}

/// The code in some HTML, on one line however it was wrapped.
fn plain(html: &str) -> String {
    let html = match between(html, "<summary", "</summary>") {
        Some(toggle) => html.replace(toggle, ">"),
        None => html.into(),
    };
    let html = html.replace("<div", " <div").replace("</div>", " ");
    let pieces = html.split('<');
    let text: String = pieces
        .map(|piece| piece.split_once('>').map_or(piece, |parts| parts.1))
        .collect();
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&#39;", "'"), ("&amp;", "&")];
    let wrapping = [("( ", "("), (", )", ")"), (", }", " }")];
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    let changes = entities.iter().chain(&wrapping);
    let line = changes.fold(line, |line, (from, to)| line.replace(from, to));
    line.trim_end_matches([',', ';']).into()
}
