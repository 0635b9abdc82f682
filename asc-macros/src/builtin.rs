//! The names of the functions and methods of `core` and `half` that `asc-ir` lowers.
//!
//! A call by one of these names may give a plain value. Any other must give the marker of a callee
//! or a library function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// Methods that rustc finds in the same way. `asc_vf::__private::family` has a type for each that
/// has probes.
pub struct Family {
    pub name: &'static str,
    /// The traits in `asc_vf::__private::probes` that find a user's method of such a name.
    pub probes: &'static [&'static str],
    /// Whether `Int` or `Float` gives the methods to some types.
    pub is_in_bounds: bool,
    /// Each is a name, then `/` and the count of its arguments if it has any.
    methods: &'static str,
}

impl Family {
    const fn new(name: &'static str, probes: &'static [&str], methods: &'static str) -> Self {
        Family {
            name,
            probes,
            is_in_bounds: false,
            methods,
        }
    }

    const fn in_bounds(name: &'static str, methods: &'static str) -> Self {
        Family {
            is_in_bounds: true,
            ..Family::new(name, &["NumberBehindReference"], methods)
        }
    }

    /// Whether its methods are those of numbers.
    pub fn is_for_numbers(&self) -> bool {
        self.probes == ["NumberBehindReference"]
    }

    /// Whether its methods are called only for their results.
    pub fn is_pure(&self) -> bool {
        self.probes != WRITE_PROBES
    }

    fn methods(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.methods.split_whitespace().map(|method| {
            let (name, count) = method.split_once('/').unwrap_or((method, "0"));
            (name, count.parse().unwrap_or_default())
        })
    }
}

const READ_PROBES: &[&str] = &["ReadOuter", "ReadReference", "ReadArray"];
const WRITE_PROBES: &[&str] = &["WriteOuter", "WriteShared"];

/// A method that numbers take by value is `Inherent`, unless a trait also gives it to some of them.
/// One of slices is `ReadSlice` if it takes `&self`, and `WriteSlice` if it takes `&mut self`.
const FAMILIES: [Family; 11] = [
    Family::new("Inherent", &["NumberBehindReference"], INHERENT),
    Family::new("Into", &[], "into"),
    Family::in_bounds("Arithmetic", "abs mul_add/2 sqrt"),
    Family::in_bounds("Cast", "cast"),
    Family::in_bounds("Clamp", "clamp/2"),
    Family::in_bounds("Extreme", "max/1 min/1"),
    Family::in_bounds("Widen", "to_f32"),
    Family::new(
        "ReadSlice",
        READ_PROBES,
        "contains/1 is_empty len split_at/1",
    ),
    Family::new(
        "WriteSlice",
        WRITE_PROBES,
        "copy_from_slice/1 fill/1 reverse split_at_mut/1 swap/2",
    ),
    Family::new("AsSlice", &["ViewReference", "ViewArray"], "as_slice"),
    Family::new("AsMutSlice", &["ViewShared"], "as_mut_slice"),
];

