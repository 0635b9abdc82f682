//! Linear expressions over unknowns.

use cranelift_entity::entity_impl;
use smallvec::{SmallVec, smallvec};

/// An unknown integer. [`Atoms`](super::atoms::Atoms) says what each stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(u32);
entity_impl!(Atom, "atom");

/// Multiples of atoms, and a constant. It is a true integer, and never wraps.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum {
    /// In the order of their atoms, with no factor of zero.
    pub terms: SmallVec<[(Atom, i128); 3]>,
    pub constant: i128,
}

impl From<i128> for Sum {
    fn from(constant: i128) -> Sum {
        let terms = SmallVec::new();
        Sum { terms, constant }
    }
}

impl From<Atom> for Sum {
    fn from(atom: Atom) -> Sum {
        let terms = smallvec![(atom, 1)];
        Sum { terms, constant: 0 }
    }
}

impl Sum {
    /// `self + factor * other`
    pub fn plus(&self, factor: i128, other: &Sum) -> Sum {
        let mut sum = self.offset(factor * other.constant);
        for &(atom, count) in &other.terms {
            match sum.terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(at) => sum.terms[at].1 += factor * count,
                Err(at) => sum.terms.insert(at, (atom, factor * count)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }

    pub fn times(&self, factor: i128) -> Sum {
        Sum::default().plus(factor, self)
    }

    pub fn offset(&self, by: i128) -> Sum {
        Sum {
            terms: self.terms.clone(),
            constant: self.constant + by,
        }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn factor_of(&self, atom: Atom) -> i128 {
        let term = self.terms.iter().find(|term| term.0 == atom);
        term.map_or(0, |term| term.1)
    }

    /// The terms whose atoms pass `test`, and then the others with the constant.
    pub fn split(&self, test: impl Fn(Atom) -> bool) -> (Sum, Sum) {
        let (chosen, terms) = self.terms.iter().copied().partition(|term| test(term.0));
        let constant = self.constant;
        (
            Sum {
                terms: chosen,
                constant: 0,
            },
            Sum { terms, constant },
        )
    }
}
