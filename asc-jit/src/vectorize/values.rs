//! Keeps each value and variable in the form that its shape allows, and converts on demand.

use asc_ir::{BinaryOp, Expr, Ty, Value, Var};
use smallvec::{SmallVec, smallvec};

use super::arithmetic::normalize;
use super::patterns::Patterns;
use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::{Shape, signed_stride};
use crate::lanes::{Binary, Compare, Reg, Type};

#[derive(Clone, Default)]
pub struct Held {
    /// Lane 0, unless the value is varying.
    first: Option<Reg>,
    /// For a likely shape, a scalar 1 if the lanes do follow from the first.
    follows: Option<Reg>,
    pieces: Pieces,
    /// The low 16 bits of its lanes, if it has been computed in those.
    pub halves: Pieces,
    /// For a varying value.
    pub patterns: Option<Patterns>,
    /// Its pieces are only computed if something needs them: most addresses never are.
    deferred: bool,
}

impl Vectorizer<'_> {
    pub(super) fn shape(&self, value: Value) -> Shape {
        self.gang
            .as_ref()
            .map_or(Shape::UNIFORM, |gang| gang.divergence.shape(value))
    }

    pub(super) fn is_uniform(&self, value: Value) -> bool {
        self.shape(value).is_uniform()
    }

    pub(super) fn is_deferred(&self, value: Value) -> bool {
        self.held[value].deferred
    }

    pub(super) fn hold(&mut self, value: Value, pieces: Pieces) {
        self.held[value] = match self.is_vector(&pieces) {
            true => Held {
                pieces,
                ..Held::default()
            },
            false => Held {
                first: Some(pieces[0]),
                ..Held::default()
            },
        };
    }

    /// Lane 0 of a value that is not varying.
    pub(super) fn scalar(&mut self, value: Value) -> Reg {
        let ty = self.ty(value);
        match self.kernel.as_constant(value) {
            Some(bits) if ty.is_signed() => self
                .b
                .constant(Type::scalar(elem_of(ty)), ty.to_int(bits) as u64),
            Some(bits) => self.b.constant(Type::scalar(elem_of(ty)), bits),
            None => self.held[value]
                .first
                .expect("a value is defined ahead of its uses"),
        }
    }

    /// A scalar 1 if the lanes of a value with a stride follow from its first.
    pub(super) fn follows(&mut self, value: Value) -> Reg {
        self.held[value].follows.unwrap_or_else(|| self.b.i32(1))
    }

    pub(super) fn vector(&mut self, value: Value) -> Pieces {
        let ty = self.ty(value);
        let held = &self.held[value].pieces;
        if let Some(test @ Expr::Compare(_, a, _)) = self.definitions.get(value)
            && self.is_uniform(value)
            && self.ty(a) == Ty::F32
        {
            // A float is in a vector register already, and its scalar flag would have far to go.
            return self.compute_vector(test);
        } else if let Shape::Affine { stride, .. } = self.shape(value) {
            let mut first = self.scalar(value);
            if ty == Ty::Bool {
                let zero = self.b.i32(0);
                first = self.b.binary(Binary::Sub, zero, first);
            }
            let first = self.splat(first);
            if stride == 0 {
                return first;
            }
            let steps = self.constant_pieces(elem_of(ty), |lane| stride.wrapping_mul(lane.into()));
            let sums = self.zip(Binary::Add, &first, &steps);
            return self.map(&sums, |b, sum| normalize(b, ty, sum));
        } else if !held.is_empty() && held.iter().all(|&piece| self.b.is_visible(piece)) {
            return held.clone();
        }
        let expr = self
            .definitions
            .get(value)
            .expect("a deferred value has a definition");
        let pieces = self.compute_vector(expr);
        self.held[value].pieces = pieces.clone();
        pieces
    }

    /// The registers of a value, of which only the bytes that a store takes need be right.
    pub(super) fn stored_bits(&mut self, value: Value) -> Pieces {
        match self.definitions.get(value) {
            Some(Expr::Cast(to, wider))
                if self.held[value].halves.is_empty()
                    && to.bits() < 32
                    && self.ty(wider).is_int()
                    && self.ty(wider).bits() == 32 =>
            {
                self.vector(wider)
            }
            _ => self.vector(value),
        }
    }

    pub(super) fn define_arithmetic(&mut self, value: Value, expr: Expr) {
        let shape = self.shape(value);
        if shape == Shape::Varying {
            let patterns = self.derive_patterns(expr);
            let plain = patterns
                .as_ref()
                .and_then(|all| self.plain_pieces(self.ty(value), all));
            let deferred = plain.is_none() && self.can_wait(value, expr);
            let pieces = match plain {
                Some(pieces) => pieces,
                None if deferred => Pieces::new(),
                None if let Expr::Binary(BinaryOp::Add, sum, product) = expr
                    && let Some(pieces) = self.paired_products(sum, product) =>
                {
                    self.paired.insert(value);
                    pieces
                }
                None => self.compute_vector(expr),
            };
            self.held[value] = Held {
                pieces,
                patterns,
                deferred,
                ..Held::default()
            };
            return;
        }
        if matches!(expr, Expr::Binary(_, a, b) if [a, b].map(|operand| self.shape(operand)).contains(&Shape::Varying))
        {
            // The last step of a butterfly.
            let lanes = self.compute_vector(expr);
            let first = self.b.first_lane(lanes[0]);
            return self.hold(value, smallvec![first]);
        }
        let mut operands = SmallVec::<[Reg; 3]>::new();
        expr.for_each_operand(|operand| operands.push(self.scalar(operand)));
        let first = match (expr, shape) {
            // What is left of a gang's position when only the bits within a warp are kept.
            (Expr::Binary(BinaryOp::And, a, mask), _)
                if let (Shape::Affine { zeros, .. }, Some(mask)) =
                    (self.shape(a), self.kernel.as_constant(mask))
                    && zeros >= 64 - mask.leading_zeros() =>
            {
                self.b.like(operands[0], 0)
            }
            _ => self.compute_scalar(expr, &operands),
        };
        let follows = matches!(shape, Shape::Likely { .. }).then(|| self.lanes_follow(expr));
        self.held[value] = Held {
            first: Some(first),
            follows,
            deferred: follows.is_some(),
            ..Held::default()
        };
    }

    /// Whether this is the kind of arithmetic that makes addresses and checks them.
    fn can_wait(&self, value: Value, expr: Expr) -> bool {
        let is_cheap = |operand| self.shape(operand) != Shape::Varying || self.is_deferred(operand);
        let is_wide = self.ty(value).is_int() && self.ty(value).bits() == 64;
        match expr {
            Expr::Offset(..) => true,
            Expr::Cast(_, narrow) => is_wide && self.ty(narrow).is_int(),
            Expr::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl, a, b) => {
                is_wide && is_cheap(a) && is_cheap(b)
            }
            Expr::Compare(_, a, b) => {
                (self.shape(a) != Shape::Varying || self.held[a].patterns.is_some())
                    && self.is_uniform(b)
            }
            _ => false,
        }
    }

    fn lanes_follow(&mut self, expr: Expr) -> Reg {
        let mut follows = self.b.i32(1);
        expr.for_each_operand(|operand| {
            let operand = self.follows(operand);
            follows = self.b.and(follows, operand);
        });
        let Expr::Cast(wide, narrow) = expr else {
            return follows;
        };
        let ty = self.ty(narrow);
        if wide.bits() <= ty.bits() {
            return follows;
        }
        let stride = self
            .shape(narrow)
            .stride()
            .expect("a likely value's operands have strides");
        let span = signed_stride(ty, stride) * i64::from(self.gang().lanes - 1);
        let at_most = if ty.is_signed() {
            Compare::Le
        } else {
            Compare::BelowOrEq
        };
        let (first, (least, most)) = (self.scalar(narrow), ty.range());
        let limit = self.b.like(
            first,
            (if span < 0 { least } else { most } - i128::from(span)) as u64,
        );
        let fits = if span < 0 {
            self.b.compare(at_most, limit, first)
        } else {
            self.b.compare(at_most, first, limit)
        };
        self.b.and(follows, fits)
    }

    pub(super) fn read(&mut self, var: Var) -> Pieces {
        match self.vars.get(&var).cloned() {
            Some(variables) => self.get_variables(&variables),
            // Every write was in code that no lane reaches, so none gets here.
            None if self.var_is_varying(var) => {
                self.constant_pieces(elem_of(self.kernel.vars[var]), |_| 0)
            }
            None => smallvec![
                self.b
                    .constant(Type::scalar(elem_of(self.kernel.vars[var])), 0)
            ],
        }
    }

    pub(super) fn var_is_varying(&self, var: Var) -> bool {
        self.gang
            .as_ref()
            .is_some_and(|gang| gang.divergence.var_shape(var) == Shape::Varying)
    }

    pub(super) fn assign(&mut self, var: Var, value: Value) {
        let varies = self.var_is_varying(var);
        let mut pieces = if varies {
            self.vector(value)
        } else {
            smallvec![self.scalar(value)]
        };
        let known = self.vars.get(&var).cloned();
        let may_hold_a_value = known.is_some() || self.frames.iter().any(|frame| frame.is_loop);
        let variables = known.unwrap_or_else(|| self.new_variables(&pieces));
        let mask = self.mask.clone();
        if varies
            && may_hold_a_value
            && self.gang().divergence.is_blended(var)
            && !self.is_full(&mask)
        {
            let old = self.get_variables(&variables);
            pieces = self.select(&mask, &pieces, &old);
        }
        self.set_variables(&variables, &pieces);
        self.vars.insert(var, variables);
    }
}
