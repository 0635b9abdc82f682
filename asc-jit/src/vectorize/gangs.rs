//! The loops that take a region's threads a gang at a time.

use asc_ir::{BinaryOp, Expr, Mode, Op, Threads, Ty, Value, any_stmt, statement_count, walk};

use rustc_hash::FxHashSet;

use super::cost::{has_single_edges, has_single_remainder};
use super::gang_size::GangSize;
use super::half_plan::{Ranges, plan_halves};
use super::notes::Note;
use super::{Pieces, Vectorizer};
use crate::analysis::{Divergence, Effects, Place, Scope};
use crate::lanes::{Binary, Calc, Cold, Compare, Conversion, Elem, Flow, Reg};
use crate::speculate::alignment;

/// A region with more statements is lowered once, with a mask, if its rows end in part of a gang.
const LARGEST_COPIED: usize = 2000;
/// The most statements in a row of gangs that is laid out without a loop.
const MOST_UNROLLED: u64 = 320;

/// With more loads, as a stencil has, most find their line there already.
const MOST_PREFETCHED: usize = 3;

pub struct Gang {
    pub mode: Mode,
    pub lanes: u32,
    /// How many groups of registers are worked on one after another.
    pub strands: usize,
    /// Whether what lies just past its loads is likely to be read soon. In a strided loop it is not.
    pub prefetches: bool,
    /// Whether it has a warp of a narrow block, and so parts of several rows.
    pub spans_rows: bool,
    pub divergence: Divergence,
    /// The values that are computed in 16-bit lanes.
    pub halved: FxHashSet<Value>,
}

