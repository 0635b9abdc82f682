//! Calls: inlines callees, and hands the rest to the library and the primitive methods.

use std::collections::hash_map;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::control::Exit;
use super::{
    Call, Description, Frame, Function, Kind, Lowered, Lowering, Place, Stop, Target, Val, entry,
    malformed, method, refuse,
};
use crate::tree::{Entry, Node};
use crate::types::Type;
use crate::{Label, Op};

/// How deep calls may nest.
const MAX_CALL_DEPTH: usize = 128;

impl Lowering {
    pub(super) fn call(
        &mut self,
        f: &Function,
        target: Entry,
        name: &str,
        receiver: Option<&Node>,
        arguments: &[Node],
    ) -> Lowered<Val> {
        let receiver = receiver.map(|node| {
            let place = self.place(f, node)?;
            self.innermost(place)
        });
        let receiver = receiver.transpose()?;
        match entry(&f.description.calls, target)? {
            Target::Callee(describe) => {
                let callee = self.function(*describe)?;
                self.require_kind(callee.description.kind, name)?;
                let mut places = Vec::new();
                if let Some(receiver) = receiver {
                    let this = entry(&callee.tree.parameters, 0)?.1;
                    places.push(Place::of(match entry(&callee.description.types, this)? {
                        Type::Reference { mutable, .. } => self.borrow(receiver, *mutable)?,
                        _ => self.read(&receiver)?,
                    }));
                }
                places.extend(self.values(f, arguments)?.into_iter().map(Place::of));
                self.inline(callee, places, None)
            }
            Target::Library {
                kind,
                definition,
                generics,
            } => {
                self.require_kind(*kind, name)?;
                let mut values = Vec::from_iter(receiver.map(|r| self.read(&r)).transpose()?);
                values.extend(self.values(f, arguments)?);
                definition(self, &Call::new(&values, generics))
            }
            Target::Primitive { result, item } => {
                if let Some(item) = item.filter(|item| !method::is_known_item(item, name)) {
                    return refuse(format!(
                        "`{item}` is a plain function, which kernels cannot call; mark it \
                         `#[callee]`"
                    ));
                }
                let receiver = receiver.map(|place| match place.ty() {
                    Type::Scalar(_) => self.read(&place).map(Place::of),
                    _ => Ok(place),
                });
                let receiver = receiver.transpose()?;
                let arguments = self.values(f, arguments)?;
                method::lower(self, name, receiver, arguments, result.as_ref())
            }
            Target::VectorFunction { .. } => malformed("a kernel that is called directly"),
        }
    }

    fn require_kind(&self, kind: Kind, name: &str) -> Lowered<()> {
        match (kind, self.kind()) {
            (Kind::Scalar, _) | (Kind::Block, Kind::Simt | Kind::GlobalVector) => Ok(()),
            (kind, here) if kind == here => Ok(()),
            _ => refuse(format!(
                "`{name}` cannot be called from this kind of kernel"
            )),
        }
    }

    /// The function that `describe` describes.
    pub(super) fn function(&mut self, describe: fn() -> Description) -> Lowered<Rc<Function>> {
        let address = describe as usize;
        if let Some(known) = self.functions.get(&address) {
            return Ok(known.clone());
        }
        let function = read(describe())?;
        self.functions.insert(address, function.clone());
        Ok(function)
    }

    /// How many expressions `f` has with its callees inlined. `sizes` holds those of the callees, so
    /// that a kernel far over the limit is refused without inlining anything.
    pub(super) fn inlined_size(
        &mut self,
        f: &Function,
        sizes: &mut FxHashMap<usize, usize>,
    ) -> usize {
        let mut total = f.tree.expressions;
        for target in &f.description.calls {
            let (&Target::Callee(describe) | &Target::VectorFunction { describe, .. }) = target
            else {
                continue;
            };
            let address = describe as usize;
            if let hash_map::Entry::Vacant(vacant) = sizes.entry(address) {
                // Recursion, and a tree that cannot be read, are reported at their calls.
                vacant.insert(0);
                if let Ok(callee) = self.function(describe) {
                    let size = self.inlined_size(&callee, sizes);
                    sizes.insert(address, size);
                }
            }
            total = total.saturating_add(sizes[&address]);
        }
        total
    }

    /// Lowers a function's body in place. `exit` is what a kernel's `return` leaves.
    pub(super) fn inline(
        &mut self,
        callee: Rc<Function>,
        arguments: Vec<Place>,
        exit: Option<Label>,
    ) -> Lowered<Val> {
        let name = callee.description.name;
        if self.callers.iter().any(|f| Rc::ptr_eq(f, &callee)) {
            return refuse(format!(
                "`{name}` calls itself through other functions, and kernels do not support \
                 recursion; write a loop"
            ));
        }
        let is_callee = |f: &&Rc<Function>| f.description.kind != Kind::GlobalVector;
        if self.callers.iter().filter(is_callee).count() > MAX_CALL_DEPTH {
            return Err(Stop::Limit(format!(
                "the call of `{name}` is over the limit of {MAX_CALL_DEPTH} nested calls"
            )));
        }
        if arguments.len() != callee.tree.parameters.len() {
            return malformed(format_args!("the wrong number of arguments for `{name}`"));
        }
        self.callers.push(callee.clone());
        let caller = std::mem::take::<Frame>(&mut self.frame);
        let declared_bytes = self.region.declared_bytes;
        let result = self.function_body(&callee, arguments, exit);
        (self.frame, self.region.declared_bytes) = (caller, declared_bytes);
        self.callers.pop();
        result
    }

    fn function_body(
        &mut self,
        f: &Function,
        arguments: Vec<Place>,
        exit: Option<Label>,
    ) -> Lowered<Val> {
        let types = &f.description.types;
        for ((pattern, ty), argument) in f.tree.parameters.iter().zip(arguments) {
            let argument = self.coerce_place(argument, entry(types, *ty)?)?;
            self.bind(f, pattern, argument)?;
        }
        let body = |cx: &mut Self| {
            let value = cx.value(f, &f.tree.body)?;
            cx.coerce(value, entry(types, f.tree.result)?)
        };
        if exit.is_some() || !f.tree.has_return {
            self.frame.result = exit.map(|label| Exit::new(label, None));
            return body(self);
        }
        let label = self.b.new_label();
        self.frame.result = Some(Exit::new(label, None));
        let (code, _) = self.nested(|cx| {
            let value = body(cx)?;
            cx.give(None, value)
        })?;
        self.b.push(Op::Block(label, code));
        let exit = self.frame.result.take().ok_or(Stop::Diverged)?;
        self.joined(exit.join)
    }
}

pub(super) fn read(description: Description) -> Lowered<Rc<Function>> {
    let name = description.name;
    match Function::read(description) {
        Some(function) => Ok(Rc::new(function)),
        None => refuse(format!(
            "`{name}` nests too deeply, or was not made by the macros"
        )),
    }
}
