//! Compiles a kernel again with the sizes of some launches as constants.
//!
//! Divisions then become multiplications, loops over a radius unroll, rows lie at fixed distances, and
//! most of each guard is decided once and for all.

use asc_ir::launch::Launch;
use asc_ir::{Expr, Kernel, Op, Ty, Value, walk, walk_mut};
use smallvec::SmallVec;

use crate::CompileError;
use crate::analysis::{Definitions, Place, Root};
use crate::pipeline::{Compiled, Expecting, compile_here, with_room_for};
use crate::speculate::copy_of;

/// Some of the integers of a launch: arguments, lengths of buffers and extents of the grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes(Vec<(Size, u64)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Size {
    Argument(u32),
    Grid(u8),
}

impl Size {
    /// Those that `kernel` can depend on. Floats are left out: they change more often, and gain little.
    pub fn all_of(kernel: &Kernel) -> Vec<Size> {
        let mut sizes = Vec::from_iter((0..3).map(Size::Grid));
        walk(&kernel.body, &mut |stmt| match stmt.op {
            Op::Let(value, Expr::Param(word))
                if kernel.ty(value).is_int() || kernel.ty(value) == Ty::Bool =>
            {
                sizes.push(Size::Argument(word))
            }
            _ => {}
        });
        let fields = (kernel.params.len() as u32..).take(kernel.integer_fields.len());
        sizes.extend(fields.map(Size::Argument));
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    #[inline]
    fn of(self, launch: &Launch) -> u64 {
        match self {
            Size::Argument(word) => launch.args[word as usize],
            Size::Grid(axis) => launch.grid[usize::from(axis)].into(),
        }
    }
}

impl Sizes {
    /// Whether a launch of the same kernel has these sizes.
    #[inline]
    pub fn fit(&self, launch: &Launch) -> bool {
        self.0.iter().all(|&(size, bits)| size.of(launch) == bits)
    }

    /// How many of these a launch does not have.
    pub fn misfits(&self, launch: &Launch) -> usize {
        let differs = |&&(size, bits): &&(Size, u64)| size.of(launch) != bits;
        self.0.iter().filter(differs).count()
    }

    /// Keeps only those that a launch has.
    pub fn let_out(&mut self, launch: &Launch) {
        self.0.retain(|&(size, bits)| size.of(launch) == bits);
    }

    /// Whether these fit every launch that `other` does.
    pub fn cover(&self, other: &Sizes) -> bool {
        self.0.iter().all(|known| other.0.contains(known))
    }

    fn get(&self, size: Size) -> Option<u64> {
        let at = self.0.binary_search_by_key(&size, |known| known.0).ok()?;
        Some(self.0[at].1)
    }
}

impl Compiled {
    /// Calls `f` with `launch`, whose arguments are followed by the kernel's [`Kernel::integer_fields`].
    /// That is the form that [`Sizes`] takes a launch in.
    ///
    /// # Safety
    ///
    /// The arguments must be valid for this kernel, as for [`Compiled::run`].
    #[inline]
    pub unsafe fn with_fields<T>(&self, launch: &Launch, f: impl FnOnce(&Launch) -> T) -> T {
        let (mut args, extended);
        f(if self.kernel.integer_fields.is_empty() {
            launch
        } else {
            args = SmallVec::<[u64; 64]>::from_slice(&launch.args[..self.kernel.params.len()]);
            for &(word, offset, ty) in &self.kernel.integer_fields {
                let field = std::ptr::with_exposed_provenance::<u8>(
                    (args[word as usize] + offset) as usize,
                );
                let mut bytes = [0; 8];
                // SAFETY: it lies in an argument that nothing changes during the launch, and is initialised.
                unsafe { field.copy_to_nonoverlapping(bytes.as_mut_ptr(), ty.bytes() as usize) };
                args.push(u64::from_le_bytes(bytes));
            }
            extended = Launch {
                args: &args,
                ..*launch
            };
            &extended
        })
    }

    /// All the sizes of a launch of this kernel.
    pub fn sizes(&self, launch: &Launch) -> Sizes {
        let sizes = self.sizes.iter();
        Sizes(sizes.map(|&size| (size, size.of(launch))).collect())
    }

    /// Code that may only run launches that `sizes` fit, and must be given all their blocks in the end.
    pub fn tailored(&self, sizes: &Sizes) -> Result<Compiled, CompileError> {
        with_room_for(self.statements, || self.tailor(sizes))
    }

    fn tailor(&self, sizes: &Sizes) -> Result<Compiled, CompileError> {
        let mut kernel = self.kernel.clone();
        let (definitions, words) = (Definitions::of(&kernel), kernel.params.len() as u32);
        let mut body = std::mem::take(&mut kernel.body);
        walk_mut(&mut body, &mut |stmt| {
            let Op::Let(value, expr) = &mut stmt.op else {
                return;
            };
            let bits = match *expr {
                Expr::Param(word) => sizes.get(Size::Argument(word)),
                Expr::Load(ty, pointer) => field_at(&kernel, &definitions, pointer, ty)
                    .and_then(|field| sizes.get(Size::Argument(words + field))),
                Expr::GridDim(axis) => sizes.get(Size::Grid(axis)),
                _ => None,
            };
            if let Some(bits) = bits {
                *expr = copy_of(kernel.constant(kernel.ty(*value), bits));
            }
        });
        kernel.body = body;
        kernel.grid = [0, 1, 2].map(|axis| sizes.get(Size::Grid(axis)).map(|bits| bits as u32));
        kernel
            .known_words
            .extend(sizes.0.iter().filter_map(|&(size, bits)| match size {
                Size::Argument(word) if word < words => Some((word, bits)),
                _ => None,
            }));
        let tailored = compile_here(kernel, &self.options)?;
        // No launch should wait for this later.
        if tailored.usual.may_decline {
            tailored.version(Expecting::SmallBuffers)?;
        }
        Ok(tailored)
    }
}

/// Which of the kernel's integer fields a load is of.
fn field_at(kernel: &Kernel, definitions: &Definitions, pointer: Value, ty: Ty) -> Option<u32> {
    let place = Place::of(kernel, definitions, pointer);
    let is_it = |&(word, offset, own): &(u32, u64, Ty)| {
        (Root::Buffer(word), offset, own) == (place.root, place.offset, ty)
    };
    let at = kernel
        .integer_fields
        .iter()
        .position(is_it)
        .filter(|_| place.terms.is_empty())?;
    Some(at as u32)
}
