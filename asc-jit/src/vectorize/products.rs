//! Sums of products of 8- and 16-bit values, two products to an instruction.

use asc_ir::{BinaryOp, Expr, Value};

use super::half_plan::Ranges;
use super::shuffles::{Source, pick_bytes};
use super::{Pieces, Vectorizer};
use crate::lanes::{Binary, Builder, Calc, Reg, Shift, Unary};

impl Vectorizer<'_> {
    /// The factors of a product that nothing else uses, if both fit 16 bits.
    fn short_factors(&self, product: Value) -> Option<[Value; 2]> {
        let Expr::Binary(BinaryOp::Mul, a, b) = self.definitions.get(product)? else {
            return None;
        };
        let ranges = Ranges(self.kernel, &self.definitions);
        let is_short =
            ranges.fits_signed(a) && ranges.fits_signed(b) && self.definitions.uses(product) == 1;
        (is_short && !self.is_uniform(product)).then_some(if self.is_uniform(a) {
            [b, a]
        } else {
            [a, b]
        })
    }

    /// `sum + product` in one multiplication, if `sum` is or ends in another such product.
    pub(super) fn paired_products(&mut self, sum: Value, product: Value) -> Option<Pieces> {
        let features = self.b.features();
        (self.options.pair_products
            && features.paired_products
            && self.ty(sum).is_int()
            && self.ty(sum).bits() == 32)
            .then_some(())?;
        let second = self.short_factors(product)?;
        let (rest, first) = match self.definitions.get(sum)? {
            Expr::Binary(BinaryOp::Add, rest, first)
                if self.definitions.uses(sum) == 1 && !self.paired.contains(sum) =>
            {
                (Some(rest), first)
            }
            _ => (None, sum),
        };
        let first = self.short_factors(first)?;
        let mut pairs = Vec::new();
        for (low, high) in first.into_iter().zip(second) {
            let is_reused = self.definitions.uses(low) > 1 && self.definitions.uses(high) > 1;
            let is_fixed = self.is_uniform(low) && self.is_uniform(high);
            let (low, high) = (self.vector(low), self.vector(high));
            // Putting two values side by side must cost less than the multiplication that it saves.
            let mut is_one_step = true;
            let pair = self.build(low.len(), |b, piece| {
                let (pair, is_cheap) = halves(b, low[piece], high[piece]);
                is_one_step &= is_cheap;
                pair
            });
            pairs.push(Some(pair).filter(|_| is_reused || is_fixed || is_one_step)?);
        }
        let both = self.zip(Binary::MulAddHalves, &pairs[0], &pairs[1]);
        let rest = rest.map(|rest| self.vector(rest));
        Some(rest.map_or(both.clone(), |rest| self.zip(Binary::Add, &rest, &both)))
    }
}

/// The low half of each lane of `low`, and above it that of `high`, and whether one shuffle gave them.
fn halves(b: &mut Builder, low: Reg, high: Reg) -> (Reg, bool) {
    // Bytes with signs are moved first, and then extended together.
    let top_byte_of = |reg| match b.calc_of(reg) {
        Some(&Calc::Shift(Shift::RightSigned, word, by)) if b.is_all(by, 24) => Some(word),
        _ => None,
    };
    let words = top_byte_of(low).zip(top_byte_of(high));
    let byte = |at: u32| -> Source {
        let ((low, high), byte) = words.map_or(((low, high), at % 2), |words| (words, 3));
        Some((
            if at % 4 < 2 { low } else { high },
            (at % 16 / 4 * 4 + byte) as u8,
        ))
    };
    let picked = pick_bytes(b, &Vec::from_iter((0..4 * b.features().lanes).map(byte)));
    let is_one_step = !matches!(b.calc_of(picked), Some(Calc::Binary(Binary::Or, ..)));
    match words {
        Some(_) => (
            b.unary(Unary::ShiftHalves(Shift::RightSigned, 8), picked),
            is_one_step,
        ),
        None => (picked, is_one_step),
    }
}
