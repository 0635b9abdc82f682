//! Enums with fields, `Option` and `Result`.
#![allow(clippy::all, reason = "the bodies are odd on purpose")]

use asc_vf::ErrorKind::Panic;
use asc_vf::prelude::*;

use crate::common::{On, assert_fault, assert_output};

with_callees! {
    variants {
        #[derive(Clone, Copy, KernelType)]
        pub enum Either<A, B> { Left(A), Right(B) }

        #[derive(Clone, Copy, KernelType)]
        pub enum Source<'a> { One(&'a u32), Many(&'a [u32]), Table([u32; 70]), Pair(&'a u32, u8) }

        #[derive(Clone, Copy, KernelType)]
        pub struct Failure(pub u32);

        pub const SHAPES: [Shape; 3] = [Shape::Dot, Shape::Disc(2.0), Shape::Box { w: 3, h: 4 }];
        pub const FALLBACK: Option<&[u32]> = Some(&[5, 6]);
    }
    marked {
        #[derive(Clone, Copy, Debug, PartialEq, KernelType)]
        pub enum Shape { Dot, Disc(f32), Box { w: u32, h: u32 }, Strip { w: u32, h: u32 } }

        impl Shape {
            pub fn of(t: u32) -> Self {
                match t % 4 {
                    0 => Self::Dot,
                    1 => Self::Disc(t as f32),
                    2 => Self::Box { h: 2, w: t },
                    _ => Shape::Strip { w: 1, h: t },
                }
            }

            pub fn size(&self) -> u32 {
                // The names are swapped, so they tell nothing.
                use Shape::{Box as Strip, Strip as Box};
                match *self {
                    Self::Dot => 0,
                    Self::Disc(r) if r > 10.0 => 1,
                    Self::Disc(r) => r as u32,
                    Strip { w: 2, .. } => 77,
                    Strip { w, h } => w * h,
                    Box { h, .. } => 1000 + h,
                }
            }
        }

        impl From<u8> for Failure {
            fn from(code: u8) -> Failure { Failure(code as u32 + 100) }
        }

        pub fn halve(x: u32) -> Result<u32, u8> {
            if x % 2 == 0 { Ok(x / 2) } else { Err(x as u8) }
        }

        pub fn quarter(x: u32) -> Result<u32, Failure> {
            let half = halve(x)?;
            Ok(halve(half).ok().ok_or(Failure(1))?)
        }

        pub fn second(all: &[u32]) -> Option<&u32> {
            all.get(1..)?.first()
        }
    }

    fn variants_are_matched_by_what_they_are(t) -> [u32; 4] {
        let (shape, constant) = (Shape::of(t), SHAPES[t as usize % 3]);
        let nested = match (Some(&shape), [Either::Left(t), Either::Right(constant)]) {
            (Some(Shape::Disc(_)), [.., Either::Right(Shape::Dot)]) => 1,
            (Some(Shape::Box { w: n, .. } | Shape::Strip { h: n, .. }), _) => *n,
            (None, _) | (_, [Either::Right(_), _]) => 2,
            _ => 3,
        };
        [shape.size(), constant.size(), nested, (shape == Shape::of(t % 8)) as u32 + matches!(shape, Shape::Dot) as u32]
    }

    fn a_payload_changes_in_place(t) -> [u32; 2] {
        let (mut shape, mut countdown, mut steps) = (Shape::of(t), Some(t % 6), 0);
        if let Shape::Box { w, .. } | Shape::Strip { h: w, .. } = &mut shape {
            *w += 1;
        }
        while let Some(ref mut left) = countdown {
            steps += *left;
            if *left == 0 { countdown = None } else { *left -= 1 }
        }
        [shape.size(), steps]
    }

    fn variants_hold_references_and_tables(t) -> u32 {
        let cells = [t, 8, 9];
        let source = match t % 5 {
            0 => Source::One(&cells[1]),
            1 => Source::Many(&cells),
            2 => Source::Table([t; 70]),
            3 => Source::Pair(&t, 2),
            _ => Source::Many(FALLBACK.unwrap()),
        };
        match source {
            Source::Pair(&x, times) => x * times as u32,
            Source::Table(all) => all[69],
            Source::Many([_, .., last]) => *last,
            Source::One(&x) | Source::Many(&[x]) => x,
            Source::Many(_) => 0,
        }
    }

    fn a_question_mark_returns_and_converts(t) -> [u32; 3] {
        let cells = [1, t, 3];
        let sum = |a: usize| Some(cells.get(a)? + second(&cells[a..])?);
        let (Ok(code) | Err(Failure(code))) = quarter(t);
        let Some(&found) = second(&cells[..t as usize % 4]) else { return [code, 0, 0] };
        [code, found, sum(t as usize % 4).unwrap_or(99)]
    }

    fn methods_are_lazy_where_rusts_are(t) -> [u32; 9] {
        let (x, r, mut calls) = ((t % 3 != 0).then_some(t), halve(t), 0);
        let by_reference = &x;
        [
            x.map(|x| { calls += 1; x + 1 }).unwrap_or_else(|| { calls += 10; 5 }),
            x.filter(|x| x % 2 == 0).or(Some(4)).expect("there is one"),
            by_reference.and_then(|x| x.checked_sub(20)).map_or(7, |x| x * 2),
            r.map(|x| x + 1).and_then(|x| halve(x)).unwrap_or_else(|e| e as u32),
            r.or(Err(())).unwrap_or(3),
            (t > 30).then(|| { calls += 100; t }).unwrap_or(0),
            [x.is_some(), by_reference.is_none(), r.is_ok(), r.is_err()].iter().fold(0, |a, &b| a * 2 + b as u32),
            (x == Some(4)) as u32 + (x != None) as u32 + (r == Err(5)) as u32,
            calls,
        ]
    }

    fn slices_give_options(t) -> [u32; 7] {
        let (mut cells, n) = ([1, 2, 3, 4, t], t as usize % 7);
        if let Some(cell) = cells.get_mut(n) { *cell += 10 }
        if let Some(tail) = cells.get_mut(n..) { tail.reverse() }
        let part = &cells[n.min(5)..];
        let pair: Result<[u32; 2], _> = part.try_into();
        [
            cells.get(n).copied().unwrap_or(0),
            cells.get(2..n).map_or(9, |s| s.len() as u32),
            cells.get(..=n).map_or(9, |s| s[n]),
            *part.first().unwrap_or(&0),
            *part.last().unwrap_or(&0),
            pair.map_or(0, |[a, b]| a * b),
            <&[u32; 3]>::try_from(part).map_or(0, |three| three[2]),
        ]
    }

    fn an_unwrapped_type_follows_from_its_use(t) -> u32 {
        let (bytes, mut best) = ([1, t as u8, 3, 4, 5], None);
        for pair in bytes.chunks_exact(2) {
            let [a, b]: [u8; 2] = pair.try_into().expect("a pair");
            best = match best { None => Some(a), Some(_) if b > 9 => None, Some(old) => Some(old + b) };
        }
        u32::from_le_bytes(bytes[1..].try_into().unwrap()) + best.unwrap_or(0) as u32
    }

    fn checked_arithmetic_gives_none(t) -> [i64; 16] {
        let (a, b, u) = ((t as i8).wrapping_mul(32), t as i8 % 5 - 2, (t * 7) as u8);
        let signed = |x: Option<i8>| x.map_or(999, |x| x as i64);
        let unsigned = |x: Option<u8>| x.map_or(999, |x| x as i64);
        [
            signed(a.checked_add(a)), signed(a.checked_mul(b)), signed(a.checked_div(b)),
            signed(a.checked_rem_euclid(b)), signed(a.checked_neg()), signed(a.checked_abs()),
            signed(b.checked_pow(t % 9)), signed(b.checked_isqrt()), unsigned(u.checked_shl(t % 10)),
            unsigned(u.checked_add_signed(a)), unsigned(u.checked_next_power_of_two()),
            unsigned(u.checked_next_multiple_of(t as u8 % 3 * 50)),
            a.checked_ilog(b + 1).map_or(999, |x| x as i64),
            unsigned(u8::try_from(a as i32 * 3).ok()), signed(u.try_into().ok()),
            u64::try_from(b).is_ok() as i64,
        ]
    }
}

