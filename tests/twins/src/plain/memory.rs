//! Buffers that grow as a plain twin reaches into them, and that notice a race.

use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::panic::{Location, resume_unwind};
use std::rc::Rc;

use asc_vf::bytemuck::Pod;
use fastrand::Rng;
use memmap2::{MmapOptions, MmapRaw};

use super::{Stop, now};
use crate::Scalar;

/// A buffer's index from here on counts as a fault.
const MOST_ELEMENTS: usize = 1 << 17;

/// Who has made some accesses. `None` stands for several.
#[derive(Clone, Copy)]
struct Visitor {
    block: Option<u32>,
    barriers: u32,
    thread: Option<u32>,
}

impl Visitor {
    fn precedes(self, later: Visitor) -> bool {
        self.block == later.block && (self.barriers < later.barriers || self.thread == later.thread)
    }

    fn and(self, later: Visitor) -> Visitor {
        Visitor {
            block: later.block.filter(|_| self.block == later.block),
            thread: later.thread.filter(|_| self.precedes(later)),
            ..later
        }
    }
}

#[derive(Clone, Copy, Default)]
struct History {
    writer: Option<Visitor>,
    readers: Option<Visitor>,
}

struct Memory {
    fields: &'static [Scalar],
    element_bytes: usize,
    limit: usize,
    /// It never moves, so a reference into it outlives the buffer's growth.
    data: MmapRaw,
    /// The elements so far, as they were at first.
    before: Vec<u8>,
    histories: Vec<History>,
    rng: Rng,
}

impl Memory {
    fn new(
        fields: &'static [Scalar],
        element_bytes: usize,
        limit: usize,
        rng: Rng,
    ) -> Rc<RefCell<Memory>> {
        let data = MmapOptions::new()
            .len((limit + Trace::SPARE) * element_bytes)
            .map_anon();
        Rc::new(RefCell::new(Memory {
            fields,
            element_bytes,
            limit,
            data: data.unwrap().into(),
            before: Vec::new(),
            histories: Vec::new(),
            rng,
        }))
    }

    /// Adds random elements. Shared memory has no fields, and stays zero.
    fn grow(&mut self, len: usize) {
        let start = self.before.len();
        for _ in self.histories.len()..len {
            self.histories.push(History::default());
            for field in self.fields {
                self.before
                    .extend(&field.random(&mut self.rng).to_le_bytes()[..field.bytes()]);
            }
        }
        let added = &self.before[start..];
        // SAFETY: the map has room for `limit + SPARE` elements, and nothing refers to these yet.
        unsafe {
            self.data
                .as_mut_ptr()
                .add(start)
                .copy_from(added.as_ptr(), added.len())
        };
    }

    /// Records an access, and gives the element's address.
    fn touch(&mut self, index: Option<usize>, writes: bool) -> *mut u8 {
        let Some(index) = index.filter(|&index| index < self.limit) else {
            resume_unwind(Box::new(Stop::Fault));
        };
        self.grow(index + 1);
        let (history, now) = (&mut self.histories[index], now());
        let visitor = Visitor {
            block: Some(now.block),
            barriers: now.barriers,
            thread: Some(now.thread),
        };
        let rivals = [history.writer, history.readers.filter(|_| writes)];
        if !rivals.iter().flatten().all(|rival| rival.precedes(visitor)) {
            resume_unwind(Box::new(Stop::Race));
        }
        match writes {
            true => history.writer = Some(visitor),
            false => {
                history.readers = Some(history.readers.map_or(visitor, |past| past.and(visitor)))
            }
        }
        self.data
            .as_mut_ptr()
            .wrapping_add(index * self.element_bytes)
    }
}

/// Stands for a kernel's slice or shared array, and like them takes any integer as an index.
pub struct View<T>(Rc<RefCell<Memory>>, PhantomData<T>);

impl<T: Pod, I: TryInto<usize>> Index<I> for View<T> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        // SAFETY: the element is a `T`, and a body holds no reference beyond its statement.
        unsafe {
            &*self
                .0
                .borrow_mut()
                .touch(index.try_into().ok(), false)
                .cast()
        }
    }
}

impl<T: Pod, I: TryInto<usize>> IndexMut<I> for View<T> {
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: as for `index`.
        unsafe {
            &mut *self
                .0
                .borrow_mut()
                .touch(index.try_into().ok(), true)
                .cast()
        }
    }
}

/// The buffers of one launch.
pub struct Buffers(Vec<Rc<RefCell<Memory>>>);

/// What a plain twin did to a buffer.
pub(crate) struct Trace {
    pub element_bytes: usize,
    /// The length that just fits.
    pub reach: usize,
    /// From the first element that was written to the last.
    pub written: Range<usize>,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Trace {
    /// The elements past the reach that `before` and `after` hold.
    pub const SPARE: usize = 70;
}

impl Buffers {
    pub(crate) fn new(elements: &[&'static [Scalar]], rng: &mut Rng) -> Buffers {
        let memory = |&fields: &&'static [Scalar]| {
            Memory::new(
                fields,
                fields.iter().map(|field| field.bytes()).sum(),
                MOST_ELEMENTS,
                rng.fork(),
            )
        };
        Buffers(elements.iter().map(memory).collect())
    }

    /// The buffer with this number.
    pub fn view<T>(&self, buffer: usize) -> View<T> {
        assert_eq!(size_of::<T>(), self.0[buffer].borrow().element_bytes);
        View(self.0[buffer].clone(), PhantomData)
    }

    pub(crate) fn finish(self) -> Vec<Trace> {
        let trace = |memory: Rc<RefCell<Memory>>| {
            let mut memory = memory.borrow_mut();
            let reach = memory.histories.len();
            memory.grow(reach + Trace::SPARE);
            let is_written = |history: &History| history.writer.is_some();
            let first = memory.histories.iter().position(is_written);
            let last = memory.histories.iter().rposition(is_written);
            // SAFETY: `grow` has filled these bytes, and the twin has ended.
            let after =
                unsafe { std::slice::from_raw_parts(memory.data.as_ptr(), memory.before.len()) };
            Trace {
                element_bytes: memory.element_bytes,
                reach,
                written: first
                    .zip(last)
                    .map_or(reach..reach, |(first, last)| first..last + 1),
                after: after.to_vec(),
                before: std::mem::take(&mut memory.before),
            }
        };
        self.0.into_iter().map(trace).collect()
    }
}

thread_local! {
    /// The running block's shared arrays, by the line that declares each.
    static SHARED: RefCell<HashMap<u32, Rc<RefCell<Memory>>>> = RefCell::default();
}

pub(super) fn forget_shared() {
    SHARED.take();
}

/// What [`shared`] can make.
pub trait Array {
    /// Its element.
    type Element;
}

impl<T, const N: usize> Array for [T; N] {
    type Element = T;
}

/// As in a kernel.
#[track_caller]
pub fn shared<A: Array>() -> View<A::Element> {
    let (line, bytes) = (Location::caller().line(), size_of::<A::Element>());
    let make = || Memory::new(&[], bytes, size_of::<A>() / bytes, Rng::with_seed(0));
    View(
        SHARED.with_borrow_mut(|all| all.entry(line).or_insert_with(make).clone()),
        PhantomData,
    )
}
