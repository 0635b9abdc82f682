//! Chooses the integers that are worked on in 16-bit lanes, two registers' worth at a time.
//!
//! Sums and products keep their low 16 bits there. Comparisons, and whatever leaves, must fit whole.

use asc_ir::{BinaryOp, Expr, Kernel, Mode, Op, Threads, Ty, UnaryOp, Value, any_stmt, walk};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Definitions, Divergence, Shape};

/// The fewest instructions that a group of values must save, for each pair of registers.
const LEAST_GAIN: i32 = 3;

/// How 16 bits stand for a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// What is known of a kernel's integers.
#[derive(Clone, Copy)]
pub struct Ranges<'a>(pub &'a Kernel, pub &'a Definitions);

impl Ranges<'_> {
    pub fn limits(self, value: Value) -> (i128, i128) {
        self.1.facts(self.0, value).limits(self.0.ty(value))
    }

    /// The limits of a value's 32-bit lanes, read as signed.
    fn lane_limits(self, value: Value) -> (i128, i128) {
        match self.0.ty(value) {
            Ty::Bool => (-1, 0),
            Ty::U32 => self.1.facts(self.0, value).signed_limits(Ty::U32),
            _ => self.limits(value),
        }
    }

    /// Whether each lane is its low half, extended with its sign.
    pub fn fits_signed(self, value: Value) -> bool {
        Sign::Signed.holds(self.lane_limits(value))
    }

    /// How the low halves give back the whole lanes, if they do.
    pub fn extension(self, value: Value) -> Option<Sign> {
        let limits = self.lane_limits(value);
        [Sign::Unsigned, Sign::Signed]
            .into_iter()
            .find(|sign| sign.holds(limits))
    }

    /// The reading in which the low halves of two integers compare as they do.
    pub fn order(self, a: Value, b: Value) -> Option<Sign> {
        let holds = |sign: &Sign| sign.holds(self.limits(a)) && sign.holds(self.limits(b));
        [Sign::Signed, Sign::Unsigned]
            .into_iter()
            .find(holds)
            .filter(|_| is_short(self.0.ty(a)))
    }

    /// The instructions that 16-bit lanes save on `expr`, if it can be done in them.
    fn gain(self, expr: Expr, ty: Ty) -> Option<i32> {
        use BinaryOp::*;
        let is_amount = |by| {
            self.0
                .as_constant(by)
                .is_some_and(|by| by < ty.bits().min(16).into())
        };
        (is_short(ty) || ty == Ty::Bool).then_some(())?;
        match expr {
            Expr::Binary(Add | Sub | And | Or | Xor, ..)
            | Expr::Unary(UnaryOp::Neg | UnaryOp::Not, _) => Some(1),
            Expr::Binary(Mul, ..) => Some(2),
            Expr::Binary(Shl, _, by) if is_amount(by) => Some(1),
            Expr::Binary(Shr, a, by) if is_amount(by) => self.order(a, a).and(Some(1)),
            Expr::Binary(Min | Max, a, b) | Expr::Compare(_, a, b) => self.order(a, b).and(Some(1)),
            Expr::Unary(UnaryOp::Abs, a) if self.order(a, a) == Some(Sign::Signed) => Some(2),
            Expr::Select(..) => Some(0),
            Expr::Cast(_, a) if self.0.ty(a) == Ty::Bool && ty != Ty::Bool => Some(1),
            Expr::Cast(_, a) if is_short(self.0.ty(a)) && ty != Ty::Bool => Some(0),
            _ => None,
        }
    }
}

impl Sign {
    fn holds(self, (least, most): (i128, i128)) -> bool {
        let range = if self == Sign::Signed {
            Ty::I16
        } else {
            Ty::U16
        }
        .range();
        range.0 <= least && most <= range.1
    }
}

fn is_short(ty: Ty) -> bool {
    ty.is_int() && ty.bits() <= 32
}

fn is_narrow(ty: Ty) -> bool {
    ty.is_int() && ty.bits() <= 16
}

