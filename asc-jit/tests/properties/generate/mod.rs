//! Random kernels that are valid, free of races, and sure to end.
//!
//! Each writable buffer is reached through one index pattern, which gives every thread elements of
//! its own. Stores to block memory from a SIMT region stand between barriers.

mod arrays;
mod atomics;
mod buffers;
mod control;
mod indices;
mod lookups;
mod matrices;
mod neighbours;
mod pixels;
mod ports;
mod prints;
mod records;
mod recurrences;
mod slices;
mod stages;
mod values;

use asc_ir::*;
use fastrand::Rng;

use crate::case::{Buffer, Case, Inputs, builder, line};
use arrays::Array;
use buffers::Pattern;

/// How the text of every generated check starts.
pub const CHECK_TEXT: &str = "check failed";
/// The line of statements that end loops, initialise memory or prevent races.
pub const ESSENTIAL_LINE: u32 = 2;

const SHAPES: [[u32; 3]; 20] = [
    [1, 1, 1],
    [3, 1, 1],
    [8, 1, 1],
    [16, 1, 1],
    [31, 1, 1],
    [32, 1, 1],
    [33, 1, 1],
    [64, 1, 1],
    [64, 1, 1],
    [100, 1, 1],
    [128, 1, 1],
    [256, 1, 1],
    [4, 4, 1],
    [8, 8, 1],
    [16, 3, 1],
    [32, 2, 1],
    [5, 7, 1],
    [1, 9, 2],
    [3, 2, 5],
    [8, 4, 2],
];

/// An odd seed gives a kernel in the style of a port, and an even one a mix of everything.
pub fn generate(seed: u64) -> Case {
    let rng = Rng::with_seed(seed);
    let generator = match seed % 2 {
        0 => mixture(rng),
        _ => ports::port(rng),
    };
    Case {
        kernel: generator.b.finish(),
        inputs: generator.inputs,
    }
}

fn mixture(mut rng: Rng) -> Generator {
    let kind = match rng.u32(..10) {
        0..6 => KernelKind::Simt,
        6 => KernelKind::Simd,
        _ => KernelKind::GlobalVector,
    };
    let grid = small_grid(&mut rng);
    let mut generator = Generator::new(rng, kind, grid);
    match kind {
        KernelKind::Simt => generator.region(Mode::Simt),
        KernelKind::Simd => generator.region(Mode::Lockstep),
        KernelKind::GlobalVector => generator.statements(12),
    }
    generator
}

fn small_grid(rng: &mut Rng) -> [u32; 3] {
    match rng.u32(..6) {
        0 => [2, rng.u32(1..3), rng.u32(1..3)],
        _ => [rng.u32(1..4), 1, 1],
    }
}

fn block_number(b: &mut Builder, grid: [u32; 3]) -> Value {
    let last = grid.iter().rposition(|&extent| extent > 1).unwrap_or(0) as u8;
    (0..last)
        .rev()
        .fold(b.expr(Expr::BlockIdx(last)), |number, axis| {
            let (extent, position) = (b.expr(Expr::GridDim(axis)), b.expr(Expr::BlockIdx(axis)));
            let scaled = b.mul(number, extent);
            b.add(scaled, position)
        })
}

/// Whether something is the same in all threads. It only steers choices, and need not be true.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spread {
    Uniform,
    Varying,
}

/// What a statement can use.
#[derive(Clone)]
struct Scope {
    mode: Option<Mode>,
    /// Whether a barrier here is likely to find all threads.
    converged: bool,
    /// The thread's number in its block, and how many there are.
    thread: Value,
    threads: u32,
    /// A number that no other thread of the grid has, and a bound on it.
    item: Value,
    items: u32,
    /// The same number, in the type that the kernel computed it in.
    typed_item: Value,
    /// The thread's own row and column in the grid, and the number of each.
    cell: Option<([Value; 2], [u32; 2])>,
    depth: u32,
    loops: u32,
    values: Vec<(Value, Spread)>,
    vars: Vec<(Var, Spread)>,
    /// The labels, and whether only some threads may break to each.
    targets: Vec<(Label, Spread)>,
    arrays: Vec<Array>,
    outputs: Vec<(Buffer, Pattern)>,
}

struct Generator {
    b: Builder,
    rng: Rng,
    inputs: Inputs,
    /// About how many more statements to make.
    fuel: i32,
    block: Value,
    blocks: u32,
    /// Whether the whole grid passes for one block, as no thread asks which it is in.
    hides_blocks: bool,
    readable: Vec<Buffer>,
    scope: Scope,
}

