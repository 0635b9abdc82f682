//! Short kernels in the style of ports from CUDA: one way to number the threads, and a few idioms.
//!
//! Many transforms apply only if all of a kernel suits them, which a long mixture seldom does.

use asc_ir::*;
use fastrand::Rng;

use super::{Generator, SHAPES, Spread, small_grid};

/// About the most threads in a grid, other than one that is to be wider than a fused block.
const USUAL_THREADS: u32 = 400;

pub(super) fn port(mut rng: Rng) -> Generator {
    let extents = match rng.bool() {
        true => [[8, 16, 32, 32, 64, 64, 96, 128][rng.usize(..8)], 1, 1],
        false => SHAPES[rng.usize(..SHAPES.len())],
    };
    let cooperates = rng.u32(..5) < 2;
    let grid = match cooperates {
        true => small_grid(&mut rng),
        false => wide_grid(&mut rng, extents),
    };
    let mut generator = Generator::new(rng, KernelKind::Simt, grid);
    (generator.hides_blocks, generator.fuel) = (!cooperates, 4);
    generator.region_of(Mode::Simt, extents, |g, exit| {
        if !cooperates {
            return g.over_grid(extents, exit);
        }
        let rounds = g.pick(&[0, 1, 1, 1, 1, 2]);
        for _ in 0..rounds {
            g.stages();
        }
        if rounds == 0 || g.one_in(5) {
            if g.rng.bool() {
                g.guard_items(exit);
            }
            g.idioms();
        }
        if g.one_in(if rounds == 0 || extents[1] > 1 { 2 } else { 10 }) {
            let own = match g.rng.u32(..3) {
                0 => g.load(Ty::U32, Spread::Varying),
                1 => g.sum_of_a_row(),
                _ => g.sum_of_a_tile(),
            };
            let other = if g.rng.bool() {
                g.collective(own)
            } else {
                g.butterfly(own)
            };
            g.observe(other);
        }
    });
    generator
}

fn wide_grid(rng: &mut Rng, extents: [u32; 3]) -> [u32; 3] {
    let threads: u32 = extents.iter().product();
    if threads == extents[0] && rng.u32(..20) == 0 {
        return [MAX_THREADS / threads + rng.u32(1..4), 1, 1];
    }
    let [y, z] = [[1, 1], [1, 1], [1, 1], [2, 1], [3, 1], [2, 2]][rng.usize(..6)];
    [rng.u32(1..=(USUAL_THREADS / threads / y / z).max(2)), y, z]
}

impl Generator {
    /// Most often the type that the kernel numbers its threads in.
    pub(super) fn index_type(&mut self) -> Ty {
        match self.hides_blocks && !self.one_in(4) {
            true => self.b.ty(self.scope.typed_item),
            false => self.pick(&[
                Ty::U32,
                Ty::U32,
                Ty::U64,
                Ty::U64,
                Ty::I32,
                Ty::I32,
                Ty::I64,
            ]),
        }
    }

    /// `block_idx * block_dim + thread_idx` along an axis, cast before the sum or after it.
    fn global_position(&mut self, ty: Ty, axis: u8, extent: u32) -> Value {
        let inner = self.pick(&[ty, Ty::U32]);
        let [block, thread] = [Expr::BlockIdx(axis), Expr::ThreadIdx(axis)].map(|position| {
            let position = self.b.expr(position);
            self.b.cast(inner, position)
        });
        let first = self.b.binary_imm(BinaryOp::Mul, block, extent.into());
        let position = self.b.add(first, thread);
        self.b.cast(ty, position)
    }

