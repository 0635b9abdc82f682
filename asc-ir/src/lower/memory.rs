//! Allocates, loads, stores and copies whole values. Callers have checked the addresses.

use super::value::Words;
use super::{Access, Cell, Kind, Lowered, Lowering, Stop, Val, malformed, refuse};
use crate::types::{Enum, Scalar, Type};
use crate::{BinaryOp, Expr, Space, Ty, Value};

/// The most bytes of arrays that a thread may declare.
const MAX_LOCAL_ARRAY_BYTES: u64 = 32 * 1024;
/// The same, with those of every call, temporaries, and the copies that passing by value makes.
const MAX_ALLOCATED_BYTES: u64 = 16 * MAX_LOCAL_ARRAY_BYTES;

/// The size of a type that is to have memory of its own.
pub(super) fn allocated_size(ty: &Type) -> Lowered<u32> {
    match u32::try_from(ty.size()) {
        Ok(size @ ..=0x7FFF_FFFF) if !matches!(ty, Type::Slice(_)) => Ok(size),
        _ => Err(Stop::Limit(format!("`{ty}` is too large for a kernel"))),
    }
}

/// The integer that holds an enum in memory, unless it takes no room. Every enum value starts as a
/// constant or a load, and so comes past here.
pub(super) fn stored_tag(data: &Enum) -> Lowered<Option<Ty>> {
    match data.tag() {
        None if data.size > 0 => refuse(format!(
            "kernels do not support 128-bit integers; give `{}` a smaller `repr`",
            data.name
        )),
        tag => Ok(tag.map(Scalar::ty)),
    }
}

impl Lowering {
    /// Memory for a local or a temporary. The caller writes it before anything reads it.
    pub(super) fn allocate(&mut self, ty: &Type) -> Lowered<Cell> {
        if ty.has_array() || ty.is_bulky() {
            let total = &mut self.region.allocated_bytes;
            *total = total.saturating_add(ty.size());
            if *total > MAX_ALLOCATED_BYTES {
                return self.too_many_arrays(ty, "512 KiB a thread, over all calls and copies");
            }
        }
        let is_simt = self.kind() == Kind::Simt;
        self.allocate_in(if is_simt { Space::Thread } else { Space::Block }, ty)
    }

    /// Writable memory for one value of type `ty`.
    pub fn allocate_in(&mut self, space: Space, ty: &Type) -> Lowered<Cell> {
        let size = allocated_size(ty)?;
        let pointer = self.b.allocate(space, size, ty.align() as u32);
        Ok(Cell::whole(ty.clone(), pointer, Access::Write))
    }

    /// Counts a variable against the limit on local arrays.
    pub(super) fn declare_local(&mut self, ty: &Type) -> Lowered<()> {
        if ty.has_array() {
            let total = &mut self.region.declared_bytes;
            *total = total.saturating_add(ty.size());
            if *total > MAX_LOCAL_ARRAY_BYTES {
                return self.too_many_arrays(ty, "32 KiB a thread");
            }
        }
        Ok(())
    }

    fn too_many_arrays<T>(&self, ty: &Type, limit: &str) -> Lowered<T> {
        let location = self.b.kernel.sites[self.b.site];
        Err(Stop::Limit(format!(
            "the `{ty}` at {location} takes local arrays over the limit of {limit}; use shared \
             memory or a buffer"
        )))
    }

    /// `pointer`, moved on by a constant number of bytes.
    pub fn offset(&mut self, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.b.u64(bytes);
        self.b.expr(Expr::Offset(pointer, bytes))
    }

    /// The address of this lane's four bytes of the register at `pointer`.
    pub fn lane_address(&mut self, pointer: Value) -> Lowered<Value> {
        if self.kind() != Kind::Simd {
            return refuse("`Vector` and `Mask` can only be used in SIMD code");
        }
        let lane = self.b.expr(Expr::Lane);
        Ok(self.b.element(pointer, lane, 4))
    }

    /// Loads a value that is not bulky.
    pub(super) fn load(&mut self, ty: &Type, pointer: Value) -> Lowered<Val> {
        let mut words = Words::new();
        for leaf in self.leaves(ty, pointer)? {
            words.push(match leaf {
                Leaf::Stored(Ty::Bool, pointer) => {
                    let (byte, zero) = (self.b.load(Ty::U8, pointer), self.b.constant(Ty::U8, 0));
                    self.b.ne(byte, zero)
                }
                Leaf::Stored(ty, pointer) => self.b.load(ty, pointer),
                Leaf::Implied(value) => value,
            });
        }
        Ok(Val::new(ty.clone(), words))
    }