impl Generator {
    fn new(mut rng: Rng, kind: KernelKind, grid: [u32; 3]) -> Generator {
        let mut b = builder(kind);
        b.at(line(ESSENTIAL_LINE + 1));
        let (block, zero) = (block_number(&mut b, grid), b.u32(0));
        let blocks = grid.iter().product();
        Generator {
            b,
            inputs: Inputs::new(grid),
            fuel: rng.i32(3..26),
            rng,
            block,
            blocks,
            hides_blocks: false,
            readable: Vec::new(),
            scope: Scope {
                converged: true,
                thread: zero,
                threads: 1,
                item: block,
                typed_item: block,
                items: blocks,
                mode: None,
                cell: None,
                depth: 0,
                loops: 0,
                values: Vec::new(),
                vars: Vec::new(),
                targets: Vec::new(),
                arrays: Vec::new(),
                outputs: Vec::new(),
            },
        }
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn choose<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(options))
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// The statements that `build` makes, in a scope of their own.
    fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        self.b.open();
        build(self);
        self.scope = outer;
        self.b.close()
    }

    /// Makes statements that the shrinker only deletes with the construct around them.
    fn essential<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let site = self.b.site;
        self.b.at(line(ESSENTIAL_LINE));
        let result = build(self);
        self.b.site = site;
        result
    }

    /// A number that is known when compiling, or only when running.
    fn known_or_not(&mut self, ty: Ty, bits: u64) -> Value {
        match self.one_in(3) {
            true => self.inputs.scalar(&mut self.b, ty, bits),
            false => self.b.constant(ty, bits),
        }
    }

    fn check(&mut self, ok: Value, kind: FaultKind, args: &[Value]) {
        let message = Message::new(|args| format!("{CHECK_TEXT} on {args:?}"));
        self.b.check(ok, kind, message, args);
    }

    fn region(&mut self, mode: Mode) {
        let extents = match mode {
            Mode::Lockstep => [LOCKSTEP_LANES, 1, 1],
            Mode::Simt if self.one_in(60) => [self.pick(&[1000, 1024, MAX_THREADS]), 1, 1],
            Mode::Simt => self.pick(&SHAPES),
        };
        self.region_of(mode, extents, |g, exit| {
            if g.one_in(if mode == Mode::Simt { 3 } else { 2 }) {
                g.declare_row(mode);
            }
            if g.one_in(3) {
                g.guard_items(exit);
            }
            g.statements(12);
        });
    }

    fn region_of(&mut self, mode: Mode, extents: [u32; 3], fill: impl FnOnce(&mut Self, Label)) {
        let threads: u32 = extents.iter().product();
        let is_late = mode == Mode::Simt && !self.hides_blocks && self.one_in(5);
        let shape = extents.map(|extent| match is_late && self.rng.bool() {
            true => self.inputs.scalar(&mut self.b, Ty::U32, extent.into()),
            false => self.b.u32(extent),
        });
        let max_threads = match is_late {
            true => self.pick(&[threads, threads.next_power_of_two(), threads.max(1024)]),
            false => threads,
        };
        let exit = self.b.new_label();
        let body = self.nested(|g| {
            g.enter(mode, shape, extents);
            g.scope.targets = vec![(exit, Spread::Varying)];
            fill(g, exit);
        });
        self.b.push(Op::Threads(Box::new(Threads {
            mode,
            shape,
            max_threads,
            exit,
            body,
        })));
    }

    /// Numbers the threads of a region.
    fn enter(&mut self, mode: Mode, shape: [Value; 3], extents: [u32; 3]) {
        // The variables of scalar code can be read here, but not set.
        for (var, spread) in std::mem::take(&mut self.scope.vars) {
            self.scope.values.push((self.b.get(var), spread));
        }
        let b = &mut self.b;
        let [x, y, z] = [0, 1, 2].map(|axis| b.expr(Expr::ThreadIdx(axis)));
        let mut multiply_add = |a, factor, c| {
            let product = b.mul(a, factor);
            b.add(product, c)
        };
        let plane = multiply_add(self.block, shape[2], z);
        let row = multiply_add(plane, shape[1], y);
        let item = multiply_add(row, shape[0], x);
        let local_row = multiply_add(z, shape[1], y);
        let thread = match mode {
            Mode::Simt => multiply_add(local_row, shape[0], x),
            Mode::Lockstep => b.expr(Expr::Lane),
        };
        let scope = &mut self.scope;
        (scope.mode, scope.converged, scope.depth) = (Some(mode), true, 0);
        (scope.thread, scope.threads) = (thread, extents.iter().product());
        (scope.item, scope.items) = (item, scope.threads * self.blocks);
        scope.typed_item = item;
        scope.cell = Some(([row, x], [scope.items / extents[0], extents[0]]));
        scope.outputs.clear();
    }

    /// `if i >= n { return }`, after which buffers need only be that long.
    fn guard_items(&mut self, exit: Label) {
        self.scope.items -= self.rng.u32(..self.scope.items.min(40));
        let ty = self.pick(&[Ty::U32, Ty::U64]);
        let count = self.known_or_not(ty, self.scope.items.into());
        let item = self.b.cast(ty, self.scope.item);
        let inside = self.b.lt(item, count);
        let outside = self.b.not(inside);
        self.b.break_if(outside, exit);
    }
}
