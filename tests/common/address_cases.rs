//! Breaches of the rules of address registers, which both the macros and lowering must refuse.
//!
//! A kernel has `out: &mut [u32]` and `bytes: &[u8]`, and `create` is `asc_create_addr_reg_b32`.

/// Gives `$then` the parameters' names, then a part of each error's text and the body.
macro_rules! address_cases {
    ($then:ident) => {
        $then! {
            out bytes;
            "has 2 strides" {
                for _ in 0..2 {
                    asc_store_1st(&mut out[create([2, 1])..], Vector::zero());
                }
            }
            "directly in the body of a `for`" {
                asc_store_1st(&mut out[create(1)..], Vector::zero());
            }
            "directly in the body of a `for`" {
                for _ in 0..2 {
                    while out[0] > 0 {
                        asc_store_1st(&mut out[create(1)..], Vector::zero());
                    }
                }
            }
            "the loop that creates it" {
                for _ in 0..2 {
                    let a = create(1);
                    for _ in 0..2 {
                        asc_store_1st(&mut out[a..], Vector::zero());
                    }
                }
            }
            "an `if` or `match` cannot stand" {
                for row in 0..2 {
                    let x = if row > 0 { 1 } else { 2 };
                    asc_store_1st(&mut out[create(1)..], Vector::splat(x));
                }
            }
            "a `_b32` address register cannot index a slice of `u8`" {
                for _ in 0..2 {
                    out[0] = asc_load(&bytes[create(1)..]).lane(0) as u32;
                }
            }
        }
    };
}

pub(crate) use address_cases;
