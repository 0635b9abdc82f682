//! Places: what can be read, assigned to and borrowed.

use smallvec::SmallVec;

use super::{Lowered, Lowering, Val, malformed, refuse};
use crate::types::Type;
use crate::{FaultKind, Value, Var};

/// Where a value is.
#[derive(Clone, Debug)]
pub enum Place {
    /// A temporary or an immutable variable that is not bulky.
    Value(Val),
    /// A mutable variable without an address: a `Var` for each word.
    Vars(Type, SmallVec<[Var; 3]>),
    /// Memory.
    Memory(Cell),
}

/// Memory that holds a value of a known type, and is known to be in bounds.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The type of the value.
    pub ty: Type,
    /// Its address.
    pub pointer: Value,
    /// The `U64` length of a slice.
    pub len: Option<Value>,
    /// The start of the launch argument or allocation that it is in.
    pub origin: Value,
    /// What may be done to it.
    pub access: Access,
}

/// What may be done to a [`Cell`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is a value that nothing changes, so it can be shared instead of copied.
    Frozen,
    /// It is behind a shared reference.
    Read,
    /// It may be written.
    Write,
}

impl Cell {
    /// The whole of the allocation at `pointer`.
    pub fn whole(ty: Type, pointer: Value, access: Access) -> Cell {
        Cell {
            ty,
            pointer,
            len: None,
            origin: pointer,
            access,
        }
    }

    /// A part of this cell.
    pub fn inner(&self, ty: &Type, pointer: Value) -> Cell {
        Cell {
            ty: ty.clone(),
            pointer,
            len: None,
            ..*self
        }
    }
}

impl Place {
    /// A temporary.
    pub fn of(value: Val) -> Place {
        match value.words[..] {
            [pointer] if value.ty.is_bulky() => {
                Place::Memory(Cell::whole(value.ty, pointer, Access::Frozen))
            }
            _ => Place::Value(value),
        }
    }

    /// The type of what is there.
    pub fn ty(&self) -> &Type {
        match self {
            Place::Value(value) => &value.ty,
            Place::Vars(ty, _) => ty,
            Place::Memory(cell) => &cell.ty,
        }
    }
}

impl Lowering {
    /// The value that is in `place` now.
    pub fn read(&mut self, place: &Place) -> Lowered<Val> {
        match place {
            Place::Value(value) => Ok(value.clone()),
            Place::Vars(ty, vars) => Ok(Val::new(ty.clone(), vars.iter().map(|&v| self.b.get(v)))),
            Place::Memory(cell) if cell.ty.is_bulky() => {
                let copy = match cell.access {
                    Access::Frozen => cell.pointer,
                    _ => self.duplicate(place)?.pointer,
                };
                Ok(Val::new(cell.ty.clone(), [copy]))
            }
            Place::Memory(cell) => self.load(&cell.ty, cell.pointer),
        }
    }

    /// Assigns to `place`.
    pub fn write(&mut self, place: &Place, value: Val) -> Lowered<()> {
        let value = self.coerce(value, place.ty())?;
        self.writes += 1;
        match place {
            Place::Vars(_, vars) => {
                for (&var, &word) in vars.iter().zip(&value.words) {
                    self.b.set(var, word);
                }
                Ok(())
            }
            Place::Memory(cell) => match cell.access {
                Access::Write => self.store(cell.pointer, &value),
                Access::Read => malformed("a write through a shared reference"),
                Access::Frozen => Ok(()),
            },
            // Rust lets a temporary be assigned to, but nothing can read it afterwards.
            Place::Value(_) => Ok(()),
        }
    }

    /// Fresh, writable memory that holds what `place` does.
    pub(super) fn duplicate(&mut self, place: &Place) -> Lowered<Cell> {
        let cell = self.allocate(place.ty())?;
        match place {
            Place::Memory(from) => self.copy(&cell.ty, from.pointer, cell.pointer)?,
            _ => {
                let value = self.read(place)?;
                self.store(cell.pointer, &value)?;
            }
        }
        Ok(cell)
    }

    /// `place` in memory. One without an address is copied, which suits a place that is only read.
    pub(super) fn in_memory(&mut self, place: Place) -> Lowered<Cell> {
        match place {
            Place::Memory(cell) => Ok(cell),
            _ => Ok(Cell {
                access: Access::Frozen,
                ..self.duplicate(&place)?
            }),
        }
    }

