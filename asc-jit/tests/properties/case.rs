//! A kernel together with the launch to run it on.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use asc_ir::launch::{Fault, Launch};
use asc_ir::{Builder, Expr, Kernel, KernelKind, Location, Param, Ty, Value};

use crate::storage::Storage;

/// What a kernel is given. Elements and scalars are zero-extended bits.
#[derive(Clone, Debug)]
pub enum Argument {
    Scalar(u64),
    Buffer(Ty, Vec<u64>),
}

#[derive(Clone)]
pub struct Case {
    pub kernel: Kernel,
    pub inputs: Inputs,
}

#[derive(Clone, Debug)]
pub struct Inputs {
    pub arguments: Vec<Argument>,
    /// The arguments that are buffers in which no two threads reach the same element.
    pub unshared: Vec<usize>,
    pub grid: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Where the kernel's prints leave their lines, in place of standard output.
    pub printed: Arc<Mutex<Vec<Line>>>,
}

/// A buffer argument, by the index of its first word.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub word: u32,
    pub ty: Ty,
}

/// What one thread printed at one statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Only lines with the same speaker come in a certain order.
    pub speaker: Vec<u64>,
    pub words: Vec<u64>,
}

/// All that a launch without a fault leaves behind.
#[derive(Debug, Default)]
pub struct Effects {
    /// The final elements of each buffer, with the index of its first word.
    pub buffers: Vec<(usize, Vec<u64>)>,
    /// By speaker, and then in the order of printing.
    pub lines: Vec<Line>,
}

pub type Outcome = Result<Effects, Fault>;

pub fn line(line: u32) -> Location {
    let file = "kernel.rs";
    Location { file, line }
}

pub fn builder(kind: KernelKind) -> Builder {
    Builder::new(Kernel::new("kernel", kind, line(1)))
}

impl Inputs {
    pub fn new(grid: [u32; 3]) -> Inputs {
        Inputs {
            arguments: Vec::new(),
            unshared: Vec::new(),
            grid,
            dynamic_shared_bytes: 0,
            printed: Arc::default(),
        }
    }

    /// Adds a scalar argument, and reads it.
    pub fn scalar(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Value {
        self.arguments.push(Argument::Scalar(ty.truncate(bits)));
        b.param(Param::Scalar(ty))
    }

    pub fn buffer(
        &mut self,
        b: &mut Builder,
        ty: Ty,
        elements: Vec<u64>,
        writable: bool,
    ) -> Buffer {
        let word = b.kernel.params.len() as u32;
        let pointer = Param::Buffer {
            element_size: ty.bytes(),
            writable,
        };
        b.kernel.params.extend([pointer, Param::Scalar(Ty::U64)]);
        self.arguments.push(Argument::Buffer(ty, elements));
        Buffer { word, ty }
    }

    /// Has `engine` run the launch on fresh copies of the buffers, which are valid for that call.
    pub fn launch(&self, engine: impl FnOnce(&Launch) -> Result<(), Fault>) -> Outcome {
        let mut words = Vec::new();
        let mut buffers = Vec::new();
        for argument in &self.arguments {
            match argument {
                Argument::Scalar(bits) => words.push(*bits),
                Argument::Buffer(ty, elements) => {
                    let word = words.len();
                    let mut storage = Storage::new(*ty, elements, word + elements.len());
                    words.extend([storage.address(), elements.len() as u64]);
                    buffers.push((word, storage));
                }
            }
        }
        self.printed.lock().unwrap().clear();
        let result = engine(&Launch {
            args: &words,
            grid: self.grid,
            dynamic_shared_bytes: self.dynamic_shared_bytes,
            stop: &AtomicBool::new(false),
        });
        let contents = buffers.iter().map(|(word, s)| (*word, s.elements()));
        let buffers = contents.collect();
        let mut lines = self.printed.lock().unwrap().clone();
        lines.sort_by(|a, b| a.speaker.cmp(&b.speaker));
        result.and(Ok(Effects { buffers, lines }))
    }
}

impl Buffer {
    pub fn len(self, b: &mut Builder) -> Value {
        b.expr(Expr::Param(self.word + 1))
    }

    /// The address of an element, unchecked.
    pub fn element(self, b: &mut Builder, index: Value) -> Value {
        let base = b.expr(Expr::Param(self.word));
        b.element(base, index, self.ty.bytes().into())
    }
}

impl Case {
    /// The grid, and the argument words that the kernel reads.
    pub fn describe_launch(&self) -> String {
        let mut read = Vec::new();
        asc_ir::walk(&self.kernel.body, &mut |stmt| {
            if let asc_ir::Op::Let(_, Expr::Param(word)) = stmt.op {
                read.push(word);
            }
        });
        let mut text = format!("grid {:?}", self.inputs.grid);
        let mut word = 0;
        for argument in &self.inputs.arguments {
            let (words, shown) = match argument {
                Argument::Scalar(bits) => (1, format!("{bits:#x}")),
                Argument::Buffer(ty, elements) => {
                    let (count, first) = (elements.len(), &elements[..elements.len().min(8)]);
                    (2, format!("{count} of {ty}, from {first:x?}"))
                }
            };
            if (word..word + words).any(|word| read.contains(&word)) {
                text += &format!("\nargument {word}: {shown}");
            }
            word += words;
        }
        text
    }
}
