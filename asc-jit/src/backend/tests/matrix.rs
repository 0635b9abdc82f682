//! Runs one calculation on awkward values, with each operand loaded or constant.

use fastrand::Rng;

use super::builder::{Builder, Memory, lane_count};
use crate::backend::{Backend, Listings};
use crate::lanes::{Calc, Elem, Reg, Type};

/// The values that an operand takes.
#[derive(Clone, Copy)]
pub enum Operand {
    Any(Type),
    Mask(Type),
    Below(Type, u64),
    /// Neither 0 nor -1.
    Divisor(Type),
}

pub fn truncate(elem: Elem, bits: u64) -> u64 {
    bits & (u64::MAX >> (64 - 8 * elem.bytes()))
}

pub fn signed(elem: Elem, bits: u64) -> i64 {
    match elem.bytes() {
        4 => i64::from(bits as i32),
        _ => bits as i64,
    }
}

pub fn float(elem: Elem, bits: u64) -> f64 {
    match elem {
        Elem::F32 => f64::from(f32::from_bits(bits as u32)),
        _ => f64::from_bits(bits),
    }
}

pub fn float_bits(elem: Elem, value: f64) -> u64 {
    match elem {
        Elem::F32 => u64::from((value as f32).to_bits()),
        _ => value.to_bits(),
    }
}

impl Operand {
    fn ty(self) -> Type {
        let (Self::Any(ty) | Self::Mask(ty) | Self::Below(ty, _) | Self::Divisor(ty)) = self;
        ty
    }

    fn sample(self, rng: &mut Rng) -> u64 {
        const INTEGERS: [u64; 8] = [0, 1, 2, 255, (1 << 24) + 1, 1 << 31, 1 << 32, 1 << 63];
        const FLOATS: [f64; 8] = [0.0, 0.5, 1.0, 2.5, 1e-40, 2147483647.0, 1e19, f64::INFINITY];
        let elem = self.ty().elem;
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let bits = match (self, rng.u8(..8)) {
            (Self::Mask(_), kind) => u64::from(kind % 2).wrapping_neg(),
            (Self::Below(_, end), _) => rng.u64(..end),
            (_, 0 | 1) => rng.u64(..),
            (_, 2) if elem.is_float() => float_bits(elem, f64::NAN),
            (_, 3 | 4) if elem.is_float() => float_bits(elem, sign * rng.f64() * 1000.0),
            _ if elem.is_float() => float_bits(elem, sign * FLOATS[rng.usize(..8)]),
            (_, 2 | 3) => !INTEGERS[rng.usize(..8)],
            _ => INTEGERS[rng.usize(..8)],
        };
        match self {
            Self::Divisor(_) if matches!(signed(elem, bits), 0 | -1) => 7,
            _ => truncate(elem, bits),
        }
    }
}

pub struct Case<'a> {
    pub backend: Backend,
    pub operands: &'a [Operand],
    pub result: Type,
    pub calc: &'a dyn Fn(&[Reg]) -> Calc,
}

impl Case<'_> {
    /// For a calculation whose lanes do not mix. A scalar operand goes with every lane.
    pub fn check_lanewise(&self, expect: impl Fn(&[u64]) -> Option<u64>) {
        self.check(|operands, lane| {
            let lanes = operands.iter().map(|lanes| lanes[lane % lanes.len()]);
            expect(&lanes.collect::<Vec<_>>())
        });
    }

    /// `expect` gives one lane of the result, or `None` if that is unspecified.
    pub fn check(&self, expect: impl Fn(&[Vec<u64>], usize) -> Option<u64>) {
        let mut rng = Rng::with_seed(1);
        let constants = (0..self.operands.len()).flat_map(|index| [Some(index); 4]);
        let loaded = (0..=self.operands.len() + 1).map(|last| (None, last));
        for (constant, last) in constants.map(|index| (index, usize::MAX)).chain(loaded) {
            let cell = |index| self.cell(index, index == last);
            let mut values: Vec<_> = self.samples(&mut rng);
            let mut b = Builder::new(self.backend);
            let regs: Vec<_> = (self.operands.iter().enumerate())
                .map(|(index, operand)| match constant == Some(index) {
                    true => b.constant(operand.ty(), &values[index]),
                    false => b.load(operand.ty(), cell(index)),
                })
                .collect();

            let result = b.def(self.result, (self.calc)(&regs));
            b.store(cell(regs.len()), result);
            let code = b.finish(Listings::default());

            for _ in 0..if constant.is_some() { 16 } else { 64 } {
                let mut memory = Memory::patterned();
                for (index, lanes) in self.samples(&mut rng).into_iter().enumerate() {
                    let bytes = self.operands[index].ty().elem.bytes() as usize;
                    for (lane, &bits) in lanes.iter().enumerate() {
                        memory.write(cell(index) + lane * bytes, bytes, bits);
                    }
                    if constant != Some(index) {
                        values[index] = lanes;
                    }
                }
                if memory.run(&code).is_none() {
                    break;
                }
                let elem = self.result.elem;
                let bytes = elem.bytes() as usize;
                for lane in 0..lane_count(self.backend, self.result) {
                    let got = memory.read(cell(regs.len()) + lane * bytes, bytes);
                    let want = expect(&values, lane).map_or(got, |bits| truncate(elem, bits));
                    let is_nan = |bits| elem.is_float() && float(elem, bits).is_nan();
                    assert!(
                        got == want || is_nan(got) && is_nan(want),
                        "{:?}: lane {lane} of {values:x?} gave {got:#x}, not {want:#x}\n{}",
                        self.backend,
                        b.program,
                    );
                }
            }
        }
    }

    /// Where an operand lies, or with the next index the result: either unaligned, or at the very
    /// end of the memory, where too wide an access faults.
    fn cell(&self, index: usize, last: bool) -> usize {
        let ty = self
            .operands
            .get(index)
            .map_or(self.result, |operand| operand.ty());
        match last {
            true => Memory::BYTES - lane_count(self.backend, ty) * ty.elem.bytes() as usize,
            false => 1 + 64 * index,
        }
    }

    fn samples(&self, rng: &mut Rng) -> Vec<Vec<u64>> {
        let sample = |operand: &Operand| {
            let lanes = 0..lane_count(self.backend, operand.ty());
            lanes.map(|_| operand.sample(rng)).collect()
        };
        self.operands.iter().map(sample).collect()
    }
}
