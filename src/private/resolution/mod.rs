//! The proofs that a method, index or operator with a built-in name is the built-in one.

pub(super) mod chain;
pub(super) mod operator;
pub(super) mod receiver;
pub(super) mod unsettled;
