//! The types of kernel code, and how they lie in memory.

mod coercion;
mod enums;
mod scalar;

use std::fmt;
use std::sync::{Arc, LazyLock};

pub use scalar::Scalar;

/// The type of a value in a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A number or `bool`.
    Scalar(Scalar),
    /// A SIMD register.
    Vector(Scalar),
    /// A SIMD mask.
    Mask,
    /// `[T; N]`.
    Array(Arc<Type>, u64),
    /// `[T]`, which only stands behind a reference.
    Slice(Arc<Type>),
    /// A reference.
    Reference {
        /// Whether it is `&mut`.
        mutable: bool,
        /// What it points to.
        target: Arc<Type>,
    },
    /// A struct, a tuple or an enum with fields.
    Record(Arc<Record>),
    /// A field-less enum.
    Enum(Arc<Enum>),
    /// The closure with this number. Only lowering makes it.
    Closure(usize),
    /// The iterator with this number. Only lowering makes it.
    Chain(usize),
    /// Stands in a signature for a type that only the value tells. No value has it.
    Open,
}

/// A struct or tuple. Its fields lie within its size, and overlap only if they are plain data.
#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    name: &'static str,
    fields: Vec<Field>,
    layout: Layout,
}

/// A field of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name, or its position in decimal.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// The bytes ahead of it.
    pub offset: u64,
}

/// A field-less enum.
#[derive(Debug, PartialEq, Eq)]
pub struct Enum {
    /// Its name.
    pub name: &'static str,
    /// The name and discriminant of each variant.
    pub variants: Vec<(&'static str, i128)>,
    /// Its size.
    pub size: u64,
    /// Whether its `==` means what the derived one would.
    pub has_plain_equality: bool,
}

impl Enum {
    /// The integer that holds it in memory, unless it takes no room.
    pub fn tag(&self) -> Option<Scalar> {
        Scalar::integer(self.size, self.variants.iter().any(|variant| variant.1 < 0))
    }

    /// The integer that holds it in the IR.
    pub fn scalar(&self) -> Scalar {
        self.tag().unwrap_or(Scalar::I64)
    }
}

/// The facts about a type that depend on all its parts. Counts saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Layout {
    size: u64,
    align: u64,
    /// How many IR values it is made of.
    words: u64,
    /// As `words`, but an empty element counts too.
    weight: u64,
    has_array: bool,
    is_plain: bool,
    is_native: bool,
}

/// The most IR values that a value is kept in. A larger one stays in memory.
const MAX_WORDS: u64 = 64;

impl Type {
    /// `()`.
    pub fn unit() -> Type {
        static UNIT: LazyLock<Type> = LazyLock::new(|| Type::tuple([]));
        UNIT.clone()
    }

    /// `Dim3`.
    pub fn dim3() -> Type {
        let field = |(name, offset): (&str, u64)| Field {
            name: name.into(),
            ty: Type::Scalar(Scalar::U32),
            offset,
        };
        let fields = [("x", 0), ("y", 4), ("z", 8)].map(field);
        // No struct of a user's can have this name.
        Type::structure("asc_vf::Dim3", fields.into(), 12)
    }

    /// `PhantomData`.
    pub fn phantom() -> Type {
        Type::structure("asc_vf::PhantomData", Vec::new(), 0)
    }

    /// `&target` or `&mut target`.
    pub fn reference(mutable: bool, target: Type) -> Type {
        let target = Arc::new(target);
        Type::Reference { mutable, target }
    }

    /// A tuple. Its layout is our own, as lowering makes tuples that rustc never described.
    pub fn tuple(types: impl IntoIterator<Item = Type>) -> Type {
        let fields = types.into_iter().enumerate().map(|(at, ty)| Field {
            name: at.to_string(),
            ty,
            offset: 0,
        });
        Type::record("", fields.collect(), None)
    }

    /// A struct of `size` bytes. It keeps rustc's layout if each of its fields does.
    pub fn structure(name: &'static str, fields: Vec<Field>, size: u64) -> Type {
        let fits = |f: &Field| f.ty.is_native() && f.offset.saturating_add(f.ty.size()) <= size;
        let native_size = fields.iter().all(fits).then_some(size);
        Type::record(name, fields, native_size)
    }

    fn record(name: &'static str, mut fields: Vec<Field>, native_size: Option<u64>) -> Type {
        let mut layout = Layout::leaf(0, 0, true);
        for field in &mut fields {
            let part = field.ty.layout();
            if native_size.is_none() {
                field.offset = round_up(layout.size, part.align);
            }
            layout.size = field.offset.saturating_add(part.size);
            layout.align = layout.align.max(part.align);
            layout.words = layout.words.saturating_add(part.words);
            layout.weight = layout.weight.saturating_add(part.weight.max(1));
            layout.has_array |= part.has_array;
            layout.is_plain &= part.is_plain;
        }
        layout.size = native_size.unwrap_or(round_up(layout.size, layout.align));
        layout.is_native = native_size.is_some();
        Type::Record(Arc::new(Record {
            name,
            fields,
            layout,
        }))
    }

