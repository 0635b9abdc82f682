//! A vector whose operators work in kernels and on the host.

use std::ops::{Add, Mul, Sub};

use asc_vf::prelude::*;

#[derive(Clone, Copy, KernelType)]
pub struct Vec3(pub [f32; 3]);

#[callee]
impl Vec3 {
    fn combine(self, other: Vec3, f: impl Fn(f32, f32) -> f32) -> Vec3 {
        Vec3(std::array::from_fn(|axis| f(self.0[axis], other.0[axis])))
    }

    pub fn dot(self, other: Vec3) -> f32 {
        (self * other).0.iter().sum()
    }

    pub fn unit(self) -> Vec3 {
        self * self.dot(self).sqrt().recip()
    }
}

#[callee]
impl Add for Vec3 {
    type Output = Vec3;

    fn add(self, other: Vec3) -> Vec3 {
        self.combine(other, |a, b| a + b)
    }
}

#[callee]
impl Sub for Vec3 {
    type Output = Vec3;

    fn sub(self, other: Vec3) -> Vec3 {
        self.combine(other, |a, b| a - b)
    }
}

#[callee]
impl Mul for Vec3 {
    type Output = Vec3;

    fn mul(self, other: Vec3) -> Vec3 {
        self.combine(other, |a, b| a * b)
    }
}

#[callee]
impl Mul<f32> for Vec3 {
    type Output = Vec3;

    fn mul(self, factor: f32) -> Vec3 {
        Vec3(self.0.map(|part| part * factor))
    }
}
