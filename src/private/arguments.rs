//! A kernel's arguments. The words of a launch and the types that lowering gives them both come from
//! here, so they agree whatever the kernel's tree says.

use asc_ir::lower::Parameter as Passing;
use bytemuck::Pod;
use smallvec::SmallVec;

use super::KernelType;
use super::kernel_type::{type_of, type_on_host};

/// The argument words of a launch. Only a kernel with more than 32 parameters can outgrow them.
pub type Words = SmallVec<[u64; 64]>;

/// A type that the host can pass by value.
pub trait ByValue: KernelType + Copy {
    /// Gives the bits of a scalar. Any other value is passed by its address.
    const TO_WORD: Option<fn(Self) -> u64> = None;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel parameter",
    label = "not a scalar, array, derived struct or slice",
    note = "pass a buffer as `&[T]` or `&mut [T]`, where `T` is a number, an array, or a struct \
            that derives both `KernelType` and `bytemuck::Pod`",
    note = "to pass a `Copy` struct or field-less enum by value, add `#[derive(KernelType)]`"
)]
pub trait Parameter: KernelType {
    fn passing() -> Passing;

    /// Appends the words that [`Self::passing`] promises. They are valid while `self` is borrowed.
    fn push(&mut self, words: &mut Words);
}

fn push_buffer<T>(words: &mut Words, address: *const T, len: usize) {
    words.push(address.expose_provenance() as u64);
    words.push(len as u64);
}

#[diagnostic::do_not_recommend]
impl<T: ByValue + Sync> Parameter for T {
    fn passing() -> Passing {
        match T::TO_WORD {
            Some(_) => Passing::Word(type_of::<T>()),
            None => Passing::Value {
                ty: type_of::<T>(),
                on_host: type_on_host::<T>(),
                size: size_of::<T>(),
            },
        }
    }

    fn push(&mut self, words: &mut Words) {
        match T::TO_WORD {
            Some(to_word) => words.push(to_word(*self)),
            None => push_buffer(words, self, 1),
        }
    }
}

fn buffer<T: KernelType>(writable: bool) -> Passing {
    Passing::Buffer {
        element: type_of::<T>(),
        size: size_of::<T>(),
        writable,
    }
}

#[diagnostic::do_not_recommend]
impl<T: Pod + KernelType> Parameter for &[T] {
    fn passing() -> Passing {
        buffer::<T>(false)
    }

    fn push(&mut self, words: &mut Words) {
        push_buffer(words, self.as_ptr(), self.len());
    }
}

#[diagnostic::do_not_recommend]
impl<T: Pod + KernelType> Parameter for &mut [T] {
    fn passing() -> Passing {
        buffer::<T>(true)
    }

    fn push(&mut self, words: &mut Words) {
        push_buffer(words, self.as_mut_ptr(), self.len());
    }
}

/// A list of parameters, as `(first, (second, ()))`.
pub trait Arguments {
    fn passing(list: &mut Vec<Passing>);
    fn push(&mut self, words: &mut Words);
}

impl Arguments for () {
    fn passing(_: &mut Vec<Passing>) {}
    fn push(&mut self, _: &mut Words) {}
}

impl<First: Parameter, Rest: Arguments> Arguments for (First, Rest) {
    fn passing(list: &mut Vec<Passing>) {
        list.push(First::passing());
        Rest::passing(list);
    }

    fn push(&mut self, words: &mut Words) {
        self.0.push(words);
        self.1.push(words);
    }
}
