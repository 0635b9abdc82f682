//! A body's outline: its blocks, how a thread finds its item, and the test for the edge.

use asc_twins::Cover;
use asc_twins::Scalar::{I32, I64, U32, Usize};
use fastrand::Rng;

use crate::body::{Body, Element, emit};

const ROWS: &[u32] = &[
    1, 5, 8, 16, 24, 32, 32, 33, 48, 64, 64, 96, 100, 128, 128, 256, 256,
];
const BOXES: &[[u32; 3]] = &[
    [16, 16, 1],
    [16, 16, 1],
    [32, 8, 1],
    [32, 4, 2],
    [8, 8, 1],
    [8, 4, 4],
    [64, 2, 1],
    [16, 4, 1],
    [4, 8, 1],
    [2, 16, 2],
    [1, 32, 1],
    [10, 10, 1],
    [7, 5, 3],
    [33, 3, 1],
    [24, 3, 2],
    [12, 4, 1],
    [17, 2, 2],
    [40, 1, 1],
];

pub fn random_body(seed: u64) -> Body {
    let mut rng = Rng::with_seed(seed);
    let (cooperates, exact) = (rng.u8(..5) < 2, rng.u8(..6) == 0);
    let cover = match rng.u8(..10) {
        0 if !cooperates => Cover::Strided,
        0..5 => Cover::Flat { exact },
        _ => Cover::Box { exact },
    };
    let block = |_| match cover {
        Cover::Box { .. } => BOXES[rng.usize(..BOXES.len())],
        _ => [ROWS[rng.usize(..ROWS.len())], 1, 1],
    };
    let blocks = Vec::from_iter((0..2).map(block));
    let index = [U32, U32, U32, I32, I32, I32, Usize, Usize, Usize, I64][rng.usize(..10)];
    let mut body = Body::new(rng, index, blocks, cover);
    body.open(cooperates);
    body
}

/// A body of these statements, with a buffer of `u32`s.
pub fn fixed_body(statements: &str) -> Body {
    let mut body = Body::new(
        Rng::with_seed(0),
        Usize,
        vec![[32, 1, 1]],
        Cover::Flat { exact: true },
    );
    body.buffer(&Element::number(U32), true);
    emit!(body, "let i = global_id(); {statements}");
    body
}

impl Body {
    fn open(&mut self, cooperates: bool) {
        let index = self.index;
        let place = |axis| {
            format!("(block_idx().{axis} * block_dim().{axis} + thread_idx().{axis}) as {index}")
        };
        let thread = match self.cover {
            Cover::Box { .. } => {
                "(thread_idx().z * block_dim().y + thread_idx().y) * block_dim().x + thread_idx().x"
            }
            _ => "thread_idx().x",
        };
        self.prelude += &format!(
            "    let (t, size) = ({thread}, block_dim().x * block_dim().y * block_dim().z);\n"
        );
        let (inside, outside) = match self.cover {
            Cover::Strided => {
                self.exit = Some("continue");
                let head = format!("for i in (global_id() as {index}..n).step_by(global_size())");
                return self.nest(&head, |body| body.work(false));
            }
            Cover::Flat { .. } => {
                let item = self.pick(&[place("x"), format!("global_id() as {index}")]);
                emit!(self, "let i = {item};");
                ("i < n", "i >= n")
            }
            Cover::Box { .. } => {
                emit!(
                    self,
                    "let (x, y, z) = ({}, {}, {});",
                    place("x"),
                    place("y"),
                    place("z")
                );
                self.line("let i = (z * h + y) * w + x;");
                ("x < w && y < h && z < d", "x >= w || y >= h || z >= d")
            }
        };
        self.exit = (!cooperates).then_some("return");
        match (self.cover, self.one_in(2)) {
            (Cover::Flat { exact: true } | Cover::Box { exact: true }, _) => {}
            (_, true) => {
                self.has_leavers = true;
                emit!(self, "if {outside} {{ return; }}");
            }
            (_, false) if cooperates => {
                self.has_idlers = true;
                emit!(self, "let inside = {inside};");
            }
            (_, false) => return self.nest(&format!("if {inside}"), |body| body.work(false)),
        }
        self.work(cooperates);
    }

    /// Divides a flat index into coordinates, by the parameters or by constants.
    fn find_coordinates(&mut self) {
        let index = self.index;
        for (name, constants) in [
            ("w", &[1, 3, 7, 8, 16, 24, 32, 40, 100][..]),
            ("h", &[2, 3, 4, 5]),
        ] {
            if self.one_in(4) {
                let constant = self.pick(constants);
                emit!(self, "let {name} = {constant}{index};");
            }
        }
        let way = self.pick(&[
            "let (x, y, z) = (i % w, i / w % h, i / w / h);",
            "let (x, y, z) = (i % w, i % (w * h) / w, i / (w * h));",
            "let (z, rest) = (i / (w * h), i % (w * h)); let (y, x) = (rest / w, rest % w);",
            "let row = i / w; let z = row / h; let (x, y) = (i - row * w, row - z * h);",
        ]);
        self.line(way);
    }

    fn work(&mut self, cooperates: bool) {
        if !matches!(self.cover, Cover::Box { .. }) {
            self.find_coordinates();
        }
        self.where_inside(Body::load);
        // Many optimisations fire only in a body that is simple.
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 3, 4]) + usize::from(cooperates) {
            match cooperates && !self.one_in(4) {
                true => self.cooperate(),
                false => self.where_inside(Body::statement),
            }
        }
        self.where_inside(Body::store_the_rest);
    }
}
