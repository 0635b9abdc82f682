//! Threads that work together. All that are running reach these statements.

use asc_twins::Scalar::{self, *};

use crate::arithmetic::NUMBERS;
use crate::body::{AWAIT, Body, Statement, emit};

const PATTERNS: &[Statement] = &[
    Body::collective,
    Body::collective,
    Body::collective,
    Body::shuffle_tree,
    Body::scan,
    Body::tree,
    Body::butterfly,
    Body::partners,
    Body::exchange,
    Body::exchange,
    Body::wavefront,
    Body::first_warp,
    Body::tiled_product,
];

impl Body {
    pub fn cooperate(&mut self) {
        self.pick(PATTERNS)(self);
    }

    fn barrier(&mut self) {
        emit!(self, "asc_syncthreads(){AWAIT};");
    }

    /// Declares a shared array. With `has_gaps`, the pattern reads elements that it does not write.
    fn shared(&mut self, ty: Scalar, len: u32, has_gaps: bool) -> String {
        let name = self.name("s");
        self.prelude += &format!("    let mut {name} = shared::<[{ty}; {len}]>();\n");
        if has_gaps || self.has_leavers {
            self.prelude += &format!(
                "    for j in (t..{len}).step_by(size as usize) {{ {name}[j] = (j * 37) as {ty}; }}\n"
            );
            self.prelude += &format!("    asc_syncthreads(){AWAIT};\n");
        }
        name
    }

    /// A shared array that holds a value from each thread.
    fn staged(&mut self, len: u32, has_gaps: bool) -> (String, Scalar) {
        let ty = self.pick(NUMBERS);
        let name = self.shared(ty, len, has_gaps);
        emit!(self, "{name}[t] = {};", self.expression(ty, 1));
        (name, ty)
    }

    /// A loop in which `step` is each power of two below `end`, rising or falling.
    fn for_each_step(&mut self, end: u32, inside: impl FnOnce(&mut Body)) {
        let (stages, step) = (end.next_power_of_two().ilog2(), self.name("step"));
        let (start, head, next) = match self.rng.u8(..4) {
            0 => (1, format!("while {step} < size.min({end})"), "*= 2"),
            1 => (
                end.next_power_of_two() / 2,
                format!("while {step} > 0"),
                ">>= 1",
            ),
            2 => (1, format!("for _ in 0..{stages}"), "<<= 1"),
            _ => (1, format!("while {step} < (w as u32).min({end})"), "*= 2"),
        };
        emit!(self, "let mut {step} = {start}u32;");
        self.nest(&head, |body| {
            emit!(body, "let step = {step};");
            inside(body);
            emit!(body, "{step} {next};");
        });
    }

    fn tile(&mut self) -> (String, u32) {
        let (name, size) = (
            self.name("tile"),
            self.pick(&[1, 2, 4, 8, 8, 16, 16, 16, 32, 32, 32]),
        );
        emit!(
            self,
            "let {name} = tiled_partition::<{size}>(this_thread_block());"
        );
        (name, size)
    }

    fn collective(&mut self) {
        if self.one_in(4) {
            self.where_inside(Body::dot_product);
        }
        let call = |body: &mut Body| {
            let ((tile, size), ty) = (body.tile(), body.pick(NUMBERS));
            let (value, lane) = (body.operand(ty), body.rng.u32(..=size).to_string());
            let own = format!("({} & 31)", body.operand(U32));
            let lane = body
                .pick(&[&*lane, &lane, "1", "k as u32", &own])
                .to_owned();
            let (ty, call) = match body.rng.u8(..8) {
                0 => (U32, format!("ballot({})", body.condition())),
                1 if !ty.is_float() => (
                    ty,
                    format!("{}clusive_scan_add({value})", body.pick(&["in", "ex"])),
                ),
                2..5 => (
                    ty,
                    format!(
                        "shfl{}({value}, {lane})",
                        body.pick(&["", "_up", "_down", "_xor"])
                    ),
                ),
                _ => (
                    ty,
                    format!(
                        "reduce_{}({value})",
                        body.pick(&["add", "add", "min", "max"])
                    ),
                ),
            };
            body.bind(ty, &format!("{tile}.{call}{AWAIT}"));
        };
        match self.rng.u8(..5) {
            0 => {
                let head = format!("if {}", self.condition());
                self.accumulate(&head, call);
            }
            1 => self.where_inside(|body| {
                body.load();
                call(body);
                body.store();
            }),
            _ => call(self),
        }
    }

