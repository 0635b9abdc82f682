//! Gives variables their places.

use super::{Access, Cell, Function, Lowered, Lowering, Place, Val, malformed};
use crate::tree::{Mode, Name};
use crate::types::Type;
use crate::{Space, Ty};

/// An immutable variable can share the memory of a value that nothing changes.
const FROZEN: (Access, Access) = (Access::Frozen, Access::Frozen);

impl Lowering {
    /// Defines a variable that starts with what is in `place`.
    pub(super) fn define(
        &mut self,
        f: &Function,
        name: Name,
        place: Place,
        mode: Mode,
        is_fresh: bool,
    ) -> Lowered<()> {
        let (ty, mutable) = (place.ty().clone(), mode == Mode::Mut);
        let access = if mutable {
            Access::Write
        } else {
            Access::Frozen
        };
        let needs_memory = ty.has_array() || ty.is_bulky();
        let place = match place {
            Place::Memory(Cell { len: Some(_), .. }) => return malformed("a slice as a variable"),
            Place::Memory(cell)
                if needs_memory && (is_fresh || (cell.access, access) == FROZEN) =>
            {
                Place::Memory(Cell { access, ..cell })
            }
            _ if needs_memory || (mutable && f.tree.borrowed.contains(&name)) => {
                Place::Memory(Cell {
                    access,
                    ..self.duplicate(&place)?
                })
            }
            _ if mutable => {
                let words = self.read(&place)?.words;
                Place::Vars(ty, words.iter().map(|&word| self.b.var(word)).collect())
            }
            _ => Place::Value(self.read(&place)?),
        };
        self.frame.locals.insert(name, place);
        Ok(())
    }

    /// `place`, or a temporary if its value needs a coercion to be a `ty`.
    pub(super) fn coerce_place(&mut self, place: Place, ty: &Type) -> Lowered<Place> {
        if *place.ty() == ty.filled(place.ty()) {
            return Ok(place);
        }
        let value = self.read(&place)?;
        self.coerce(value, ty).map(Place::of)
    }

    /// A harmless value for a variable that has none yet, or a variant that is absent.
    /// rustc sees to it that it is never read.
    pub(super) fn placeholder(&mut self, ty: &Type) -> Lowered<Val> {
        let word = match ty {
            Type::Scalar(scalar) => scalar.ty(),
            Type::Enum(data) => data.scalar().ty(),
            Type::Vector(_) => Ty::U32,
            Type::Slice(_) | Type::Open | Type::Closure(_) | Type::Chain(_) => {
                return malformed("a variable without a type");
            }
            Type::Mask => return Ok(Val::new(Type::Mask, [self.b.bool(false); 4])),
            Type::Array(element, len) => {
                let element = self.placeholder(element)?;
                return self.repeat(element, *len);
            }
            Type::Record(_) => {
                let parts = ty.parts().map(|part| self.placeholder(part));
                let parts = parts.collect::<Lowered<_>>()?;
                return self.aggregate(ty.clone(), parts);
            }
            Type::Reference { .. } => {
                let nowhere = self.b.allocate(Space::Block, 0, 1);
                return Ok(Val::new(ty.clone(), [nowhere, self.b.u64(0), nowhere]));
            }
        };
        Ok(Val::new(ty.clone(), [self.b.constant(word, 0)]))
    }
}
