//! Threads that do the same for 2, 4 or 8 neighbouring elements.

use asc_ir::*;

use super::records::Records;
use super::{Generator, Spread};

/// Where each copy of a calculation finds an operand.
#[derive(Clone, Copy)]
enum Operand {
    Shared(Value),
    /// A constant of its own.
    Counting,
    /// Its own field of a record, or that whose number differs in these bits.
    Field(Records, u32),
}

impl Generator {
    fn copies(&mut self) -> (Ty, u32) {
        let any = self.number_type();
        (
            self.pick(&[Ty::F32, Ty::U32, any]),
            self.pick(&[2, 4, 4, 8]),
        )
    }

    pub(super) fn neighbours(&mut self) {
        if self.one_in(3) {
            return self.row_of_sums(false);
        }
        let ((ty, copies), item, items) = (self.copies(), self.scope.typed_item, self.scope.items);
        let stride = copies * self.pick(&[1, 1, 1, 1, 2]);
        let [input, output] =
            [false, true].map(|writable| self.buffer_records(ty, stride, items, writable));
        let steps = Vec::from_iter((0..self.rng.u32(1..4)).map(|_| {
            let op = self.choose(BinaryOp::ALL.into_iter().filter(|op| op.accepts(ty)));
            let flip = self.rng.u32(..stride) * u32::from(self.one_in(4));
            let operand = match self.rng.u32(..8) {
                0 => Operand::Shared(self.value(ty, Spread::Varying)),
                1 | 2 => Operand::Shared(self.value(ty, Spread::Uniform)),
                3 => Operand::Counting,
                4 | 5 => Operand::Field(output, flip),
                _ => Operand::Field(self.buffer_records(ty, stride, items, false), flip),
            };
            (op.expect("every type has one"), operand)
        }));
        // With the stores between the loads, a copy may see what an earlier one wrote.
        let batch = self.pick(&[1, copies]);
        let odd_one = self.rng.u32(..10 * copies);
        self.masked(|g| {
            for first in (0..copies).step_by(batch as usize) {
                let results = Vec::from_iter((first..first + batch).map(|copy| {
                    let start = g.read_field(input, item, copy);
                    steps.iter().fold(start, |value, &(op, operand)| {
                        let operand = match operand {
                            Operand::Shared(value) => value,
                            Operand::Counting => {
                                g.b.constant(ty, eval::cast(Ty::U32, ty, (copy + 2).into()))
                            }
                            Operand::Field(records, flip) => {
                                g.read_field(records, item, copy ^ flip)
                            }
                        };
                        g.b.binary(
                            if copy == odd_one { BinaryOp::Sub } else { op },
                            value,
                            operand,
                        )
                    })
                }));
                for (copy, value) in (first..).zip(results) {
                    g.write_field(output, item, copy, value);
                }
            }
        });
    }

    /// A thread's rows of a matrix product. If `is_staged`, one factor passes through shared memory.
    pub(super) fn row_of_sums(&mut self, is_staged: bool) {
        let ((ty, copies), items) = (self.copies(), self.scope.items);
        let (rows, trips) = (self.pick(&[1, 1, 2]), self.rng.u32(1..4));
        let (item, thread, threads) = (self.scope.item, self.scope.thread, self.scope.threads);
        let left = self.buffer_records(ty, rows, trips, false);
        let right = self.buffer_records(ty, copies, trips * items, false);
        let tile = is_staged.then(|| self.shared_records(ty, copies, threads));
        let sums = Vec::from_iter((0..rows * copies).map(|_| self.new_sum(ty)));
        let count = self.uniform(Ty::U32, trips.into());
        self.count_up(count, |g, _, trip| {
            let start = g.b.binary_imm(BinaryOp::Mul, trip, items.into());
            let mut source = (right, g.b.add(start, item));
            if let Some(tile) = tile {
                for copy in 0..copies {
                    let value = g.read_field(source.0, source.1, copy);
                    g.write_field(tile, thread, copy, value);
                }
                g.wait();
                source = (tile, g.other_thread());
            }
            for (row, sums) in (0..).zip(sums.chunks(copies as usize)) {
                let a = g.read_field(left, trip, row);
                for (copy, &sum) in (0..).zip(sums) {
                    let b = g.read_field(source.0, source.1, copy);
                    let (old, product) = (g.b.get(sum), g.b.mul(a, b));
                    let new = g.b.add(old, product);
                    g.b.set(sum, new);
                }
            }
            if is_staged {
                g.wait();
            }
        });
        for sums in sums.chunks(copies as usize) {
            let output = self.buffer_records(ty, copies, items, true);
            for (copy, &sum) in (0..).zip(sums) {
                let value = self.b.get(sum);
                self.write_field(output, item, copy, value);
            }
        }
    }
}