/// Values that feed each other, and what each such group gains.
#[derive(Default)]
struct Groups {
    parents: FxHashMap<Value, Value>,
    gains: Vec<(Value, i32)>,
}

impl Groups {
    fn leader(&mut self, mut value: Value) -> Value {
        while let Some(&parent) = self.parents.get(&value) {
            let above = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(value, above);
            value = above;
        }
        value
    }

    fn join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents.extend((a != b).then_some((a, b)));
    }

    fn worthwhile(mut self) -> FxHashSet<Value> {
        let (gains, mut totals) = (
            std::mem::take(&mut self.gains),
            FxHashMap::<Value, i32>::default(),
        );
        for &(value, gain) in &gains {
            *totals.entry(self.leader(value)).or_default() += gain;
        }
        let members = gains.into_iter().map(|member| member.0);
        members
            .filter(|&value| totals[&self.leader(value)] >= LEAST_GAIN)
            .collect()
    }
}

/// The values of a region that are better off in 16-bit lanes.
pub fn plan_halves(ranges: Ranges, region: &Threads, divergence: &Divergence) -> FxHashSet<Value> {
    let kernel = ranges.0;
    let loads_narrow = |op: &Op| matches!(*op, Op::Let(_, Expr::Load(ty, _)) if is_narrow(ty));
    if region.mode != Mode::Simt || !any_stmt(&region.body, &loads_narrow) {
        return FxHashSet::default();
    }
    // What follows from the position alone is left to the patterns.
    let (mut data, mut possible, mut ops) =
        (FxHashSet::default(), FxHashMap::default(), Vec::new());
    walk(&region.body, &mut |stmt| {
        ops.push(&stmt.op);
        if let Op::Let(value, expr) = stmt.op
            && divergence.shape(value) == Shape::Varying
            && (matches!(expr, Expr::Load(..) | Expr::Get(_))
                || expr.any_operand(|operand| data.contains(&operand)))
        {
            data.insert(value);
            let gain = match expr {
                Expr::Load(ty, pointer) => (is_narrow(ty)
                    && divergence.shape(pointer).stride() == Some(ty.bytes().into()))
                .then_some(1),
                _ => ranges.gain(expr, kernel.ty(value)),
            };
            possible.extend(gain.map(|gain| (value, gain)));
        }
    });

    // Backwards: the values that something wants in halves, and in whole lanes.
    let (mut halved, mut whole) = (FxHashSet::default(), FxHashSet::default());
    let mut groups = Groups::default();
    for op in ops.into_iter().rev() {
        let (value, expr, mut gain) = match *op {
            Op::Store(_, value) if is_narrow(kernel.ty(value)) && possible.contains_key(&value) => {
                halved.insert(value);
                groups.gains.push((value, 1));
                continue;
            }
            Op::Let(value, expr) if let Some(&gain) = possible.get(&value) => (value, expr, gain),
            _ => {
                op.for_each_operand(|operand| _ = whole.insert(operand));
                continue;
            }
        };
        let extension = ranges.extension(value).filter(|_| expr.is_pure());
        if whole.contains(&value) {
            gain -= match extension {
                Some(Sign::Signed) if kernel.ty(value) != Ty::Bool => 4,
                Some(_) => 2,
                None => 2 * gain,
            };
            if extension.is_none() {
                expr.for_each_operand(|operand| _ = whole.insert(operand));
            }
        }
        if !halved.contains(&value) && extension.is_none() {
            continue;
        }
        expr.for_each_operand(|operand| {
            if possible.contains_key(&operand) {
                halved.insert(operand);
                groups.join(value, operand);
            } else if expr.is_pure() && !divergence.is_uniform(operand) && halved.insert(operand) {
                whole.insert(operand);
                gain -= if ranges.fits_signed(operand) { 1 } else { 5 };
            }
        });
        groups.gains.push((value, gain));
    }
    groups.worthwhile()
}