/// The methods that numbers have of their own, and never from a trait.
const INHERENT: &str = "
    abs_diff/1 acos acosh asin asinh atan atan2/1 atanh borrowing_sub/2 carrying_add/2
    carrying_mul/2 carrying_mul_add/3 cast_signed cast_unsigned cbrt ceil copysign/1 cos cosh
    count_ones count_zeros div_ceil/1 div_euclid/1 exp exp2 exp_m1 floor fract hypot/1 ilog/1 ilog10
    ilog2 is_finite is_infinite is_multiple_of/1 is_nan is_negative is_normal is_positive
    is_power_of_two is_sign_negative is_sign_positive is_subnormal isqrt leading_ones leading_zeros
    ln ln_1p log/1 log10 log2 midpoint/1 next_down next_multiple_of/1 next_power_of_two next_up
    overflowing_abs overflowing_add/1 overflowing_add_signed/1 overflowing_add_unsigned/1
    overflowing_div/1 overflowing_div_euclid/1 overflowing_mul/1 overflowing_neg overflowing_pow/1
    overflowing_rem/1 overflowing_rem_euclid/1 overflowing_shl/1 overflowing_shr/1 overflowing_sub/1
    overflowing_sub_signed/1 overflowing_sub_unsigned/1 pow/1 powf/1 powi/1 recip rem_euclid/1
    reverse_bits rotate_left/1 rotate_right/1 round round_ties_even saturating_abs saturating_add/1
    saturating_add_signed/1 saturating_add_unsigned/1 saturating_div/1 saturating_mul/1
    saturating_neg saturating_pow/1 saturating_sub/1 saturating_sub_signed/1
    saturating_sub_unsigned/1 signum sin sin_cos sinh strict_abs strict_add/1 strict_add_signed/1
    strict_add_unsigned/1 strict_div/1 strict_div_euclid/1 strict_mul/1 strict_neg strict_pow/1
    strict_rem/1 strict_rem_euclid/1 strict_shl/1 strict_shr/1 strict_sub/1 strict_sub_signed/1
    strict_sub_unsigned/1 swap_bytes tan tanh to_be to_be_bytes to_bits to_degrees to_f64 to_le
    to_le_bytes to_ne_bytes to_radians trailing_ones trailing_zeros trunc unbounded_shl/1
    unbounded_shr/1 unsigned_abs wrapping_abs wrapping_add/1 wrapping_add_signed/1
    wrapping_add_unsigned/1 wrapping_div/1 wrapping_div_euclid/1 wrapping_mul/1 wrapping_neg
    wrapping_pow/1 wrapping_rem/1 wrapping_rem_euclid/1 wrapping_shl/1 wrapping_shr/1 wrapping_sub/1
    wrapping_sub_signed/1 wrapping_sub_unsigned/1
";

/// The functions that are called by the path of a type or a module.
const FUNCTIONS: &str = "
    from from_be from_be_bytes from_bits from_f32 from_f64 from_le from_le_bytes from_ne_bytes new
";
/// The free functions of `core`, which can also be imported.
const FREE_FUNCTIONS: &str = "max min replace swap";

/// A built-in method.
#[derive(Clone, Copy)]
pub struct Method {
    pub family: &'static Family,
    pub arguments: usize,
}

/// The built-in method with this name, if there is one.
pub fn method(name: &str) -> Option<Method> {
    FAMILIES.iter().find_map(|family| {
        let (_, arguments) = family.methods().find(|method| method.0 == name)?;
        Some(Method { family, arguments })
    })
}

fn lists(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}

/// Whether `owner::name` may be a function of `core` or `half`.
pub fn may_be_function(owner: Option<&str>, name: &str) -> bool {
    match owner {
        _ if lists(FREE_FUNCTIONS, name) => true,
        Some(owner) if name == "new" => owner.ends_with("16x2"),
        Some(_) => lists(FUNCTIONS, name) || method(name).is_some(),
        None => false,
    }
}

/// A type for each family that has probes.
pub fn families() -> TokenStream {
    let families = FAMILIES.iter().filter(|family| !family.probes.is_empty());
    let names = families.map(|family| Ident::new(family.name, Span::call_site()));
    quote!(#(pub enum #names {})*)
}

/// A call of the macro `then`, with the name of each method and function of numbers.
pub fn with_names(then: TokenStream) -> TokenStream {
    let families = FAMILIES.iter().filter(|family| family.is_for_numbers());
    let methods = families.flat_map(Family::methods).map(|method| method.0);
    let names = methods.chain(FUNCTIONS.split_whitespace());
    let names = names.map(|name| Ident::new(name, Span::call_site()));
    quote!(#then! { #(#names)* })
}

/// Gives a probe the methods of its families, each taking `receiver`.
pub fn fill_probe(receiver: TokenStream, mut probe: syn::ItemTrait) -> TokenStream {
    let is_served = |family: &&Family| family.probes.iter().any(|name| probe.ident == name);
    let methods = FAMILIES.iter().filter(is_served).flat_map(Family::methods);
    let items = Vec::from_iter(methods.map(|(name, count)| {
        let (name, parameters) = (
            Ident::new(name, Span::call_site()),
            vec![quote!(_: ()); count],
        );
        syn::TraitItem::Verbatim(quote! {
            #[allow(clippy::wrong_self_convention)]
            fn #name(#receiver, #(#parameters),*) -> Unrivalled { Unrivalled }
        })
    }));
    probe.items = items;
    quote!(#probe)
}
