//! Calls of functions and methods.

use proc_macro2::Ident;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprPath};

use super::expr::unreachable_statement;
use super::skeleton::Table;
use super::slots::Slot;
use super::{Translator, Tree, list};
use crate::signature::trait_bounds;
use crate::support::{ends, first_span, last_name, name_of, peel, take};

/// The functions and methods of `core` and `half` that `asc-ir` lowers. A call by one of these names
/// may give a plain value. Any other must give the marker of a callee or a library function.
const PRIMITIVE: &str = "
    abs abs_diff acos acosh asin asinh atan atan2 atanh cast cbrt ceil clamp copy_from_slice
    copysign cos cosh count_ones count_zeros div_ceil div_euclid exp exp2 exp_m1 fill floor fract
    from from_bits from_f32 from_f64 hypot ilog2 into is_empty is_finite is_infinite
    is_multiple_of is_nan is_negative is_normal is_positive is_power_of_two is_sign_negative
    is_sign_positive is_subnormal leading_ones leading_zeros len ln ln_1p log log10 log2 max min
    mul_add new next_multiple_of next_power_of_two overflowing_add overflowing_mul
    overflowing_sub pow powf powi recip rem_euclid reverse_bits rotate_left rotate_right round
    round_ties_even saturating_abs saturating_add saturating_mul saturating_neg saturating_sub
    saturating_div saturating_pow
    signum sin sin_cos sinh split_at split_at_mut sqrt swap swap_bytes tan tanh to_bits
    to_degrees to_f32 to_f64 to_radians trailing_ones trailing_zeros trunc unsigned_abs
    wrapping_abs wrapping_add wrapping_div wrapping_mul wrapping_neg wrapping_pow wrapping_rem
    wrapping_shl wrapping_shr wrapping_sub as_slice as_mut_slice cast_signed cast_unsigned
";

/// Traits that give no method of ours another meaning.
const KNOWN_TRAITS: &str = "
    Element Int Float Half Lane Atomic KernelType Pod Zeroable Copy Clone Sized Send Sync Default
    Debug Display PartialEq Eq PartialOrd Ord From Into Add Sub Mul Div Rem Neg Not BitAnd BitOr
    BitXor Shl Shr
";

fn is_primitive(name: &str) -> bool {
    PRIMITIVE.split_whitespace().any(|known| known == name)
}

/// The name ahead of a path's last one.
fn owner(function: &ExprPath) -> Option<String> {
    let segment = function.path.segments.iter().rev().nth(1);
    segment.map(|segment| name_of(&segment.ident))
}

/// Whether a function with this path may be one of `core`'s, `half`'s or our own host functions.
fn may_be_primitive(function: &ExprPath) -> bool {
    match (&*last_name(&function.path), owner(function)) {
        ("new", owner) => owner.is_some_and(|owner| owner.ends_with("16x2")),
        ("swap", _) => true,
        (name, owner) => (owner.is_some() || function.qself.is_some()) && is_primitive(name),
    }
}

const RECURSION: &str = "kernels do not support recursion; write a loop";

