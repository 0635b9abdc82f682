//! Callees that the host runs. `same_as_rust!` also runs each of its bodies there.

use std::panic::{UnwindSafe, catch_unwind};

use asc_vf::prelude::*;

fn panic_of<T>(run: impl FnOnce() -> T + UnwindSafe) -> String {
    let payload = catch_unwind(run).err().expect("it panics");
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.unwrap_or_else(|| *payload.downcast().unwrap())
}

#[callee]
fn fetch<T, I: Int>(all: &[T], at: I) -> &T {
    &all[at]
}

#[test]
fn a_callee_changes_what_it_borrows_and_returns_what_it_is_lent() {
    #[callee]
    fn bump(x: &mut u32) {
        *x += 1;
    }
    #[callee]
    fn taps() -> &'static [i32] {
        const A: i32 = 5;
        &[-A, 0, A * 2]
    }
    let (mut x, names) = (1, [String::new(), "one".into()]);
    bump(&mut x);
    assert_eq!(x, 2);
    assert!(std::ptr::eq(fetch(&names, 1u8).value(), &names[1]));
    assert_eq!(taps().value(), [-5, 0, 10]);
}

#[test]
fn a_bad_index_panics() {
    assert!(panic_of(|| fetch(&[1], -1).value()).contains("the index is -1"));
    assert!(panic_of(|| fetch(&[1], 1u64).value()).contains("the index is 1"));
}

#[test]
fn the_library_gives_a_kernels_bits() {
    #[callee]
    fn mixed(x: f32, words: &[u32]) -> [u32; 3] {
        let half = hexp(f16::from_f32(x)).to_bits();
        [
            erff(x).to_bits(),
            half as u32,
            reinterpret::<[u8; 3]>(words)[1][2] as u32,
        ]
    }
    #[simt_vf]
    fn kernel(out: &mut [[u32; 3]], words: &[u32]) {
        out[global_id()] = mixed(global_id() as f32 / 7.0, words);
    }
    let (mut out, words) = ([[0; 3]; 20], [0, 0x0900]);
    kernel(&mut out, &words).launch(1, 20).unwrap();
    assert_eq!(
        out,
        std::array::from_fn(|i| mixed(i as f32 / 7.0, &words).value())
    );
    assert_eq!(out[0][2], 9);
}

#[test]
fn what_needs_a_kernel_panics_with_its_name() {
    #[callee]
    fn block() -> u32 {
        block_idx().x
    }
    #[simt_callee]
    fn nothing() {}
    assert!(panic_of(|| block().value()).contains("`block_idx` has no value on the host"));
    assert!(panic_of(|| _ = nothing()).contains("`nothing` only runs in a kernel"));
}
