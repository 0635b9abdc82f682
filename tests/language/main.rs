//! The language, from the attributes to the result of a launch.
#![forbid(unsafe_code)]
#![recursion_limit = "256"]

#[path = "../common/mod.rs"]
mod common;

/// Makes a test of each function, which compares it as a kernel and as plain Rust for 40 threads.
macro_rules! same_as_rust {
    ($($(#[$attribute:meta])* fn $name:ident($t:ident) -> $result:ty $body:block)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            fn plain($t: u32) -> $result $body

            #[callee]
            fn inlined($t: u32) -> $result $body

            #[simt_vf]
            fn kernel(out: &mut [$result]) {
                out[global_id()] = inlined(global_id() as u32);
            }

            let expected: Vec<$result> = (0..40).map(plain).collect();
            crate::common::assert_output(&expected, |out, engine| {
                crate::common::On::on(kernel(out), engine).launch(2, 20)
            });
        }
    )*};
}

mod callees;
mod control;
mod data;
mod faults;
mod forged;
mod hygiene;
mod launching;
mod limits;
mod meaning;
mod method_names;
mod methods;
mod numbers;
mod places;
mod resolution;
mod whole_program;
