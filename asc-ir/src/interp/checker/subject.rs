//! The memory that the checker watches, and its name in messages.

use crate::interp::Program;
use crate::{Location, Param, Space};

/// Memory that two threads could race for.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Buffer { argument: usize, element_size: u32 },
    Shared(Location),
    DynamicShared,
    BlockLocal(Location),
}

impl Subject {
    /// What each extent of the memory map is, if it needs a shadow.
    pub fn all(program: &Program) -> Vec<Option<Subject>> {
        let allocations = program.memories.values().map(|allocation| {
            let location = program.sites[allocation.site];
            match allocation.space {
                Space::Shared => Some(Subject::Shared(location)),
                Space::DynamicShared => Some(Subject::DynamicShared),
                Space::Block => Some(Subject::BlockLocal(location)),
                Space::Thread | Space::Constant(_) => None,
            }
        });
        let mut subjects: Vec<_> = allocations.collect();
        let mut lengths = 0;
        for (word, &param) in program.params.iter().enumerate() {
            if let Param::Buffer {
                element_size,
                writable,
            } = param
            {
                subjects.push(writable.then_some(Subject::Buffer {
                    argument: word - lengths + 1,
                    element_size,
                }));
                lengths += 1;
            }
        }
        subjects
    }

    pub fn is_local(self) -> bool {
        !matches!(self, Subject::Buffer { .. })
    }

    pub fn is_shared(self) -> bool {
        matches!(self, Subject::Shared(_) | Subject::DynamicShared)
    }

    pub fn describe(self, offset: u64) -> String {
        match self {
            Subject::Buffer {
                argument,
                element_size,
            } => {
                let size = u64::from(element_size);
                let element = format!("element {} of argument {argument}", offset / size);
                match offset % size {
                    0 => element,
                    byte => format!("byte {byte} of {element}"),
                }
            }
            Subject::Shared(at) => format!("byte {offset} of the shared memory declared at {at}"),
            Subject::DynamicShared => format!("byte {offset} of the dynamic shared memory"),
            Subject::BlockLocal(at) => format!("byte {offset} of the local declared at {at}"),
        }
    }
}
