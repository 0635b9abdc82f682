//! The host forms against independent oracles, and the emitted forms against the host's.

mod emitted;
mod exact;
mod expm1f;
mod narrow;

use fastrand::Rng;

use crate::Ty;

/// The bits of a `ty`. Half of the time it ends in a run of zeros or ones, which finds ties, zeros,
/// infinities and the ends of binades; a quarter of the time it begins with one.
fn sample(rng: &mut Rng, ty: Ty) -> u64 {
    let mut bits = rng.u64(..);
    if rng.bool() {
        bits = (bits << rng.u32(..ty.bits())).wrapping_sub(rng.u64(..2));
    }
    if rng.u8(..4) == 0 {
        bits = (bits as i64 >> (64 - rng.u32(1..ty.bits()))) as u64;
    }
    ty.truncate(bits)
}
