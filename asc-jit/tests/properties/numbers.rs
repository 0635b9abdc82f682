//! Operands that are likely to find a mistake.

use asc_ir::{Builder, Ty, Value, eval};
use fastrand::Rng;

pub const NUMBERS: [Ty; 10] = {
    use Ty::*;
    [I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
};

/// The bits at which operations on `ty` change their behaviour.
pub fn edges(ty: Ty) -> Vec<u64> {
    let sign = 1_u64 << (ty.bits() - 1);
    let mut edges = if ty.is_float() {
        let small = [0.0, 0.5, 1.0, 1.5, 2.5, 4.0, 255.5, 65520.0, 6e-8];
        let limits = [7, 15, 23, 31, 32, 52, 63, 64].map(|power| 2_f64.powi(power));
        let special = [f64::INFINITY, f64::NAN];
        let floats = small.into_iter().chain(limits).chain(special);
        let bits = |float: f64| eval::cast(Ty::F64, ty, float.to_bits());
        let mut all: Vec<u64> = floats.map(bits).collect();
        all.extend([0.5, 2_f64.powi(31), f64::INFINITY].map(|float| bits(float) - 1));
        all.push(1);
        all.iter().flat_map(|bits| [*bits, bits | sign]).collect()
    } else {
        let width = u64::from(ty.bits());
        let positive = [
            0,
            1,
            2,
            3,
            7,
            10,
            16,
            width - 1,
            width,
            255,
            0x7C00,
            0x100_0001,
        ];
        let mut all = vec![sign - 1, sign, sign + 1, sign >> 1, u32::MAX.into()];
        all.extend(positive);
        all.extend([1_u64, 2, 7].map(u64::wrapping_neg));
        all
    };
    edges.iter_mut().for_each(|bits| *bits = ty.truncate(*bits));
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// `count` values: small ones, edges and arbitrary bits.
pub fn random(rng: &mut Rng, ty: Ty, count: usize) -> Vec<u64> {
    let edges = edges(ty);
    let one = |_| match rng.u32(..8) {
        0 => edges[rng.usize(..edges.len())],
        1 | 2 => ty.truncate(rng.u64(..)),
        _ if ty.is_float() => eval::cast(Ty::F64, ty, (rng.f64() * 200.0 - 100.0).to_bits()),
        3 => ty.truncate(rng.u64(..) >> rng.u32(..64)),
        4 => ty.truncate((1_u64 << rng.u32(..ty.bits())) - rng.u64(..2)),
        5 => ty.truncate(rng.i64(-40..40) as u64),
        _ => ty.truncate(rng.u64(..40)),
    };
    (0..count).map(one).collect()
}

/// `value`, with every NaN replaced by the same one, since a computed NaN's bits are unspecified.
pub fn canonical(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    if !ty.is_float() {
        return value;
    }
    let is_nan = b.ne(value, value);
    let nan = b.constant(ty, u64::MAX >> 1);
    b.select(is_nan, nan, value)
}
