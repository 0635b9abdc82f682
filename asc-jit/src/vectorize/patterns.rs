//! Integers whose lanes are one scalar plus constants, register by register.
//!
//! A gang starts at a round position, so the low bits of a thread's own are known in each lane. That
//! carries through `t & 3`, `t ^ 4` or `t / 16 * pitch + t % 16`, which are not affine.

use std::rc::Rc;

use asc_ir::{BinaryOp, Expr, Ty, Value, eval};
use smallvec::SmallVec;

use super::{Pieces, Vectorizer, elem_of};
use crate::analysis::Shape;
use crate::lanes::{Binary, Elem, Reg, Type};

type Offsets = SmallVec<[u64; 8]>;

/// The lanes of one 32-bit register: lane `i` holds `base + offsets[i]`, wrapping.
#[derive(Clone)]
pub struct Pattern {
    pub base: Reg,
    /// The low bits of `base` that are clear. It is zero itself if that is all 64.
    zeros: u32,
    pub offsets: Offsets,
    /// Whether only the low 32 bits are sure, which is enough for an offset in a small buffer.
    pub is_partial: bool,
}

/// One for each register of a gang.
pub type Patterns = Rc<[Pattern]>;

fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count).unwrap_or(0)
}

impl Pattern {
    fn is_constant(&self) -> bool {
        self.zeros == 64
    }

    fn is_uniform(&self) -> bool {
        self.offsets.iter().all(|&offset| offset == self.offsets[0])
    }

    fn constant(&self) -> Option<u64> {
        (self.is_constant() && self.is_uniform()).then(|| self.offsets[0])
    }

    /// The fewest low bits in which the lanes can differ, if the base leaves those alone.
    fn lane_bits(&self) -> Option<u32> {
        let differing = self
            .offsets
            .iter()
            .fold(0, |bits, offset| bits | (offset ^ self.offsets[0]));
        Some(64 - differing.leading_zeros()).filter(|&bits| bits <= self.zeros)
    }
}

