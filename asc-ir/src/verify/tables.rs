//! The kernel's declarations, and the handles that point into them.

use cranelift_entity::EntityRef;

use super::Verdict;
use crate::{Expr, Kernel, Op, Param, Space, Stmt, Ty};

pub(super) fn declarations(kernel: &Kernel) -> Verdict {
    exists(kernel.site, kernel.sites.len())?;
    for (index, &param) in kernel.params.iter().enumerate() {
        match param {
            Param::Scalar(ty) => ensure!(ty != Ty::Ptr, "argument {index} is a bare pointer"),
            Param::Buffer { .. } => ensure!(
                kernel.params.get(index + 1) == Some(&Param::Scalar(Ty::U64)),
                "the buffer in argument {index} is not followed by its length"
            ),
        }
    }
    for &(word, offset, ty) in &kernel.integer_fields {
        let end = offset.saturating_add(ty.bytes().into());
        ensure!(
            matches!(kernel.params.get(word as usize), Some(&Param::Buffer { element_size, writable: false }) if end <= element_size.into()),
            "argument {word} has no fixed {ty} at {offset}"
        );
    }
    let mut has_dynamic = false;
    for (memory, allocation) in &kernel.memories {
        let (size, align) = (allocation.size, allocation.align);
        exists(allocation.site, kernel.sites.len())?;
        ensure!(
            align.is_power_of_two() && align <= 64,
            "{memory} has an alignment of {align}"
        );
        match &allocation.space {
            Space::Constant(bytes) => ensure!(
                bytes.len() == size as usize,
                "{memory} declares {size} bytes but holds {}",
                bytes.len()
            ),
            Space::DynamicShared => {
                ensure!(!has_dynamic, "{memory} is a second dynamic allocation");
                ensure!(size == 0, "{memory} is dynamic but declares a size");
                has_dynamic = true;
            }
            Space::Thread | Space::Block | Space::Shared => {}
        }
    }
    Ok(())
}

/// Once this passes, the statement's handles can index the kernel's tables.
pub(super) fn handles(kernel: &Kernel, stmt: &Stmt) -> Verdict {
    exists(stmt.site, kernel.sites.len())?;
    let mut greatest = match stmt.op {
        Op::Let(value, _) => Some(value),
        _ => None,
    };
    stmt.op
        .for_each_operand(|value| greatest = greatest.max(Some(value)));
    greatest.map_or(Ok(()), |value| exists(value, kernel.value_count()))?;
    match stmt.op {
        Op::Let(_, Expr::Param(index)) if index as usize >= kernel.params.len() => {
            Err(format!("argument {index} does not exist"))
        }
        Op::Let(_, Expr::BlockIdx(axis) | Expr::GridDim(axis) | Expr::ThreadIdx(axis))
            if axis > 2 =>
        {
            Err(format!("axis {axis} does not exist"))
        }
        Op::Let(_, Expr::Address(memory)) => exists(memory, kernel.memories.len()),
        Op::Let(_, Expr::Get(var)) | Op::Set(var, _) => exists(var, kernel.vars.len()),
        Op::Check { message, .. } | Op::Print { message, .. } => {
            exists(message, kernel.messages.len())
        }
        Op::Loop(label, _) | Op::Block(label, _) | Op::Break(label) => {
            exists(label, kernel.labels.len())
        }
        Op::Threads(ref region) => exists(region.exit, kernel.labels.len()),
        _ => Ok(()),
    }
}

fn exists(handle: impl EntityRef + std::fmt::Display, count: usize) -> Verdict {
    ensure!(handle.index() < count, "{handle} does not exist");
    Ok(())
}
