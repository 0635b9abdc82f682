//! Seeded inputs, in aligned buffers.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

/// Sizes go through this, so that no side sees them at compile time.
pub use std::hint::black_box as runtime;

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "asc_vf::bytemuck")]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A slice that starts on a cache line, so that times do not depend on what was allocated before.
#[derive(Clone)]
pub struct Buffer<T> {
    lines: Vec<Line>,
    len: usize,
    element: PhantomData<T>,
}

pub fn zeros<T: Pod>(len: usize) -> Buffer<T> {
    Buffer {
        lines: vec![Line::zeroed(); (len * size_of::<T>()).div_ceil(size_of::<Line>())],
        len,
        element: PhantomData,
    }
}

impl<T: Pod> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let values = Vec::from_iter(values);
        let mut buffer = zeros(values.len());
        buffer.copy_from_slice(&values);
        buffer
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        cast_slice(&cast_slice::<_, u8>(&self.lines)[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut cast_slice_mut::<_, u8>(&mut self.lines)[..self.len * size_of::<T>()])
    }
}

/// A generator of our own, so that no new release of a crate changes the inputs.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u32 {
        self.0 = (self.0.wrapping_mul(6364136223846793005)).wrapping_add(1442695040888963407);
        (self.0 >> 32) as u32
    }

    pub fn below(&mut self, n: usize) -> usize {
        (self.bits() as usize * n) >> 32
    }

    pub fn float(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn buffer<T: Pod>(&mut self, n: usize, mut each: impl FnMut(&mut Self) -> T) -> Buffer<T> {
        (0..n).map(|_| each(self)).collect()
    }

    pub fn floats(&mut self, n: usize, low: f32, high: f32) -> Buffer<f32> {
        self.buffer(n, |r| r.float(low, high))
    }

    pub fn doubles(&mut self, n: usize, low: f32, high: f32) -> Buffer<f64> {
        self.buffer(n, |r| r.float(low, high).into())
    }

    pub fn bytes(&mut self, n: usize) -> Buffer<u8> {
        self.buffer(n, |r| (r.bits() >> 24) as u8)
    }
}