impl Vectorizer<'_> {
    fn pattern(
        &mut self,
        ty: Ty,
        base: Reg,
        zeros: u32,
        offsets: impl Iterator<Item = u64>,
    ) -> Pattern {
        let known = self
            .b
            .program
            .splat_constant(base)
            .or((zeros >= ty.bits()).then_some(0));
        let offsets = offsets
            .map(|offset| ty.truncate(offset.wrapping_add(known.unwrap_or(0))))
            .collect();
        let (base, zeros) = known.map_or((base, zeros), |_| (self.b.like(base, 0), 64));
        Pattern {
            base,
            zeros,
            offsets,
            is_partial: false,
        }
    }

    /// The patterns of a `Bool` or of an integer or pointer of 32 bits or more, if it has them.
    pub(super) fn patterns(&mut self, value: Value) -> Option<Patterns> {
        let (ty, lanes) = (self.ty(value), u64::from(self.b.features().lanes));
        if !self.options.shuffle || !has_patterns(ty) {
            return None;
        }
        let (stride, zeros, is_partial) = match self.shape(value) {
            Shape::Affine { stride, zeros } => (stride, zeros, false),
            Shape::Likely { stride } => (stride, 0, true),
            Shape::Varying => return self.held[value].patterns.clone(),
        };
        let zeros = if stride == 0 {
            zeros.max(self.definitions.low_zeros(self.kernel, value))
        } else {
            zeros
        };
        let (base, pieces) = (self.scalar(value), self.piece_count(Elem::I32) as u64);
        let of_piece = |piece: u64| {
            let offsets = (0..lanes).map(|lane| stride.wrapping_mul(piece * lanes + lane));
            Pattern {
                is_partial,
                ..self.pattern(ty, base, zeros, offsets)
            }
        };
        Some((0..pieces).map(of_piece).collect())
    }

    /// Gives patterns to a word that has just been loaded, if each register's lanes had one address. So the
    /// tiles of a warp can each follow an index of their own.
    pub(super) fn follow_load(&mut self, value: Value, pointer: Value) {
        let ty = self.ty(value);
        let is_word = matches!(ty, Ty::I32 | Ty::U32) && self.shape(value) == Shape::Varying;
        let is_shared = |all: Patterns| all.iter().all(Pattern::is_uniform);
        if is_word
            && self.is_full(&self.mask)
            && !self.may_race(pointer)
            && self.patterns(pointer).is_some_and(is_shared)
        {
            let (pieces, lanes) = (self.vector(value), self.b.features().lanes);
            let of_piece = |&piece: &Reg| {
                let base = self.b.first_lane(piece);
                self.pattern(ty, base, 0, (0..lanes).map(|_| 0))
            };
            self.held[value].patterns = Some(pieces.iter().map(of_piece).collect());
        }
    }

    /// The patterns of arithmetic on values that have them.
    pub(super) fn derive_patterns(&mut self, expr: Expr) -> Option<Patterns> {
        let (ty, mut values) = (self.kernel.result_ty(&expr), SmallVec::<[Value; 3]>::new());
        expr.for_each_operand(|operand| values.push(operand));
        let may_have = |&value: &Value| {
            self.shape(value) != Shape::Varying || self.held[value].patterns.is_some()
        };
        (has_patterns(ty) && values.iter().all(may_have)).then_some(())?;
        let operands: SmallVec<[Patterns; 3]> = values
            .iter()
            .map(|&value| self.patterns(value))
            .collect::<Option<_>>()?;
        let of_piece = |piece| {
            let operands: SmallVec<[&Pattern; 3]> =
                operands.iter().map(|all| &all[piece]).collect();
            self.derive(expr, ty, &values, &operands)
        };
        (0..operands[0].len()).map(of_piece).collect()
    }

    fn derive(
        &mut self,
        expr: Expr,
        ty: Ty,
        values: &[Value],
        operands: &[&Pattern],
    ) -> Option<Pattern> {
        let (a, lanes) = (operands[0], 0..operands[0].offsets.len());
        let is_partial = operands.iter().any(|operand| operand.is_partial);
        if let Some(linear) = self.linear(expr, ty, operands) {
            return Some(Pattern {
                is_partial: is_partial && ty.bits() == 64,
                ..linear
            });
        } else if is_partial {
            return None;
        }
        let zero = self.b.constant(Type::scalar(elem_of(ty)), 0);
        let on_lane = |lane: usize, mask: u64| {
            let operand = |value| {
                Some(
                    operands[values.iter().position(|&known| known == value)?].offsets[lane] & mask,
                )
            };
            eval::expr(self.kernel, expr, operand)
        };
        if operands.iter().all(|operand| operand.is_constant()) {
            let offsets: Offsets = lanes
                .map(|lane| on_lane(lane, u64::MAX))
                .collect::<Option<_>>()?;
            return Some(self.pattern(ty, zero, 64, offsets.into_iter()));
        }
        if let Expr::Binary(BinaryOp::Shr, ..) = expr
            && let Some(by) = operands[1].constant()
            && a.offsets
                .iter()
                .all(|offset| offset & !low_bits(a.zeros) == 0)
        {
            // No lane carries into the base, so the registers of a gang go on sharing one.
            let by = by as u32 % ty.bits();
            let amount = self.b.like(a.base, by.into());
            let base = self.compute_scalar(expr, &[a.base, amount]);
            let offsets = a.offsets.iter().map(|offset| offset >> by);
            return Some(self.pattern(ty, base, a.zeros.saturating_sub(by), offsets));
        }
        let bits = operands
            .iter()
            .try_fold(0, |bits, operand| Some(operand.lane_bits()?.max(bits)));
        let bits = bits.filter(|&bits| {
            operands.iter().all(|operand| bits <= operand.zeros) && bits < self.ty(values[0]).bits()
        });
        let Some(bits) = bits else {
            return self.widened(expr, ty, a);
        };
        // Each operand is now a scalar, and low bits that differ by lane.
        let highs: SmallVec<[(Reg, u32); 3]> = operands
            .iter()
            .map(|operand| self.high_part(operand, bits))
            .collect();
        let (scalars, low) = (
            SmallVec::<[Reg; 3]>::from_iter(highs.iter().map(|high| high.0)),
            low_bits(bits),
        );
        let on_lows = |lane: usize| {
            let operand = |value| {
                Some(operands[values.iter().position(|&known| known == value)?].offsets[lane] & low)
            };
            eval::expr(self.kernel, expr, operand)
        };
        let (zeros, offsets): (u32, Offsets) = match expr {
            Expr::Binary(BinaryOp::Shr, ..) if let Some(by) = operands[1].constant() => {
                let by = by as u32 % ty.bits();
                let amount = self.b.like(a.base, by.into());
                let base = self.compute_scalar(expr, &[scalars[0], amount]);
                let offsets = a.offsets.iter().map(|offset| (offset & low) >> by);
                return Some(self.pattern(ty, base, highs[0].1.saturating_sub(by), offsets));
            }
            Expr::Binary(BinaryOp::And, ..) => (
                highs[0].1.max(highs[1].1),
                lanes.map(on_lows).collect::<Option<_>>()?,
            ),
            Expr::Binary(BinaryOp::Or | BinaryOp::Xor, ..) | Expr::Cast(..) if ty != Ty::Bool => (
                highs.iter().map(|high| high.1).min()?,
                lanes.map(on_lows).collect::<Option<_>>()?,
            ),
            Expr::Compare(..) if scalars[0] == scalars[1] => {
                let offsets: Offsets = lanes.map(on_lows).collect::<Option<_>>()?;
                return Some(self.pattern(ty, zero, 64, offsets.into_iter()));
            }
            Expr::Binary(BinaryOp::Mul, ..) if bits == 0 => {
                (highs[0].1 + highs[1].1, lanes.map(|_| 0).collect())
            }
            _ if bits == 0 => (0, lanes.map(|_| 0).collect()),
            _ => return None,
        };
        // A mask of low bits leaves nothing of a base in which they are clear.
        let is_masked_away = matches!(expr, Expr::Binary(BinaryOp::And, ..))
            && self
                .b
                .program
                .splat_constant(scalars[1])
                .is_some_and(|mask| mask & !low_bits(a.zeros) == 0);
        if is_masked_away && let Some(mask) = operands[1].constant() {
            return Some(self.pattern(ty, zero, 64, a.offsets.iter().map(|offset| offset & mask)));
        }
        let base = self.compute_scalar(expr, &scalars);
        Some(self.pattern(ty, base, zeros.min(63), offsets.into_iter()))
    }

    /// All but the low `bits` of a pattern, which its lanes share, and how many low bits of that are clear.
    fn high_part(&mut self, pattern: &Pattern, bits: u32) -> (Reg, u32) {
        let shared = pattern.offsets[0] & !low_bits(bits);
        (
            self.b.binary_imm(Binary::Add, pattern.base, shared),
            pattern.zeros.min(shared.trailing_zeros()),
        )
    }

    /// The operations that act on the base and on the offsets apart.
    fn linear(&mut self, expr: Expr, ty: Ty, operands: &[&Pattern]) -> Option<Pattern> {
        let (a, b) = (operands[0], *operands.last()?);
        let pairs = a.offsets.iter().zip(&b.offsets);
        let (base, zeros, offsets): (_, _, Offsets) = match expr {
            Expr::Binary(BinaryOp::Add, ..) | Expr::Offset(..) => {
                let offsets = pairs.map(|(a, b)| a.wrapping_add(*b)).collect();
                (
                    self.b.binary(Binary::Add, a.base, b.base),
                    a.zeros.min(b.zeros),
                    offsets,
                )
            }
            Expr::Binary(BinaryOp::Sub, ..) => {
                let offsets = pairs.map(|(a, b)| a.wrapping_sub(*b)).collect();
                let base = if a.base == b.base {
                    self.b.like(a.base, 0)
                } else {
                    self.b.binary(Binary::Sub, a.base, b.base)
                };
                (base, a.zeros.min(b.zeros), offsets)
            }
            Expr::Binary(op @ (BinaryOp::Mul | BinaryOp::Shl), ..) if !b.is_partial => {
                let factor = eval::binary(op, ty, 1, b.constant()?);
                let offsets = a.offsets.iter().map(|a| a.wrapping_mul(factor)).collect();
                (
                    self.b.binary_imm(Binary::Mul, a.base, factor),
                    a.zeros + factor.trailing_zeros(),
                    offsets,
                )
            }
            Expr::Cast(_, from) if ty.bits() <= self.ty(from).bits() => (
                self.compute_scalar(expr, &[a.base]),
                a.zeros,
                a.offsets.clone(),
            ),
            Expr::Select(..) if a.is_constant() && operands[1].base == b.base => {
                let chosen = |(lane, &cond): (usize, &u64)| {
                    operands[if cond == 1 { 1 } else { 2 }].offsets[lane]
                };
                (
                    b.base,
                    b.zeros.min(operands[1].zeros),
                    a.offsets.iter().enumerate().map(chosen).collect(),
                )
            }
            _ => return None,
        };
        (ty != Ty::Bool).then(|| self.pattern(ty, base, zeros, offsets.into_iter()))
    }

    /// A widening in which a lane may carry into the base.
    fn widened(&mut self, expr: Expr, ty: Ty, a: &Pattern) -> Option<Pattern> {
        let Expr::Cast(_, narrow) = expr else {
            return None;
        };
        let first = self.b.binary_imm(Binary::Add, a.base, a.offsets[0]);
        let base = self.compute_scalar(expr, &[first]);
        let steps = a
            .offsets
            .iter()
            .map(|offset| offset.wrapping_sub(a.offsets[0]) as i32 as u64);
        let is_partial = self.definitions.facts(self.kernel, narrow).max > i32::MAX as u64;
        (self.ty(narrow).bits() == 32).then(|| Pattern {
            is_partial,
            ..self.pattern(ty, base, 0, steps)
        })
    }

    /// The registers of a 32-bit integer, from its patterns alone.
    pub(super) fn pieces_of_patterns(&mut self, value: Value) -> Pieces {
        let patterns = self.patterns(value).expect("it has them");
        let piece = |pattern: &Pattern| {
            let (base, offsets) = (
                self.b.splat(pattern.base),
                self.b.table(Elem::I32, pattern.offsets.iter().copied()),
            );
            self.b.binary(Binary::Add, base, offsets)
        };
        patterns.iter().map(piece).collect()
    }

    /// The registers of a value whose lanes are constants, or the same throughout each register.
    pub(super) fn plain_pieces(&mut self, ty: Ty, patterns: &[Pattern]) -> Option<Pieces> {
        let is_plain = |pattern: &Pattern| pattern.is_constant() || pattern.is_uniform();
        (ty.bits() <= 32 && patterns.iter().all(is_plain)).then_some(())?;
        let sign = if ty == Ty::Bool { u64::MAX } else { 1 };
        let piece = |pattern: &Pattern| match pattern.is_constant() {
            true => self.b.table(
                Elem::I32,
                pattern.offsets.iter().map(|bits| bits.wrapping_mul(sign)),
            ),
            false => {
                let scalar = self
                    .b
                    .binary_imm(Binary::Add, pattern.base, pattern.offsets[0]);
                let scalar = self.b.binary_imm(Binary::Mul, scalar, sign);
                self.b.splat(scalar)
            }
        };
        Some(patterns.iter().map(piece).collect())
    }
}

fn has_patterns(ty: Ty) -> bool {
    ty == Ty::Bool || ty.bits() >= 32 && !ty.is_float()
}
