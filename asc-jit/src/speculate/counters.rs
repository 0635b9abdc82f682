//! Keeps a loop's counter uniform although threads leave on different trips and read it afterwards.
//!
//! ```text
//! n = 0                              n = 0; trip = 0
//! while n < 256 && .. { n += 1 }  => while trip < 256 && .. { trip += 1; n += 1 }
//! out[i] = n                         out[i] = n
//! ```

use asc_ir::{Builder, Expr, Kernel, Op, Stmt};

use super::induction::find_counter;
use crate::analysis::{Definitions, Divergence, Scope};
use crate::reshape::{rewrite_regions, rewrite_statements};

pub fn share_counters(kernel: Kernel) -> Kernel {
    let definitions = Definitions::of(&kernel);
    rewrite_regions(kernel, |b, mut region| {
        let divergence = Divergence::of(&b.kernel, &definitions, &region, Scope::Block);
        share_in(b, &definitions, &divergence, &mut region.body);
        b.push(Op::Threads(Box::new(region)));
    })
}

fn share_in(
    b: &mut Builder,
    definitions: &Definitions,
    divergence: &Divergence,
    body: &mut Vec<Stmt>,
) {
    for mut stmt in std::mem::take(body) {
        stmt.op
            .bodies_mut()
            .for_each(|inner| share_in(b, definitions, divergence, inner));
        if let Op::Loop(_, inner) = &mut stmt.op
            && let Some(counter) = find_counter(&b.kernel, definitions, body, inner)
            && !counter.is_inclusive
            && counter.steps_every_trip
            && divergence.is_blended(counter.var)
            && divergence.is_uniform(counter.start)
            && divergence.is_uniform(counter.step)
        {
            let trip = b.new_var(b.ty(counter.start));
            body.push(Stmt {
                op: Op::Set(trip, counter.start),
                site: stmt.site,
            });
            *inner = rewrite_statements(b, std::mem::take(inner), &mut |b, op| match op {
                Op::Let(value, Expr::Get(var)) if var == counter.var => {
                    b.push(Op::Let(value, Expr::Get(trip)))
                }
                Op::Set(var, next) if var == counter.var => {
                    b.set(trip, next);
                    let own = b.get(var);
                    let own = b.add(own, counter.step);
                    b.set(var, own);
                }
                op => b.push(op),
            });
        }
        body.push(stmt);
    }
}
