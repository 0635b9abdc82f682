//! A user's method, index or operator is refused only where Rust would call it. `ui-tests/` has
//! the refusals.

use asc_vf::prelude::*;

use crate::common::{On, assert_output};

same_as_rust! {
    fn methods_work_through_references(t) -> [f32; 4] {
        let mut x = t as f32 - 20.5;
        let (a, b) = (&x, &(t as i32 - 3));
        let shared = [a.abs(), a.floor(), a.min(2.0), b.pow(2) as f32];
        let unique = &mut x;
        [shared[0] + unique.abs(), shared[1] + unique.ceil(), shared[2], shared[3]]
    }

    fn slice_methods_work_on_every_receiver(t) -> [usize; 10] {
        let mut array = [t as usize; 5];
        array.swap(0, 1);
        array[3..].fill(7);
        let whole = &mut array;
        whole.swap(2, 4);
        let lengths = (whole.len(), whole.as_slice().len());
        let mut unique = &mut whole.as_mut_slice()[1..];
        let twice = &mut unique;
        twice.swap(0, 1);
        let more = (twice.len(), unique.len());
        let (by_reference, mut shared) = (&array, &array[t as usize % 3..]);
        let cursor = &mut shared;
        *cursor = &cursor[1..];
        let last = (cursor.len(), shared.len(), by_reference.len());
        let promoted = [1, 2, 3].as_slice();
        [lengths.0, lengths.1, more.0, more.1, last.0, last.1, last.2, promoted[2], array[1], array[4]]
    }

    fn a_trait_that_loses_is_no_obstacle(t) -> [f32; 2] {
        #[allow(dead_code)]
        trait Loses {
            fn floor(self) -> f32;
            fn len(&self) -> usize;
        }
        impl<T> Loses for Option<T> {
            fn floor(self) -> f32 { 9.0 }
            fn len(&self) -> usize { 9 }
        }
        impl Loses for f32 {
            fn floor(self) -> f32 { 9.0 }
            fn len(&self) -> usize { 9 }
        }
        let x = t as f32 / 3.0;
        let by_reference = &x;
        [x.floor() + by_reference.floor(), [x; 3].len() as f32]
    }

    fn functions_of_core_work_when_imported(t) -> [u32; 3] {
        use std::cmp::{max, min};
        use std::mem::replace;
        let mut kept = max(t, 7);
        [replace(&mut kept, 1), min(t, 9), kept]
    }

    #[allow(clippy::unnecessary_cast)]
    fn a_constant_block_takes_its_type_from_a_cast(t) -> [u64; 2] {
        let typed = { let _ = t; 4_000_000_000u32 } as u64;
        [const { 0xFFFF_FFFF_FFFF } as u64, typed]
    }

    fn phantom_data_takes_its_type_from_its_use(t) -> u32 {
        let tagged: (u32, std::marker::PhantomData<f32>) = (t, std::marker::PhantomData);
        tagged.0
    }

    fn a_comparison_only_borrows(t) -> [u32; 2] {
        let (mut x, mut y) = (t % 7, t % 5);
        let (a, b) = (&mut x, &mut y);
        if a > b {
            std::mem::swap(a, b);
        }
        assert_ne!(a, &mut 99);
        if a == b { [*a, 0] } else { [*a, *b] }
    }

    fn a_borrowed_constant_outlives_its_statement(t) -> [i32; 4] {
        const A: i32 = 3;
        let (own, mut cells) = ([t as i32; 2], [1, 2, 3]);
        let (mut taps, mut pair): (&[i32], &(i32, i32)) = (&own, &(0, 0));
        for turn in 0..t % 3 {
            taps = if turn == 0 { &[-A, 0, A] } else { &[7; 4] };
            pair = &(A * 2, 1 + 1);
        }
        let mut cursor = &mut cells[..];
        #[allow(clippy::mem_replace_with_default)]
        let taken = std::mem::replace(&mut cursor, &mut []);
        [taps[0], taps.len() as i32, pair.0, (taken.len() + cursor.len()) as i32]
    }

    fn a_byte_string_is_a_table(t) -> u8 {
        b"0123456789abcdef"[t as usize % 16]
    }

    fn a_traits_method_works_on_an_untyped_number(t) -> u32 {
        let low = 3;
        low.max(t) + 9.min(t) + 20.clamp(1, t + 1)
    }

    fn standard_macros_work_by_path(t) -> u32 {
        use std::assert;
        assert!(t < 40);
        core::assert_ne!(t, 41);
        if ::std::matches!(t, 99) {
            core::panic!("never");
        }
        t
    }
}

#[test]
fn a_bound_of_the_users_may_supply_constants() {
    trait Biased {
        const BIAS: f32;
    }
    impl Biased for f16 {
        const BIAS: f32 = 7.0;
    }
    #[simt_vf]
    fn kernel<T: Float + Biased>(out: &mut [T]) {
        let x = &(out[0] - T::from_f32(T::BIAS));
        out[0] = x.abs();
    }
    assert_output(&[f16::from_f32(7.0)], |out, engine| {
        kernel(out).on(engine).launch(1, 1)
    });
}

#[test]
fn a_type_with_operators_for_the_host_is_used_by_its_parts() {
    #[derive(Clone, Copy, KernelType)]
    #[repr(C, packed)]
    struct Row {
        tag: u8,
        cells: [u32; 2],
    }
    impl std::ops::Index<usize> for Row {
        type Output = u8;
        fn index(&self, _: usize) -> &u8 {
            &self.tag
        }
    }
    #[callee]
    impl Row {
        fn max<T: Int>(self, other: T) -> u32 {
            self.cells[1].max(other.cast())
        }
    }
    #[simt_vf]
    fn kernel(out: &mut [u32], mut row: Row) {
        row.cells[1] += u32::from(row.tag);
        out[0] = row.max(1u8);
    }
    let row = Row {
        tag: 3,
        cells: [0, 4],
    };
    assert_eq!(row[0], 3);
    assert_output(&[7], |out, engine| kernel(out, row).on(engine).launch(1, 1));
}

#[test]
fn a_callee_can_return_a_borrowed_constant() {
    const A: i32 = 5;
    #[callee]
    fn taps() -> &'static [i32] {
        &[-A, 0, A]
    }
    #[simt_vf]
    fn kernel(out: &mut [i32]) {
        let (first, second) = (taps(), taps());
        asc_syncthreads();
        out[global_id()] = first[global_id()] + second[2];
    }
    assert_output(&[0, 5, 10], |out, engine| {
        kernel(out).on(engine).launch(1, 3)
    });
}