    fn shuffle_tree(&mut self) {
        let ((tile, size), ty) = (self.tile(), self.pick(NUMBERS));
        let start = self.operand(ty);
        let (value, way) = (self.bind(ty, &start), self.pick(&["up", "down", "xor"]));
        self.for_each_step(size, |body| {
            emit!(body, "let other = {tile}.shfl_{way}({value}, step){AWAIT};");
            let test = if way == "up" {
                format!("{tile}.thread_rank() >= step")
            } else {
                "true".into()
            };
            emit!(
                body,
                "if {test} {{ {value} = {}; }}",
                body.combine(ty, &value, "other")
            );
        });
    }

    fn scan(&mut self) {
        let threads = self.most_threads();
        let (s, ty) = self.staged(threads, false);
        let (test, other) = self.pick(&[
            ("t >= step", "t - step"),
            ("t + step < size", "t + step"),
            ("t as i32 - step as i32 >= 0", "t - step"),
        ]);
        self.for_each_step(threads, |body| {
            body.barrier();
            emit!(
                body,
                "let other = if {test} {{ {s}[{other}] }} else {{ 0 as {ty} }};"
            );
            body.barrier();
            let sum = body.combine(ty, &format!("{s}[t]"), "other");
            emit!(
                body,
                "if {} {{ {s}[t] = {sum}; }}",
                body.pick(&[test, "true"])
            );
        });
        self.bind(ty, &format!("{s}[t]"));
    }

    fn tree(&mut self) {
        let threads = self.most_threads();
        let (s, ty) = self.staged(threads, false);
        let (to, test, from) = self.pick(&[
            ("t", "t < step && t + step < size", "to + step"),
            ("t", "t % (2 * step) == 0 && t + step < size", "to + step"),
            ("2 * step * t", "to + step < size", "to + step"),
            ("(t + 1) * 2 * step - 1", "to < size", "to - step"),
        ]);
        self.for_each_step(threads, |body| {
            body.barrier();
            let sum = body.combine(ty, &format!("{s}[to]"), &format!("{s}[{from}]"));
            emit!(body, "let to = {to}; if {test} {{ {s}[to] = {sum}; }}");
        });
        self.barrier();
        let read = self.pick(&["0", "t", "size - 1"]);
        self.bind(ty, &format!("{s}[{read}]"));
    }

    fn butterfly(&mut self) {
        let points = 2 * self.most_threads().next_power_of_two();
        let (s, ty) = self.staged(points, true);
        let twiddles = self.input(ty);
        let first = self.pick(&[
            "2 * (t - low) + low",
            "((t - low) << 1) | low",
            "t / step * 2 * step + t % step",
            "2 * t - low",
        ]);
        self.for_each_step(points, |body| {
            body.barrier();
            emit!(body, "let low = t & (step - 1); let first = {first};");
            let factor = body.pick(&[
                String::new(),
                format!(" * {twiddles}[step + low]"),
                format!(" + {twiddles}[low * (4 / step)]"),
            ]);
            emit!(
                body,
                "let (a, b) = ({s}[first], {s}[first + step]{factor});"
            );
            emit!(
                body,
                "{s}[first] = {}; {s}[first + step] = a - b;",
                body.combine(ty, "a", "b")
            );
        });
        self.barrier();
        self.bind(ty, &format!("{s}[t] + {s}[t + size]"));
    }

    fn partners(&mut self) {
        let len = self.most_threads().next_power_of_two();
        let (s, ty) = self.staged(len, true);
        let (partner, sorts) = (
            self.pick(&["t ^ step", "t ^ step", "t ^ (2 * step - 1)"]),
            self.one_in(2),
        );
        self.for_each_step(len, |body| {
            body.barrier();
            emit!(body, "let partner = {partner};");
            if sorts {
                let swap =
                    format!("if (a > b) == (t & 8 == 0) {{ {s}[t] = b; {s}[partner] = a; }}");
                emit!(
                    body,
                    "if partner > t {{ let (a, b) = ({s}[t], {s}[partner]); {swap} }}"
                );
            } else {
                emit!(body, "let (a, b) = ({s}[t], {s}[partner]);");
                body.barrier();
                emit!(
                    body,
                    "{s}[t] = if t & step == 0 {{ {} }} else {{ b - a }};",
                    body.combine(ty, "a", "b")
                );
            }
        });
        self.barrier();
        self.bind(ty, &format!("{s}[t]"));
    }

