//! Work on all the registers of one value, and on masks.

use std::cell::OnceCell;

use super::{Pieces, Variables, Vectorizer};
use crate::lanes::{
    Binary, Builder, Calc, Cold, Compare, Conversion, Elem, Flow, Reg, Shift, Type,
};

/// Half of a mask in 64-bit lanes: as it was before it was narrowed, if it came from those.
fn wide_mask(b: &mut Builder, mask: Reg, high: bool, budget: &mut u32) -> Reg {
    *budget = budget.saturating_sub(1);
    let was_wide =
        |b: &Builder, reg| matches!(b.calc_of(reg), Some(Calc::Narrow(Conversion::Truncate, ..)));
    let is_comparison = |b: &Builder, reg| {
        matches!(
            b.calc_of(b.complement_of(reg).unwrap_or(reg)),
            Some(Calc::Compare(..))
        )
    };
    match b.calc_of(mask).filter(|_| b.takes_shortcuts && *budget > 0) {
        Some(&Calc::Narrow(Conversion::Truncate, first, second))
            if is_comparison(b, first) && is_comparison(b, second) =>
        {
            if high {
                second
            } else {
                first
            }
        }
        Some(&Calc::Binary(
            op @ (Binary::And | Binary::Or | Binary::Xor | Binary::AndNot),
            x,
            y,
        )) if was_wide(b, x) || was_wide(b, y) => {
            let [x, y] = [x, y].map(|part| wide_mask(b, part, high, budget));
            b.binary(op, x, y)
        }
        _ => b.def(
            Type::vector(Elem::I64),
            Calc::Widen {
                conversion: Conversion::SignExtend,
                source: mask,
                high,
            },
        ),
    }
}

