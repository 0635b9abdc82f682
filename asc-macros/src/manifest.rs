//! Finds the name under which the user's crate depends on `asc-vf`.

use std::path::Path;

use toml::de::{DeTable, DeValue};

const PACKAGE: &str = "asc-vf";

/// The dependency's name as an identifier, if the manifest renames it.
pub fn renamed_dependency() -> Option<String> {
    let directory = std::env::var_os("CARGO_MANIFEST_DIR")?;
    let directories = Path::new(&directory).ancestors();
    let mut manifests =
        directories.filter_map(|at| std::fs::read_to_string(at.join("Cargo.toml")).ok());
    let own = manifests.next()?;
    let workspace = || manifests.find(|text| text.contains("workspace.dependencies"));
    find(&own, workspace).map(|name| name.replace('-', "_"))
}

fn find(manifest: &str, workspace: impl FnOnce() -> Option<String>) -> Option<String> {
    let own = DeValue::Table(DeTable::parse(manifest).ok()?.into_inner());
    let targets = entries(get(&own, "target")).map(|(_, target)| target);
    let lists = [&own].into_iter().chain(targets).flat_map(|owner| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|list| get(owner, list))
    });
    let dependencies: Vec<_> = lists.flat_map(entries).collect();
    if dependencies.iter().any(|(name, _)| *name == PACKAGE) {
        return None;
    }
    let text = match get(&own, "workspace") {
        Some(_) => manifest.to_string(),
        None => workspace().unwrap_or_default(),
    };
    let root = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
    let shared = get(&root, "workspace").and_then(|table| get(table, "dependencies"));
    let ours = dependencies.into_iter().find(|&(name, entry)| {
        let entry = match get(entry, "workspace") {
            Some(_) => shared.and_then(|shared| get(shared, name)),
            None => Some(entry),
        };
        entry.and_then(|entry| get(entry, "package")?.as_str()) == Some(PACKAGE)
    });
    ours.map(|(name, _)| name.to_string())
}

fn get<'a, 'i>(table: &'a DeValue<'i>, key: &str) -> Option<&'a DeValue<'i>> {
    table.get(key).map(|value| value.get_ref())
}

fn entries<'a, 'i>(
    table: Option<&'a DeValue<'i>>,
) -> impl Iterator<Item = (&'a str, &'a DeValue<'i>)> {
    let pairs = table.and_then(DeValue::as_table).into_iter().flatten();
    pairs.map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn finds_each_way_of_renaming() {
        let workspace = "[workspace.dependencies]\nshared = { package = 'asc-vf' }";
        for (manifest, expected) in [
            ("[dependencies]\nasc-vf = '0.1'", None),
            ("[dependencies]\nvf = { package = 'other' }", None),
            ("[dependencies]\nvf = { package = 'asc-vf' }", Some("vf")),
            ("[dev-dependencies.vf]\npackage = 'asc-vf'", Some("vf")),
            (
                "[target.'cfg(unix)'.dependencies]\nvf.package = 'asc-vf'",
                Some("vf"),
            ),
            ("[dependencies]\nshared.workspace = true", Some("shared")),
        ] {
            let found = find(manifest, || Some(workspace.into()));
            assert_eq!(found.as_deref(), expected, "{manifest}");
        }
    }
}
