//! Branches, loops and patterns.

use asc_vf::prelude::*;

const LIMIT: u32 = 30;
const BEYOND: u32 = 35;

same_as_rust! {
    fn continue_takes_the_step(t) -> [u32; 2] {
        let (mut sum, mut trips) = (0, 0);
        for i in 0..t {
            if i & 1 == 0 {
                continue;
            }
            if i == 7 {
                break;
            }
            sum += i;
        }
        for _ in 0..=255u8 {
            trips += 1;
        }
        [sum, trips]
    }

    fn labels(t) -> [u32; 3] {
        let mut steps = 0;
        'outer: for i in 0..5 {
            let mut j = 0;
            while j < 5 {
                j += 1;
                steps += 1;
                if i * j == t {
                    break 'outer;
                }
                if j > i {
                    continue 'outer;
                }
            }
        }
        let mut power = 1;
        let above = loop {
            if power > t {
                break power;
            }
            power *= 2;
        };
        let class = 'class: {
            if t < 10 {
                break 'class 1;
            }
            2
        };
        [steps, above, class]
    }

    fn return_from_a_loop(t) -> u32 {
        for shift in 0.. {
            if 1 << shift > t {
                return shift;
            }
        }
        unreachable!()
    }

    #[allow(clippy::reversed_empty_ranges)]
    fn ranges_with_constant_steps(t) -> [i64; 8] {
        let (mut all, n) = ([0i64; 8], t as i32 - 9);
        for i in (-5..n).rev() { all[0] = (all[0] * 3 + i as i64) % 99991; }
        for i in (-5..=n).step_by(4) { all[1] = (all[1] * 3 + i as i64) % 99991; }
        for i in (-5..n).step_by(3).rev() { all[2] = (all[2] * 3 + i as i64) % 99991; }
        for i in (-5..=n).rev().step_by(5) { all[3] = (all[3] * 3 + i as i64) % 99991; }
        for i in (i8::MIN..=i8::MAX).step_by(255) { all[4] = all[4] * 3 + i as i64; }
        for i in (t as u8..250).step_by(300).rev() { all[5] += 1 + i as i64; }
        for i in u64::MAX - t as u64..=u64::MAX { all[6] += (i & 7) as i64; }
        for _ in (5..=4).rev() { all[7] += 1; }
        all
    }

    fn ranges_with_run_time_steps(t) -> [u32; 4] {
        let (mut all, step) = ([0u32; 4], t as usize * 9 + 1);
        for i in (3..255u8).step_by(step) { all[0] = (all[0] * 3 + i as u32) % 99991; }
        for i in (t..101).step_by(step).rev() { all[1] = (all[1] * 3 + i) % 99991; }
        for i in (-100..=127i8).rev().step_by(step) { all[2] = (all[2] * 3 + i as u8 as u32) % 99991; }
        for i in (t..20).step_by(step) { all[3] += i + 1; }
        all
    }

    #[allow(clippy::mut_range_bound)]
    fn ranges_at_the_ends_of_their_types(t) -> [i64; 6] {
        let (mut all, n, huge) = ([0i64; 6], t as i8, usize::MAX - t as usize);
        for i in (i8::MIN..n).step_by(200) { all[0] = all[0] * 3 + i as i64; }
        for i in (i64::MIN..i64::MAX).step_by(huge / 3) { all[1] = all[1] / 2 + i / 4; }
        for i in (0..=u64::MAX).rev().step_by(huge) { all[2] += 1 + (i % 100) as i64; }
        for i in (120 + n % 8..=i8::MAX).rev().step_by(3).rev() { all[3] = all[3] * 3 + i as i64; }
        for i in (i8::MIN..i8::MIN + n % 2).rev() { all[4] += i as i64; }
        let mut end = n % 5;
        for mut i in 0..end { (i, end) = (i + 1, 0); all[5] += (i + end) as i64; }
        all
    }

    fn match_arms(t) -> u32 {
        match t {
            0 => 10,
            1 | 3 | 5 => 11,
            n @ 6..=9 if n != 7 => n * 2,
            10..20 => match t as i32 - 15 {
                ..=-2 => 1,
                -1 => return 99,
                _ => 2,
            },
            LIMIT => 13,
            self::BEYOND.. => 14,
            other => other,
        }
    }

    fn compound_patterns(t) -> u32 {
        let value = ((t % 3, t % 5), [t, t + 1, t + 2], t > 20, t as f32 / 2.0);
        match value {
            ((0, x) | (x, 0), [.., last], false, _) => x * 100 + last,
            (_, [first, ..], true, 12.5 | 13.0..14.0) => first,
            (pair @ (1, _), ..) => pair.1 + 1000,
            _ => u32::from(matches!(t, 2 | 8 | 14 if t > 2)),
        }
    }

    fn patterns_through_references(t) -> [u32; 3] {
        let mut pair = (t, [1, 2]);
        let (a, [_, b]) = &mut pair;
        *a += *b;
        *b = 9;
        let (ref mut c, _) = pair;
        *c *= 2;
        let &(d, [e, f]) = &pair;
        [d, e, f]
    }

    fn conditional_bindings(t) -> u32 {
        let (mut state, mut sum) = ((t, 0), 0);
        while let (left @ 1.., taken) = state {
            state = (left / 2, taken + 1);
        }
        if let (0, n) = state && n > 3 && let 1..=5 = n {
            sum += n;
        } else if t == 2 {
            sum += 50;
        }
        let small @ 0..35 = t else {
            return sum;
        };
        sum + small * 100
    }
}

same_as_rust! {
    fn a_branch_that_ends_a_loop_spares_the_other_threads(t) -> [u32; 2] {
        let table = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
        let (mut low, mut high, mut seen) = (0, table.len(), [0u32; 12]);
        while low < high {
            let middle = (low + high) / 2;
            if table[middle] < t {
                low = middle + 1;
            } else {
                seen[middle] = t;
                high = middle;
            }
        }
        [low as u32, seen[low % 12]]
    }

    fn a_slice_narrowed_at_the_end_of_a_loop_keeps_its_start(t) -> u32 {
        let table = [1u32, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];
        let (mut rest, mut trip, mut sum) = (&table[..], 0, 0);
        while trip < 3 + t % 2 * 40 {
            trip += 1;
            sum += rest[rest.len() - 1] + rest[0];
            if t & 3 == 0 {
                rest = &rest[2..];
            }
        }
        sum + rest.len() as u32
    }

    fn code_after_a_continue_spares_the_threads_that_took_it(t) -> u32 {
        let (mut trip, mut x, mut sums) = (0, 1, [0u32; 4]);
        while trip < 40 {
            trip += 1;
            sums[trip % 4] += x;
            if (t as usize + trip) & 3 == 0 {
                continue;
            }
            x += sums[t as usize % 4] % 5;
        }
        sums[t as usize % 4]
    }
}