    pub(super) fn store(&mut self, pointer: Value, value: &Val) -> Lowered<()> {
        if let (true, &[source]) = (value.ty.is_bulky(), &value.words[..]) {
            return self.copy(&value.ty, source, pointer);
        }
        let leaves = self.leaves(&value.ty, pointer)?;
        for (leaf, &word) in leaves.into_iter().zip(&value.words) {
            match leaf {
                Leaf::Stored(Ty::Bool, pointer) => {
                    let byte = self.cast(Ty::U8, word);
                    self.b.store(pointer, byte);
                }
                Leaf::Stored(_, pointer) => self.b.store(pointer, word),
                Leaf::Implied(_) => {}
            }
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, ty: &Type, from: Value, to: Value) -> Lowered<()> {
        self.check_size()?;
        match ty {
            _ if !ty.is_bulky() => {
                let value = self.load(ty, from)?;
                self.store(to, &value)
            }
            _ if ty.size() == 0 => Ok(()),
            Type::Array(element, len) => {
                let len = self.b.u64(*len);
                self.copy_elements(element, len, from, to)
            }
            _ => ty.fields().iter().try_for_each(|field| {
                let [from, to] = [from, to].map(|pointer| self.offset(pointer, field.offset));
                self.copy(&field.ty, from, to)
            }),
        }
    }

    pub(super) fn copy_elements(
        &mut self,
        element: &Type,
        len: Value,
        from: Value,
        to: Value,
    ) -> Lowered<()> {
        self.times(len, |cx, index| {
            let bytes = cx.b.binary_imm(BinaryOp::Mul, index, element.size());
            let [from, to] = [from, to].map(|pointer| cx.b.expr(Expr::Offset(pointer, bytes)));
            cx.copy(element, from, to)
        })
    }

    /// Where each word is of the value at `pointer`.
    fn leaves(&mut self, ty: &Type, pointer: Value) -> Lowered<Vec<Leaf>> {
        let mut leaves = Vec::new();
        self.push_leaves(ty, pointer, 0, &mut leaves)?;
        Ok(leaves)
    }

    fn push_leaves(&mut self, ty: &Type, base: Value, at: u64, out: &mut Vec<Leaf>) -> Lowered<()> {
        let (base, words): (_, &[(Ty, u64)]) = match ty {
            Type::Scalar(scalar) => (base, &[(scalar.ty(), 0)]),
            Type::Enum(data) => match stored_tag(data)? {
                Some(tag) => (base, &[(tag, 0)]),
                None => {
                    let only = data.variants.first().map_or(0, |variant| variant.1);
                    out.push(Leaf::Implied(self.b.constant(Ty::I64, only as u64)));
                    return Ok(());
                }
            },
            Type::Reference { .. } => (base, &[(Ty::Ptr, 0), (Ty::U64, 8), (Ty::Ptr, 16)]),
            Type::Vector(_) => (self.lane_address(base)?, &[(Ty::U32, 0)]),
            Type::Mask => (
                self.lane_address(base)?,
                &[0, 1, 2, 3].map(|at| (Ty::Bool, at)),
            ),
            Type::Array(element, len) => {
                let mut offsets = (0..*len).map(|index| at + index * element.size());
                return offsets.try_for_each(|at| self.push_leaves(element, base, at, out));
            }
            Type::Record(_) => {
                let mut fields = ty.fields().iter();
                return fields.try_for_each(|f| self.push_leaves(&f.ty, base, at + f.offset, out));
            }
            Type::Closure(_) | Type::Chain(_) => return Ok(()),
            Type::Slice(_) | Type::Open => {
                return malformed("a slice that is not behind a reference");
            }
        };
        for &(ty, offset) in words {
            out.push(Leaf::Stored(ty, self.offset(base, at + offset)));
        }
        Ok(())
    }
}

/// One word of a value in memory.
enum Leaf {
    /// Its type and address.
    Stored(Ty, Value),
    /// The value of an enum that has one variant, and takes no room.
    Implied(Value),
}