impl Vectorizer<'_> {
    pub(super) fn gang(&self) -> &Gang {
        self.gang.as_ref().expect("only a gang has vectors")
    }

    fn form_gang(&mut self, region: &Threads, size: GangSize) {
        self.form_gang_of(region, size, Scope::Gang(size.lanes));
    }

    fn form_gang_of(
        &mut self,
        region: &Threads,
        GangSize {
            lanes,
            side_by_side,
        }: GangSize,
        scope: Scope,
    ) {
        let mut loads = 0;
        walk(&region.body, &mut |stmt| {
            loads += usize::from(
                matches!(stmt.op, Op::Let(_, Expr::Load(_, pointer)) if !self.is_in_frame(pointer)),
            )
        });
        let divergence = Divergence::of(self.kernel, &self.definitions, region, scope);
        let has_pairs =
            self.options.half_lanes && lanes.min(side_by_side) > self.b.features().lanes;
        let halved = has_pairs
            .then(|| plan_halves(Ranges(self.kernel, &self.definitions), region, &divergence));
        self.gang = Some(Gang {
            mode: region.mode,
            lanes,
            spans_rows: !self.plan.spread.contains(region.exit),
            strands: lanes.div_ceil(side_by_side) as usize,
            prefetches: self.options.prefetch
                && !self.is_marginal
                && self.plan.is_streaming
                && loads <= MOST_PREFETCHED,
            divergence,
            halved: halved.unwrap_or_default(),
        });
    }

    pub(super) fn region(&mut self, region: &Threads) {
        self.is_marginal = self.plan.rare.contains(region.exit);
        let may_be_single = self.may_run_singly(region);
        let size = GangSize::of(
            self.kernel,
            &self.definitions,
            region,
            self.options,
            may_be_single,
        );
        let size = size.map(|size| {
            if self.is_marginal {
                GangSize::narrowest(region, self.options)
            } else {
                size
            }
        });
        if region.mode == Mode::Simt {
            self.note(Note::Gang(size.map_or(1, |size| size.lanes)));
        }
        let has_single_edges = self.is_marginal
            && has_single_edges(self.kernel, &self.definitions, region, self.options);
        let [width, height, depth] = region.shape.map(|extent| {
            let extent = self.scalar(extent);
            self.b.convert(Conversion::ZeroExtend, Elem::I64, extent)
        });
        self.thread = Some((region.mode, [self.b.i32(0); 3]));
        self.loops_outside = self.frames.len();
        let is_laid_out = size.is_some()
            && self.plan.laid_out.contains(region.exit)
            && self.b.program.splat_constant(width).is_some();
        self.along(depth, 1, is_laid_out, |this, z| {
            this.move_to(2, z);
            this.along(height, 1, is_laid_out, |this, y| {
                this.move_to(1, y);
                match size {
                    Some(size) if has_single_edges => {
                        let is_one = this.b.compare_imm(Compare::Eq, width, 1);
                        this.branch(
                            is_one,
                            Cold::Neither,
                            |this| this.singly(region, None, width),
                            |this| this.row(region, size, width),
                        )
                    }
                    Some(size) if is_laid_out => {
                        this.form_gang(region, size);
                        this.along(width, size.lanes.into(), true, |this, x| {
                            this.run_gang(region, x, Some(width))
                        })
                    }
                    Some(size) => this.row(region, size, width),
                    None => this.singly(region, None, width),
                }
            });
        });
        self.b.flush();
        (self.gang, self.thread, self.mask, self.is_marginal) = (None, None, Pieces::new(), false);
        self.loops_outside = 0;
    }

    /// Runs `body` on each multiple of `step` below `end`: in a loop, or laid out if `end` is a constant.
    fn along(
        &mut self,
        end: Reg,
        step: u64,
        is_laid_out: bool,
        mut body: impl FnMut(&mut Self, Reg),
    ) {
        let Some(end) = self.b.program.splat_constant(end).filter(|_| is_laid_out) else {
            return self.count(end, step, body);
        };
        for at in (0..end).step_by(step as usize) {
            let at = self.b.i64(at);
            body(self, at);
        }
    }

    fn move_to(&mut self, axis: usize, at: Reg) {
        let narrow = self.b.convert(Conversion::Truncate, Elem::I32, at);
        self.b
            .assume(Calc::Convert(Conversion::ZeroExtend, narrow), at);
        self.thread.as_mut().expect("a region is open").1[axis] = narrow;
    }

    fn row(&mut self, region: &Threads, size: GangSize, width: Reg) {
        self.form_gang(region, size);
        let lanes = u64::from(size.lanes);
        let whole = self.b.binary_imm(Binary::And, width, !(lanes - 1));
        let has_tail = self.b.compare(Compare::Ne, whole, width);
        let statements = statement_count(&region.body);
        if self.is_marginal || statements > LARGEST_COPIED && !self.b.is_all(has_tail, 0) {
            let start = self.b.i64(0);
            return self.masked_gangs(region, start, width);
        }
        let gangs = self
            .b
            .program
            .splat_constant(whole)
            .map(|whole| whole / lanes);
        let is_straight = !any_stmt(&region.body, &|op| match *op {
            Op::Let(_, Expr::Load(ty, pointer)) => {
                !self.is_uniform(pointer)
                    && !self.is_contiguous(pointer, ty)
                    && !self.is_by_position(pointer)
            }
            Op::Store(pointer, value) => !self.is_contiguous(pointer, self.ty(value)),
            Op::Let(_, expr) => expr.has_effect(),
            Op::Set(..) | Op::If { .. } | Op::TileSync(_) => false,
            _ => true,
        });
        match gangs.filter(|gangs| gangs * statements as u64 <= MOST_UNROLLED) {
            Some(gangs) if is_straight && self.options.unroll_gangs => {
                for gang in 0..gangs {
                    let x = self.b.i64(gang * lanes);
                    self.run_gang(region, x, None);
                }
            }
            _ => {
                let has_whole = self.b.compare_imm(Compare::Ne, whole, 0);
                self.when(has_whole, Cold::Neither, |this| {
                    this.count(whole, lanes, |this, x| this.run_gang(region, x, None))
                });
            }
        }
        self.when(has_tail, Cold::Neither, |this| {
            this.is_marginal = gangs != Some(0);
            let narrowest = GangSize::narrowest(region, this.options);
            // A chain through a loop needs several registers at once to hide its latency, even if some are idle.
            let has_chain = any_stmt(&region.body, &|op| this.carries_float(op));
            if (gangs.is_none() || has_chain && gangs != Some(0))
                && this.may_overlap(region, narrowest.lanes)
            {
                return this.overlapping_tail(region, has_chain.then_some(size), whole, width);
            }
            if gangs.is_none()
                && this.may_run_singly(region)
                && narrowest.lanes == this.b.features().lanes
                && has_single_remainder(
                    this.kernel,
                    &this.definitions,
                    region,
                    &this.gang().divergence,
                    this.b.features(),
                )
            {
                return this.unmasked_tail(region, narrowest, whole, width);
            }
            if let Some(width) = this
                .b
                .program
                .splat_constant(width)
                .filter(|_| gangs != Some(0))
            {
                let lanes = ((width % lanes) as u32)
                    .next_power_of_two()
                    .max(narrowest.lanes);
                this.form_gang(region, GangSize { lanes, ..size });
            }
            if gangs.is_some() || has_chain {
                return this.run_gang(region, whole, Some(width));
            }
            this.form_gang(region, narrowest);
            this.masked_gangs(region, whole, width);
        });
    }

    /// Whether a pointer into the frame is a constant in each lane, once the gang's position is one.
    fn is_by_position(&self, pointer: Value) -> bool {
        fn visit(this: &Vectorizer, value: Value, budget: &mut u32) -> bool {
            let Some(expr) = this.definitions.get(value).filter(|_| *budget > 0) else {
                return this.kernel.as_constant(value).is_some();
            };
            *budget -= 1;
            let mut all = expr.is_pure() && !matches!(expr, Expr::Param(_) | Expr::BlockIdx(_));
            expr.for_each_operand(|operand| all = all && visit(this, operand, budget));
            all
        }
        let place = Place::of(self.kernel, &self.definitions, pointer);
        let is_fixed =
            |&(term, _): &(Value, u64)| self.is_uniform(term) || visit(self, term, &mut 16);
        self.is_in_frame(pointer) && place.terms.iter().all(is_fixed)
            || visit(self, pointer, &mut 16)
    }

    /// Whether `op` is a loop in which a trip waits for a float from the one before.
    fn carries_float(&self, op: &Op) -> bool {
        let Op::Loop(_, trip) = op else { return false };
        let (mut read, mut carries) = (FxHashSet::default(), false);
        walk(trip, &mut |stmt| match stmt.op {
            Op::Let(value, Expr::Get(var)) if self.ty(value).is_float() => _ = read.insert(var),
            Op::Set(var, _) => carries |= read.contains(&var),
            _ => {}
        });
        carries
    }

    fn may_run_singly(&self, region: &Threads) -> bool {
        self.options.single_threads && !self.plan.spread.contains(region.exit)
    }

    /// Runs the threads `start..end` in whole gangs of this size, and the rest one at a time.
    fn unmasked_tail(&mut self, region: &Threads, size: GangSize, start: Reg, end: Reg) {
        let whole = self
            .b
            .binary_imm(Binary::And, end, !u64::from(size.lanes - 1));
        if size.lanes < self.gang().lanes {
            self.form_gang(region, size);
            let has_gang = self.b.compare(Compare::Ne, start, whole);
            self.when(has_gang, Cold::Neither, |this| {
                this.count_from(start, whole, size.lanes.into(), |this, x| {
                    this.run_gang(region, x, None)
                });
            });
        }
        let has_rest = self.b.compare(Compare::Ne, whole, end);
        self.when(has_rest, Cold::Neither, |this| {
            this.singly(region, Some(whole), end)
        });
    }

    /// Runs the threads from `start`, or the first, to `end` one at a time. There is at least one.
    fn singly(&mut self, region: &Threads, start: Option<Reg>, end: Reg) {
        (self.gang, self.mask) = (None, Pieces::new());
        match start {
            Some(start) => self.count_from(start, end, 1, |this, x| this.run_from(region, x)),
            None => self.count(end, 1, |this, x| this.run_from(region, x)),
        }
    }

    /// Whether a gang may start anywhere, and run some threads a second time, at no loss.
    fn may_overlap(&self, region: &Threads, lanes: u32) -> bool {
        self.options.overlap
            && self.may_run_singly(region)
            && region.mode == Mode::Simt
            && Effects::of(&self.definitions, &region.body).is_repeatable()
            && alignment(self.kernel, &self.definitions, &region.body, lanes) == 1
    }

    /// Runs the threads `start..end` in whole gangs, of which the last steps back to end with the row.
    /// They are the narrowest, unless `wide` is given.
    fn overlapping_tail(&mut self, region: &Threads, wide: Option<GangSize>, start: Reg, end: Reg) {
        let size = wide.unwrap_or(GangSize::narrowest(region, self.options));
        let short_row = |this: &mut Self| match wide {
            Some(_) => this.run_gang(region, start, Some(end)),
            None => this.singly(region, None, end),
        };
        let lanes = u64::from(size.lanes);
        let is_short = self.b.compare_imm(Compare::Below, end, lanes);
        self.branch(is_short, Cold::Neither, short_row, |this| {
            this.form_gang_of(region, size, Scope::Neighbours(size.lanes));
            let last = this.b.binary_imm(Binary::Sub, end, lanes);
            this.count_from(start, end, lanes, |this, x| {
                let x = super::arithmetic::binary(&mut this.b, BinaryOp::Min, Ty::U64, x, last);
                this.run_gang(region, x, None)
            });
        });
    }

    /// Runs the threads `start..end`, of which there is at least one.
    fn masked_gangs(&mut self, region: &Threads, start: Reg, end: Reg) {
        let lanes = self.gang().lanes.into();
        self.count_from(start, end, lanes, |this, x| {
            this.run_gang(region, x, Some(end))
        });
    }

    /// Runs the gang that starts at `x`, less any threads from `end` on.
    fn run_gang(&mut self, region: &Threads, x: Reg, end: Option<Reg>) {
        self.mask = match end {
            None => self.constant_pieces(Elem::I32, |_| u64::MAX),
            Some(end) => {
                let left = self.b.binary(Binary::Sub, end, x);
                let left = self.b.convert(Conversion::Truncate, Elem::I32, left);
                let (left, lanes) = (
                    self.b.splat(left),
                    self.constant_pieces(Elem::I32, u64::from),
                );
                self.map(&lanes, |b, lane| b.compare(Compare::Lt, lane, left))
            }
        };
        self.run_from(region, x);
    }

    /// Runs the thread at `x`, or the gang that it leads.
    fn run_from(&mut self, region: &Threads, x: Reg) {
        self.move_to(0, x);
        // With no block around it, the next gang can reuse what this one has computed.
        match !self.options.shortcuts
            || any_stmt(&region.body, &|op| {
                matches!(
                    op,
                    Op::Break(_) | Op::If { .. } | Op::Loop(..) | Op::Check { .. }
                )
            }) {
            true => self.run_block(region.exit, &region.body),
            false => self.statements(&region.body),
        }
        walk(&region.body, &mut |stmt| {
            if let Op::Set(var, _) = stmt.op {
                self.vars.remove(&var);
            }
        });
    }
}
