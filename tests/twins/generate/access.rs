//! Loads and stores: strided, of arrays and structs, and at every sort of index.

use asc_twins::Scalar::{self, *};

use crate::arithmetic::{NUMBERS, cast_each};
use crate::body::{Body, Element, emit};

const STORED: &[Scalar] = &[
    U8, U8, U8, I8, U16, I16, U32, I32, U64, I64, F16, Bf16, F32, F32, F32, F64,
];
const STRIDES: &[usize] = &[1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 8];

/// Indices that differ from item to item.
const OWN_PLACES: &[&str] = &[
    "i",
    "i",
    "i",
    "i",
    "i",
    "i",
    "n - 1 - i",
    "n - 1 - i",
    "i + k",
    "i + 1",
    "i ^ 1",
    "i ^ 5",
    "(z * h + y) * w + x",
    "(z * h + y) * w + (w - 1 - x)",
    "(z * h + y) * (w + k) + x",
    "(z * w + x) * h + y",
    "(i + k) % n",
];
const SHARED_PLACES: &[&str] = &[
    "x",
    "y",
    "z",
    "k",
    "y * w + x",
    "z * w + x",
    "w - 1 - x",
    "i / 2",
    "i / 3",
    "i % 8",
    "i % 5",
    "i / k",
    "i % k",
    "i / k % 7",
    "i / 4 * 4",
    "i & 12",
    "i * k",
    "i.min(w)",
    "(i + 1).min(n - 1)",
    "i.max(1) - 1",
    "y * w + (x + 1) % w",
    "y * w + (x + w - 1) % w",
    "(y + h - 1) % h * w + x",
    "y * w + x.max(2) - 2",
    "(y + 1).min(h - 1) * w + (x + 1).min(w - 1)",
    "if x == 0 { i } else { i - 1 }",
    "if x + 1 < w { i + 1 } else { i + 1 - w }",
    "(y / 2) * w + x / 2",
];

/// The type that a stored one is computed in.
fn working(ty: Scalar) -> Scalar {
    if matches!(ty, F16 | Bf16) { F32 } else { ty }
}

impl Body {
    fn element(&mut self) -> Element {
        let (ty, count) = (self.pick(STORED), self.pick(&STRIDES[2..]));
        let paths = |form: fn(usize) -> String| Vec::from_iter((0..count).map(form));
        match self.rng.u8(..4) {
            0 | 1 => Element::number(ty),
            2 => Element {
                name: format!("[{ty}; {count}]"),
                fields: vec![ty; count],
                paths: paths(|at| format!("[{at}]")),
            },
            _ => {
                let is_mixed = self.one_in(2);
                let mut fields = Vec::from_iter(
                    (0..count).map(|_| if is_mixed { self.pick(STORED) } else { ty }),
                );
                // The widest come first, and the narrowest fill what would be padding.
                fields.sort_by_key(|field| std::cmp::Reverse(field.bytes()));
                while fields.iter().map(|field| field.bytes()).sum::<usize>() % fields[0].bytes()
                    != 0
                {
                    fields.push(fields[fields.len() - 1]);
                }
                let name = self.name("Record");
                let list = String::from_iter(
                    fields
                        .iter()
                        .enumerate()
                        .map(|(at, ty)| format!("f{at}: {ty}, ")),
                );
                self.items += "#[derive(Clone, Copy, KernelType, Pod, Zeroable)] #[bytemuck(crate = \"asc_vf::bytemuck\")]\n";
                self.items += &format!("#[repr(C)] pub struct {name} {{ {list}}}\n");
                Element {
                    name,
                    paths: (0..fields.len()).map(|at| format!(".f{at}")).collect(),
                    fields,
                }
            }
        }
    }

    /// An index that no other item has.
    pub fn own_place(&mut self) -> String {
        format!("({})", self.pick(OWN_PLACES))
    }

    pub fn any_place(&mut self) -> String {
        match self.rng.u8(..10) {
            0 => format!(
                "({} & {})",
                self.operand(self.index),
                self.pick(&[3, 7, 31, 255])
            ),
            1..5 => format!("({})", self.pick(SHARED_PLACES)),
            _ => self.own_place(),
        }
    }

    /// Some of `0..count`: often all, and often in order.
    fn some_of(&mut self, count: usize) -> Vec<usize> {
        let mut chosen = Vec::from_iter(0..count);
        self.rng.shuffle(&mut chosen);
        if self.one_in(2) {
            chosen.truncate(self.rng.usize(1..=count));
        }
        if !self.one_in(3) {
            chosen.sort_unstable();
        }
        chosen
    }

    /// Some of the numbers that belong to a place: the fields of its element, or a run of elements.
    fn parts(&mut self, buffer: &str, element: &Element, place: &str) -> Vec<(String, Scalar)> {
        if !element.paths[0].is_empty() {
            return self.fields(&format!("{buffer}[{place}]"), element);
        }
        let (stride, ty) = (self.pick(STRIDES), element.fields[0]);
        let form = self.rng.u8(..8);
        let index = |at: usize| match form {
            0 => format!("{stride} * {place} + {} - {at}", stride - 1),
            1 if place == "(i)" => format!("{at} * n + {place}"),
            _ => format!("{stride} * {place} + {at}"),
        };
        Vec::from_iter(
            self.some_of(stride)
                .into_iter()
                .map(|at| (format!("{buffer}[{}]", index(at)), ty)),
        )
    }

    fn fields(&mut self, record: &str, element: &Element) -> Vec<(String, Scalar)> {
        let field = |at: usize| (format!("{record}{}", element.paths[at]), element.fields[at]);
        self.some_of(element.fields.len())
            .into_iter()
            .map(field)
            .collect()
    }