    /// Each thread writes at one index, and reads at others.
    fn exchange(&mut self) {
        const OWN: &[&str] = &[
            "t",
            "t",
            "t + 2",
            "size - 1 - t",
            "2 * t",
            "3 * t + 1",
            "t + t / 32",
            "t ^ 3",
            "(t + 1) % size",
            "t.reverse_bits() >> 23",
            "t % block_dim().x * (size / block_dim().x + 1) + t / block_dim().x",
        ];
        const SHARED: &[&str] = &[
            "0",
            "k as u32",
            "t / 2",
            "t % 16",
            "t / 16",
            "t + 1",
            "t.max(1) - 1",
            "(t + 1).min(size - 1)",
            "t & !7",
        ];
        let ty = self.pick(NUMBERS);
        let s = self.shared(ty, (3 * self.most_threads() + 16).max(512), true);
        let round = |body: &mut Body| {
            let test = if body.one_in(4) {
                body.condition()
            } else {
                "true".into()
            };
            emit!(
                body,
                "if {test} {{ {s}[{}] = {}; }}",
                body.pick(OWN),
                body.expression(ty, 1)
            );
            body.barrier();
            for _ in 0..body.rng.u8(1..4) {
                let indices = body.pick(&[OWN, SHARED]);
                let index = body.pick(indices);
                body.bind(ty, &format!("{s}[{index}]"));
            }
        };
        if self.one_in(2) {
            return round(self);
        }
        self.accumulate("for _ in 0..k % 4", |body| {
            round(body);
            body.barrier();
        });
    }

    /// A table that is filled a diagonal at a time.
    fn wavefront(&mut self) {
        let (ty, side) = (
            self.pick(&[I32, I32, U32, F32, I16]),
            self.pick(&[4, 8, 11, 16]),
        );
        let (s, pitch) = (self.shared(ty, (side + 1) * (side + 1), true), side + 1);
        let own = self.operand(ty);
        self.nest(&format!("for diagonal in 0..{}i32", 2 * side - 1), |body| {
            emit!(
                body,
                "let (row, col) = (t as i32, diagonal - t as i32); let at = row * {pitch} + col;"
            );
            let best = format!("({s}[at] + {own}).max({s}[at + 1]).min({s}[at + {pitch}] + {own})");
            emit!(
                body,
                "if row < {side} && col >= 0 && col < {side} {{ {s}[at + {pitch} + 1] = {best}; }}"
            );
            body.barrier();
        });
        self.bind(ty, &format!("{s}[t % {}]", pitch * pitch));
    }

    /// Each warp reduces its own values, and the first reduces theirs.
    fn first_warp(&mut self) {
        let ty = self.pick(NUMBERS);
        let (parts, total) = (self.shared(ty, 32, false), self.shared(ty, 1, false));
        let fold = self.pick(&["add", "max"]);
        let reduce = |value: &str| {
            format!("tiled_partition::<32>(this_thread_block()).reduce_{fold}({value}){AWAIT}")
        };
        emit!(self, "let part = {};", reduce(&self.operand(ty)));
        emit!(self, "if t % 32 == 0 {{ {parts}[t / 32] = part; }}");
        self.barrier();
        let head = self.pick(&["if t / 32 == 0", "if t < 32", "if t >> 5 == 0"]);
        self.nest(head, |body| {
            emit!(
                body,
                "let sum = {};",
                reduce(&format!(
                    "if t < size.div_ceil(32) {{ {parts}[t] }} else {{ 0 as {ty} }}"
                ))
            );
            emit!(body, "if t == 0 {{ {total}[0] = sum; }}");
        });
        self.barrier();
        self.bind(ty, &format!("{total}[0]"));
    }

    /// A register tile that lives across barriers, and is fed from shared memory.
    fn tiled_product(&mut self) {
        let ([a, b, ty], index) = (self.product_types(), self.index);
        let (tile, across, depth) = (
            self.declare_tile(ty),
            self.pick(&[2, 4, 8, 16]),
            self.pick(&[1, 2, 4]),
        );
        let (down, (_, rows, columns)) = (self.most_threads().div_ceil(across), &tile);
        let (height, width) = (down * rows, across * columns);
        let stages = [(a, height), (b, width)].map(|(ty, len)| {
            (
                self.shared(ty, depth * len, false),
                self.input(ty),
                depth * len,
            )
        });
        let column = self.pick(&[
            format!("col * {columns} + c"),
            format!("col + {across} * c"),
        ]);
        emit!(
            self,
            "let (row, col) = ((t / {across}) as {index}, (t % {across}) as {index});"
        );
        self.nest("for trip in 0..k as u32 % 2 + 1", |body| {
            for (stage, buffer, len) in &stages {
                emit!(body, "for j in (t..{len}).step_by(size as usize) {{ {stage}[j] = {buffer}[trip * {len} + j]; }}");
            }
            body.barrier();
            body.nest(&format!("for p in 0..{depth}{index}"), |body| {
                let a = format!("{}[p * {height} + row * {rows} + r]", stages[0].0);
                let b = format!("{}[p * {width} + {column}]", stages[1].0);
                body.for_each_cell(&tile, |body, cell| body.add_product(cell, ty, &a, &b));
            });
            body.barrier();
        });
        self.where_inside(|body| body.store_tile(&tile, ty));
    }
}