    /// `place` in memory that may be written. A temporary or a constant is copied.
    pub(super) fn in_writable_memory(&mut self, place: Place) -> Lowered<Cell> {
        match place {
            Place::Memory(cell) if cell.access == Access::Write => Ok(cell),
            Place::Memory(cell) if cell.access == Access::Read => {
                malformed("a mutable borrow through a shared reference")
            }
            Place::Memory(Cell { len: Some(_), .. }) => {
                refuse("put this array in a `let mut` variable before borrowing part of it mutably")
            }
            Place::Vars(..) => malformed("a mutable borrow of a variable without an address"),
            _ => self.duplicate(&place),
        }
    }

    /// `&place` or `&mut place`.
    pub fn borrow(&mut self, place: Place, mutable: bool) -> Lowered<Val> {
        let cell = match mutable {
            true => self.in_writable_memory(place)?,
            false => self.in_memory(place)?,
        };
        let len = match (cell.len, &cell.ty) {
            (Some(len), _) => len,
            (None, Type::Array(_, len)) => self.b.u64(*len),
            (None, _) => self.b.u64(1),
        };
        let ty = Type::reference(mutable, cell.ty);
        Ok(Val::new(ty, [cell.pointer, len, cell.origin]))
    }

    /// `*reference`.
    pub fn target(&mut self, reference: &Val) -> Lowered<Place> {
        let (Type::Reference { mutable, target }, &[pointer, len, origin]) =
            (&reference.ty, &reference.words[..])
        else {
            let ty = &reference.ty;
            return refuse(format!("kernels do not support `Deref` for `{ty}`"));
        };
        // One in a variant that is absent points to nothing. Only a forged tree would follow it.
        if target.size() > 0 {
            let is_present = self.is_nonzero(len);
            self.check(is_present, FaultKind::OutOfBounds, [], |[]| {
                "a reference points to nothing".into()
            });
        }
        Ok(Place::Memory(Cell {
            ty: Type::clone(target),
            pointer,
            len: matches!(**target, Type::Slice(_)).then_some(len),
            origin,
            access: if *mutable {
                Access::Write
            } else {
                Access::Read
            },
        }))
    }

    /// What the reference in `place` points to.
    pub fn behind(&mut self, place: &Place) -> Lowered<Place> {
        let reference = self.read(place)?;
        self.target(&reference)
    }

    /// The place behind any number of references.
    pub fn innermost(&mut self, mut place: Place) -> Lowered<Place> {
        while let Type::Reference { .. } = place.ty() {
            place = self.behind(&place)?;
        }
        Ok(place)
    }

    /// The field with this name.
    pub fn field(&mut self, whole: &Place, name: &str) -> Lowered<Place> {
        let ty = whole.ty();
        match ty.fields().iter().position(|field| field.name == name) {
            Some(at) => self.part(whole, at),
            None => refuse(format!(
                "`{ty}` has no field `{name}`, and kernels do not support `Deref`"
            )),
        }
    }

    /// The field or array element at this position.
    pub fn part(&mut self, whole: &Place, at: usize) -> Lowered<Place> {
        let fields = whole.ty().fields();
        let (ty, offset) = match (whole.ty(), fields.get(at)) {
            (Type::Array(element, len), _) if (at as u64) < *len => {
                (&**element, element.size().saturating_mul(at as u64))
            }
            (_, Some(field)) => (&field.ty, field.offset),
            (ty, None) => return malformed(format_args!("`{ty}` has no part {at}")),
        };
        let words = || {
            let start = match fields.get(..at) {
                Some(before) if !fields.is_empty() => before.iter().map(|f| f.ty.words()).sum(),
                _ => at * ty.words(),
            };
            start..start + ty.words()
        };
        Ok(match whole {
            Place::Value(value) => {
                Place::Value(Val::new(ty.clone(), value.words[words()].to_vec()))
            }
            Place::Vars(_, vars) => Place::Vars(ty.clone(), vars[words()].into()),
            Place::Memory(cell) => Place::Memory(cell.inner(ty, self.offset(cell.pointer, offset))),
        })
    }
}
