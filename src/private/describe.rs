//! Collects the tables of one function.

use asc_ir::Location;
use asc_ir::lower::{self, Shown, Template};
use asc_ir::types::Type;

use super::kernel_type::{constant, type_of};
use super::slot::ParameterType;
use super::{Body, KernelType, Kind, Slot, Target};

/// What is known of a function so far. Most methods add an entry to one list.
pub struct Description(lower::Description);

pub(crate) fn describe<B: Body>() -> lower::Description {
    let (file, line) = B::POSITION;
    let mut description = Description(lower::Description {
        name: B::NAME,
        location: Location { file, line },
        kind: B::Kind::KIND,
        tree: "",
        files: &[],
        constants: Vec::new(),
        types: Vec::new(),
        calls: Vec::new(),
        formats: Vec::new(),
        names: Vec::new(),
    });
    B::describe(&mut description);
    description.0
}

impl Description {
    pub fn tree(&mut self, text: &'static str, files: &'static [&'static str]) {
        (self.0.tree, self.0.files) = (text, files);
    }

    pub fn constant<T: KernelType>(&mut self, value: &T) {
        self.0.constants.push(constant(value));
    }

    pub fn length(&mut self, value: usize) {
        self.constant(&value);
    }

    pub fn written<T: KernelType>(&mut self) {
        self.0.types.push(type_of::<T>());
    }

    pub fn inferred<T: KernelType>(&mut self, _: Slot<T>) {
        self.written::<T>();
    }

    pub fn parameter(&mut self, ty: ParameterType) {
        self.0.types.push(ty.0.unwrap_or_else(Type::unit));
    }

    pub fn call<T: Target>(&mut self, _: Slot<T>) {
        self.0.calls.push(T::target());
    }

    /// A call by path, of the function item `F`.
    pub fn call_of_item<T: Target, F>(&mut self, _: Slot<T>, _: Slot<F>) {
        let mut target = T::target();
        if let lower::Target::Primitive { item, .. } = &mut target {
            *item = Some(std::any::type_name::<F>());
        }
        self.0.calls.push(target);
    }

    pub fn format(&mut self, before: &'static str, render: fn(&[Shown]) -> String) {
        self.0.formats.push(Template { before, render });
    }

    pub fn name(&mut self, binding: usize) {
        self.0.names.push(binding);
    }
}
