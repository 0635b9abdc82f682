//! Expressions, and the arithmetic of pixels and coordinates.

use asc_twins::Scalar::{self, *};

use crate::body::Body;

/// The types that bodies compute in.
pub const NUMBERS: &[Scalar] = &[
    U8, I8, U16, I16, U32, U32, I32, I32, U64, I64, Usize, F32, F32, F32, F64,
];
pub const NARROW: &[Scalar] = &[U8, U8, U8, I8, I8, U16, I16];

impl Body {
    pub fn literal(&mut self, ty: Scalar) -> String {
        let most = if ty.bytes() == 1 { 127 } else { 300 };
        let any = self.rng.u32(..=most);
        let magnitude = self.pick(&[0, 1, 2, 3, 8, 127, most.min(255), any, any]);
        let sign = if (ty.is_signed() || ty.is_float()) && self.one_in(4) {
            "-"
        } else {
            ""
        };
        let fraction = if ty.is_float() { ".25" } else { "" };
        format!("({sign}{magnitude}{fraction}{ty})")
    }

    /// A number that is in scope, and if possible one that is not yet used.
    pub fn operand(&mut self, ty: Scalar) -> String {
        let count = self.values.len();
        let unused = self.values.iter().rposition(|value| !value.is_used);
        if unused.is_none() && (count == 0 || self.one_in(4)) {
            return format!("({} as {ty})", self.pick(&["i", "x", "y", "z", "k", "t"]));
        }
        let value = &mut self.values[unused.unwrap_or_else(|| self.rng.usize(..count))];
        value.is_used = true;
        match value.ty == ty {
            true => value.name.clone(),
            false => format!("({} as {ty})", value.name),
        }
    }

    pub fn expression(&mut self, ty: Scalar, depth: u32) -> String {
        if depth == 0 || self.one_in(4) {
            return self.operand(ty);
        }
        let a = self.expression(ty, depth - 1);
        let (constant, bits) = (self.pick(&[2, 3, 5, 8, 10, 100]), 8 * ty.bytes());
        match self.rng.u8(..10) {
            0 if ty.is_float() => format!("{a}.abs()"),
            1 if ty.is_float() => {
                format!("{a}.mul_add({}, {})", self.operand(ty), self.operand(ty))
            }
            0 => format!(
                "({a} {} {})",
                self.pick(&["<<", ">>", ">>"]),
                self.rng.usize(..bits)
            ),
            1 => format!("({a} {} {constant})", self.pick(&["/", "%"])),
            2 => format!(
                "(if {} {{ {a} }} else {{ {} }})",
                self.condition(),
                self.operand(ty)
            ),
            3 => format!("({} as {ty})", {
                let from = self.pick(NUMBERS);
                format!("({a} as {from})")
            }),
            4 | 5 => {
                let b = self.literal(ty);
                self.combine(ty, &a, &b)
            }
            _ => {
                let b = self.expression(ty, depth - 1);
                self.combine(ty, &a, &b)
            }
        }
    }

    pub fn combine(&mut self, ty: Scalar, a: &str, b: &str) -> String {
        const WAYS: [&str; 12] = [
            "+",
            "+",
            "-",
            "*",
            "min",
            "max",
            "^",
            "&",
            "|",
            "saturating_add",
            "saturating_sub",
            "midpoint",
        ];
        match self.pick(&WAYS[..if ty.is_float() { 6 } else { 12 }]) {
            operator if operator.len() == 1 => format!("({a} {operator} {b})"),
            method => format!("{a}.{method}({b})"),
        }
    }

    /// A test of the thread's place, of a parameter or of data.
    pub fn condition(&mut self) -> String {
        if self.one_in(2) {
            let tests = [
                "x > 0",
                "x + 1 < w",
                "x == w - 1",
                "y == 0",
                "y + 1 < h",
                "x >= k",
                "x <= y",
                "i % 2 == 0",
                "i % 3 != 1",
                "i + k < n",
                "k > 4",
                "t < 5",
                "t >= 8",
                "t / 32 == 0",
                "t % 16 == 0",
                "x == 0 || y == 0 || x == w - 1",
            ];
            return format!("({})", self.pick(&tests));
        }
        let ty = self.pick(NUMBERS);
        let other = if self.one_in(2) {
            self.literal(ty)
        } else {
            self.operand(ty)
        };
        format!(
            "({} {} {other})",
            self.operand(ty),
            self.pick(&["<", "<=", ">", ">=", "!="])
        )
    }

