//! Rewrites the counters of loops, so that threads share them and guards know their ranges.

use asc_ir::{
    BinaryOp, Builder, CompareOp, Expr, Kernel, Label, Op, Stmt, Value, Var, WARP_SIZE, any_stmt,
    walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::induction::{Counter, find_counter};
use crate::analysis::{Definitions, Divergence, Place, Scope};
use crate::reshape::{extend, rewrite_regions, rewrite_statements};

/// A loop with a counter, and what is known of its kernel.
pub struct Counted<'a> {
    definitions: &'a Definitions,
    divergence: &'a Divergence,
    counter: Counter,
    label: Label,
    trip: &'a mut Vec<Stmt>,
}

/// Replaces each loop with what `rewrite` appends, unless that gives `None`, having appended and taken
/// nothing. Gives the kernel, and whether it has changed.
pub fn rewrite_counted(
    kernel: Kernel,
    scope: Scope,
    rewrite: fn(&mut Builder, Counted) -> Option<()>,
) -> (Kernel, bool) {
    fn list(
        b: &mut Builder,
        body: &mut Vec<Stmt>,
        known: (&Definitions, &Divergence),
        rewrite: fn(&mut Builder, Counted) -> Option<()>,
    ) -> bool {
        let ((definitions, divergence), mut has_changed) = (known, false);
        for mut stmt in std::mem::take(body) {
            for inner in stmt.op.bodies_mut() {
                has_changed |= list(b, inner, known, rewrite);
            }
            let mut new = Vec::new();
            if let Op::Loop(label, ref mut trip) = stmt.op
                && let Some(counter) = find_counter(&b.kernel, definitions, body, trip)
                && counter.steps_every_trip
            {
                b.site = stmt.site;
                new = b.nested(|b| {
                    _ = rewrite(
                        b,
                        Counted {
                            definitions,
                            divergence,
                            counter,
                            label,
                            trip,
                        },
                    )
                });
            }
            has_changed |= !new.is_empty();
            body.extend(if new.is_empty() { vec![stmt] } else { new });
        }
        has_changed
    }
    let (definitions, mut has_changed) = (Definitions::of(&kernel), false);
    let kernel = rewrite_regions(kernel, |b, mut region| {
        if any_stmt(&region.body, &|op| matches!(op, Op::Loop(..))) {
            let (divergence, site) = (
                Divergence::of(&b.kernel, &definitions, &region, scope),
                b.site,
            );
            has_changed |= list(b, &mut region.body, (&definitions, &divergence), rewrite);
            b.site = site;
        }
        b.push(Op::Threads(Box::new(region)));
    });
    (kernel, has_changed)
}

/// Appends the loop, with each of its statements replaced by what `rewrite` appends.
fn push_loop(b: &mut Builder, counted: Counted, mut rewrite: impl FnMut(&mut Builder, Op)) {
    let site = b.site;
    let trip = rewrite_statements(b, std::mem::take(counted.trip), &mut rewrite);
    extend(
        b,
        [Stmt {
            op: Op::Loop(counted.label, trip),
            site,
        }],
    );
}