impl Vectorizer<'_> {
    /// How many vectors of `elem` a gang takes.
    pub(super) fn piece_count(&self, elem: Elem) -> usize {
        (self.gang().lanes / self.b.lanes_of(elem)) as usize
    }

    pub(super) fn is_vector(&self, pieces: &[Reg]) -> bool {
        self.b.ty(pieces[0]).vector
    }

    /// Runs straight-line code for each of `count` pieces, in the strand that holds its lanes.
    pub(super) fn for_pieces(&mut self, count: usize, mut body: impl FnMut(&mut Builder, usize)) {
        let strands = self.gang.as_ref().map_or(1, |gang| gang.strands);
        for piece in 0..count {
            self.b.strand = (strands > 1 && count > 1).then(|| piece * strands / count);
            body(&mut self.b, piece);
        }
        self.b.strand = None;
    }

    pub(super) fn build(
        &mut self,
        count: usize,
        mut piece: impl FnMut(&mut Builder, usize) -> Reg,
    ) -> Pieces {
        let mut pieces = Pieces::new();
        self.for_pieces(count, |b, index| pieces.push(piece(b, index)));
        pieces
    }

    pub(super) fn map(&mut self, a: &[Reg], mut f: impl FnMut(&mut Builder, Reg) -> Reg) -> Pieces {
        self.build(a.len(), |b, piece| f(b, a[piece]))
    }

    pub(super) fn zip(&mut self, op: Binary, x: &[Reg], y: &[Reg]) -> Pieces {
        self.build(x.len(), |b, piece| b.binary(op, x[piece], y[piece]))
    }

    pub(super) fn constant_pieces(&mut self, elem: Elem, lane_bits: impl Fn(u32) -> u64) -> Pieces {
        let lanes = self.b.lanes_of(elem);
        let first_lanes = (0..self.gang().lanes).step_by(lanes as usize);
        first_lanes
            .map(|first| self.b.table(elem, (first..first + lanes).map(&lane_bits)))
            .collect()
    }

    pub(super) fn splat(&mut self, scalar: Reg) -> Pieces {
        Pieces::from_elem(
            self.b.splat(scalar),
            self.piece_count(self.b.ty(scalar).elem),
        )
    }

    /// From 32-bit lanes to 64-bit ones.
    pub(super) fn widen(&mut self, conversion: Conversion, to: Elem, a: &[Reg]) -> Pieces {
        if !self.is_vector(a) {
            return self.map(a, |b, a| b.convert(conversion, to, a));
        }
        self.build(2 * a.len(), |b, piece| {
            b.def(
                Type::vector(to),
                Calc::Widen {
                    conversion,
                    source: a[piece / 2],
                    high: piece % 2 == 1,
                },
            )
        })
    }

    /// From 64-bit lanes to 32-bit ones.
    pub(super) fn narrow(&mut self, conversion: Conversion, to: Elem, a: &[Reg]) -> Pieces {
        if !self.is_vector(a) {
            return self.map(a, |b, a| b.convert(conversion, to, a));
        }
        self.build(a.len() / 2, |b, piece| {
            b.def(
                Type::vector(to),
                Calc::Narrow(conversion, a[2 * piece], a[2 * piece + 1]),
            )
        })
    }

    /// A condition with lanes of the size of `elem`.
    pub(super) fn mask_for(&mut self, elem: Elem, cond: &[Reg]) -> Pieces {
        match elem.bytes() == 8 && self.is_vector(cond) {
            true => self.build(2 * cond.len(), |b, piece| {
                wide_mask(b, cond[piece / 2], piece % 2 == 1, &mut 8)
            }),
            false => cond.into(),
        }
    }

    pub(super) fn select(&mut self, cond: &[Reg], x: &[Reg], y: &[Reg]) -> Pieces {
        let cond = self.mask_for(self.b.ty(x[0]).elem, cond);
        self.build(x.len(), |b, piece| {
            b.select(cond[piece], x[piece], y[piece])
        })
    }

    pub(super) fn is_full(&self, mask: &[Reg]) -> bool {
        mask.iter().all(|&piece| self.b.is_all(piece, u64::MAX))
    }

    fn combined_bits(&mut self, op: Binary, mask: &[Reg]) -> Reg {
        fn combine(b: &mut Builder, op: Binary, mask: &[Reg]) -> Reg {
            let [only] = *mask else {
                let (low, high) = mask.split_at(mask.len() / 2);
                let (low, high) = (combine(b, op, low), combine(b, op, high));
                return b.binary(op, low, high);
            };
            only
        }
        let combined = combine(&mut self.b, op, mask);
        self.b.def(Type::I32, Calc::MaskBits(combined))
    }

    /// A scalar that is not zero if a lane is on.
    pub(super) fn any(&mut self, mask: &[Reg]) -> Reg {
        self.combined_bits(Binary::Or, mask)
    }

    /// A scalar 1 if every lane is on, else 0.
    pub(super) fn all(&mut self, mask: &[Reg]) -> Reg {
        let bits = self.combined_bits(Binary::And, mask);
        self.b
            .compare_imm(Compare::Eq, bits, (1 << self.b.features().lanes) - 1)
    }

    /// An `I64` with a bit for each lane that is on.
    pub(super) fn lane_bits(&mut self, mask: &[Reg]) -> Reg {
        let mut all = self.b.i64(0);
        for (piece, &mask) in (0..).zip(mask) {
            let bits = self.b.def(Type::I32, Calc::MaskBits(mask));
            let bits = self.b.convert(Conversion::ZeroExtend, Elem::I64, bits);
            let bits = self
                .b
                .shift_imm(Shift::Left, bits, piece * self.b.features().lanes);
            all = self.b.or(all, bits);
        }
        all
    }

    pub(super) fn new_variables(&mut self, like: &[Reg]) -> Variables {
        like.iter()
            .map(|&piece| self.b.variable(self.b.ty(piece)))
            .collect()
    }

    pub(super) fn get_variables(&mut self, variables: &Variables) -> Pieces {
        self.build(variables.len(), |b, piece| b.get(variables[piece]))
    }

    pub(super) fn set_variables(&mut self, variables: &Variables, pieces: &[Reg]) {
        self.for_pieces(variables.len(), |b, piece| {
            b.set(variables[piece], pieces[piece])
        });
    }

    /// The values that `usual` gives if the scalar `cond` holds, as it mostly does, else those of `rare`.
    pub(super) fn usually(
        &mut self,
        cond: Reg,
        usual: impl FnOnce(&mut Self) -> Vec<Pieces>,
        rare: impl FnOnce(&mut Self) -> Vec<Pieces>,
    ) -> Vec<Pieces> {
        match self.b.program.splat_constant(cond) {
            Some(0) => return rare(self),
            Some(_) => return usual(self),
            None => {}
        }
        let variables = OnceCell::<Vec<Variables>>::new();
        let keep = |this: &mut Self, values: Vec<Pieces>| {
            let all = variables.get_or_init(|| {
                values
                    .iter()
                    .map(|pieces| this.new_variables(pieces))
                    .collect()
            });
            all.iter()
                .zip(&values)
                .for_each(|(variables, pieces)| this.set_variables(variables, pieces));
        };
        self.branch(
            cond,
            Cold::Otherwise,
            |this| {
                let values = usual(this);
                keep(this, values);
            },
            |this| {
                let values = rare(this);
                keep(this, values);
            },
        );
        variables
            .get()
            .into_iter()
            .flatten()
            .map(|variables| self.get_variables(variables))
            .collect()
    }

    /// [`Self::usually`] for one value.
    pub(super) fn usually_one(
        &mut self,
        cond: Reg,
        usual: impl FnOnce(&mut Self) -> Pieces,
        rare: impl FnOnce(&mut Self) -> Pieces,
    ) -> Pieces {
        self.usually(cond, |this| vec![usual(this)], |this| vec![rare(this)])
            .remove(0)
    }

    /// A bit for each lane that is on, if the mask is a constant.
    pub(super) fn known_lanes(&mut self, mask: &[Reg]) -> Option<u64> {
        let is_constant = mask
            .iter()
            .all(|&piece| self.b.constant_lane(piece, 0).is_some());
        let bits = is_constant.then(|| self.lane_bits(mask))?;
        self.b.program.splat_constant(bits)
    }
}
