//! Checks and prints: both leave their arguments in the frame for the host to format.

use std::mem::offset_of;

use asc_ir::{BinaryOp, CompareOp, Expr, FaultKind, MessageId, Mode, Site, Ty, Value};

use super::arithmetic::binary;
use super::{Note, Vectorizer};
use crate::analysis::signed_stride;
use crate::frame::{GANG_BYTES, Header, Report, status};
use crate::lanes::{Address, Binary, Cold, Compare, Conversion, Elem, Flow, Inst, Reg, Storage};

/// The farthest apart that lanes may be for a test of their ends alone.
const FARTHEST: u64 = 1 << 24;

impl Vectorizer<'_> {
    pub(super) fn check(
        &mut self,
        ok: Value,
        kind: FaultKind,
        message: MessageId,
        args: &[Value],
        site: Site,
    ) {
        if self.plan.declined == Some(message) {
            let ok = self.scalar(ok);
            return self.branch(
                ok,
                Cold::Otherwise,
                |_| {},
                |this| this.b.push(Inst::Return(status::DECLINED)),
            );
        }
        if kind == FaultKind::OutOfBounds
            && self.frames[self.loops_outside..]
                .iter()
                .any(|frame| frame.is_loop)
        {
            self.note(Note::CheckInLoop);
        }
        let report = self.new_report(Some(kind), message, args, site);
        if self.is_uniform(ok) {
            let fail = |this: &mut Self| {
                this.each_lane(&this.mask.clone(), args, false, |this, args, free| {
                    this.fail(report, args, free)
                });
            };
            let ok = self.scalar(ok);
            return self.branch(ok, Cold::Otherwise, |_| {}, fail);
        }
        let values: Vec<Value> = args.iter().copied().chain([ok]).collect();
        let find_fault = |this: &mut Self| {
            this.each_lane(&this.mask.clone(), &values, false, |this, scalars, free| {
                let (&ok, args) = scalars.split_last().expect("the condition is there");
                this.branch(
                    ok,
                    Cold::Otherwise,
                    |_| {},
                    |this| this.fail(report, args, free),
                );
            });
        };
        if let Some(all_pass) = self.passes_in_every_lane(ok) {
            return self.branch(all_pass, Cold::Otherwise, |_| {}, find_fault);
        }
        let ok = self.vector(ok);
        let failing = self.zip(Binary::AndNot, &self.mask.clone(), &ok);
        let any = self.any(&failing);
        self.when(any, Cold::Then, find_fault);
    }

    fn fail(&mut self, report: u32, args: &[Reg], free: Address) {
        self.leave_report(report, args, free);
        self.b.push(Inst::Return(status::FAULT));
    }

    /// A scalar test that is enough for `ok` to hold throughout the gang.
    fn passes_in_every_lane(&mut self, ok: Value) -> Option<Reg> {
        let Expr::Compare(CompareOp::Lt, index, length) = self.definitions.get(ok)? else {
            return None;
        };
        let ty = Some(self.ty(index))
            .filter(|ty| matches!(ty, Ty::U32 | Ty::U64) && self.is_uniform(length))?;
        let length = self.scalar(length);
        let Some(stride) = self.shape(index).stride() else {
            return self.pattern_is_below(index, length);
        };
        let stride =
            Some(signed_stride(ty, stride)).filter(|stride| stride.unsigned_abs() < FARTHEST)?;
        let (span, first) = (
            stride * i64::from(self.gang().lanes - 1),
            self.scalar(index),
        );
        let lowest = self.b.binary_imm(Binary::Add, first, span.min(0) as u64);
        let (fits, follows) = (
            self.range_is_below(lowest, span.unsigned_abs(), length),
            self.follows(index),
        );
        Some(self.b.and(fits, follows))
    }

    /// The same for an index with a pattern, if all lanes are on and so its ends are real ones.
    fn pattern_is_below(&mut self, index: Value, length: Reg) -> Option<Reg> {
        // An index that was widened is the same either way, where it stays below 2^31.
        let (index, limit) = match self.definitions.get(index) {
            Some(Expr::Cast(Ty::U64, narrow)) if matches!(self.ty(narrow), Ty::I32 | Ty::U32) => {
                (narrow, 1 << 31)
            }
            _ => (index, u64::MAX),
        };
        let (ty, patterns) = (
            self.ty(index),
            self.patterns(index).filter(|_| self.is_full(&self.mask))?,
        );
        let (limit, mut all_pass) = (self.b.like(length, limit), self.b.i32(1));
        let length = binary(&mut self.b, BinaryOp::Min, Ty::U64, length, limit);
        for run in patterns.chunk_by(|a, b| a.base == b.base) {
            let first = run[0].offsets[0];
            let offsets = run.iter().flat_map(|pattern| &pattern.offsets);
            let steps = offsets.map(|offset| signed_stride(ty, offset.wrapping_sub(first)));
            let (least, most) = (steps.clone().min()?, steps.max()?);
            (most.abs_diff(least) < FARTHEST && run.iter().all(|pattern| !pattern.is_partial))
                .then_some(())?;
            let mut lowest =
                self.b
                    .binary_imm(Binary::Add, run[0].base, first.wrapping_add(least as u64));
            if self.b.ty(lowest) != self.b.ty(length) {
                lowest = self.b.convert(Conversion::ZeroExtend, Elem::I64, lowest);
            }
            let fits = self.range_is_below(lowest, most.abs_diff(least), length);
            all_pass = self.b.and(all_pass, fits);
        }
        Some(all_pass)
    }

    /// Whether all of `lowest..=lowest + span` is below `length`, without wrapping.
    fn range_is_below(&mut self, lowest: Reg, span: u64, length: Reg) -> Reg {
        let (span, zero) = (self.b.like(length, span), self.b.like(length, 0));
        let (is_short, room) = (
            self.b.compare(Compare::Below, length, span),
            self.b.binary(Binary::Sub, length, span),
        );
        let room = self.b.select(is_short, zero, room);
        self.b.compare(Compare::Below, lowest, room)
    }

    pub(super) fn print(&mut self, message: MessageId, args: &[Value], site: Site) {
        let report = self.new_report(None, message, args, site);
        let is_one_thread = self
            .gang
            .as_ref()
            .is_some_and(|gang| gang.mode == Mode::Lockstep);
        self.block(|this, printed| {
            this.each_lane(&this.mask.clone(), args, false, |this, args, free| {
                this.leave_report(report, args, free);
                this.b.push(Inst::Call(
                    crate::run::print_report as *const () as u64,
                    this.frame,
                ));
                if is_one_thread {
                    this.b.push(Inst::Break(printed));
                }
            });
        });
    }

    fn new_report(
        &mut self,
        fault: Option<FaultKind>,
        message: MessageId,
        args: &[Value],
        site: Site,
    ) -> u32 {
        self.reports.push(Report {
            fault,
            message: self.kernel.messages[message].clone(),
            location: self.kernel.sites[site],
            calls: self.kernel.calls[site].clone(),
            args: args.iter().map(|&arg| self.ty(arg)).collect(),
            names_thread: fault.is_some()
                && self.thread.is_some_and(|thread| thread.0 == Mode::Simt),
        });
        self.reports.len() as u32 - 1
    }

    fn leave_report(&mut self, report: u32, args: &[Reg], free: Address) {
        let end = free.offset as u32 - self.staging + 8 * args.len() as u32;
        self.staging_row(end / GANG_BYTES);
        for (word, &arg) in (0..).zip(args) {
            self.b.store(Storage::Whole, free.plus(8 * word), arg);
        }
        for (field, value) in [
            (offset_of!(Header, report), report),
            (offset_of!(Header, report_args), free.offset as u32),
        ] {
            let value = self.b.i32(value);
            self.b.store(Storage::Whole, self.header(field), value);
        }
    }
}
