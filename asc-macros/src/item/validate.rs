//! Refuses the items and signatures that kernels cannot have.

use quote::quote;
use syn::{ReturnType, Signature, Type};

use super::launch_bounds;
use super::parse::{Item, Owner};
use crate::builtin;
use crate::role::Role;
use crate::support::{Errors, mentions};

pub fn item(role: Role, item: &mut Item, errors: &mut Errors) {
    if let Owner::Trait(declared) = &item.owner
        && let Some(operator) = builtin::operator_named(&declared.ident.to_string())
        && item
            .functions
            .iter()
            .any(|f| f.signature.ident == operator.method)
    {
        let message = "an `impl` of this trait would be taken for one of `core`'s; give the trait \
                       or its method another name";
        errors.on(&declared.ident, message);
    }
    for function in &mut item.functions {
        if role != Role::SimtVf {
            for bound in &function.launch_bounds {
                errors.on(bound, launch_bounds::MISPLACED);
            }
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
    if let ReturnType::Type(_, ty) = &signature.output {
        let is_unit = matches!(&**ty, Type::Tuple(tuple) if tuple.elems.is_empty());
        if is_kernel && !is_unit {
            let message = "a kernel returns nothing; write results to a `&mut [T]` parameter";
            errors.on(ty, message);
            signature.output = ReturnType::Default;
        } else if mentions(ty, &|word| word == "impl") {
            errors.on(ty, "a callee cannot return `impl Trait`; name the type");
            signature.output = ReturnType::Default;
        } else if matches!(**ty, Type::Never(_)) {
            errors.on(ty, "a callee cannot return `!`; remove the return type");
            signature.output = ReturnType::Default;
        }
    }
}
