//! A trait method with a built-in name is refused exactly where plain Rust would call it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::toolchain::{Toolchain, extern_flag};

const NUMBERS: &[&str] = &["f32", "&f32", "&mut f32"];
const OPTIONS: &[&str] = &[
    "Option<u8>",
    "&Option<u8>",
    "&mut Option<u8>",
    "&&Option<u8>",
];
const ARRAYS: &[&str] = &["[u8; 2]", "&[u8; 2]", "&mut [u8; 2]"];
const SHARED: &[&str] = &["&[u8; 2]", "&[u8]", "&&[u8]", "&mut &[u8]", "&&mut [u8]"];
const NESTED: &[&str] = &[
    "&&[u8; 2]",
    "&mut &[u8; 2]",
    "&&mut [u8; 2]",
    "&mut &mut [u8; 2]",
];
const UNIQUE: &[&str] = &[
    "[u8; 2]",
    "&mut [u8; 2]",
    "[u8]",
    "&mut [u8]",
    "&mut &mut [u8]",
];

/// A method, its arguments, and the types to call it on.
const CALLS: &[(&str, &str, &[&str])] = &[
    ("floor", "", NUMBERS),
    ("max", "1.0", NUMBERS),
    ("sqrt", "", &["f16", "&f16"]),
    ("len", "", SHARED),
    ("len", "", UNIQUE),
    ("len", "", NESTED),
    ("fill", "1", UNIQUE),
    ("fill", "1", &["&mut &mut [u8; 2]"]),
    ("floor", "", &["&&f32"]),
    ("first", "", ARRAYS),
    ("unwrap", "", OPTIONS),
    ("is_some", "", OPTIONS),
    ("map", "|x: u8| x", &["&[u8; 2]", "&Option<u8>"]),
    ("then_some", "1", &["bool", "&bool"]),
    ("as_slice", "", ARRAYS),
    ("as_mut_slice", "", &["[u8; 2]", "&mut [u8; 2]"]),
];

/// The types that rustc tries for a receiver, before it borrows them.
fn steps(receiver: &str) -> Vec<&str> {
    let next = |ty: &&str| match *ty {
        "[u8; 2]" => Some("[u8]"),
        _ => None,
    };
    let mut steps = vec![receiver];
    while let Some(last) = steps.last()
        && let Some(inner) = (last.strip_prefix("&mut ").or(last.strip_prefix('&'))).or(next(last))
    {
        steps.push(inner);
    }
    steps
}

/// One line for each place that a rival can take, with `MARK` and `RESULT` to be filled in.
fn cases() -> Vec<String> {
    let mut cases = Vec::new();
    for &(method, arguments, receivers) in CALLS {
        let parameters = if arguments.is_empty() { "" } else { "_: A" };
        let generics = if arguments.is_empty() { "" } else { "<A>" };
        for receiver in receivers {
            for owner in steps(receiver) {
                for this in ["self", "&self", "&mut self"] {
                    if (owner, this) == ("[u8]", "self") {
                        continue;
                    }
                    let signature = format!("fn {method}{generics}({this}, {parameters}) -> i8");
                    cases.push(format!(
                        "const _: () = {{ trait Rival {{ {signature}; }} \
                         impl Rival for {owner} {{ {signature} {{ 0 }} }} \
                         MARK fn f(x: &mut {receiver}) {{ let _: RESULT = (*x).{method}({arguments}); }} }};"
                    ));
                }
            }
        }
    }
    cases
}

/// The cases in which rustc finds an error with one of these codes.
fn refused(cases: &[String], mark: &str, result: &str, codes: &str) -> BTreeSet<usize> {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let source = cases.join("\n") + "\nuse asc_vf::prelude::*;";
    let source = source.replace("MARK", mark).replace("RESULT", result);
    fs::write(directory.join("rivals.rs"), source).unwrap();
    let toolchain = Toolchain::find();
    let mut rustc = toolchain.command("rustc");
    rustc.current_dir(directory).arg("rivals.rs");
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata"]);
    rustc.args(["--error-format=short", &extern_flag(&toolchain.library)]);
    let errors = String::from_utf8(rustc.output().unwrap().stderr).unwrap();
    let lines = errors.lines().filter_map(|error| {
        let (line, rest) = error.strip_prefix("rivals.rs:")?.split_once(':')?;
        let code = rest.split_once("error[")?.1.get(..5)?;
        codes
            .contains(code)
            .then(|| line.parse::<usize>().unwrap() - 1)
    });
    lines.collect()
}

#[test]
fn a_rival_is_refused_where_it_wins() {
    let cases = cases();
    // Only the rival returns an `i8`.
    let built_in_wins = refused(&cases, "", "i8", "E0308");
    let in_kernels = refused(&cases, "#[callee]", "_", "E0034 E0277");
    assert!(built_in_wins.len() > 50 && in_kernels.len() > 50);
    let wrong = (0..cases.len()).filter(|at| built_in_wins.contains(at) == in_kernels.contains(at));
    let wrong = Vec::from_iter(wrong.map(|at| (in_kernels.contains(&at), &cases[at])));
    assert!(wrong.is_empty(), "(refused, case): {wrong:#?}");
}
