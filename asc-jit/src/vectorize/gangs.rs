//! The loops that take a region's threads a gang at a time.

use asc_ir::{Expr, Kernel, LOCKSTEP_LANES, Mode, Op, Threads, WARP_SIZE, statement_count, walk};

use super::{Pieces, Vectorizer};
use crate::Options;
use crate::analysis::{Definitions, Divergence, Scope, register_pressure};
use crate::lanes::{Binary, Calc, Cold, Compare, Conversion, Elem, Flow, Reg, Type};
use crate::reshape::has_collectives;

/// A region with more statements is lowered once, with a mask, if its rows end in part of a gang.
const LARGEST_COPIED: usize = 500;
/// The most statements in a row of gangs that is laid out without a loop.
const MOST_UNROLLED: u64 = 160;
/// The registers left for constants and temporaries.
const SPARE_REGISTERS: u32 = 2;

pub struct Gang {
    pub mode: Mode,
    pub lanes: u32,
    /// How many groups of registers are worked on one after another.
    pub strands: usize,
    /// Whether what lies just past its loads is likely to be read soon. In a strided loop it is not.
    pub prefetches: bool,
    pub divergence: Divergence,
    /// The position of lane 0's thread.
    pub position: [Reg; 3],
}

/// How many threads of a region run at a time.
pub struct GangSize {
    pub lanes: u32,
    /// The lanes that are worked on side by side: enough to hide latency, but not to spill.
    side_by_side: u32,
}

impl GangSize {
    pub fn of(
        kernel: &Kernel,
        definitions: &Definitions,
        region: &Threads,
        options: &Options,
    ) -> Self {
        let features = options.backend.features();
        let divergence = Divergence::of(kernel, definitions, region, Scope::Gang(features.lanes));
        let pressure = register_pressure(kernel, &region.body, |value| {
            divergence.shape(value).stride().is_none()
        });
        let registers = match options.interleave {
            false => 1,
            true if 4 * pressure + SPARE_REGISTERS <= features.registers => 4,
            true => 2,
        };
        let side_by_side = (registers * features.lanes).min(WARP_SIZE);
        let lanes = match (region.mode, kernel.as_constant(region.shape[0])) {
            (Mode::Lockstep, _) => LOCKSTEP_LANES,
            _ if has_collectives(&region.body) => WARP_SIZE,
            (_, Some(width)) => {
                let evenly = 1 << width.trailing_zeros();
                let fitting = if evenly >= features.lanes {
                    evenly
                } else {
                    (width as u32).next_power_of_two()
                };
                fitting.clamp(features.lanes, side_by_side)
            }
            (_, None) => side_by_side,
        };
        GangSize {
            lanes,
            side_by_side,
        }
    }
}

impl Vectorizer<'_> {
    pub(super) fn gang(&self) -> &Gang {
        self.gang
            .as_ref()
            .expect("the verifier keeps threads inside regions")
    }

    pub(super) fn region(&mut self, region: &Threads) {
        let size = GangSize::of(self.kernel, &self.definitions, region, self.options);
        let GangSize {
            lanes,
            side_by_side,
        } = size;
        let [width, height, depth] = region.shape.map(|extent| {
            let extent = self.scalar(extent);
            self.b.convert(Conversion::ZeroExtend, Elem::I64, extent)
        });
        self.gang = Some(Gang {
            mode: region.mode,
            lanes,
            strands: lanes.div_ceil(side_by_side) as usize,
            prefetches: self.options.prefetch && !self.frames.iter().any(|frame| frame.is_loop),
            divergence: Divergence::of(self.kernel, &self.definitions, region, Scope::Gang(lanes)),
            position: [self.b.i32(0); 3],
        });
        self.count(depth, 1, |this, z| {
            this.move_to(2, z);
            this.count(height, 1, |this, y| {
                this.move_to(1, y);
                this.row(region, width);
            });
        });
        self.b.flush();
        (self.gang, self.mask) = (None, Pieces::new());
    }

    fn move_to(&mut self, axis: usize, at: Reg) {
        let narrow = self.b.convert(Conversion::Truncate, Elem::I32, at);
        self.b
            .assume(Calc::Convert(Conversion::ZeroExtend, narrow), at);
        self.gang.as_mut().expect("a region is open").position[axis] = narrow;
    }

    fn row(&mut self, region: &Threads, width: Reg) {
        let lanes = u64::from(self.gang().lanes);
        let whole = self.b.binary_imm(Binary::And, width, !(lanes - 1));
        let has_tail = self.b.compare(Compare::Ne, whole, width);
        let size = statement_count(&region.body);
        if size > LARGEST_COPIED && !self.b.is_all(has_tail, 0) {
            let end = self.b.binary_imm(Binary::Add, width, lanes - 1);
            let end = self.b.binary_imm(Binary::And, end, !(lanes - 1));
            return self.count(end, lanes, |this, x| this.run_gang(region, x, Some(width)));
        }
        let gangs = self
            .b
            .program
            .splat_constant(whole)
            .map(|whole| whole / lanes);
        let is_straight = region.body.iter().all(|stmt| match stmt.op {
            Op::Let(_, Expr::Load(ty, pointer)) => {
                self.is_uniform(pointer) || self.is_contiguous(pointer, ty)
            }
            Op::Store(pointer, value) => self.is_contiguous(pointer, self.ty(value)),
            ref op => matches!(op, Op::Let(_, expr) if expr.is_pure()),
        });
        if let Some(gangs) = gangs.filter(|gangs| gangs * size as u64 <= MOST_UNROLLED)
            && is_straight
            && self.options.unroll_gangs
        {
            for gang in 0..gangs {
                let x = self.b.i64(gang * lanes);
                self.run_gang(region, x, None);
            }
            return self.when(has_tail, Cold::Neither, |this| {
                this.run_gang(region, whole, Some(width))
            });
        }
        let has_whole = self.b.compare_imm(Compare::Ne, whole, 0);
        self.when(has_whole, Cold::Neither, |this| {
            this.count(whole, lanes, |this, x| this.run_gang(region, x, None))
        });
        self.when(has_tail, Cold::Neither, |this| {
            this.run_gang(region, whole, Some(width))
        });
    }

    /// Runs the gang that starts at `x`, less any threads from `end` on.
    fn run_gang(&mut self, region: &Threads, x: Reg, end: Option<Reg>) {
        self.move_to(0, x);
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
        debug_assert_eq!(self.b.ty(self.mask[0]), Type::MASK);
        self.run_block(region.exit, &region.body);
        walk(&region.body, &mut |stmt| {
            if let Op::Set(var, _) = stmt.op {
                self.vars.remove(&var);
            }
        });
    }
}
