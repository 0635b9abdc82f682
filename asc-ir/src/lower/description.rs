//! What the attribute macros record of a function: the text of an untyped tree, and the constants,
//! types and callees that rustc inferred for its leaves.
//!
//! Anyone can write a [`Description`], so nothing in one is trusted.

use super::{Definition, Shown};
use crate::Location;
use crate::tree::{self, Tree};
use crate::types::Type;

/// A description with its tree read.
pub(super) struct Function {
    pub description: Description,
    pub tree: Tree,
}

impl Function {
    /// Gives nothing unless the text is well formed.
    pub fn read(description: Description) -> Option<Function> {
        let is_callee = |at| matches!(description.calls.get::<usize>(at), Some(Target::Callee(_)));
        let tables = tree::Tables {
            files: description.files,
            names: &description.names,
            is_callee: &is_callee,
        };
        let tree = tree::decode(description.tree, tables)?;
        Some(Function { description, tree })
    }
}

/// One instance of an annotated function.
pub struct Description {
    /// Its name.
    pub name: &'static str,
    /// Where it was declared.
    pub location: Location,
    /// The kind of code in it.
    pub kind: Kind,
    /// Its tree, as words in prefix order. The numbers in it refer to the lists below.
    pub tree: &'static str,
    /// The files that its expressions are in.
    pub files: &'static [&'static str],
    /// Its literals and constants.
    pub constants: Vec<Constant>,
    /// The types that it names.
    pub types: Vec<Type>,
    /// What it calls.
    pub calls: Vec<Target>,
    /// The texts of its formatting macros.
    pub formats: Vec<Template>,
    /// The variable or label that each ambiguous name means.
    pub names: Vec<usize>,
}

/// Where a function may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// In every kind of kernel.
    Scalar,
    /// In SIMT code.
    Simt,
    /// In SIMD code.
    Simd,
    /// In a `global_vector` kernel's own code.
    GlobalVector,
    /// In SIMT code and in a `global_vector` kernel's own code.
    Block,
}

/// A value that rustc computed.
pub struct Constant {
    /// Its type.
    pub ty: Type,
    /// The bits of its scalars, in order. A reference is its target, a slice is its length and then
    /// its elements, and a mask is four truth values that repeat.
    pub leaves: Vec<u64>,
}

/// What a call turned out to call.
pub enum Target {
    /// A user's callee.
    Callee(fn() -> Description),
    /// A user's vector function.
    VectorFunction {
        /// Describes it.
        describe: fn() -> Description,
        /// Its launch bound, as written.
        max_threads: i128,
    },
    /// One of our own functions.
    Library {
        /// Where it may be used.
        kind: Kind,
        /// Its meaning.
        definition: Definition,
        /// The named generic arguments of its `impl` block, then its own.
        generics: Vec<Generic>,
    },
    /// A function that gives a plain value, and so must be one of `core`'s or `half`'s.
    Primitive {
        /// The type of that value, where the arguments do not settle it.
        result: Option<Type>,
        /// The name of the function item's type, unless it was called as a method.
        item: Option<&'static str>,
    },
}

/// A generic argument of a library function.
#[derive(Clone, Debug)]
pub enum Generic {
    /// A type.
    Type(Type),
    /// A `u32` constant.
    Const(u32),
}

/// The message of a formatting macro.
#[derive(Clone, Copy)]
pub struct Template {
    /// The macro's own words, ahead of the user's.
    pub before: &'static str,
    /// Applies the user's format string.
    pub render: fn(&[Shown]) -> String,
}