#[test]
fn a_failed_unwrap_is_a_panic() {
    #[simt_vf]
    fn kernel(x: &[u32]) {
        _ = x.first().expect("no {first} element");
        _ = x.get(1).unwrap();
        assert_eq!(x.get(2).copied(), Some(3));
    }
    for (x, text) in [
        (&[][..], "no {first} element"),
        (&[1], "on a `None` value"),
        (&[1, 2], "right: Some(3)"),
    ] {
        assert_fault(Panic, &[text, "enums.rs"], |e| kernel(x).on(e).launch(1, 1));
    }
}

#[test]
fn a_users_own_option_and_methods_keep_their_meaning() {
    #[derive(Clone, Copy, KernelType)]
    enum Option {
        Some,
        None,
    }
    #[callee]
    impl Option {
        fn get(self, at: u32) -> u32 {
            self as u32 + at
        }
        fn map(self, _: bool) -> Self {
            Option::None
        }
        fn sum(self) -> u32 {
            20
        }
        fn try_into(&self) -> u32 {
            300
        }
        fn value(self) -> u32 {
            4000
        }
    }
    #[simt_vf]
    fn kernel(out: &mut [u32]) {
        let some = Option::Some;
        out[0] = some.map(true).get(1) + some.sum() + (&some).try_into() + some.value();
    }
    assert_output(&[4322], |out, engine| kernel(out).on(engine).launch(1, 1));
}
