//! Rewrites SIMT regions until each is a plain loop over threads, with no barrier and no locals.

mod choices;
mod crossing;
mod fuse;
mod hoist;
mod holders;
mod jam;
mod layers;
mod layout;
mod locals;
mod narrow;
mod order;
mod peel;
mod phases;
mod rows;
mod sink;
mod split;
mod spread;
mod tiles;
mod unroll;

use asc_ir::{BinaryOp, Builder, Expr, Kernel, Mode, Op, Stmt, Threads, Value, any_stmt};

pub use choices::choose_elements;
pub use fuse::{Fusion, fuse_blocks};
pub use hoist::hoist_loads;
pub use jam::jam_rows;
pub use layout::has_collectives;
pub use narrow::narrow_regions;
pub use peel::peel_edges;
pub use phases::pair_phases;
pub use rows::take_whole_rows;
pub use sink::sink_stores;
pub use split::RUNNING;
pub use spread::spread_threads;
pub use tiles::tile_walks;
pub use unroll::unroll_rows;

use crate::Options;
use crate::analysis::{Definitions, Packs};
use layout::Layout;

/// Gives locals a place in block memory, and splits regions at their barriers. Afterwards each
/// `Check` in a SIMT region has the thread's position as its last three arguments, and `Lane` counts
/// from the start of a region's row.
pub fn split_regions(kernel: Kernel, options: &Options) -> Kernel {
    let definitions = Definitions::of(&kernel);
    rewrite_regions(kernel, |b, mut region| {
        if region.mode == Mode::Lockstep {
            return b.push(Op::Threads(Box::new(region)));
        }
        // What a thread keeps for neighbouring elements is kept side by side, to be spread.
        let bundles = (options.spread && any_stmt(&region.body, &Op::is_barrier)).then(|| {
            Packs::of_vars(
                &b.kernel,
                &definitions,
                &region.body,
                options.backend.features().lanes as usize,
            )
        });
        let bundles = bundles.unwrap_or_default();
        let layout = Layout::choose(b, &definitions, &mut region, options.mix_layouts);
        let has_barrier = any_stmt(&region.body, &Op::is_barrier);
        locals::place(b, &definitions, &layout, &mut region, has_barrier);
        if has_barrier {
            split::split(b, &definitions, &layout, &region, &bundles, options);
        } else {
            let region = layout.region(b, region.exit, region.body);
            b.push(region);
        }
    })
}

/// Replaces each region with what `rewrite` appends.
pub fn rewrite_regions(
    mut kernel: Kernel,
    mut rewrite: impl FnMut(&mut Builder, Threads),
) -> Kernel {
    let body = std::mem::take(&mut kernel.body);
    let mut b = Builder::new(kernel);
    rewrite_list(&mut b, body, &mut rewrite);
    b.finish()
}

fn rewrite_list(b: &mut Builder, body: Vec<Stmt>, rewrite: &mut impl FnMut(&mut Builder, Threads)) {
    for Stmt { mut op, site } in body {
        b.site = site;
        if let Op::Threads(region) = op {
            rewrite(b, *region);
            continue;
        }
        for body in op.bodies_mut() {
            *body = b.nested(|b| rewrite_list(b, std::mem::take(body), rewrite));
        }
        b.push(op);
    }
}

/// Appends statements, with their own sites.
pub fn extend(b: &mut Builder, body: impl IntoIterator<Item = Stmt>) {
    for Stmt { op, site } in body {
        b.site = site;
        b.push(op);
    }
}

/// Replaces each statement, innermost first, with what `rewrite` appends.
pub fn rewrite_statements(
    b: &mut Builder,
    body: Vec<Stmt>,
    rewrite: &mut impl FnMut(&mut Builder, Op),
) -> Vec<Stmt> {
    b.nested(|b| {
        for Stmt { mut op, site } in body {
            for body in op.bodies_mut() {
                *body = rewrite_statements(b, std::mem::take(body), rewrite);
            }
            b.site = site;
            rewrite(b, op);
        }
    })
}

/// Makes a region's threads count from `start` along an axis.
pub fn count_threads_from(b: &mut Builder, region: &mut Threads, axis: u8, start: Value) {
    region.body = rewrite_statements(b, std::mem::take(&mut region.body), &mut |b, op| match op {
        Op::Let(value, position) if position == Expr::ThreadIdx(axis) => {
            let own = b.expr(position);
            b.push(Op::Let(value, Expr::Binary(BinaryOp::Add, start, own)));
        }
        op => b.push(op),
    });
}