impl Translator<'_> {
    pub fn call(&mut self, expr: &mut Expr) -> Tree {
        let Expr::Call(call) = expr else {
            return Tree::new();
        };
        let Expr::Path(function) = peel(&call.func).clone() else {
            let message = "kernels can only call functions by name; write a `#[callee]` function";
            return self.refuse(&call.func, message);
        };
        let (name, span) = (last_name(&function.path), first_span(&call.func));
        if self.is_this_function(&function) {
            return self.refuse(function, RECURSION);
        }
        if call.args.is_empty() && matches!(&*name, "size_of" | "align_of") {
            let constant = self.constant(quote!(const { #call }));
            return self.node(span, format_args!("const {constant}"));
        }
        if name.starts_with(char::is_uppercase) {
            let values = call.args.iter_mut().enumerate();
            let fields = list(values.map(|(at, value)| format!("{at} {}", self.expr(value))));
            // Only a tuple struct can be both called and matched.
            let check = unreachable_statement(quote!(let _ = |#function(..)| ();));
            let whole = self.through_slot(expr, quote!(mark));
            let (ty, value) = (self.inferred_type(&whole), take(expr));
            let value = quote_spanned!(span=> { #check #value });
            *expr = Expr::Verbatim(value);
            self.checked_by(expr, "temporary");
            return self.node(span, format_args!("struct {ty} {fields} [ ]"));
        }
        let arguments = self.exprs(&mut call.args);
        self.check_tile_size(&function, call);
        let target = if may_be_primitive(&function) {
            // A user's function may have the same name, so the item's own type is kept as well.
            let item = self.slot(span);
            let check = unreachable_statement(quote!(#item.link(function);));
            *call.func = Expr::Verbatim(quote!(({ let function = #function; #check function })));
            let names_a_trait = matches!(
                owner(&function).as_deref(),
                Some("From" | "Into" | "Float" | "Int")
            );
            let slot = self.call_slot(
                expr,
                if names_a_trait {
                    "conversion"
                } else {
                    "typed_call"
                },
            );
            let entry = quote!(call_of_item(#slot, #item));
            self.skeleton.entry(Table::Calls, entry)
        } else {
            self.target(expr, "call")
        };
        self.node(span, format_args!("call {target} {name} {arguments}"))
    }

    pub fn method_call(&mut self, expr: &mut Expr) -> Tree {
        let Expr::MethodCall(call) = expr else {
            return Tree::new();
        };
        let (name, span) = (name_of(&call.method), call.method.span());
        let on_self = matches!(peel(&call.receiver), Expr::Path(p) if p.path.is_ident("self"));
        if on_self && call.method == self.context.signature.ident {
            return self.refuse(&call.method, RECURSION);
        }
        let is_explicit = call.turbofish.is_some();
        let receiver = self.expr(&mut call.receiver);
        let arguments = self.exprs(&mut call.args);
        let target = match &*name {
            "cast" if is_explicit => self.target(expr, "typed_call"),
            "cast" | "into" => self.target(expr, "conversion"),
            name if is_primitive(name) => self.target(expr, "primitive_call"),
            _ => self.target(expr, "call"),
        };
        if is_primitive(&name) {
            for parameter in self.may_override(&name) {
                self.skeleton
                    .statement(quote!(may_be_overridden_by::<#parameter>()));
            }
        }
        let rest = format_args!("method {target} {name} {receiver} {arguments}");
        self.node(span, rest)
    }

    /// The type parameters that may have a method called `name` from one of the user's traits.
    fn may_override(&self, name: &str) -> Vec<Ident> {
        let lists = self
            .context
            .owner
            .into_iter()
            .chain([&self.context.signature.generics]);
        let bounds: Vec<_> = lists.flat_map(trait_bounds).collect();
        let lists = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
        // If one of our bounds has the method too, rustc reports the clash.
        let provides = |bound: &str| match bound {
            "Float" | "Half" => lists("abs cast max min mul_add sqrt to_f32", name),
            "Int" | "Atomic" | "Ord" => lists("cast clamp max min", name),
            _ => false,
        };
        let is_settled = |parameter| bounds.iter().any(|b| b.0 == parameter && provides(&b.1));
        let foreign = bounds
            .iter()
            .filter(|b| !lists(KNOWN_TRAITS, b.1.trim_end_matches("Assign")));
        foreign
            .map(|b| b.0.clone())
            .filter(|parameter| !is_settled(parameter.clone()))
            .collect()
    }

    fn is_this_function(&self, function: &ExprPath) -> bool {
        let names: Vec<_> = function.path.segments.iter().map(|s| &s.ident).collect();
        let this = &self.context.signature.ident;
        function.qself.is_none()
            && match (self.context.owner, &names[..]) {
                (None, [name]) => *name == this,
                (Some(_), [owner, name]) => *owner == "Self" && *name == this,
                _ => false,
            }
    }

    /// Passes a call's result through a slot, and gives the number of what was called.
    fn target(&mut self, call: &mut Expr, method: &str) -> usize {
        let slot = self.call_slot(call, method);
        self.skeleton.entry(Table::Calls, quote!(call(#slot)))
    }

    fn call_slot(&mut self, call: &mut Expr, method: &str) -> Slot {
        let (support, kind) = (self.context.support, self.context.role.kind());
        // rustc blames the `_` for a function that kernels cannot call, so it stands at the name.
        let span = match &*call {
            Expr::MethodCall(call) => call.method.span(),
            Expr::Call(call) => ends(&call.func).1,
            _ => first_span(call),
        };
        let method = Ident::new(method, span);
        self.through_slot(call, quote_spanned!(span=> #method::<#support::#kind, _>))
    }
}
