//! Enums with fields. Each is a record: a `u32` tag, then a record for each variant.
//!
//! The variants do not overlap, so each of their fields always holds something of its own type.

use super::{Field, Scalar, Type};

impl Field {
    /// A field of a record whose layout is our own.
    pub fn new(name: impl Into<String>, ty: Type) -> Field {
        let name = name.into();
        Field {
            name,
            ty,
            offset: 0,
        }
    }
}

/// No field of a struct can have this name.
const TAG: &str = "";

impl Type {
    /// A record that never crosses to the host as it is.
    pub fn own_record(name: &'static str, fields: Vec<Field>) -> Type {
        Type::record(name, fields, None)
    }

    /// An enum whose variants are these records. Its tag is the position of one.
    pub fn with_variants(name: &'static str, variants: impl IntoIterator<Item = Type>) -> Type {
        let tag = Field::new(TAG, Type::Scalar(Scalar::U32));
        let variants = variants
            .into_iter()
            .map(|ty| Field::new(ty.to_string(), ty));
        Type::own_record(name, [tag].into_iter().chain(variants).collect())
    }

    /// `Option<T>`.
    pub fn option(some: Type) -> Type {
        Type::with_variants(
            "core::Option",
            [variant("None", None), variant("Some", Some(some))],
        )
    }

    /// `Result<T, E>`.
    pub fn result(ok: Type, error: Type) -> Type {
        Type::with_variants(
            "core::Result",
            [variant("Ok", Some(ok)), variant("Err", Some(error))],
        )
    }

    /// The variants of an enum with fields; none for any other type. Each is the part after its position.
    pub fn variants(&self) -> &[Field] {
        match self.fields() {
            [tag, variants @ ..] if tag.name == TAG => variants,
            _ => &[],
        }
    }

    /// For an `Option` or a `Result`, the position of `Some` or `Ok`.
    pub fn success(&self) -> Option<usize> {
        match self.name() {
            "core::Option" => Some(1),
            "core::Result" => Some(0),
            _ => None,
        }
    }

    /// The first field of the variant at this position.
    pub fn payload(&self, variant: usize) -> Option<&Type> {
        Some(&self.variants().get(variant)?.ty.fields().first()?.ty)
    }
}

fn variant(name: &'static str, payload: Option<Type>) -> Type {
    Type::own_record(name, Vec::from_iter(payload.map(|ty| Field::new("0", ty))))
}