    fn read(&mut self, parts: Vec<(String, Scalar)>) -> Vec<String> {
        let read = |(part, ty): (String, Scalar)| match working(ty) == ty {
            true => self.bind(ty, &part),
            false => self.bind(F32, &format!("{part}.to_f32()")),
        };
        parts.into_iter().map(read).collect()
    }

    /// Loads a few neighbouring numbers of this type, and gives their variables.
    pub fn load_numbers(&mut self, ty: Scalar) -> Vec<String> {
        let (buffer, place) = (self.input(ty), self.any_place());
        let parts = self.parts(&buffer, &Element::number(ty), &place);
        self.read(parts)
    }

    pub fn load(&mut self) {
        let (element, place) = (self.element(), self.any_place());
        let buffer = self.buffer(&element, false);
        let parts = if self.one_in(3) {
            let copy = self.name("r");
            emit!(self, "let {copy} = {buffer}[{place}];");
            self.fields(&copy, &element)
        } else {
            self.parts(&buffer, &element, &place)
        };
        self.read(parts);
    }

    fn write(&mut self, parts: Vec<(String, Scalar)>) {
        let (are_conditional, depth) = (self.one_in(6), self.rng.u32(..3));
        for (part, ty) in parts {
            let mut value = self.expression(working(ty), depth);
            let operator = if working(ty) == ty && self.one_in(6) {
                "+="
            } else {
                "="
            };
            if working(ty) != ty {
                value = format!("{ty}::from_f32({value})");
            }
            match are_conditional && self.one_in(2) {
                true => emit!(
                    self,
                    "if {} {{ {part} {operator} {value}; }}",
                    self.condition()
                ),
                false => emit!(self, "{part} {operator} {value};"),
            }
        }
    }

    pub fn store(&mut self) {
        let (element, place) = (self.element(), self.own_place());
        let buffer = self.buffer(&element, true);
        if self.one_in(3) {
            // A whole element: changed in place, or copied from another buffer.
            let (copy, is_in_place) = (self.name("r"), self.one_in(2));
            match is_in_place {
                true => emit!(self, "let mut {copy} = {buffer}[{place}];"),
                false => emit!(
                    self,
                    "let mut {copy} = {}[{}];",
                    self.buffer(&element, false),
                    self.any_place()
                ),
            }
            for step in [|body: &mut Body, parts| _ = body.read(parts), Body::write] {
                let parts = self.fields(&copy, &element);
                if !self.one_in(3) {
                    step(self, parts);
                }
            }
            return emit!(self, "{buffer}[{place}] = {copy};");
        }
        let parts = self.parts(&buffer, &element, &place);
        // A load of its own output, among the stores, must keep its place in their order.
        let (again, split) = (self.pick(&parts), self.rng.usize(..=parts.len()));
        self.write(parts[..split].to_vec());
        if self.one_in(5) {
            self.read(vec![again]);
        }
        self.write(parts[split..].to_vec());
    }

    /// Stores until every value counts towards some result.
    pub fn store_the_rest(&mut self) {
        self.store();
        if self.values.iter().any(|value| !value.is_used) {
            let ty = self.pick(&[U32, I32, U64, F32]);
            let (sum, buffer) = (
                self.sum_of_the_rest(ty),
                self.buffer(&Element::number(ty), true),
            );
            emit!(self, "{buffer}[i] = {sum};");
        }
    }

    pub fn sum_of_the_rest(&mut self, ty: Scalar) -> String {
        let mut sum = self.operand(ty);
        while self.values.iter().any(|value| !value.is_used) {
            sum = format!("{sum} + {}", self.operand(ty));
        }
        format!("({sum})")
    }

    /// An access whose index wraps round in its type, or nearly does.
    pub fn access_near_a_wrap(&mut self) {
        let (ty, stored) = (
            self.pick(&[U32, U32, I32, I32, Usize, U8, U16, I16]),
            self.pick(NUMBERS),
        );
        let sums = [
            "@i + @big",
            "@i + @big",
            "@big - @i",
            "@i - @k",
            "@i * 2 + @big",
            "@x - 1",
            "@i * 4 + @big * 4",
            "@i",
        ];
        let (sum, name) = (cast_each(self.pick(&sums), ty), self.name("j"));
        emit!(self, "let {name} = {sum};");
        let [n, big, w] = ["n", "big", "w"].map(|name| format!("({name} as {ty})"));
        let is_inside = format!("{name} >= 0 && {name} < {n}");
        let (test, index) = self.pick(&[
            (is_inside.clone(), name.clone()),
            (is_inside, format!("{name} as usize * 3 + 1")),
            (format!("({name} as u32) < n as u32"), name.clone()),
            (
                format!("({name} as usize) < 300"),
                format!("{name} as usize"),
            ),
            (
                format!("{name} - {big} >= 0 && {name} - {big} < {n}"),
                format!("{name} - {big}"),
            ),
            (format!("{name} > {big}"), format!("{name} & 63")),
            ("true".into(), format!("{name} as u8")),
            ("true".into(), format!("{name}.rem_euclid({w}.max(1))")),
            ("true".into(), format!("{name}.clamp(0, 100)")),
            ("true".into(), format!("({name} as u32 >> 26)")),
        ]);
        let (buffer, otherwise) = (self.input(stored), self.literal(stored));
        self.bind(
            stored,
            &format!("if {test} {{ {buffer}[{index}] }} else {{ {otherwise} }}"),
        );
    }
}