    pub fn compute(&mut self) {
        let ty = self.pick(NUMBERS);
        let value = self.expression(ty, 3);
        self.bind(ty, &value);
    }

    /// Narrow values that are widened, weighted, scaled down and narrowed again.
    pub fn mix_pixels(&mut self) {
        let (narrow, wide) = (
            self.pick(NARROW),
            self.pick(&[U16, I16, U32, U32, I32, I32, I32, U64, I64, Usize]),
        );
        let channels = self.load_numbers(narrow);
        let mut sum = self.pick(&["0", "1", "127", "128"]).to_string() + &wide.to_string();
        for channel in &channels {
            let other = self.pick(&channels);
            let weight = match self.rng.u8(..5) {
                0 => format!("({other} as {wide})"),
                1 => format!("(255 - {other} as {wide})"),
                2 => format!("(k as {wide})"),
                _ => self.literal(wide),
            };
            let term = match self.one_in(6) {
                true => format!("({channel}.abs_diff({other}) as {wide})"),
                false => format!("({channel} as {wide}) * {weight}"),
            };
            sum = format!("{sum} {} {term}", self.pick(&["+", "+", "+", "-"]));
        }
        let scaled = format!(
            "(({sum}){})",
            self.pick(&["", " >> 8", " >> 8", " >> 2", " / 255", " / 9", " >> 15"])
        );
        let to = self.pick(NARROW);
        let (low, high) = (
            format!("{to}::MIN as {wide}"),
            format!("{to}::MAX as {wide}"),
        );
        let can_clamp = to.bytes() < wide.bytes() && (wide.is_signed() || !to.is_signed());
        let narrowed = match self.rng.u8(..5) {
            0 | 1 if can_clamp => format!("{scaled}.clamp({low}, {high}) as {to}"),
            2 => format!("{scaled}.min({high}) as {to}"),
            3 => format!("({scaled} as f32 * 0.375) as {to}"),
            _ => format!("{scaled} as {to}"),
        };
        self.bind(to, &narrowed);
    }

    /// Quotients and remainders of a dividend that may be negative or wrap round.
    pub fn divide(&mut self) {
        let ty = self.pick(&[self.index, self.index, U32, I32, Usize, I64]);
        let dividends = [
            "@i",
            "@i - @w",
            "@i * 3 + @k",
            "@n - 1 - @i",
            "@i + @big",
            "@big - @i",
            "@i * @big",
            "@t",
            "@x * @h + @y",
        ];
        let mut value = match self.one_in(5) {
            true => self.operand(ty),
            false => format!("({})", cast_each(self.pick(&dividends), ty)),
        };
        for _ in 0..self.rng.u8(1..4) {
            let divisors = [
                "@w", "@w", "@h", "@k", "@w * @h", "@n", "@big | 1", "3", "8", "12", "32", "1000",
            ];
            let divisor = format!("({})", cast_each(self.pick(&divisors), ty));
            let [quotient, remainder] = match self.one_in(6) {
                true => ["div", "rem"].map(|which| format!("{value}.{which}_euclid({divisor})")),
                false => ["/", "%"].map(|operator| format!("{value} {operator} {divisor}")),
            };
            let parts = [self.bind(ty, &quotient), self.bind(ty, &remainder)];
            value = self.pick(&parts);
        }
    }
}

/// Casts each name that is marked with an `@`.
pub fn cast_each(text: &str, ty: Scalar) -> String {
    let cast = |word: &str| {
        word.strip_prefix('@')
            .map_or(word.into(), |name| format!("({name} as {ty})"))
    };
    Vec::from_iter(text.split(' ').map(cast)).join(" ")
}
