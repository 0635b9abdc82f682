//! Address registers, and the rules about where they may stand.
//!
//! The macros report what breaks a rule within one function's text. The rest is found here, after
//! inlining.

use crate::lower::{Call, Lowered, Lowering, Num, Slice, Val, refuse};
use crate::types::{Field, Scalar, Type};
use crate::{BinaryOp, CompareOp, Expr, FaultKind, Label, Site, Ty, Value};

const WIDTHS: [(u32, &str); 3] = [(8, "AddrReg<8>"), (16, "AddrReg<16>"), (32, "AddrReg<32>")];

/// The type of an address register for elements of this many bits: its offset, and the label of
/// the loop in whose body it was made.
pub fn register_type(bits: u32) -> Type {
    let name = WIDTHS.iter().find(|width| width.0 == bits);
    let fields = [("offset", 0), ("owner", 8)].map(|(name, offset)| Field {
        name: name.into(),
        ty: Type::Scalar(Scalar::I64),
        offset,
    });
    Type::structure(name.map_or("AddrReg", |width| width.1), fields.into(), 16)
}

/// What lowering keeps for the sake of address registers.
#[derive(Default)]
pub(in crate::lower) struct Addressing {
    /// The enclosing `for` loops, outermost first.
    loops: Vec<ForLoop>,
    /// The latest `if` or `match` since the innermost of those began.
    pub branch: Option<Site>,
}

struct ForLoop {
    label: Label,
    /// The [`Lowering::depth`] of its body.
    depth: [usize; 2],
    variable: Option<Value>,
    /// Whether an address register has a stride for it.
    has_stride: bool,
}

impl Lowering {
    /// How many calls are open, and how many loops in the innermost.
    fn depth(&self) -> [usize; 2] {
        let exits = self.frame.labels.values();
        let loops = exits.filter(|exit| exit.next.is_some()).count();
        [self.open_calls, loops]
    }

    /// The `for` loop whose own body is being lowered.
    fn current_for(&self) -> Option<&ForLoop> {
        let innermost = self.addressing.loops.last();
        innermost.filter(|repeat| repeat.depth == self.depth())
    }

    /// Lets strides pair with the `for` loop that `lower` appends.
    pub(in crate::lower) fn addressable(
        &mut self,
        label: Label,
        lower: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let (depth, earlier) = (self.depth(), self.addressing.branch.take());
        self.addressing.loops.push(ForLoop {
            label,
            depth,
            variable: None,
            has_stride: false,
        });
        let (code, _) = self.nested(lower)?;
        let repeat = self.addressing.loops.pop();
        if repeat.is_some_and(|repeat| repeat.has_stride)
            && let Some(branch) = self.addressing.branch
        {
            self.b.site = branch;
            return refuse(
                "an `if` or `match` cannot stand in the loops of an address register, even in a \
                 callee; use a mask, or index with the loop variables",
            );
        }
        self.addressing.branch = self.addressing.branch.or(earlier);
        self.b.splice(code);
        Ok(())
    }

    /// Notes the variable of the innermost `for` loop, as its body begins.
    pub(in crate::lower) fn begin_trip(&mut self, variable: Value) {
        if let Some(innermost) = self.addressing.loops.last_mut() {
            innermost.variable = Some(variable);
        }
    }

    /// Where a range of `slice` starts: at an integer, or at an address register.
    pub(in crate::lower) fn range_start(&mut self, start: Val, slice: &Slice) -> Lowered<Num> {
        let &[offset, owner] = start.words() else {
            return start.as_int();
        };
        let Some((bits, _)) = WIDTHS.iter().find(|w| *start.ty() == register_type(w.0)) else {
            return start.as_int();
        };
        if !matches!(slice.element, Type::Scalar(element) if element.ty().bits() == *bits) {
            return refuse(format!(
                "a `_b{bits}` address register cannot index a slice of `{}`; its width must be \
                 that of the elements",
                slice.element
            ));
        }
        const MISPLACED: &str =
            "an address register can only be used in the body of the loop that creates it";
        let Some(label) = self.current_for().map(|repeat| repeat.label) else {
            return refuse(MISPLACED);
        };
        let here = self.b.constant(Ty::I64, label.as_u32().into());
        let ok = self.fold(Expr::Compare(CompareOp::Eq, owner, here));
        if self.known(ok) == Some(0) {
            return refuse(MISPLACED);
        }
        self.check(ok, FaultKind::Unsupported, [], |[]| MISPLACED.into());
        Ok(Num::new(Scalar::I64, offset))
    }
}

/// `asc_create_addr_reg_*(strides)`, for elements of this many bits.
pub fn create(cx: &mut Lowering, call: &Call, bits: u32) -> Lowered<Val> {
    let (argument, stride) = (call.argument(0)?, Type::Scalar(Scalar::U32));
    let strides = match argument.ty() {
        Type::Array(element, 1..=4) if **element == stride => argument.words(),
        ty if *ty == stride => argument.words(),
        _ => return argument.unexpected("one to four `u32` strides"),
    };
    let Some(owner) = cx.current_for().map(|repeat| repeat.label) else {
        return refuse("an address register must be created directly in the body of a `for` loop");
    };
    let enclosing = cx.addressing.loops.iter();
    let available = enclosing.filter(|l| l.depth[0] == cx.open_calls).count();
    if available < strides.len() {
        return refuse(format!(
            "this address register has {} strides, and needs as many enclosing `for` loops in its \
             function, but there are only {available}",
            strides.len()
        ));
    }
    let (first, mut sum) = (cx.addressing.loops.len() - strides.len(), cx.b.u64(0));
    for (at, &stride) in (first..).zip(strides) {
        let Some(variable) = cx.addressing.loops[at].variable else {
            return refuse("an address register must be created in the body of its loops");
        };
        let [variable, stride] = [variable, stride].map(|factor| cx.cast(Ty::U64, factor));
        let value = cx.b.binary(BinaryOp::Mul, variable, stride);
        cx.addressing.loops[at].has_stride = true;
        sum = cx.b.add(sum, value);
    }
    let owner = cx.b.constant(Ty::I64, owner.as_u32().into());
    Ok(Val::new(
        register_type(bits),
        [cx.cast(Ty::I64, sum), owner],
    ))
}
