//! Places against values: references, temporaries, slices in patterns, and things that take no room.

use std::marker::PhantomData;

use asc_vf::prelude::*;

use crate::common::{On, assert_output};

#[derive(Clone, Copy, KernelType)]
struct Empty;

#[derive(Clone, Copy, KernelType)]
struct Sparse {
    none: [u64; 0],
    tag: PhantomData<u8>,
    value: u32,
}

const SCRATCH: [u32; 3] = [1, 2, 3];
const TABLES: ([u8; 0], &[u8; 2], &[u8; 2]) = ([], &[1, 2], &[3, 4]);

same_as_rust! {
    #[allow(unused_assignments, clippy::explicit_auto_deref)]
    fn an_index_that_assigns_is_evaluated_before_references_are_followed(t) -> [u32; 5] {
        let (a, b) = ([[t, 1], [2, 3]], [[4, 5], [t, 7]]);
        let (mut s, mut r, mut g, mut p, mut n) = (&a[0][..1], &a[0], &a, (&a[0], 0), &a[0][..]);
        [
            s[{ s = &b[1]; 1 }],
            (*r)[{ r = &b[0]; 0 }],
            g[1][{ g = &b; 0 }],
            p.0[{ p = (&b[0], 1); 1 }],
            n[{ n = &b[0]; 1 }..][0],
        ]
    }

    #[allow(const_item_mutation)]
    fn a_temporary_can_be_borrowed_mutably(t) -> [u32; 3] {
        let (fresh, copy) = (&mut [t; 80][1..][..3], &mut SCRATCH[t as usize % 2..]);
        fresh[2] += 1;
        copy[1] += t;
        [fresh[1] + fresh[2], copy[1], SCRATCH[2]]
    }

    #[allow(clippy::needless_borrow)]
    fn each_branch_is_coerced(t) -> [u32; 2] {
        let (mut a, b) = ([t, 1, 2], [5, 6]);
        let whole = &mut a[..];
        let s: &[u32] = match t % 3 {
            0 => &whole,
            1 => &b,
            _ => &&whole[2..],
        };
        [s[0], s.len() as u32]
    }

    fn a_reference_from_an_earlier_trip_keeps_its_target(t) -> [u32; 2] {
        let (a, b, mut sum) = (t, 100, 0);
        let (mut last, mut row) = (&a, [0; 70]);
        for i in 0..4 {
            let (next, fresh) = (if (i + t) & 1 == 0 { &a } else { &b }, [i + 1; 70]);
            sum = sum * 3 + *last + *next + row[t as usize];
            (last, row) = (next, fresh);
        }
        [sum, *last]
    }

    fn the_first_case_that_matches_binds(t) -> [u32; 3] {
        let mut pair = (t % 3, t % 2);
        if let (0, x) | (x, 0) = &mut pair {
            *x += 10;
        }
        let (([1, ..], mut rows) | (mut rows, _)) = ([t % 3; 70], [9; 70]);
        rows[1] += 1;
        [pair.0, pair.1, rows[0] + rows[1]]
    }

    fn slices_in_patterns(t) -> [u32; 4] {
        let mut all = [t % 2, 2, t % 3, 4, 5];
        let s = &mut all[..t as usize % 6];
        if let [first, .., last] = s {
            std::mem::swap(first, last);
        }
        let class = match *s {
            [] => 1,
            [0] | [_, 0] => 2,
            [x] | [2, x] | [.., x, 1] => 10 + x,
            [a, b, ..] if a > b => 30,
            [.., y] => 40 + y,
        };
        let [_, _, third, ..] = &*s else {
            return [class, 0, 0, 0];
        };
        [class, *third, s[0], 1]
    }

    fn tuples_and_arrays_are_ordered_by_their_first_difference(t) -> [u8; 8] {
        let x = [0.0, -0.0, 1.0, f32::NAN][t as usize % 4];
        let (a, b) = ((t % 3, [x, t as f32], true), (1, [0.0, 16.0], t > 20));
        let (mut long, other) = ([[1u8; 2]; 50], [[1; 2]; 50]);
        long[t as usize][1] = t as u8 % 3;
        long[45][0] = (t % 5 / 2) as u8;
        [
            (a < b) as u8, (a <= b) as u8, (a > b) as u8, (a >= b) as u8,
            (long == other) as u8, (long != other) as u8, (long < other) as u8, (long >= other) as u8,
        ]
    }

    #[allow(clippy::unit_cmp, clippy::out_of_bounds_indexing, unconditional_panic)]
    fn things_that_take_no_room(t) -> [u32; 5] {
        let mut sparse = [Sparse { none: [], tag: PhantomData::<u8>, value: t }; 2];
        let (mut empties, mut rows, t) = ([Empty; 100], [[0u32; 0]; 3], t as usize);
        empties[t] = Empty;
        rows[t % 3] = [];
        sparse[t % 2].value += sparse[0].none.len() as u32 + 1;
        let never = if t > 50 { rows[1][t] + sparse[1].none[0] as u32 } else { 0 };
        let same = [(); 1000] == [(); 1000] && rows[0] == rows[t % 3];
        let tables = TABLES.0.len() as u8 + TABLES.1[t % 2] * 10 + TABLES.2[t % 2];
        [sparse[1].value, empties[t..].len() as u32, never, same as u32, tables as u32]
    }
}

#[test]
fn a_parameter_may_take_no_room() {
    #[simt_vf]
    fn kernel(out: &mut [usize], units: [(); 3], pairs: [(u8, u32); 0], rows: &[[u32; 0]]) {
        out[0] = units.len() + pairs.len() + rows[1..].len();
    }
    assert_output(&[7], |out, engine| {
        kernel(out, [(); 3], [], &[[]; 5]).on(engine).launch(1, 1)
    });
}
