//! A body that is being written.
//!
//! Its statements can use the parameters `n`, `w`, `h`, `d` and `k`, the item's number `i`, and its
//! coordinates `x`, `y` and `z`, all of the body's index type. `big`, the thread's number `t` and its
//! block's `size` are `u32`s.

use asc_twins::{Cover, Scalar};
use fastrand::Rng;

/// Follows a call that the plain twin must await. Each such call needs a line of its own.
pub const AWAIT: &str = "§";

/// Writes a line of a body.
macro_rules! emit {
    ($body:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $body.line(&line)
    }};
}
pub(crate) use emit;

/// Writes one or more statements.
pub type Statement = fn(&mut Body);

#[derive(Clone)]
pub struct Element {
    pub name: String,
    pub fields: Vec<Scalar>,
    /// What follows an element to give each field: `[0]`, `.f0`, or nothing for a number.
    pub paths: Vec<String>,
}

pub struct Buffer {
    pub element: Element,
    pub is_output: bool,
}

pub struct Value {
    pub name: String,
    pub ty: Scalar,
    pub is_used: bool,
}

pub struct Body {
    pub rng: Rng,
    pub index: Scalar,
    pub blocks: Vec<[u32; 3]>,
    pub cover: Cover,
    pub buffers: Vec<Buffer>,
    /// Types and constants.
    pub items: String,
    /// What every thread runs ahead of the edge test.
    pub prelude: String,
    /// The numbers that are in scope.
    pub values: Vec<Value>,
    /// What ends the work on an item, if anything may.
    pub exit: Option<&'static str>,
    /// Whether threads outside the edge are still running, with `inside` false.
    pub has_idlers: bool,
    /// Whether they have returned, and so leave their shared memory unwritten.
    pub has_leavers: bool,
    pub depth: usize,
    lines: String,
    names: usize,
}

impl Body {
    pub fn new(rng: Rng, index: Scalar, blocks: Vec<[u32; 3]>, cover: Cover) -> Body {
        Body {
            rng,
            index,
            blocks,
            cover,
            buffers: Vec::new(),
            items: String::new(),
            prelude: String::new(),
            values: Vec::new(),
            exit: None,
            has_idlers: false,
            has_leavers: false,
            depth: 0,
            lines: String::new(),
            names: 0,
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.prelude, self.lines)
    }

    pub fn line(&mut self, line: &str) {
        self.lines += &format!("{}{line}\n", "    ".repeat(self.depth + 1));
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Declares a variable, which later expressions may use.
    pub fn bind(&mut self, ty: Scalar, value: &str) -> String {
        let name = self.name("v");
        emit!(self, "let mut {name}: {ty} = {value};");
        self.offer(&name, ty);
        name
    }

    /// Lets later expressions use a variable, and sees to it that one does.
    pub fn offer(&mut self, name: &str, ty: Scalar) {
        self.values.retain(|value| value.name != name);
        self.values.push(Value {
            name: name.into(),
            ty,
            is_used: false,
        });
    }

    /// Writes `head { .. }`.
    pub fn nest(&mut self, head: &str, inside: impl FnOnce(&mut Body)) {
        emit!(self, "{head} {{");
        let outer = Vec::from_iter(self.values.iter().map(|value| value.name.clone()));
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.values.retain(|value| outer.contains(&value.name));
        self.line("}");
    }

    pub fn buffer(&mut self, element: &Element, is_output: bool) -> String {
        self.buffers.push(Buffer {
            element: element.clone(),
            is_output,
        });
        format!("b{}", self.buffers.len() - 1)
    }

    /// A new input of numbers.
    pub fn input(&mut self, ty: Scalar) -> String {
        self.buffer(&Element::number(ty), false)
    }

    /// The threads in the largest block.
    pub fn most_threads(&self) -> u32 {
        let threads = self.blocks.iter().map(|block| block.iter().product());
        threads.max().unwrap_or(1)
    }
}

impl Element {
    pub fn number(ty: Scalar) -> Element {
        Element {
            name: ty.to_string(),
            fields: vec![ty],
            paths: vec![String::new()],
        }
    }
}