    fn layout(&self) -> Layout {
        match self {
            Type::Scalar(scalar) => Layout::leaf(scalar.bytes(), 1, true),
            Type::Enum(data) => Layout::leaf(data.tag().map_or(0, Scalar::bytes), 1, true),
            Type::Vector(_) => Layout::leaf(256, 1, false),
            Type::Mask => Layout::leaf(256, 4, false),
            Type::Reference { .. } => Layout::leaf(24, 3, false),
            Type::Slice(_) | Type::Open | Type::Closure(_) | Type::Chain(_) => {
                Layout::leaf(0, 0, false)
            }
            Type::Record(record) => record.layout,
            Type::Array(element, len) => {
                let element = element.layout();
                Layout {
                    size: element.size.saturating_mul(*len),
                    words: element.words.saturating_mul(*len),
                    weight: element.weight.max(1).saturating_mul(*len),
                    has_array: true,
                    ..element
                }
            }
        }
    }

    /// The bytes that it takes in a kernel's memory.
    pub fn size(&self) -> u64 {
        self.layout().size
    }

    /// The alignment of its most aligned scalar.
    pub fn align(&self) -> u64 {
        self.layout().align
    }

    /// The alignment that it is sure to have on the host, where a struct may be packed.
    pub fn host_align(&self) -> u64 {
        match self {
            Type::Scalar(scalar) => scalar.bytes(),
            Type::Array(element, _) => element.host_align(),
            _ => 1,
        }
    }

    /// Whether it is only numbers, so that any bytes are safe to read as one.
    pub fn is_plain(&self) -> bool {
        self.layout().is_plain
    }

    /// Whether it is plain, and lies in a kernel's memory as it does in the host's.
    pub fn is_native(&self) -> bool {
        self.layout().is_native
    }

    /// Whether it holds an array, and so may be indexed at run time.
    pub fn has_array(&self) -> bool {
        self.layout().has_array
    }

    /// Whether a value of this type stays in memory.
    pub fn is_bulky(&self) -> bool {
        self.layout().weight > MAX_WORDS
    }

    /// How many IR values a value that is not bulky is made of.
    pub fn words(&self) -> usize {
        self.layout().words as usize
    }

    /// The fields of a struct or tuple; none for any other type.
    pub fn fields(&self) -> &[Field] {
        match self {
            Type::Record(record) => &record.fields,
            _ => &[],
        }
    }

    /// The type of each field of a struct or tuple, or of each element of an array.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let elements = match self {
            Type::Array(element, len) => Some(std::iter::repeat_n(&**element, *len as usize)),
            _ => None,
        };
        let fields = self.fields().iter().map(|field| &field.ty);
        fields.chain(elements.into_iter().flatten())
    }

    /// The name of a struct or an enum with fields. Only those of `core` and ours have a path.
    pub fn name(&self) -> &'static str {
        match self {
            Type::Record(record) => record.name,
            _ => "",
        }
    }

    /// Whether it has a closure or an iterator in it, which no value can choose between.
    pub fn is_fixed(&self) -> bool {
        match self {
            Type::Closure(_) | Type::Chain(_) => true,
            _ if self.is_plain() => false,
            Type::Array(inner, _) | Type::Slice(inner) | Type::Reference { target: inner, .. } => {
                inner.is_fixed()
            }
            _ => self.parts().any(Type::is_fixed),
        }
    }

    /// Whether it is a tuple.
    pub fn is_tuple(&self) -> bool {
        matches!(self, Type::Record(record) if record.name.is_empty() && !record.layout.is_native)
    }
}

impl Layout {
    fn leaf(size: u64, words: u64, is_plain: bool) -> Layout {
        Layout {
            size,
            align: size.clamp(1, 8),
            words,
            weight: words,
            has_array: false,
            is_plain,
            is_native: is_plain,
        }
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Scalar(scalar) => write!(f, "{scalar}"),
            Type::Vector(scalar) => write!(f, "Vector<{scalar}>"),
            Type::Mask => f.write_str("Mask"),
            Type::Array(element, len) => write!(f, "[{element}; {len}]"),
            Type::Slice(element) => write!(f, "[{element}]"),
            Type::Reference { mutable, target } => {
                write!(f, "&{}{target}", if *mutable { "mut " } else { "" })
            }
            Type::Record(record) if record.name.is_empty() => {
                let fields: Vec<_> = record.fields.iter().map(|f| f.ty.to_string()).collect();
                write!(f, "({})", fields.join(", "))
            }
            Type::Record(record) => {
                f.write_str(record.name.rsplit("::").next().unwrap_or_default())
            }
            Type::Enum(data) => f.write_str(data.name),
            Type::Open => f.write_str("_"),
            Type::Closure(_) => f.write_str("closure"),
            Type::Chain(_) => f.write_str("iterator"),
        }
    }
}