/// Keeps a counter uniform although threads leave on different trips and read it afterwards.
///
/// ```text
/// n = 0                              n = 0; trip = 0
/// while n < 256 && .. { n += 1 }  => while trip < 256 && .. { trip += 1; n += 1 }
/// out[i] = n                         out[i] = n
/// ```
pub fn share_counter(b: &mut Builder, counted: Counted) -> Option<()> {
    let Counted {
        divergence,
        counter,
        ..
    } = counted;
    let is_shared = divergence.is_uniform(counter.start) && divergence.is_uniform(counter.step);
    (is_shared && !counter.is_inclusive && divergence.is_blended(counter.var)).then_some(())?;
    let trip = b.var(counter.start);
    push_loop(b, counted, |b, op| match op {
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
    Some(())
}

/// Counts trips from zero, where all threads make as many but start at different places. They then
/// leave together, and a short loop can be unrolled.
///
/// ```text
/// for j in x - 1..x + 2 { .. }    =>    if x - 1 < x + 2 { for k in 0..3 { j = x - 1 + k; .. } }
/// ```
pub fn count_from_zero(b: &mut Builder, counted: Counted) -> Option<()> {
    let Counted {
        definitions,
        divergence,
        counter,
        ..
    } = counted;
    let is_plain = counter.may_test_ahead(counted.label, counted.trip)
        && b.kernel.as_constant(counter.step) == Some(1);
    (is_plain && b.kernel.as_constant(counter.start).is_none()).then_some(())?;
    let (terms, offset) = Place::difference(&b.kernel, definitions, counter.end, counter.start);
    let gains = terms.is_empty() || !divergence.is_uniform(counter.start);
    (gains && terms.iter().all(|term| divergence.is_uniform(term.0))).then_some(())?;
    let is_entered = b.lt(counter.start, counter.end);
    b.if_then(is_entered, |b| {
        // There may be more trips than a signed counter holds.
        let ty = b.ty(counter.start).unsigned();
        let [zero, offset] = [0, offset].map(|bits| b.kernel.constant(ty, ty.truncate(bits)));
        let trips = terms.iter().fold(offset, |sum, &(term, factor)| {
            let term = b.cast(ty, term);
            let term = b.binary_imm(BinaryOp::Mul, term, ty.truncate(factor));
            b.add(term, sum)
        });
        let (count, mut made) = (b.var(zero), zero);
        push_loop(b, counted, |b, op| match op {
            Op::Let(value, _) if value == counter.current => {
                made = b.get(count);
                let made = b.cast(b.ty(value), made);
                b.push(Op::Let(
                    value,
                    Expr::Binary(BinaryOp::Add, counter.start, made),
                ));
            }
            Op::Let(value, _) if value == counter.done => {
                b.push(Op::Let(value, Expr::Compare(CompareOp::Le, trips, made)))
            }
            // The old counter is kept up, in case it is read later.
            Op::Set(var, _) if var == counter.var => {
                b.push(op);
                let next = b.binary_imm(BinaryOp::Add, made, 1);
                b.set(count, next);
            }
            op => b.push(op),
        });
    });
    Some(())
}

/// Counts trips where neighbours start side by side, and step by the width of a tile that is less than a warp.
/// The counter then keeps whatever pattern its start has.
///
/// ```text
/// for j in (first..end).step_by(8) { .. }    =>    for k in (0..).step_by(8) { j = first + k; if j >= end { break } .. }
/// ```
pub fn count_from_start(b: &mut Builder, counted: Counted) -> Option<()> {
    let Counted {
        counter,
        divergence,
        ..
    } = counted;
    let is_tiles_own = divergence.shape(counter.start).stride() == Some(1) && !counter.is_inclusive;
    (is_tiles_own
        && b.kernel
            .as_constant(counter.step)
            .is_some_and(|step| (8..WARP_SIZE.into()).contains(&step)))
    .then_some(())?;
    let zero = b.constant(b.ty(counter.start), 0);
    let (ahead, mut so_far) = (b.var(zero), zero);
    push_loop(b, counted, |b, op| match op {
        Op::Let(value, _) if value == counter.current => {
            so_far = b.get(ahead);
            b.push(Op::Let(
                value,
                Expr::Binary(BinaryOp::Add, counter.start, so_far),
            ));
        }
        Op::Set(var, _) if var == counter.var => {
            b.push(op);
            let next = b.add(so_far, counter.step);
            b.set(ahead, next);
        }
        op => b.push(op),
    });
    Some(())
}

/// Computes from the counter the other variables that step along with it.
///
/// ```text
/// for k in 0..n { use(x[at]); at += pitch }    =>    for k in 0..n { use(x[first + k * pitch]) }
/// ```
pub fn derive_steppers(b: &mut Builder, counted: Counted) -> Option<()> {
    let counter = counted.counter;
    counted
        .divergence
        .var_shape(counter.var)
        .is_uniform()
        .then_some(())?;
    let (pace, ty) = (
        b.kernel
            .as_constant(counter.step)
            .filter(|&pace| pace > 0)?,
        b.ty(counter.start),
    );
    let mut found = steppers(&b.kernel, &counted);
    // A counter with longer steps may wrap, and then tells only as many bits as it has.
    found.retain(|&(_, var, step)| {
        pace == 1
            || b.kernel.vars[var].bits() <= ty.bits()
                && b.kernel
                    .as_constant(step)
                    .is_some_and(|step| step % pace == 0)
    });
    (!found.is_empty()).then_some(())?;
    let firsts = Vec::from_iter(found.iter().map(|&(_, var, _)| b.get(var)));
    b.set(counter.var, counter.start);
    let mut distance = None;
    push_loop(b, counted, |b, op| {
        let distance = *distance.get_or_insert_with(|| {
            let current = b.get(counter.var);
            let distance = b.sub(current, counter.start);
            b.cast(ty.unsigned(), distance)
        });
        match op {
            Op::Let(value, _)
                if let Some(at) = found.iter().position(|stepper| stepper.0 == value) =>
            {
                let (distance, step) = (b.cast(b.ty(value), distance), found[at].2);
                let ahead = match b.kernel.as_constant(step) {
                    Some(step) => b.binary_imm(BinaryOp::Mul, distance, step / pace),
                    None => b.mul(distance, step),
                };
                b.push(Op::Let(
                    value,
                    Expr::Binary(BinaryOp::Add, firsts[at], ahead),
                ));
            }
            op => b.push(op),
        }
    });
    Some(())
}

/// The integers that gain one uniform step on every trip and have some use: as read, and with that step.
fn steppers(kernel: &Kernel, counted: &Counted) -> Vec<(Value, Var, Value)> {
    let Counted {
        definitions,
        divergence,
        counter,
        ..
    } = *counted;
    let (mut inner, mut sets) = (FxHashSet::default(), FxHashMap::<Var, u32>::default());
    walk(counted.trip, &mut |stmt| match stmt.op {
        Op::Let(value, _) => _ = inner.insert(value),
        Op::Set(var, _) => *sets.entry(var).or_default() += 1,
        _ => {}
    });
    let stepper = |stmt: &Stmt| {
        let Op::Set(var, next) = stmt.op else {
            return None;
        };
        let Expr::Binary(BinaryOp::Add, old, step) = definitions.get(next)? else {
            return None;
        };
        let is_read = definitions.get(old) == Some(Expr::Get(var))
            && inner.contains(&old)
            && definitions.uses(old) > 1;
        let is_steady = !inner.contains(&step) && divergence.is_uniform(step);
        (var != counter.var && sets[&var] == 1 && kernel.ty(old).is_int() && is_read && is_steady)
            .then_some((old, var, step))
    };
    counted.trip.iter().filter_map(stepper).collect()
}
