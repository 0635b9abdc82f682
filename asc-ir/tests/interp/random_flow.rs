//! Random control flow, against a plain recursive walk of each thread and of each path.

use std::collections::HashMap;

use crate::*;

const THREADS: u32 = 70;

struct Generator {
    rng: fastrand::Rng,
    thread: Thread,
    vars: Vec<Var>,
    values: Vec<Value>,
    labels: Vec<Label>,
}

impl Generator {
    fn value(&mut self) -> Value {
        self.values[self.rng.usize(..self.values.len())]
    }

    fn list(&mut self, b: &mut Builder, label: Option<Label>, depth: u32) -> Vec<Stmt> {
        let (values, labels) = (self.values.len(), self.labels.len());
        self.labels.extend(label);
        b.open();
        for _ in 0..self.rng.u32(1..7) {
            self.statement(b, depth);
        }
        if depth > 0 && self.rng.u32(..4) == 0 {
            b.push(Op::Break(self.labels[self.rng.usize(..self.labels.len())]));
        }
        self.values.truncate(values);
        self.labels.truncate(labels);
        b.close()
    }

    fn statement(&mut self, b: &mut Builder, depth: u32) {
        let (x, y) = (self.value(), self.value());
        let var = self.vars[self.rng.usize(..self.vars.len())];
        match self.rng.u32(..if depth < 4 { 11 } else { 7 }) {
            0 | 1 => {
                let scaled = b.binary_imm(BinaryOp::Mul, x, self.rng.u64(..) | 1);
                self.values.push(b.add(scaled, y));
            }
            2..5 => b.set(var, x),
            5 => self.values.push(b.get(var)),
            6 => {
                let slot = b.element(self.thread.out, self.thread.index, 8);
                let old = b.load(Ty::U64, slot);
                let (old, x) = (b.binary_imm(BinaryOp::Mul, old, 31), b.cast(Ty::U64, x));
                let hash = b.add(old, x);
                b.store(slot, hash);
            }
            7 | 8 => {
                let cond = b.lt(x, y);
                let then = self.list(b, None, depth + 1);
                let mut otherwise = self.list(b, None, depth + 1);
                otherwise.retain(|_| depth != 2);
                b.push(Op::If {
                    cond,
                    then,
                    otherwise,
                    cold: false,
                });
            }
            9 => self.block(b, depth),
            _ => {
                let (zero, trips) = (b.u32(0), b.binary_imm(BinaryOp::And, x, 3));
                b.for_range(zero, trips, |b, _| self.block(b, depth));
            }
        }
    }

    fn block(&mut self, b: &mut Builder, depth: u32) {
        let label = b.new_label();
        let body = self.list(b, Some(label), depth + 1);
        b.push(Op::Block(label, body));
    }
}

/// Some of its variables start unset, so it may not be valid.
fn random_kernel(seed: u64) -> Kernel {
    simt(THREADS, |b, thread| {
        let mut generator = Generator {
            rng: fastrand::Rng::with_seed(seed),
            thread,
            vars: vec![b.var(thread.index), b.new_var(Ty::U32), b.new_var(Ty::U32)],
            values: vec![thread.index, b.u32(40)],
            labels: vec![thread.exit],
        };
        for _ in 0..3 {
            let body = generator.list(b, None, 0);
            body.into_iter().for_each(|stmt| b.push(stmt.op));
        }
    })
}

/// Follows every path with the set of variables as bits, all ones where no path leads.
#[derive(Default)]
struct Paths {
    at_label: HashMap<Label, u128>,
    reads_unset: bool,
}

impl Paths {
    fn follow(&mut self, body: &[Stmt], mut set: u128) -> u128 {
        for stmt in body {
            set = match &stmt.op {
                Op::Set(var, _) => set | 1 << var.as_u32(),
                Op::Let(_, Expr::Get(var)) => {
                    self.reads_unset |= set >> var.as_u32() & 1 == 0;
                    set
                }
                Op::Break(label) => {
                    *self.at_label.entry(*label).or_insert(!0) &= set;
                    !0
                }
                Op::Loop(label, body) | Op::Block(label, body) => {
                    let at_end = self.follow(body, set);
                    let broken = self.at_label.get(label).copied().unwrap_or(!0);
                    match stmt.op {
                        Op::Loop(..) => broken,
                        _ => broken & at_end,
                    }
                }
                op => {
                    let ends = op.bodies().map(|body| self.follow(body, set));
                    ends.reduce(|a, b| a & b).unwrap_or(set)
                }
            };
        }
        set
    }
}

/// One thread, running alone. Its one word of memory is `hash`.
struct Alone<'a> {
    kernel: &'a Kernel,
    thread: u64,
    values: HashMap<Value, u64>,
    vars: HashMap<Var, u64>,
    hash: u64,
}

impl Alone<'_> {
    fn bits(&self, value: Value) -> u64 {
        (self.kernel.as_constant(value)).unwrap_or_else(|| self.values[&value])
    }

    /// A break is the error.
    fn run(&mut self, body: &[Stmt]) -> Result<(), Label> {
        let catch = |own: Label| move |label| if label == own { Ok(()) } else { Err(label) };
        for stmt in body {
            match &stmt.op {
                Op::Let(value, expr) => {
                    let bits = match *expr {
                        Expr::ThreadIdx(_) => self.thread,
                        Expr::Get(var) => self.vars[&var],
                        Expr::Load(..) => self.hash,
                        expr => eval::expr(self.kernel, expr, |v| Some(self.bits(v))).unwrap_or(0),
                    };
                    self.values.insert(*value, bits);
                }
                Op::Set(var, value) => _ = self.vars.insert(*var, self.bits(*value)),
                Op::Store(_, value) => self.hash = self.bits(*value),
                Op::If { cond, then, .. } if self.bits(*cond) != 0 => self.run(then)?,
                Op::If { otherwise, .. } => self.run(otherwise)?,
                Op::Block(label, body) => self.run(body).or_else(catch(*label))?,
                Op::Loop(label, body) => (0..)
                    .try_for_each(|_| self.run(body))
                    .or_else(catch(*label))?,
                Op::Threads(region) => self.run(&region.body).or_else(catch(region.exit))?,
                Op::Break(label) => return Err(*label),
                op => unreachable!("{op:?} is not generated"),
            }
        }
        Ok(())
    }
}

#[test]
fn the_verifier_and_the_interpreter_agree_with_plain_recursion() {
    let (mut valid, mut invalid) = (0, 0);
    for seed in 0..600 {
        let kernel = random_kernel(seed);
        let mut paths = Paths::default();
        paths.follow(&kernel.body, 0);
        let verdict = verify(&kernel);
        assert_eq!(verdict.is_err(), paths.reads_unset, "{verdict:?}\n{kernel}");
        if paths.reads_unset {
            invalid += 1;
            continue;
        }
        valid += 1;
        let expected = each(THREADS.into(), |thread| {
            let mut alone = Alone {
                kernel: &kernel,
                thread,
                values: HashMap::new(),
                vars: HashMap::new(),
                hash: 0,
            };
            alone.run(&kernel.body).unwrap();
            alone.hash
        });
        assert_eq!(run(&kernel, THREADS as usize), expected, "{kernel}");
    }
    assert!(valid > 100 && invalid > 100, "{valid} and {invalid}");
}
