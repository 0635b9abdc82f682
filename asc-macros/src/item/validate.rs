//! Refuses the items and signatures that kernels cannot have.

use quote::quote;
use syn::{ReturnType, Signature, Type};

use super::launch_bounds;
use super::parse::Item;
use crate::role::Role;
use crate::signature::opaque_types;
use crate::support::Errors;

pub fn item(role: Role, item: &mut Item, errors: &mut Errors) {
    for function in &mut item.functions {
        if role != Role::SimtVf {
            for bound in &function.launch_bounds {
                errors.on(bound, launch_bounds::MISPLACED);
            }
        }
        let (name, generics) = (&function.signature.ident, &function.signature.generics);
        let is_conversion =
            name == "into" || name == "cast" && generics.type_params().next().is_none();
        if is_conversion && function.signature.receiver().is_some() {
            let message = format!(
                "kernels take `.{name}()` for a conversion of numbers; give this method another name"
            );
            errors.on(name, message);
        }
        let known_errors = errors.count();
        signature(&mut function.signature, role.is_kernel(), errors);
        function.is_refused = errors.count() > known_errors;
    }
}

/// Reports what no kernel or callee can have, and removes it so that one mistake gives one error.
fn signature(signature: &mut Signature, is_kernel: bool, errors: &mut Errors) {
    let qualifiers = [
        signature.constness.take().map(|word| quote!(#word)),
        signature.asyncness.take().map(|word| quote!(#word)),
        signature.unsafety.take().map(|word| quote!(#word)),
        signature.abi.take().map(|word| quote!(#word)),
    ];
    for word in qualifiers.into_iter().flatten() {
        errors.on(&word, format!("kernel code cannot be `{word}`; remove it"));
    }
    for ty in opaque_types(signature) {
        let message = "`impl Trait` is not supported here; name a type parameter, as in \
                       `fn f<T: Float>(x: T)`";
        errors.on(ty, message);
    }
    if let ReturnType::Type(_, ty) = &signature.output {
        let is_unit = matches!(&**ty, Type::Tuple(tuple) if tuple.elems.is_empty());
        if is_kernel && !is_unit {
            let message = "a kernel returns nothing; write results to a `&mut [T]` parameter";
            errors.on(ty, message);
        } else if matches!(**ty, Type::Never(_)) {
            errors.on(ty, "a callee cannot return `!`; remove the return type");
            signature.output = ReturnType::Default;
        }
    }
}
