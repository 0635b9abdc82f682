//! The pieces that an argument is taken apart into.
//!
//! The words of a launch and the types that lowering gives them both come from the type of such a
//! list, which only this file can make. So they agree, whatever a derive or a tree says.

use asc_ir::lower::Part;
use bytemuck::Pod;

use super::kernel_type::type_of;
use super::{KernelType, Words};
use crate::types::Bits;

#[expect(private_bounds, reason = "it is sealed")]
pub trait Parts: List {}

impl<L: List> Parts for L {}

pub(super) trait List: Sized {
    /// Whether the value is only numbers, which lie in the host's memory where its type says.
    const IS_PLAIN: bool = false;
    const IS_WORD: bool = false;

    /// `is_sure` is false inside a variant.
    fn describe(list: &mut Vec<Part>, is_sure: bool);

    /// Appends the words of `this`, or as many that give access to nothing.
    fn push(this: Option<Self>, words: &mut Words);
}

/// A scalar.
pub struct Word<T>(pub(crate) T);

impl<T: Bits> List for Word<T> {
    const IS_PLAIN: bool = true;
    const IS_WORD: bool = true;

    fn describe(list: &mut Vec<Part>, _: bool) {
        list.push(Part::Word(T::SCALAR));
    }

    #[inline]
    fn push(this: Option<Self>, words: &mut Words) {
        words.push(this.map_or(0, |word| word.0.to_word()));
    }
}

/// What cannot be passed.
pub struct Refused;

impl List for Refused {
    fn describe(list: &mut Vec<Part>, _: bool) {
        list.push(Part::Refused);
    }

    fn push(_: Option<Self>, _: &mut Words) {}
}

#[inline]
pub(super) fn push_buffer<T>(words: &mut Words, elements: *const [T]) {
    words.push(elements.expose_provenance() as u64);
    words.push(elements.len() as u64);
}

macro_rules! buffers {
    ($($reference:ty, $bound:path, $writable:literal, $is_single:literal, $elements:expr;)*) => {$(
        impl<T: KernelType + $bound> List for $reference {
            fn describe(list: &mut Vec<Part>, is_sure: bool) {
                list.push(Part::Buffer {
                    element: type_of::<T>(),
                    size: size_of::<T>(),
                    writable: $writable,
                    is_single: $is_single && is_sure,
                });
            }

            #[inline]
            fn push(this: Option<Self>, words: &mut Words) {
                let elements: fn(Self) -> *const [T] = $elements;
                push_buffer(words, this.map_or(&[] as *const [T], elements));
            }
        }
    )*};
}

buffers! {
    &[T], Sized, false, false, |all| all;
    &T, Sized, false, true, |one| std::slice::from_ref(one);
    &mut [T], Pod, true, false, |all| (all as *mut [T]).cast_const();
    &mut T, Pod, true, true, |one| (std::slice::from_mut(one) as *mut [T]).cast_const();
}

/// The parts of a variant.
impl<L: List> List for Option<L> {
    fn describe(list: &mut Vec<Part>, _: bool) {
        L::describe(list, false);
    }

    #[inline]
    fn push(this: Option<Self>, words: &mut Words) {
        L::push(this.flatten(), words);
    }
}

impl<L: List, const N: usize> List for [L; N] {
    const IS_PLAIN: bool = L::IS_PLAIN;

    fn describe(list: &mut Vec<Part>, is_sure: bool) {
        (0..N).for_each(|_| L::describe(list, is_sure));
    }

    fn push(this: Option<Self>, words: &mut Words) {
        let mut all = this.into_iter().flatten();
        (0..N).for_each(|_| L::push(all.next(), words));
    }
}

impl List for () {
    const IS_PLAIN: bool = true;

    fn describe(_: &mut Vec<Part>, _: bool) {}
    fn push(_: Option<Self>, _: &mut Words) {}
}

impl<A: List, B: List> List for (A, B) {
    const IS_PLAIN: bool = A::IS_PLAIN && B::IS_PLAIN;

    fn describe(list: &mut Vec<Part>, is_sure: bool) {
        A::describe(list, is_sure);
        B::describe(list, is_sure);
    }

    #[inline]
    fn push(this: Option<Self>, words: &mut Words) {
        let (a, b) = this.unzip();
        A::push(a, words);
        B::push(b, words);
    }
}

/// The parts of an enum without fields.
pub fn discriminant(value: i64) -> impl Parts {
    (Word(value), ())
}
