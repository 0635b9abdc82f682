//! `asc_vf_call!` in a `global_vector` kernel.

use super::{
    Function, Kind, Lowered, Lowering, Place, Stop, Target, Val, entry, malformed, refuse,
};
use crate::tree::{Entry, Node};
use crate::types::Type;
use crate::{BinaryOp, CompareOp, Expr, FaultKind, MAX_THREADS, Ty, Value};

impl Lowering {
    pub(super) fn launch(
        &mut self,
        f: &Function,
        target: Entry,
        shape: Option<&[Node]>,
        arguments: &[Node],
    ) -> Lowered<Val> {
        let target = (entry(&f.description.calls, target)?, self.kind());
        let (&Target::VectorFunction(describe), Kind::GlobalVector) = target else {
            return malformed("a misplaced `asc_vf_call!`");
        };
        let function = self.function(describe)?;
        let extents = shape.map(|shape| self.extents(f, shape)).transpose()?;
        let mut places = Vec::new();
        let arguments = self.values(f, arguments)?;
        for (at, argument) in arguments.into_iter().enumerate() {
            let ty = entry(
                &function.description.types,
                entry(&function.tree.parameters, at)?.1,
            )?;
            let argument = self.coerce(argument, ty)?;
            let ty = argument.ty();
            if !is_shareable(ty) {
                return refuse(format!("`{ty}` cannot be passed to a vector function"));
            }
            places.push(Place::of(argument));
        }
        let (name, max_threads) = (function.description.name, function.description.max_threads);
        let block = extents.map(|extents| self.block_shape_within(extents, name, max_threads));
        match block.transpose()? {
            // The check has failed, and a region cannot have such a shape.
            Some(None) => return self.leave(self.region.exit),
            block => self.threads(function, places, block.flatten())?,
        }
        Ok(Val::unit())
    }

    /// The three integers that the arguments of `dim3` stand for.
    fn extents(&mut self, f: &Function, shape: &[Node]) -> Lowered<[Value; 3]> {
        let mut values = self.values(f, shape)?;
        if let [whole] = &values[..]
            && !whole.ty.fields().is_empty()
        {
            let place = Place::of(whole.clone());
            let parts = (0..whole.ty.fields().len()).map(|at| {
                let part = self.part(&place, at)?;
                self.read(&part)
            });
            values = parts.collect::<Lowered<_>>()?;
        }
        let mut extents = [self.b.u32(1); 3];
        for (extent, value) in extents.iter_mut().zip(&values) {
            *extent = value.as_int()?.value;
        }
        Ok(extents)
    }

    /// Checks a block's extents. Gives its shape and the most threads in it, unless it cannot pass.
    fn block_shape_within(
        &mut self,
        extents: [Value; 3],
        name: &'static str,
        bound: i128,
    ) -> Lowered<Option<([Value; 3], u32)>> {
        let Ok(bound @ 1..=MAX_THREADS) = u32::try_from(bound) else {
            return Err(Stop::Limit(format!(
                "the launch bound of `{name}` is {bound}, but must be from 1 to {MAX_THREADS}"
            )));
        };
        let (zero, limit) = (self.b.u64(0), self.b.u64(bound.into()));
        let (mut ok, mut threads) = (self.b.bool(true), self.b.u64(1));
        let mut can_pass = true;
        for extent in extents {
            let wide = self.cast(Ty::U64, extent);
            threads = self.fold(Expr::Binary(BinaryOp::Mul, threads, wide));
            for (op, a, b) in [
                (CompareOp::Lt, zero, wide),
                (CompareOp::Le, wide, limit),
                (CompareOp::Le, threads, limit),
            ] {
                let holds = self.fold(Expr::Compare(op, a, b));
                can_pass &= self.known(holds) != Some(0);
                ok = self.both(ok, holds);
            }
        }
        self.check(ok, FaultKind::InvalidLaunch, extents, move |[x, y, z]| {
            format!(
                "`{name}` was called with a block of {x} x {y} x {z} threads, but each extent must \
                 be positive and its launch bound is {bound} threads"
            )
        });
        let shape = extents.map(|extent| self.cast(Ty::U32, extent));
        let known = shape.iter().filter_map(|&extent| self.known(extent));
        can_pass &= known.fold(1, u64::saturating_mul) <= bound.into();
        let most = self.known(threads).map_or(bound, |threads| threads as u32);
        Ok(can_pass.then_some((shape, most)))
    }
}

/// Threads must not share memory that holds pointers, which a race could tear.
fn is_shareable(ty: &Type) -> bool {
    match ty {
        _ if ty.is_plain() => true,
        Type::Reference { target, .. } => match &**target {
            Type::Slice(element) => element.is_plain(),
            target => target.is_plain(),
        },
        Type::Array(element, _) => is_shareable(element),
        Type::Record(_) => ty.parts().all(is_shareable),
        _ => false,
    }
}
