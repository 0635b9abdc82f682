//! Reads the names that rustc gives to the types of function items.

/// Whether the function item whose type has the name `item` is the `name` that we know.
pub fn is_known_item(item: &str, name: &str) -> bool {
    // A trait's method is `<Type as Trait>::name`, and the trait decides.
    let path = within(item, item.starts_with('<').into());
    let path = path.rsplit_once(" as ").map_or(&*path, |(_, path)| path);
    let crates = ["core::", "std::", "half::", "asc_vf::"];
    crates.iter().any(|prefix| path.starts_with(prefix)) && path.rsplit("::").next() == Some(name)
}

/// A path without what stands in angle brackets.
pub fn without_generics(name: &str) -> String {
    within(name, 0)
}

/// The text that is outside all angle brackets, or inside at most `depth` at its start.
fn within(name: &str, mut depth: usize) -> String {
    let (mut open, mut text) = (0usize, String::new());
    for c in name.replace("->", "").chars() {
        match c {
            '<' => open += 1,
            '>' => {
                open = open.saturating_sub(1);
                depth = depth.min(open);
            }
            _ if open <= depth => text.push(c),
            _ => {}
        }
    }
    text
}
