//! How the threads of a block are laid along the lanes.

use asc_ir::{
    BinaryOp, Builder, Expr, Kernel, Label, Mode, Op, Stmt, Threads, Value, WARP_SIZE, any_stmt,
    walk_mut,
};

use super::{extend, rewrite_statements};

/// Rows shorter than this would leave most lanes idle.
const SHORTEST_ROW: u64 = 8;

/// Gangs run along x. Where that would waste lanes or cut a warp in two, the block becomes one row.
pub struct Layout {
    block: [Value; 3],
    /// The shape that is looped over.
    looped: [Value; 3],
    pub max_threads: u32,
}

/// Whether the threads of a warp must run together.
pub fn has_collectives(body: &[Stmt]) -> bool {
    any_stmt(body, &|op| {
        matches!(
            op,
            Op::TileSync(_) | Op::Let(_, Expr::Ballot(_) | Expr::Shuffle(..))
        )
    })
}

impl Layout {
    /// Chooses a layout, and makes the region ask for positions in its terms.
    pub fn choose(b: &mut Builder, region: &mut Threads) -> Layout {
        let block = region.shape;
        let [width, height, depth] = block.map(|extent| b.kernel.as_constant(extent));
        let cuts_warps =
            has_collectives(&region.body) && width.is_none_or(|w| w % u64::from(WARP_SIZE) != 0);
        let is_row = height == Some(1) && depth == Some(1);
        let mut layout = Layout {
            block,
            looped: block,
            max_threads: region.max_threads,
        };
        if !is_row && (cuts_warps || width.is_some_and(|width| width < SHORTEST_ROW)) {
            let plane = b.mul(block[0], block[1]);
            layout.looped = [b.mul(plane, block[2]), b.u32(1), b.u32(1)];
        }
        region.body = rewrite_statements(b, std::mem::take(&mut region.body), &mut |b, op| {
            let op = match op {
                Op::Let(value, Expr::ThreadIdx(axis)) if layout.looped != block => {
                    Op::Let(value, layout.coordinate(b, axis))
                }
                Op::Let(value, Expr::Lane) => Op::Let(
                    value,
                    Expr::Binary(BinaryOp::And, layout.rank(b), b.u32(WARP_SIZE - 1)),
                ),
                op => op,
            };
            b.push(op);
        });
        layout
    }

    fn coordinate(&self, b: &mut Builder, axis: u8) -> Expr {
        if self.looped == self.block {
            return Expr::ThreadIdx(axis);
        }
        let mut rest = b.expr(Expr::ThreadIdx(0));
        for &extent in &self.block[..axis.into()] {
            rest = b.binary(BinaryOp::Div, rest, extent);
        }
        Expr::Binary(BinaryOp::Rem, rest, self.block[usize::from(axis)])
    }

    pub fn is_row_of_warps(&self, kernel: &Kernel) -> bool {
        let [width, height, depth] = self.block.map(|extent| kernel.as_constant(extent));
        width.is_some_and(|width| width.is_multiple_of(WARP_SIZE.into()))
            && [height, depth] == [Some(1); 2]
    }

    /// The thread's number in its block.
    pub fn rank(&self, b: &mut Builder) -> Value {
        let mut rank = b.expr(Expr::ThreadIdx(2));
        for axis in [1, 0] {
            let before = b.mul(rank, self.looped[usize::from(axis)]);
            let along = b.expr(Expr::ThreadIdx(axis));
            rank = b.add(before, along);
        }
        rank
    }

    /// A region that runs `body` on every thread, and whose faults name the thread.
    pub fn region(&self, b: &mut Builder, exit: Label, mut body: Vec<Stmt>) -> Op {
        let body = b.nested(|b| {
            if any_stmt(&body, &|op| matches!(op, Op::Check { .. })) {
                let position = [0, 1, 2].map(|axis| {
                    let coordinate = self.coordinate(b, axis);
                    b.expr(coordinate)
                });
                walk_mut(&mut body, &mut |stmt| {
                    if let Op::Check { args, .. } = &mut stmt.op {
                        args.extend(position);
                    }
                });
            }
            extend(b, body);
        });
        let (shape, max_threads) = (self.looped, self.max_threads);
        Op::Threads(Box::new(Threads {
            mode: Mode::Simt,
            shape,
            max_threads,
            exit,
            body,
        }))
    }
}
