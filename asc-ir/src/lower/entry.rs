//! Where kernels start: launch arguments and parallel regions.

use std::rc::Rc;

use super::{
    Access, Cell, Description, Function, Kind, Lowered, Lowering, MAX_STEPS, Place, Region, Stop,
    Traps, Val, call, malformed, refuse, too_large,
};
use crate::launch::Fault;
use crate::types::Type;
use crate::{
    Builder, FaultKind, Kernel, KernelKind, LOCKSTEP_LANES, Mode, Op, Param, Threads, Ty, Value,
};

/// How the host passes one argument. Lowering relies on this, and not on the kernel's own tree.
pub enum Parameter {
    /// One word: a scalar's bits.
    Word(Type),
    /// Two words: the address of a value that nothing changes, and one.
    Value {
        /// Its type.
        ty: Type,
        /// The same, but with its tuples laid out as the host has them.
        on_host: Type,
        /// Its size on the host.
        size: usize,
    },
    /// Two words: the address and length of a slice.
    Buffer {
        /// The type of an element.
        element: Type,
        /// Its size on the host.
        size: usize,
        /// Whether the slice is `&mut`.
        writable: bool,
    },
}

/// The IR of a kernel. `block` is the shape of a SIMT kernel's blocks, within its launch bound.
pub fn lower(
    description: Description,
    parameters: &[Parameter],
    block: [u32; 3],
    traps: Traps,
) -> Result<Kernel, Fault> {
    let location = description.location;
    let kind = match description.kind {
        Kind::Simt => KernelKind::Simt,
        Kind::Simd => KernelKind::Simd,
        _ => KernelKind::GlobalVector,
    };
    let mut b = Builder::new(Kernel::new(description.name, kind, location));
    let mut cx = Lowering {
        region: Region::new(Kind::GlobalVector, [b.u32(1); 3], &mut b),
        b,
        traps,
        frame: Default::default(),
        callers: Vec::new(),
        functions: Default::default(),
        tables: Default::default(),
        host_alignments: Default::default(),
        addressing: Default::default(),
        writes: 0,
        steps: 0,
        nesting: 0,
    };
    let (kind, message, location) = match cx.kernel(description, parameters, block) {
        Ok(()) | Err(Stop::Diverged) => {
            let mut kernel = cx.b.finish();
            super::settle_exits(&mut kernel);
            return Ok(kernel);
        }
        Err(Stop::Limit(message)) => (FaultKind::InvalidLaunch, message, location),
        Err(Stop::Unsupported(message)) => (
            FaultKind::Unsupported,
            message,
            cx.b.kernel.sites[cx.b.site],
        ),
    };
    Err(Fault::before_launch(kind, message, location))
}

impl Region {
    fn new(kind: Kind, shape: [Value; 3], b: &mut Builder) -> Region {
        Region {
            kind,
            exit: b.new_label(),
            shape,
            declared_bytes: 0,
            allocated_bytes: 0,
        }
    }
}

impl Lowering {
    fn kernel(
        &mut self,
        of: Description,
        parameters: &[Parameter],
        block: [u32; 3],
    ) -> Lowered<()> {
        let function = call::read(of)?;
        if self.inlined_size(&function, &mut Default::default()) > MAX_STEPS {
            return too_large();
        }
        let arguments = parameters.iter().map(|parameter| self.argument(parameter));
        let arguments = arguments.collect::<Lowered<_>>()?;
        match function.description.kind {
            Kind::Simt => {
                let threads = block.iter().fold(1, |all: u32, &n| all.saturating_mul(n));
                let shape = block.map(|extent| self.b.u32(extent));
                self.threads(function, arguments, Some((shape, threads)))
            }
            Kind::Simd => self.threads(function, arguments, None),
            _ => {
                let exit = self.region.exit;
                let (body, _) = self.nested(|cx| cx.inline(function, arguments, Some(exit)))?;
                self.b.push(Op::Block(exit, body));
                Ok(())
            }
        }
    }

    fn argument(&mut self, parameter: &Parameter) -> Lowered<Place> {
        match parameter {
            Parameter::Word(Type::Scalar(scalar)) => {
                let value = self.b.param(Param::Scalar(scalar.ty()));
                Ok(Place::of(Val::scalar(*scalar, value)))
            }
            Parameter::Word(ty) => malformed(format_args!("`{ty}` passed as a word")),
            Parameter::Value { ty, on_host, size } => {
                let [pointer, _] = self.buffer(on_host, *size, false)?;
                let place = Place::Memory(Cell::whole(on_host.clone(), pointer, Access::Frozen));
                if ty == on_host && (ty.has_array() || ty.is_bulky()) {
                    return Ok(place);
                }
                self.relay(&place, ty).map(Place::of)
            }
            &Parameter::Buffer {
                ref element,
                size,
                writable,
            } => {
                let [pointer, len] = self.buffer(element, size, writable)?;
                let ty = Type::reference(writable, Type::Slice(element.clone().into()));
                Ok(Place::of(Val::new(ty, [pointer, len, pointer])))
            }
        }
    }

    /// The value in `place`, as a type with the same parts in another layout.
    fn relay(&mut self, place: &Place, ty: &Type) -> Lowered<Val> {
        self.check_size()?;
        if place.ty() == ty {
            return self.read(place);
        }
        let mut values = Vec::new();
        for (at, part) in ty.parts().enumerate() {
            let place = self.part(place, at)?;
            values.push(self.relay(&place, part)?);
        }
        self.aggregate(ty.clone(), values)
    }

    fn buffer(&mut self, element: &Type, size: usize, writable: bool) -> Lowered<[Value; 2]> {
        let is_same = element.is_native() && element.size() == size as u64;
        let (Ok(element_size), true) = (u32::try_from(size), is_same) else {
            return refuse(format!("`{element}` cannot be passed to a kernel"));
        };
        let pointer = self.b.param(Param::Buffer {
            element_size,
            writable,
        });
        self.host_alignments.insert(pointer, element.host_align());
        Ok([pointer, self.b.param(Param::Scalar(Ty::U64))])
    }

    /// Runs a vector function: a SIMT one with its shape and the most threads in it, or a SIMD one.
    pub(super) fn threads(
        &mut self,
        function: Rc<Function>,
        arguments: Vec<Place>,
        block: Option<([Value; 3], u32)>,
    ) -> Lowered<()> {
        let (kind, mode, (shape, max_threads)) = match block {
            Some(block) => (Kind::Simt, Mode::Simt, block),
            None => {
                let shape = [LOCKSTEP_LANES, 1, 1].map(|extent| self.b.u32(extent));
                (Kind::Simd, Mode::Lockstep, (shape, LOCKSTEP_LANES))
            }
        };
        if function.description.kind != kind {
            return malformed("a `dim3` that is missing or not wanted");
        }
        let region = Region::new(kind, shape, &mut self.b);
        let exit = region.exit;
        let outer = std::mem::replace(&mut self.region, region);
        let (body, _) = self.nested(|cx| cx.inline(function, arguments, Some(exit)))?;
        self.region = outer;
        self.b.push(Op::Threads(Box::new(Threads {
            mode,
            shape,
            max_threads,
            exit,
            body,
        })));
        Ok(())
    }
}
