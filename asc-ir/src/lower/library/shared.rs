//! The block's shared memory.

use crate::lower::{Access, Call, Cell, Lowered, Lowering, Place, Slice, Val, refuse};
use crate::types::Type;
use crate::{BinaryOp, Expr, Space, Value};

/// `shared::<T>()`. The launch holds all the allocations together to the limit.
pub fn fixed(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let ty = contents(call)?;
    let pointer = match cx.shared.get(&cx.trail) {
        Some(&memory) => cx.b.expr(Expr::Address(memory)),
        None => cx.allocate_in(Space::Shared, ty)?.pointer,
    };
    if let Some(Expr::Address(memory)) = cx.b.definition(pointer) {
        cx.shared.insert(cx.trail.clone(), memory);
    }
    let cell = Cell::whole(ty.clone(), pointer, Access::Write);
    cx.borrow(Place::Memory(cell), true)
}

/// `dynamic_shared::<T>()`.
pub fn dynamic(cx: &mut Lowering, call: &Call) -> Lowered<Val> {
    let element = contents(call)?;
    if element.size() == 0 {
        return refuse(format!(
            "`{element}` has no size, so `dynamic_shared` cannot count its elements"
        ));
    }
    let (pointer, bytes) = (dynamic_address(cx), cx.b.expr(Expr::DynamicSharedBytes));
    let slice = Slice {
        element: element.clone(),
        pointer,
        len: cx.b.binary_imm(BinaryOp::Div, bytes, element.size()),
        origin: pointer,
        access: Access::Write,
    };
    cx.borrow(slice.place(), true)
}

/// The generic type, for which any bytes must do, since the memory starts unwritten.
fn contents<'a>(call: &Call<'a>) -> Lowered<&'a Type> {
    match call.generic_type(0)? {
        ty if ty.is_native() => Ok(ty),
        ty => refuse(format!("shared memory cannot hold `{ty}`")),
    }
}

/// The start of the kernel's one dynamic allocation, which suits every type.
fn dynamic_address(cx: &mut Lowering) -> Value {
    let mut memories = cx.b.kernel.memories.iter();
    match memories.find(|(_, allocation)| allocation.space == Space::DynamicShared) {
        Some((memory, _)) => cx.b.expr(Expr::Address(memory)),
        None => cx.b.allocate(Space::DynamicShared, 0, 64),
    }
}