    /// Runs idioms in the threads that lie within a line or a rectangle, which may not fill the grid.
    fn over_grid(&mut self, extents: [u32; 3], exit: Label) {
        let ty = self.pick(&[
            Ty::U32,
            Ty::U32,
            Ty::I32,
            Ty::I32,
            Ty::U64,
            Ty::U64,
            Ty::I64,
        ]);
        let [x, y, z] =
            [0, 1, 2].map(|axis| self.global_position(ty, axis, extents[axis as usize]));
        let full = [0, 1, 2].map(|axis| self.inputs.grid[axis] * extents[axis]);
        let plane = self.b.binary_imm(BinaryOp::Mul, z, full[1].into());
        let row = if full[2] == 1 {
            y
        } else {
            self.b.add(plane, y)
        };
        let (mut inside, columns) = (self.b.bool(true), self.rng.u32(1..70));
        let [(height, _), (width, pitch)] =
            [(row, full[1] * full[2]), (x, full[0])].map(|(at, all)| {
                let count =
                    all - self.rng.u32(..all.min(40).div_ceil(2)) * self.rng.u32(..3).min(1);
                // Often a line is a whole number of the rows that it is divided into.
                let count = if count > columns && self.rng.bool() {
                    count - count % columns
                } else {
                    count
                };
                let bound = self.uniform(ty, count.into());
                if count < all || all > 1 && self.rng.bool() {
                    let is_below = self.b.lt(at, bound);
                    inside = self.b.and(inside, is_below);
                }
                (count, bound)
            });
        let fill = |g: &mut Self| {
            let (item, cell) = if full[1] * full[2] > 1 {
                let start = g.b.mul(row, pitch);
                (g.b.add(start, x), ([row, x], [height, width]))
            } else {
                let divisor = g.uniform(ty, columns.into());
                let cell = [BinaryOp::Div, BinaryOp::Rem].map(|op| g.b.binary(op, x, divisor));
                (x, (cell, [width.div_ceil(columns), columns]))
            };
            (g.block, g.blocks) = (g.b.u32(0), 1);
            let (narrow, scope) = (g.b.cast(Ty::U32, item), &mut g.scope);
            (scope.item, scope.typed_item, scope.items) = (narrow, item, width * height);
            (scope.thread, scope.threads) = (narrow, scope.items);
            (scope.cell, scope.converged) = (Some(cell), false);
            match extents[1] > 1 && g.one_in(3) {
                true => g.matrix_product(),
                false => g.idioms(),
            }
        };
        if self.rng.bool() {
            self.if_else(inside, fill, |_| {});
        } else {
            let outside = self.b.not(inside);
            self.essential(|g| g.b.break_if(outside, exit));
            fill(self);
        }
    }

