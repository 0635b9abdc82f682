//! Closures, iterator chains and `Option`.

use asc_twins::Scalar::U32;

use crate::body::{Body, emit};

impl Body {
    /// A random chain. Its closures read a buffer, and fold what they see into a log.
    pub fn chain(&mut self) {
        let (buffer, cells, log) = (self.input(U32), self.name("a"), self.name("log"));
        let items = [(); 5].map(|()| self.operand(U32)).join(", ");
        emit!(self, "let ({cells}, mut {log}) = ([{items}], 1u32);");
        let count = |body: &mut Body| format!("({} & 3) as usize", body.operand(U32));
        let sources = [
            format!("{cells}.into_iter()"),
            format!("{cells}[{}..].iter().copied()", count(self)),
            format!("(1..{} & 7)", self.operand(U32)),
            format!(
                "{cells}.chunks({} + 1).map(|c| c[c.len() - 1])",
                count(self)
            ),
            format!("{cells}.windows({} + 1).map(|w| w[0])", count(self)),
        ];
        let (mut chain, mut is_exact, mut has_logged) = (self.pick(&sources), true, false);
        for _ in 0..self.rng.u8(1..5) {
            // `core` leaves open how often it calls a closure ahead of a `zip`.
            chain += &match self.rng.u8(..8) {
                0 if is_exact => ".rev()".into(),
                1 => format!(".skip({})", count(self)),
                2 => format!(".take({} + 1)", count(self)),
                3 => format!(".step_by({} + 1)", count(self)),
                4 => ".enumerate().map(|(j, v)| v.rotate_left(j as u32))".into(),
                5 if !has_logged => format!(".zip({cells}).map(|(v, w)| v ^ (w >> 1))"),
                6 if !std::mem::replace(&mut has_logged, true) => {
                    format!(".map(|v| {{ {log} = {log}.rotate_left(5) ^ v; v ^ {buffer}[i] }})")
                }
                _ => {
                    is_exact = false;
                    format!(".filter(|&v| v % 3 != {} % 3)", self.operand(U32))
                }
            };
        }
        let consumer = self.pick(&[
            "fold(7u32, |a, v| a.rotate_left(3) ^ v)",
            "map(|v| v & 255).sum::<u32>()",
            "max().unwrap_or(9)",
            "position(|v| v & 3 == 1).map_or(99, |j| j as u32)",
            "any(|v| v & 7 == 0) as u32",
        ]);
        self.bind(U32, &format!("{chain}.{consumer}"));
        self.offer(&log, U32);
    }

    /// A closure that leaves early with `?`, and borrows or owns the variable that it changes.
    pub fn optional(&mut self) {
        let (step, state) = (self.name("f"), self.name("s"));
        let [a, b, c] = [(); 3].map(|()| self.operand(U32));
        let capture = self.pick(&["", "move "]);
        emit!(self, "let mut {state}: u32 = {a};");
        emit!(
            self,
            "let mut {step} = {capture}|v: u32| {{ {state} = {state}.checked_sub(v & 0xFFFF)?; Some({state} >> 1) }};"
        );
        let value =
            format!("{step}({b}).filter(|v| v % 4 != 0).and_then(|v| {step}(v)).or({step}({c}))");
        self.bind(
            U32,
            &format!("match {value} {{ Some(0) => 1, Some(v) => v, None => 2 }}"),
        );
        self.offer(&state, U32);
    }
}
