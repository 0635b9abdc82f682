//! The functions that are operations of the IR, or nearly. All are exact, and keep subnormals.

use crate::math::arith::{F32, Machine};

pub fn fmaf<M: Machine>(x: F32<M>, y: F32<M>, z: F32<M>) -> F32<M> {
    x.mul_add(y, z)
}

pub fn fabsf<M: Machine>(x: F32<M>) -> F32<M> {
    x.abs()
}

pub fn fminf<M: Machine>(x: F32<M>, y: F32<M>) -> F32<M> {
    x.min_number(y)
}

pub fn fmaxf<M: Machine>(x: F32<M>, y: F32<M>) -> F32<M> {
    x.max_number(y)
}

pub fn floorf<M: Machine>(x: F32<M>) -> F32<M> {
    x.floor()
}

pub fn ceilf<M: Machine>(x: F32<M>) -> F32<M> {
    x.ceil()
}

pub fn truncf<M: Machine>(x: F32<M>) -> F32<M> {
    x.trunc()
}

pub fn rintf<M: Machine>(x: F32<M>) -> F32<M> {
    x.round_ties_even()
}

pub fn copysignf<M: Machine>(x: F32<M>, y: F32<M>) -> F32<M> {
    x.abs().with_sign_of(y)
}