    fn idioms(&mut self) {
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            match self.rng.u32(..13) {
                0 => self.statements(2),
                2 => self.almost_global(),
                1 => self.fork(Spread::Varying, Self::idiom, |_| {}),
                _ => self.idiom(),
            }
        }
    }

    /// A sum over elements that each tile of a warp finds through a table. Its last may lie outside.
    fn sum_of_a_tile(&mut self) -> Value {
        let (width, ty) = (self.pick(&[4, 8, 8, 16]), self.pick(&[Ty::U32, Ty::I32]));
        let table = self.new_buffer(ty, self.scope.items.div_ceil(width), false);
        let (len, step) = (
            64 + 3 * width - self.pick(&[0, 0, 0, 0, 0, 1, width]),
            self.pick(&[1, 1, 1, u32::MAX]),
        );
        let elements = self.new_buffer(Ty::U32, len, false);
        let [tile, place] = [BinaryOp::Div, BinaryOp::Rem]
            .map(|op| self.b.binary_imm(op, self.scope.item, width.into()));
        let pointer = self.checked(table, tile);
        let (entry, place) = (self.b.load(ty, pointer), self.b.cast(ty, place));
        let (start, place) = (
            self.b.binary_imm(BinaryOp::And, entry, 63),
            self.b.binary_imm(BinaryOp::Mul, place, step.into()),
        );
        let start = self.b.binary_imm(
            BinaryOp::Add,
            start,
            if step == 1 { 0 } else { (width - 1).into() },
        );
        let (first, sum) = (self.b.add(start, place), self.new_sum(Ty::U32));
        let (end, step) = (
            self.b
                .binary_imm(BinaryOp::Add, start, (2 * width + 1).into()),
            self.b.constant(ty, width.into()),
        );
        let add = |g: &mut Self, index| {
            let pointer = g.checked(elements, index);
            let (old, element) = (g.b.get(sum), g.b.load(Ty::U32, pointer));
            let new = g.b.add(old, element);
            g.b.set(sum, new);
        };
        add(self, first);
        let holds = |index| Expr::Compare(CompareOp::Lt, index, end);
        self.stepping_loop(first, holds, (BinaryOp::Add, step), |g, _, index| {
            add(g, index)
        });
        self.b.get(sum)
    }

    /// A sum whose count of terms differs from one row of the block to the next.
    fn sum_of_a_row(&mut self) -> Value {
        let (row, sum) = (self.b.expr(Expr::ThreadIdx(1)), self.new_sum(Ty::U32));
        let terms = self.b.binary_imm(BinaryOp::Rem, row, 5);
        self.count_up(terms, |g, _, _| {
            let term = g.load(Ty::U32, Spread::Varying);
            g.accumulate(sum, term);
        });
        self.b.get(sum)
    }

    /// Combines a warp's values by exchanges, of which one may be missing.
    fn butterfly(&mut self, value: Value) -> Value {
        let value = self.b.cast(Ty::U32, value);
        let (op, missing) = (
            self.pick(&[BinaryOp::Add, BinaryOp::Max, BinaryOp::Sub]),
            self.rng.u32(..15),
        );
        (0..5)
            .filter(|&step| step != missing)
            .fold(value, |value, step| {
                let lane = self.b.expr(Expr::Lane);
                let partner = self.b.binary_imm(BinaryOp::Xor, lane, 16 >> step);
                let other = self.b.expr(Expr::Shuffle(value, partner));
                self.b.binary(op, value, other)
            })
    }

    /// Shows a number made from the two positions along x, which may or may not tell blocks apart.
    fn almost_global(&mut self) {
        let ([_, x], _) = self.scope.cell.expect("this is the top of a region");
        let ty = self.pick(&[Ty::U8, Ty::I16, Ty::U32, Ty::U32, Ty::U64]);
        let mut value = match self.rng.u32(..4) {
            0 => self.b.expr(Expr::Lane),
            1 => self.b.expr(Expr::ThreadIdx(0)),
            2 => {
                let guessed_width = 8 << self.rng.u32(..5);
                self.global_position(ty, 0, guessed_width)
            }
            _ => self.b.cast(ty, x),
        };
        if !self.one_in(4) {
            let mask = self.pick(&[3, 7, 12, 15, 31, 32, 63]);
            value = self.b.binary_imm(BinaryOp::And, value, mask);
        }
        let wide = self.b.cast(Ty::I64, value);
        self.observe(wide);
    }

    /// Something that needs no barrier, and that some transform looks for.
    pub(super) fn idiom(&mut self) {
        match self.rng.u32(..44) {
            35..41 => self.pixel_arithmetic(),
            41..44 => self.alternative_stores(),
            0..4 => self.indexed_load(),
            4 | 5 => self.window(),
            6..9 => self.interleaved(),
            9..11 => self.neighbours(),
            11 | 12 | 21 | 22 | 30..33 => self.products(),
            13 => self.small_table(),
            14 => self.sparse_row(),
            15 | 16 => self.matrix_product(),
            17 | 18 => self.row_walk(),
            19 => self.tiles_of_a_row(),
            20 => self.steady_factor(),
            23 | 24 => self.extremes(),
            25 => self.tally(),
            28 => self.c_loop(),
            33 | 34 => self.phases(),
            26 | 27 => self.pooled_pixels(),
            _ => self.mostly_narrow(),
        }
    }
}
