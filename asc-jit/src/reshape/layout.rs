//! How the threads of a block are laid along the lanes.

use asc_ir::{
    BinaryOp, Builder, Expr, Kernel, Label, Mode, Op, Stmt, Threads, Value, WARP_SIZE, any_stmt,
    walk_mut,
};

use super::{extend, rewrite_statements};
use crate::analysis::{Definitions, Divergence, Scope};

/// Rows shorter than this would leave most lanes idle.
const SHORTEST_ROW: u64 = 8;

/// So many loads are taken for a loop that has been unrolled.
const MANY_LOADS: usize = 8;

/// Gangs run along x. Where that would waste lanes or cut a warp in two, the block becomes one row.
pub struct Layout {
    block: [Value; 3],
    /// The shape that is looped over.
    looped: [Value; 3],
    /// Whether each region of a split is yet to get a layout of its own. Until then `Lane` stands for the rank.
    is_open: bool,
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

/// Puts a barrier between a loop whose trips or data differ from row to row and the collectives after it, so that
/// its gangs need not span rows.
fn set_loops_apart(kernel: &Kernel, definitions: &Definitions, region: &mut Threads) {
    let holds =
        |stmt: &Stmt, test: &dyn Fn(&Op) -> bool| any_stmt(std::slice::from_ref(stmt), &test);
    let Some(first) = region
        .body
        .iter()
        .position(|stmt| has_collectives(std::slice::from_ref(stmt)))
    else {
        return;
    };
    let [in_row, in_block] = [Scope::Gang(SHORTEST_ROW as u32), Scope::Block]
        .map(|scope| Divergence::of(kernel, definitions, region, scope));
    let is_rows_own = |op: &Op| matches!(*op, Op::Let(value, Expr::Load(..)) if in_row.is_uniform(value) && !in_block.is_uniform(value));
    let parts_rows = |op: &Op| match op {
        Op::Loop(label, trip) => {
            !in_row.is_divergent(*label)
                && (in_block.is_divergent(*label) || any_stmt(trip, &is_rows_own))
        }
        _ => false,
    };
    let stretch = region.body[..first]
        .iter()
        .rev()
        .take_while(|stmt| !holds(stmt, &Op::is_barrier));
    let own_loads = stretch.clone().filter(|stmt| is_rows_own(&stmt.op)).count();
    if own_loads >= MANY_LOADS || stretch.clone().any(|stmt| holds(stmt, &parts_rows)) {
        let site = region.body[first].site;
        region.body.insert(
            first,
            Stmt {
                op: Op::Barrier,
                site,
            },
        );
    }
}

impl Layout {
    /// Chooses a layout, and makes the region ask for positions in its terms. With `may_mix`, only the
    /// stretches that have collectives become one row.
    pub fn choose(
        b: &mut Builder,
        definitions: &Definitions,
        region: &mut Threads,
        may_mix: bool,
    ) -> Layout {
        let block = region.shape;
        let [width, height, depth] = block.map(|extent| b.kernel.as_constant(extent));
        let is_row = height == Some(1) && depth == Some(1);
        let cuts_warps = !is_row
            && has_collectives(&region.body)
            && width.is_none_or(|w| w % u64::from(WARP_SIZE) != 0);
        let may_mix = may_mix && cuts_warps && width.is_some_and(|width| width % SHORTEST_ROW == 0);
        if may_mix {
            set_loops_apart(&b.kernel, definitions, region);
        }
        let mut layout = Layout {
            block,
            looped: block,
            is_open: may_mix && any_stmt(&region.body, &Op::is_barrier),
            max_threads: region.max_threads,
        };
        if !layout.is_open
            && (cuts_warps || !is_row && width.is_some_and(|width| width < SHORTEST_ROW))
        {
            layout = layout.as_one_row(b);
        }
        layout.apply(b, region, WARP_SIZE - 1);
        layout
    }

    fn as_one_row(&self, b: &mut Builder) -> Layout {
        let plane = b.mul(self.block[0], self.block[1]);
        let looped = [b.mul(plane, self.block[2]), b.u32(1), b.u32(1)];
        Layout {
            looped,
            is_open: false,
            ..*self
        }
    }

    /// Rewrites positions in the block, and `Lane` as these bits of the rank.
    fn apply(&self, b: &mut Builder, region: &mut Threads, lane_bits: u32) {
        region.body = rewrite_statements(b, std::mem::take(&mut region.body), &mut |b, op| {
            let op = match op {
                Op::Let(value, Expr::ThreadIdx(axis)) => Op::Let(value, self.coordinate(b, axis)),
                Op::Let(value, Expr::Lane) => Op::Let(
                    value,
                    Expr::Binary(BinaryOp::And, self.rank(b), b.u32(lane_bits)),
                ),
                op => op,
            };
            b.push(op);
        });
    }

    /// Gives each region of a split its own layout, if that was left open.
    pub fn settle(&self, b: &mut Builder, body: &mut [Stmt]) {
        if !self.is_open {
            return;
        }
        let (by_rows, one_row) = (
            Layout {
                is_open: false,
                ..*self
            },
            self.as_one_row(b),
        );
        walk_mut(body, &mut |stmt| {
            if let Op::Threads(region) = &mut stmt.op {
                let own = if has_collectives(&region.body) {
                    &one_row
                } else {
                    &by_rows
                };
                region.shape = own.looped;
                own.apply(b, region, u32::MAX);
            }
        });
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
        if self.is_open {
            return b.expr(Expr::Lane);
        }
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
