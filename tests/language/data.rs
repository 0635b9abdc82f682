//! Tuples, arrays, structs, enums, references, slices and constants.

use asc_vf::bytemuck::Zeroable;
use asc_vf::prelude::*;

use crate::common::{On, assert_output};

#[derive(Clone, Copy, Debug, Default, PartialEq, KernelType, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    id: u32,
}

/// rustc reorders these fields.
#[derive(Clone, Copy, KernelType)]
struct Settings {
    flag: bool,
    scale: f64,
    op: Op,
    pair: (u8, u32, u8),
    only: Only,
}

#[derive(Clone, Copy, KernelType)]
struct Pair(u32, i8);

#[derive(Clone, Copy, KernelType)]
struct View<'a> {
    data: &'a [u32],
    stride: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, KernelType)]
enum Op {
    Add = -3,
    Mul = 300,
    Keep,
}

#[derive(Clone, Copy, KernelType)]
enum Only {
    One = 7,
}

const SQUARES: [u16; 100] = {
    let (mut table, mut i) = ([0; 100], 0);
    while i < 100 {
        table[i] = (i * i) as u16;
        i += 1;
    }
    table
};
const ROWS: [&[u32]; 2] = [&[1, 2, 3], &[4]];
const OPS: [(Op, Pair); 2] = [(Op::Add, Pair(1, -1)), (Op::Keep, Pair(2, -2))];
static ORIGIN: Particle = Particle {
    position: [1.0, 2.0, 3.0],
    id: 9,
};

same_as_rust! {
    fn nested_arrays(t) -> u32 {
        let (mut grid, t) = ([[0; 12]; 10], t as usize);
        grid[t % 10][t % 12] = 5;
        grid[3] = [7; 12];
        let row = grid[t % 10];
        row[t % 12] + grid[9][9]
    }

    fn structs(t) -> Particle {
        let id = t + 1;
        let mut p = Particle { id, ..ORIGIN };
        p.position[t as usize % 3] *= 2.0;
        let Pair(a, b) = Pair(t, -2);
        let Particle { position: [x, ..], id } = p;
        p.id = id + a + b.unsigned_abs() as u32 + x as u32;
        p
    }

    fn enums(t) -> [i32; 4] {
        let op = [Op::Add, Op::Mul, Op::Keep][t as usize % 3];
        let by_match = match op {
            Op::Add => 1,
            Op::Mul | Op::Keep => 2,
        };
        [op as i32, by_match, (op == Op::Keep) as i32, [Only::One; 2][t as usize % 2] as i32]
    }

    fn constant_tables(t) -> [u32; 4] {
        let t = t as usize;
        let (op, Pair(a, b)) = OPS[t % 2];
        let row = ROWS[t % 2];
        [SQUARES[t].into(), row[row.len() - 1], op as u8 as u32 + a, b as u32]
    }

    fn slices_are_values(t) -> [u32; 5] {
        let (a, b, t) = ([1, 2, 3, 4, 5], [t, 20], t as usize);
        let mut s: &[u32] = if t < 20 { &a } else { &b };
        s = &s[t % 2..];
        let (left, right) = a.split_at(t % 6);
        let view = View { data: &a[..=3], stride: t % 3 };
        [s[0], s.len() as u32, left.len() as u32, right.is_empty() as u32, view.data[view.stride]]
    }

    fn slices_are_changed_in_place(t) -> [u32; 6] {
        let mut a = [0, 1, 2, 3, 4, 5];
        a.swap(0, t as usize % 6);
        let (mut left, mut right) = a.split_at_mut(3);
        if t > 10 {
            std::mem::swap(&mut left, &mut right);
        }
        left[..2].copy_from_slice(&right[1..]);
        right[..t as usize % 3].fill(t);
        a
    }

    fn slices_are_reordered_and_searched(t) -> [u32; 9] {
        let (mut a, n) = ([0, 1, 2, 3, 4, 5, 6, 7, 8], t as usize);
        a[..n % 8].reverse();
        let (front, mut rest) = a.as_mut_slice().split_at_mut(2);
        let all = std::mem::replace(&mut rest, front);
        all[n % 3 + rest.len()..].reverse();
        let found = a.as_slice()[..n % 5].contains(&(t % 9)) ^ [Op::Add, Op::Mul].contains(&OPS[n % 2].0);
        a[0] += std::mem::replace(&mut a[8], found as u32) * 10;
        a
    }

    fn references(t) -> [u32; 3] {
        let (mut a, mut b) = (1, 2);
        let chosen = if t > 5 { &mut a } else { &mut b };
        *chosen += t;
        let twice = &&a;
        let once: &u32 = twice;
        let temporary = &mut 5;
        *temporary += once;
        [once + b, *temporary, ((a, [b, 1]) == (1, [t + 2, 1])) as u32]
    }
}

#[test]
fn values_of_every_shape_are_parameters() {
    #[simt_vf]
    fn kernel(
        out: &mut [f64],
        s: Settings,
        table: [u16; 100],
        p: Particle,
        on: bool,
        op: Op,
        n: i8,
    ) {
        let t = thread_idx().x;
        let parts = [
            s.scale,
            s.pair.1.into(),
            s.pair.2.into(),
            (s.op as i32 + s.only as i32).into(),
        ];
        let rest = table[t] as f64 + p.position[t % 3] as f64 + (op as i32 + n as i32) as f64;
        out[t] = if s.flag && !on { parts[t] + rest } else { 0.0 };
    }
    let settings = Settings {
        flag: true,
        scale: 0.5,
        op: Op::Add,
        pair: (1, 70_000, 3),
        only: Only::One,
    };
    assert_output(&[299.5, 70_301.0, 308.0, 312.0], |out, engine| {
        kernel(out, settings, SQUARES, ORIGIN, false, Op::Mul, -2)
            .on(engine)
            .launch(1, 4)
    });
}

#[test]
fn any_integer_type_indexes() {
    #[simt_vf]
    fn kernel(out: &mut [u32], x: &[u32]) {
        let t = thread_idx().x;
        out[t as u8] = x[t as i64] + x[t as i16..4u64][0] + x[..=t].len() as u32;
    }
    assert_output(&[21, 42, 63], |out, engine| {
        kernel(out, &[10, 20, 30, 40]).on(engine).launch(1, 3)
    });
}

#[test]
fn reinterpret_rounds_the_length_down() {
    #[simt_vf]
    fn kernel(out: &mut [u32], x: &[u32]) {
        let triples = reinterpret::<[u8; 3]>(x);
        out[0] = triples.len() as u32;
        reinterpret_mut::<u16>(out)[3] = triples[1][0].into();
    }
    assert_output(&[2, 0x44_0000], |out, engine| {
        kernel(out, &[0x4433_2211, 0]).on(engine).launch(1, 1)
    });
}
